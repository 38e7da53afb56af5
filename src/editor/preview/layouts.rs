//! Thumbnails of the layouts that a raw file may have, when none is clearly right.

use egui::{Color32, ColorImage, TextureHandle};

use crate::formats::Raster;
use crate::formats::read::RawLayout;
use crate::solvers::{Imported, NodeContext};
use crate::view::ramps;

const PICTURE_SIDE: u32 = 128;

/// The possible layouts of one import's file, each with its picture.
pub struct Layouts<Picture = TextureHandle> {
    pub node: String,
    pub candidates: Vec<(RawLayout, Picture)>,
}

/// Tinted by height, and lit so that seams and stripes stand out.
/// The scale leaves out the highest and lowest hundredth, which may be voids.
fn picture(raster: &Raster) -> ColorImage {
    let mut sorted: Vec<_> = raster.samples.iter().copied().filter(|sample| sample.is_finite()).collect();
    sorted.sort_by(f32::total_cmp);
    let [low, high] =
        [1, 99].map(|percent| sorted.get(sorted.len() * percent / 100).map_or(0.0, |end| f64::from(*end)));
    let relief = (high - low).max(1e-30);
    let pixel = |index: u32| {
        let (x, y) = (index % raster.size[0], index / raster.size[0]);
        let share = (f64::from(raster.at(x, y)) - low) / relief;
        if !share.is_finite() {
            return Color32::BLACK;
        }
        let lit = raster.normal(x, y, [relief / 25.0; 2]).dot(glam::Vec3::new(-0.5, 0.5, 0.7)).max(0.0);
        let tint = ramps::HEIGHTS.at(share.clamp(0.0, 1.0));
        crate::editor::theme::srgb(tint.map(|channel| (f32::from(channel) * (0.35 + 0.75 * lit)) as u8))
    };
    ColorImage::new(raster.size.map(|side| side as usize), (0..raster.samples.len() as u32).map(pixel).collect())
}

impl Layouts<ColorImage> {
    pub fn of(context: NodeContext<'_>) -> Option<Self> {
        let found = Imported::open(context).ok()?.raw_candidates(context, PICTURE_SIDE).ok()?;
        let candidates: Vec<_> = found.iter().map(|(layout, raster)| (*layout, picture(raster))).collect();
        (!candidates.is_empty()).then(|| Self { node: context.node.name.clone(), candidates })
    }

    pub fn upload(self, context: &egui::Context) -> Layouts {
        let upload = |(layout, image)| (layout, context.load_texture("layout", image, egui::TextureOptions::LINEAR));
        Layouts { node: self.node, candidates: self.candidates.into_iter().map(upload).collect() }
    }
}
