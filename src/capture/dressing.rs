//! Finds what stands on a terrain: its scattered points, its forest and its roads.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::{Sources, read_plane, sources};
use crate::build::scatter;
use crate::drawing::Role;
use crate::graph::{Program, Resolved};
use crate::shapes::smoothstep;
use crate::value::Layer;
use crate::view::{Dressing, Model, Prop, Props, Subject};
use crate::{Control, Engine, Result};

/// The most points that are drawn of one node. A `scatter` that could have more is left out.
const MOST_POINTS: f64 = 4e6;
/// The trees of a forest are this far apart, unless there would then be too many.
const FOREST_SPACING_M: f32 = 6.5;
/// The height of each model at scale 1. Where points are close together, it is at most this many spacings.
const TREE_M: f32 = 16.0;
const BUSH_M: f32 = 2.2;
const ROCK_M: f32 = 1.3;
const MOST_SPACINGS: f32 = 2.4;

/// A number among the parameters of the node that colours the land.
fn climate(program: &Program, sources: Sources, param: &str) -> Option<f64> {
    let painter = &program.nodes[sources.painter(program)?];
    painter.values[painter.kind.param(param)?].number()
}

pub(super) fn conifer_share(program: &Program, sources: Sources) -> f32 {
    climate(program, sources, "cold").map_or(0.3, |cold| smoothstep(0.0, 0.6, cold as f32))
}

fn spacing_m(scatter: &Resolved) -> f64 {
    scatter.value("spacing").number().unwrap_or(1.0)
}

pub(super) fn has_few_enough_points(program: &Program, scatter: &Resolved) -> bool {
    scatter::most_points(&program.world, spacing_m(scatter)) <= MOST_POINTS
}

/// What stands at the points of a `scatter` node, and its height at scale 1.
pub(super) fn model_of(scatter: &Resolved, conifers: f32) -> Option<(Model, f32)> {
    let (model, height_m) = match scatter.value("model").text()? {
        "trees" => (Model::Trees(conifers), TREE_M),
        "conifers" => (Model::Trees(1.0), TREE_M),
        "broadleaves" => (Model::Trees(0.0), TREE_M),
        "bushes" => (Model::Bushes, BUSH_M),
        "rocks" => (Model::Rocks, ROCK_M),
        _ => return None,
    };
    Some((model, height_m.min(MOST_SPACINGS * spacing_m(scatter) as f32)))
}

/// `may_use` says which nodes may be evaluated for props.
pub fn dressing(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    subject: &Subject,
    may_use: &dyn Fn(&Resolved) -> bool,
    control: &Control,
) -> Result<Dressing> {
    let Some(land) = sources.dressed_land(program) else { return Ok(Dressing::default()) };
    let (conifers, mut props, mut has_trees) = (conifer_share(program, sources), Vec::new(), false);
    for node in scatter::nodes_on(program, land).filter(|node| may_use(node) && has_few_enough_points(program, node)) {
        let Some((model, height_m)) = model_of(node, conifers) else { continue };
        has_trees |= matches!(model, Model::Trees(_));
        let prop = |point: scatter::Point| Prop {
            place: DVec3::from(point.position).truncate().as_vec2(),
            height_m: height_m * point.scale as f32,
            chance: point.rotation as f32 / 360.0,
        };
        let points = scatter::points_at(engine, program, node, subject.grid().resolution(), control)?;
        props.push(Props::new(subject, model, false, points.into_iter().map(prop).collect()));
    }
    let painter = sources.painter(program).filter(|node| !has_trees && may_use(&program.nodes[*node]));
    if let Some(trees) = painter.and_then(|node| sources::mask(program, node, "trees")) {
        let field = engine.run(program, &[(trees, subject.grid())], control)?.remove(0).remove(0);
        let (mask, is_dry) =
            (read_plane(engine, field, control)?, climate(program, sources, "moisture").is_some_and(|wet| wet < 0.25));
        let (model, height_m) = if is_dry { (Model::Bushes, BUSH_M) } else { (Model::Trees(conifers), TREE_M) };
        let list = forest(subject, height_m, &|place| mask.at(subject.sample(place)));
        props.push(Props::new(subject, model, subject.maps.has_materials(), list));
    }
    props.retain(|props| props.count() > 0);
    let built = program.layers_of(land).remove(&Layer::Shapes).filter(|layer| layer.fixes_heights);
    let built = built.map(|layer| engine.shapes_on(program, layer.wire, control)).transpose()?;
    Ok(Dressing { props, built: built.filter(|shapes| shapes.with_role(Role::Road).next().is_some()) })
}

/// A tree somewhere in each cell of a grid, with the chance that `density` gives. Those at a forest's edge are smaller.
fn forest(subject: &Subject, height_m: f32, density: &(dyn Fn(Vec2) -> f32 + Sync)) -> Vec<Prop> {
    let (size_m, span_m) = (Vec2::from(subject.world.size.map(|side| side as f32)), subject.span_m());
    let wooded =
        (0..4096).map(|at| density((Vec2::new((at % 64) as f32, (at / 64) as f32) / 63.0 - 0.5) * size_m / span_m));
    let share = (wooded.sum::<f32>() / 4096.0).max(0.1);
    let spacing_m = FOREST_SPACING_M.max((share * size_m.element_product() / (MOST_POINTS as f32 / 2.0)).sqrt());
    // In a large world they are fewer and a little larger.
    let height_m = height_m * (spacing_m / FOREST_SPACING_M).powf(0.4).min(1.6);
    let counts = (size_m / spacing_m).as_uvec2();
    let tree = |column: u32, row: u32| {
        let bits = (0..2).fold(u64::from(row) << 32 | u64::from(column), |bits, _| {
            (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26).wrapping_add(1)
        });
        let [east, north, chance, size] = [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0);
        let place = (Vec2::new(column as f32 + east, row as f32 + north)) * spacing_m - size_m / 2.0;
        let density = density(place / span_m);
        let height_m = height_m * (0.65 + 0.55 * size) * (0.7 + 0.3 * density);
        (chance < density).then_some(Prop { place, height_m, chance: (chance + east / 65536.0) / density })
    };
    (0..counts.y)
        .into_par_iter()
        .flat_map_iter(|row| (0..counts.x).filter_map(move |column| tree(column, row)))
        .collect()
}
