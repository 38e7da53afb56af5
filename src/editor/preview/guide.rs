//! The overlay for a node that reads a picture: the picture itself, and the lines found in it.

use std::path::Path;
use std::sync::Arc;

use egui::ColorImage;
use glam::{Affine2, Mat3, Vec2};

use crate::catalog::{Body, ParamType};
use crate::drawing::geometry::{self, Side};
use crate::drawing::picture::{self, Corners, SIDE, WHOLE};
use crate::drawing::{self, Curve, Placement, Role, Scan, Sheet, shaping};
use crate::formats::read::SourceFile;
use crate::graph::Program;
use crate::solvers::NodeContext;

/// Pixels along the longer side of the pictures that are shown.
const SHOWN_SIDE: usize = 1400;
/// Lines are drawn as segments of this fraction of the world, or longer ones if there would be more than `MAX_PIECES`.
const PIECE: f32 = 1.0 / 250.0;
const MAX_PIECES: f32 = 60_000.0;

/// A line of a sketch, in metres.
pub struct FoundLine {
    /// `None` if the line is ignored.
    pub role: Option<Role>,
    pub points: Vec<Vec2>,
    pub high_side: Option<Side>,
}

pub struct Guide {
    pub node: String,
    /// The curves found in a sketch, each with the height that it was given.
    pub curves: Vec<Curve>,
    pub lines: Vec<FoundLine>,
    /// The straightened picture, and the transform from its pixels to metres.
    pub picture: Option<(Arc<ColorImage>, Affine2)>,
    /// A sketch's whole picture, and the corners of the paper in it.
    pub photo: Option<Arc<ColorImage>>,
    pub corners: Corners,
    /// The projection from positions in the whole picture (0 to 1) to metres.
    pub from_file: Option<Mat3>,
}

/// The last file that was shown, which is slow to decode and to straighten.
struct Decoded {
    hash: blake3::Hash,
    scan: Scan,
    whole: Arc<ColorImage>,
    straightened: Option<(Corners, Arc<ColorImage>)>,
}

#[derive(Default)]
pub struct Guides(Option<Decoded>);

fn image(scan: &Scan, corners: Corners) -> Option<Arc<ColorImage>> {
    let side = (picture::straightened_size(corners, scan.size()).max_element() as usize).clamp(SIDE, SHOWN_SIDE);
    let planes = scan.straightened(corners, side).ok()?.planes;
    let pixel = |at: usize| planes.each_ref().map(|plane| (plane.values[at] * 255.0) as u8);
    let bytes: Vec<_> = (0..planes[0].values.len()).flat_map(pixel).collect();
    Some(Arc::new(ColorImage::from_rgba_unmultiplied([planes[0].width, planes[0].height()], &bytes)))
}

impl Decoded {
    fn of(file: &SourceFile) -> Option<Self> {
        let scan = Scan::decode(&file.bytes().ok()?, SIDE).ok()?;
        Some(Self { hash: file.hash, whole: image(&scan, WHOLE)?, scan, straightened: None })
    }

    fn straightened(&mut self, corners: Corners) -> Option<Arc<ColorImage>> {
        if corners == WHOLE {
            return Some(self.whole.clone());
        }
        self.straightened.take_if(|(known, _)| *known != corners);
        self.straightened = self.straightened.take().or_else(|| Some((corners, image(&self.scan, corners)?)));
        self.straightened.as_ref().map(|(_, image)| image.clone())
    }
}

fn found_lines(sheet: &Sheet, placement: &Placement<'_>) -> Vec<FoundLine> {
    let to_world = placement.of(sheet.size);
    let inked: f32 = sheet.lines.iter().map(|line| geometry::length(&line.points)).sum();
    let spacing = (PIECE * SIDE as f32).max(inked / MAX_PIECES);
    let placed = sheet.lines.iter().map(|line| FoundLine {
        role: line.role,
        points: geometry::resampled(&line.points, spacing)
            .into_iter()
            .map(|at| to_world.transform_point2(at))
            .collect(),
        // A sheet's y runs down and the world's runs up.
        high_side: line.high_side.map(Side::opposite),
    });
    placed.collect()
}

impl Guides {
    /// The guide for a sketch, or for curves with a reference image. There is none if the file cannot be read.
    pub fn of(&mut self, program: &Program, name: &str) -> Option<Arc<Guide>> {
        let node = program.nodes.iter().find(|node| node.name == name && matches!(node.kind.body, Body::Solver(_)))?;
        let param_of = |wanted: ParamType| node.kind.params.iter().position(|param| param.param_type == wanted);
        // A node that finds lines in its picture takes corrections to them. One with curves only shows its picture.
        let (context, is_sketch) = (NodeContext::new(&program.world, node), param_of(ParamType::Corrections).is_some());
        let index = param_of(ParamType::File).filter(|_| is_sketch || param_of(ParamType::Curves).is_some())?;
        let file = SourceFile::read(Path::new(node.kind.params[index].file(&node.values[index])?)).ok()?;
        self.0 = self.0.take().filter(|decoded| decoded.hash == file.hash).or_else(|| Decoded::of(&file));
        let (decoded, setting) = (self.0.as_mut()?, context.setting(&[]));
        let whole = Placement { world: setting.half * 2.0, fit: "fit", centre: Vec2::ZERO, scale: 1.0, degrees: 0.0 };
        let placement = if is_sketch { context.placement() } else { whole };
        let sheet = is_sketch.then(|| context.sheet(&file).ok()).flatten();
        // Wrong corners may be why nothing was found, so they are shown then too.
        let searched = || context.reading().corners_in(Some(&decoded.scan));
        let corners = sheet.as_ref().map(|sheet| sheet.corners).or_else(|| is_sketch.then(searched)).unwrap_or(WHOLE);
        let mut curves = sheet.as_ref().map(|sheet| sheet.curves(&placement)).unwrap_or_default();
        for (shaped, curve) in shaping::shape(&curves, &setting).curves.iter().zip(&mut curves) {
            curve.height = shaped.height.map(|metres| drawing::tidy(metres, setting.span()));
        }
        let placed = |image: Arc<ColorImage>| (image.clone(), placement.of(image.size.map(|side| side as f32).into()));
        let from_file = |sheet: &Arc<Sheet>| {
            let to_world = placement.of(sheet.size) * Affine2::from_scale(sheet.size);
            Some(Mat3::from(to_world) * picture::projection(corners).ok()?.inverse())
        };
        Some(Arc::new(Guide {
            node: name.to_owned(),
            curves,
            lines: sheet.as_ref().map(|sheet| found_lines(sheet, &placement)).unwrap_or_default(),
            picture: decoded.straightened(corners).map(placed),
            photo: is_sketch.then(|| decoded.whole.clone()),
            corners,
            from_file: sheet.as_ref().and_then(from_file),
        }))
    }
}
