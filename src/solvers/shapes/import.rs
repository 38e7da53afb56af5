//! `import_shapes`: reads GeoJSON or SVG, and places it in the world.

use glam::{DVec2, Vec2};
use serde::Deserialize;

use super::surveyed;
use crate::base::text;
use crate::drawing::geometry::Rect;
use crate::drawing::{Placement, Role};
use crate::formats::geo::{Georef, Keys, System};
use crate::formats::read::SourceFile;
use crate::gpu::Field;
use crate::shapes::Shapes;
use crate::shapes::files::{self, Feature, geojson, svg};
use crate::solvers::import::WorldGeoref;
use crate::solvers::{Imported, Job, Need, NodeContext, Part, Solver};
use crate::{Fault, Grid, Result};

/// Shapes without heights are laid on the terrain as it is on this level.
const SURVEY_CELLS: u32 = 256;
/// Coordinates that could be degrees are taken for that if, as metres, they would span less than this much of the world.
const SPECK: f64 = 0.01;

#[derive(Deserialize)]
struct Params<'a> {
    role: &'a str,
    fit: bool,
    centre: [f32; 2],
    scale: f32,
    angle: f32,
}

pub struct ImportShapes;

type Placer = Box<dyn Fn(DVec2) -> DVec2>;

/// The corners of the box around all points.
fn bounds(features: &[Feature]) -> [DVec2; 2] {
    let points = features.iter().flat_map(|feature| feature.lines.iter().flatten());
    points.fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(*point), high.max(*point)])
}

fn could_be_degrees([low, high]: [DVec2; 2]) -> bool {
    low.abs().max(high.abs()).cmple(DVec2::new(180.0, 90.0)).all()
}

/// Whether shapes within these corners are more likely in degrees than in metres of a `world` of this size.
pub fn looks_like_degrees([low, high]: [DVec2; 2], world: DVec2) -> bool {
    let has_extent = high != low || low.fract() != DVec2::ZERO;
    could_be_degrees([low, high]) && has_extent && (high - low).max_element() < SPECK * world.max_element()
}

/// From a GeoJSON file's coordinates to metres from the world's centre.
fn placer(context: NodeContext<'_>, contents: &geojson::Contents, land: Option<WorldGeoref>) -> Result<Placer, String> {
    let ([low, high], world) = (bounds(&contents.features), DVec2::from(context.world.size));
    if context.params::<Params<'_>>().fit {
        let middle = low.midpoint(high);
        let narrowing =
            DVec2::new(if looks_like_degrees([low, high], world) { middle.y.to_radians().cos() } else { 1.0 }, 1.0);
        let scale = (world / ((high - low) * narrowing).max(DVec2::splat(1e-12))).min_element();
        return Ok(Box::new(move |point| (point - middle) * narrowing * scale));
    }
    let Some(land) = land else {
        return match looks_like_degrees([low, high], world) {
            true => {
                Err("its coordinates look like degrees; wire georeferenced terrain to `land`, or turn on `fit`"
                    .to_owned())
            }
            false => Ok(Box::new(|point| point)),
        };
    };
    let Georef { system: own, .. } = &land.georef;
    let system = match contents.code {
        Some(code) => System::new(Keys::of_code(code)),
        None if could_be_degrees([low, high]) => own.geographic(),
        None => own.clone(),
    };
    let convert = system.conversion_to(own)?;
    Ok(Box::new(move |point| land.metres(convert(point.into()))))
}

fn read(context: NodeContext<'_>, file: &SourceFile) -> Result<Shapes> {
    let Params { role, centre, scale, angle, .. } = context.params();
    let fault = |reason: String| Fault::in_file(&file.path, reason);
    let text = text::decode(file.bytes()?).ok_or_else(|| fault("this is not GeoJSON or SVG in UTF-8".to_owned()))?;
    let world = Vec2::from(context.world.size.map(|side| side as f32));
    let (features, placer): (_, Placer) = if text.trim_start().starts_with('<') {
        let (features, page) = svg::read(&text).map_err(fault)?;
        let on_page = Placement { world, fit: "fit", centre: Vec2::ZERO, scale: 1.0, degrees: 0.0 }.of(page);
        (features, Box::new(move |point| on_page.transform_point2(point.as_vec2()).as_dvec2()))
    } else {
        let contents = geojson::read(&text).map_err(fault)?;
        let land = WorldGeoref::of(context.world, context.node.elevation_sources.iter())?;
        let placer = placer(context, &contents, land).map_err(fault)?;
        (contents.features, placer)
    };
    let turn = DVec2::from_angle(-f64::from(angle).to_radians()) * f64::from(scale);
    let placed = |point| turn.rotate(placer(point)) + Vec2::from(centre).as_dvec2();
    let usual = Role::DRAWN.iter().find(|(name, _)| *name == role).map(|(_, role)| *role);
    let shapes = files::shapes_of(&features, usual, &placed).map_err(fault)?;
    let Rect { min, max } = Rect::around(shapes.list.iter().flat_map(|shape| shape.line()));
    if min.cmpgt(world / 2.0).any() || max.cmplt(-world / 2.0).any() {
        let advice = "wire the georeferenced terrain that it belongs to to `land`, or turn on `fit`";
        return Err(fault(format!("it lies outside the world, near ({:.0}, {:.0}); {advice}", min.x, min.y)).into());
    }
    Ok(shapes)
}

impl Solver for ImportShapes {
    fn needs(&self, context: NodeContext<'_>, _: Part, _: Grid) -> Vec<Need> {
        context.survey_of("land", SURVEY_CELLS).into_iter().collect()
    }

    fn check_file(&self, context: NodeContext<'_>, _: &str, imported: &Imported) -> Result<()> {
        read(context, &imported.file).map(drop).map_err(|error| error.at(&context.node.place))
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let land = job.survey(&surveyed("land"), job.context.world.sea_level)?;
        let shapes =
            job.files.get("path").map(|imported| read(job.context, &imported.file)).transpose()?.unwrap_or_default();
        job.result_of(land.map_or_else(|| shapes.clone(), |land| shapes.laid_on(&land)))
    }
}
