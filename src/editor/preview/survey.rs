//! What the inspector shows about an imported file: a summary, and a small picture of the whole file for cropping.

use std::sync::Arc;

use egui::{Color32, ColorImage};

use crate::World;
use crate::formats::geo::Georef;
use crate::formats::resample::{self, Axis};
use crate::formats::{self, Raster};
use crate::solvers::{Imported, NodeContext};
use crate::view::ramps;

const PICTURE_SIDE: f64 = 300.0;

#[derive(Clone)]
pub struct Survey {
    pub node: String,
    pub summary: String,
    pub remarks: Vec<String>,
    pub picture: Arc<ColorImage>,
    /// The whole file's last column and row.
    pub last: [f64; 2],
    pub georef: Option<Georef>,
    /// The width and length of the cropped area, if they are known.
    pub extent_m: Option<[f64; 2]>,
    /// The first and last sample of the crop, and a world that fits it. `None` if the crop is empty.
    pub kept: Option<([[f64; 2]; 2], World)>,
}

/// Tinted by height and lit from the north-west. The relief is scaled to a tenth of the width, whatever it really is.
fn picture(whole: &Raster, cell_m: [f64; 2]) -> ColorImage {
    let extent = [0, 1].map(|axis| f64::from(whole.size[axis].max(2) - 1) * cell_m[axis]);
    let size = extent.map(|side| (side / extent[0].max(extent[1]) * PICTURE_SIDE).max(24.0) as u32);
    let axes =
        [0, 1].map(|axis| Axis::new(0.0, f64::from(whole.size[axis] - 1) / f64::from(size[axis] - 1), 0..size[axis]));
    let [low, high] = formats::extremes(&whole.samples);
    let (small, relief) =
        (Raster { size, samples: resample::window(whole, &axes, [low, high]) }, f64::from(high - low).max(1e-9));
    let pixel = |index: u32| {
        let (x, y) = (index % size[0], index / size[0]);
        let lit = small.normal(x, y, [relief * 10.0 / PICTURE_SIDE; 2]).dot(glam::Vec3::new(-0.5, 0.5, 0.7)).max(0.0);
        let tint = ramps::HEIGHTS.at(f64::from(small.at(x, y) - low) / relief);
        let [red, green, blue] = tint.map(|channel| (f32::from(channel) * (0.35 + 0.75 * lit)) as u8);
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new(size.map(|side| side as usize), (0..size[0] * size[1]).map(pixel).collect())
}

/// Returns `None` if the file cannot be read.
pub fn of(context: NodeContext<'_>) -> Option<Survey> {
    let imported = Imported::open(context).ok()?;
    let (whole, land) = (imported.whole(context).ok()?, imported.land(context).ok());
    let [width, height] = land.map_or(whole.raster.size, |land| land.raster().size);
    let heights = land.map(|land| format!("\n{:.0} to {:.0} m high", land.extremes[0], land.extremes[1]));
    let extent = land.and_then(|land| land.extent_m()).map(|[east, north]| format!(", {east:.0} × {north:.0} m"));
    let cell_m = whole.georef.as_ref().map(|georef| georef.cell_m(whole.raster.size)).or(whole.cell_m);
    Some(Survey {
        node: context.node.name.clone(),
        summary: format!(
            "{}, {width} × {height}{}{}",
            whole.format,
            heights.unwrap_or_default(),
            extent.unwrap_or_default()
        ),
        remarks: [
            land.map_or(&whole, |land| &land.whole).notes.clone(),
            land.map(|land| land.warnings(context)).unwrap_or_default(),
        ]
        .concat(),
        picture: Arc::new(picture(&whole.raster, cell_m.unwrap_or([1.0; 2]))),
        last: whole.raster.size.map(|side| f64::from(side - 1)),
        georef: whole.georef.clone(),
        extent_m: land.and_then(|land| land.extent_m()),
        kept: land.map(|land| {
            let ([left, top], [width, height]) = (land.in_file().first(), land.in_file().raster().size);
            (
                [[left, top], [left + width - 1, top + height - 1]].map(|corner| corner.map(f64::from)),
                land.world(context.world),
            )
        }),
    })
}
