//! What the view shows over the land for a node that reads a picture: the picture, and the lines found in it.

use std::path::Path;
use std::sync::Arc;

use egui::ColorImage;
use glam::{Affine2, Vec2};

use crate::drawing::{self, Curve, Picture, Placement, shaping};
use crate::formats::read::SourceFile;
use crate::graph::Program;
use crate::solvers::Site;

#[derive(Clone)]
pub struct Guide {
    pub node: String,
    /// The lines that a sketch was read as, each with the height that it was given.
    pub curves: Vec<Curve>,
    /// The straightened picture, and the way from its pixels to metres.
    pub picture: Option<(Arc<ColorImage>, Affine2)>,
}

/// Makes guides, and keeps the last picture, which is slow to decode.
#[derive(Default)]
pub struct Guides(Option<(blake3::Hash, [Vec2; 4], Arc<ColorImage>)>);

impl Guides {
    /// The guide for a `sketch`, or for a `curves` with a reference. A file that cannot be read gives none.
    pub fn of(&mut self, program: &Program, name: &str) -> Option<Guide> {
        let node = program.nodes.iter().find(|node| node.name == name && node.kind.built_in)?;
        let (site, is_sketch) = (Site { world: &program.world, node }, node.kind.name == "sketch");
        let index = node.kind.param(if is_sketch { "path" } else { "reference" })?;
        let file = SourceFile::read(Path::new(node.kind.params[index].file(&node.values[index])?)).ok()?;
        let whole =
            Placement { world: site.setting().half * 2.0, fit: "fit", centre: Vec2::ZERO, scale: 1.0, degrees: 0.0 };
        let (corners, placement) = if is_sketch {
            (site.reading().corners, site.placement())
        } else {
            ([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y], whole)
        };
        let sheet = is_sketch.then(|| site.sheet(&file).ok()).flatten();
        let mut curves = sheet.map(|sheet| sheet.curves(&placement)).unwrap_or_default();
        let setting = site.setting();
        for (shaped, curve) in shaping::shape(&curves, &setting).iter().zip(&mut curves) {
            curve.height = shaped.height.map(|metres| drawing::tidy(metres, setting.span()));
        }
        let picture =
            self.picture(&file, corners).map(|image| (placement.of(image.size.map(|side| side as f32).into()), image));
        Some(Guide { node: name.to_owned(), curves, picture: picture.map(|(to_world, image)| (image, to_world)) })
    }

    fn picture(&mut self, file: &SourceFile, corners: [Vec2; 4]) -> Option<Arc<ColorImage>> {
        if self.0.as_ref().is_none_or(|(hash, known, _)| (*hash, *known) != (file.hash, corners)) {
            let planes = Picture::read(&file.bytes().ok()?, corners).ok()?.planes;
            let bytes: Vec<_> = (0..planes[0].values.len())
                .flat_map(|at| planes.each_ref().map(|plane| (plane.values[at] * 255.0) as u8))
                .collect();
            self.0 = Some((
                file.hash,
                corners,
                Arc::new(ColorImage::from_rgba_unmultiplied([planes[0].width, planes[0].height()], &bytes)),
            ));
        }
        self.0.as_ref().map(|(.., image)| image.clone())
    }
}
