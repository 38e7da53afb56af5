//! The least and greatest value of an input in the whole world, found once for all of a node's windows.

use glam::I64Vec2;

use super::{Job, Need, NodeContext, Part};
use crate::gpu::Field;
use crate::world::sphere::cube;
use crate::{Grid, Result};

/// On a planet, a square of `PROBE_CELLS` in the middle of each face is sampled on each of these levels.
const PROBED_LEVELS: [u32; 3] = [1 << 12, 1 << 16, 1 << 20];
const PROBE_CELLS: i64 = 40;
/// Levels with cells no larger than this are not probed.
const LEAST_PROBED_CELL_M: f64 = 1.0;
/// The cost of reading a sample, in samples of a simple pass.
const SURVEY_COST: f64 = 2.0;

/// The name of the need, of the shader library that reads it and of that library's texture.
pub const NAME: &str = "extremes";

/// The need for the extremes, if a wired input of the node asks for them.
pub fn need(context: NodeContext<'_>) -> Option<Need> {
    let two_samples = context.overview().window(context.overview().origin, [2, 1]);
    let asks = context
        .node
        .kind
        .inputs
        .iter()
        .any(|input| input.extremes && context.input(&input.name, two_samples).is_some());
    asks.then(|| Need::own(Part::Extremes, two_samples).named(NAME))
}

pub fn needs(context: NodeContext<'_>) -> Vec<Need> {
    let Some(input) = context.node.kind.inputs.iter().find(|input| input.extremes) else { return Vec::new() };
    surveyed(context)
        .into_iter()
        .filter_map(|grid| context.input(&input.name, grid))
        .map(|need| need.named("surveyed"))
        .collect()
}

/// The grids that are searched. A planet's overview shows nothing smaller than a country, so its faces are also probed.
fn surveyed(context: NodeContext<'_>) -> Vec<Grid> {
    let (world, overview) = (context.world, context.overview());
    if !world.is_planet() {
        return vec![overview];
    }
    let probe = |cells: u32, face: u8| {
        let middle = I64Vec2::splat((cells / 2).into());
        Grid::on_face(cells, face, middle - PROBE_CELLS / 2, middle + PROBE_CELLS / 2)
    };
    let levels = PROBED_LEVELS.into_iter().filter(|cells| world.cell_m(*cells) > LEAST_PROBED_CELL_M);
    let probes = levels.flat_map(|cells| cube::FACES.map(|face| probe(cells, face)));
    world.faces(overview.resolution()).into_iter().chain(probes).collect()
}

pub fn find(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, extremes) = (job.pass("extremes.wgsl")?, job.gpu.field(job.grid)?);
    pass.args.set("greatest", &job.gpu.zeroed(2)?);
    pass.args.set("extremes", &extremes);
    for (need, fields) in &job.given {
        pass.args.set("surveyed", &fields[0]);
        pass.args.set("survey.first", [0, 1].map(|axis| need.grid.origin[axis] - fields[0].grid().origin[axis]));
        pass.args.set("survey.size", need.grid.size);
        pass.run_threads(job.gpu, "widen", need.grid.size, SURVEY_COST)?;
    }
    pass.run_threads(job.gpu, "finish", [1, 1], 1.0)?;
    Ok(vec![extremes])
}
