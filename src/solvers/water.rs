//! The nodes that find where water runs and stands, and those that measure distances as `sea` does.
//!
//! Each solves the very lattice that is asked for. A river resampled from
//! another would no longer descend, nor a lake lie level.

use super::measure::Measure;
use super::pass::Pass;
use super::routing::Router;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::{Buffer, Field};
use crate::{Grid, Result};

/// A bed falls at least this many quanta a sample: enough to survive rounding to a float.
const LEAST_DROP: u32 = 16;
/// How many cells downhill `wetness` spreads water out from the river network.
const SPREADING_SWEEPS: u32 = 12;

pub struct Water {
    pub shader: &'static str,
    /// Fills the planes from which the shader's `finish` writes every output of the kind. Those are the state.
    solve: fn(&mut Job<'_, '_>, &mut Pass) -> Result<()>,
    /// What the state of the last whole level goes on with, for the blocks of finer ones.
    described: &'static [&'static str],
}

const CATCHMENTS: &[&str] = &["drainage", "levels"];

pub const DRAIN: Water = Water { shader: "water/drain.wgsl", solve: drain, described: &["cuts", "levels"] };
pub const FLOW: Water =
    Water { shader: "water/flow.wgsl", solve: |job, pass| with_catchments(job, pass).map(drop), described: CATCHMENTS };
pub const LAKES: Water = Water { shader: "water/lakes.wgsl", solve: lakes, described: &["levels"] };
pub const RIVERS: Water = Water { shader: "water/rivers.wgsl", solve: rivers, described: CATCHMENTS };
pub const WETNESS: Water = Water { shader: "water/wetness.wgsl", solve: wetness, described: CATCHMENTS };
pub const SEA: Water = Water::by_distance("water/sea.wgsl");
pub const DISTANCE: Measure = Measure(Water::by_distance("distance.wgsl"));
pub const GROW_SHRINK: Measure = Measure(Water::by_distance("grow_shrink.wgsl"));

impl Water {
    /// For a shader that imports `edge`.
    const fn by_distance(shader: &'static str) -> Self {
        Self { shader, solve: |job, pass| pass.find_nearest(job.gpu), described: &["distances"] }
    }

    fn names<'a>(&self, context: NodeContext<'a>) -> Vec<&'a str> {
        context
            .node
            .kind
            .outputs
            .iter()
            .map(|output| output.name.as_str())
            .chain(self.described.iter().copied())
            .collect()
    }

    fn state(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (mut pass, names, wide) =
            (job.pass(self.shader)?, self.names(job.context), job.context.world.whole_cells());
        job.take_inflow(&mut pass, wide, names.iter().copied().zip(0..))?;
        (self.solve)(job, &mut pass)?;
        let mut state = pass.write_all(job.gpu, &names[..names.len() - self.described.len()])?;
        pass.run(job.gpu, "finish", 4.0)?;
        if job.grid.cells == wide {
            state.extend(pass.write_all(job.gpu, self.described)?);
            pass.run(job.gpu, "describe", 2.0)?;
        }
        Ok(state)
    }
}

impl Solver for Water {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let (mut needs, wide) = (context.all_inputs(grid), context.world.whole_cells());
        if let Part::Output(output) = part {
            needs.retain(|_| context.input("mask", grid).is_some());
            needs.extend(context.state("state", [output], grid));
        } else if grid.cells > wide {
            needs.extend(context.state("wide", 0..self.names(context).len(), context.under(grid, wide)));
        }
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { return self.state(job) };
        let state = job.state_to_read(output)?;
        masked(job, output, state)
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(context.world.whole_cells())
    }

    /// A lake's surface must stay level.
    fn is_sharp(&self, context: NodeContext<'_>, plane: usize) -> bool {
        context.node.kind.name == "lakes"
            || context.node.kind.outputs.get(plane).is_none_or(|output| output.name == "direction")
    }

    fn planes(&self, _: NodeContext<'_>, part: Part) -> u64 {
        if matches!(part, Part::Output(_)) { 1 } else { 14 }
    }
}

/// An output from its field, within the node's mask if it has one.
pub fn masked(job: &mut Job<'_, '_>, output: usize, field: (Field, Grid)) -> Result<Vec<Field>> {
    if job.given("mask").is_empty() {
        return Ok(vec![field.0]);
    }
    let mut pass = job.pointwise(
        if output == 0 { "simulation/state.wgsl" } else { "simulation/raised.wgsl" },
        job.grid,
        output == 0,
    )?;
    pass.read_state("state", &field);
    Ok(vec![pass.draw(job.gpu, 1.0)?])
}

/// Routes the input by steepest descent, for a shader that imports `water/network`, and fills its
/// planes `receiver` and `filled`.
fn routed(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Router> {
    let receivers = pass.plane(job.gpu, &["receiver"])?;
    let mut router = Router::new(job, &receivers)?;
    let (heights, filled) = (pass.plane(job.gpu, &["heights"])?, pass.plane(job.gpu, &["filled"])?);
    pass.run(job.gpu, "choose_receivers", 4.0)?;
    router.drain_pits(job.gpu, &heights, Some(&filled))?;
    pass.release(&["heights"]);
    Ok(router)
}

/// Like [`routed`], and fills the plane `catchment` of `water/catchment`.
fn with_catchments(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Router> {
    let mut router = routed(job, pass)?;
    let catchments = pass.plane(job.gpu, &["catchment"])?;
    pass.run(job.gpu, "rain_down", 1.0)?;
    router.sum(job.gpu, &catchments)?;
    if !job.given("wide").is_empty() {
        let total = pass.plane(job.gpu, &["total_inflow"])?;
        pass.run(job.gpu, "start_total_inflow", 1.0)?;
        router.sum(job.gpu, &total)?;
        router.find_greatest_inflow(job.gpu, pass)?;
    }
    pass.run(job.gpu, "measure_catchments", 2.0)?;
    pass.release(&["total_inflow", "greatest_inflow"]);
    Ok(router)
}

/// Fills the plane `surface` by the entry `start`, and cuts it until it descends.
fn descending(job: &mut Job<'_, '_>, pass: &mut Pass, router: &mut Router, start: &str) -> Result<Buffer> {
    let surface = pass.plane(job.gpu, &["surface"])?;
    pass.run(job.gpu, start, 4.0)?;
    router.descend(job.gpu, &surface, LEAST_DROP)?;
    Ok(surface)
}

fn lakes(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let mut router = routed(job, pass)?;
    pass.run(job.gpu, "close_lakes", 2.0)?;
    pass.args.set("lake", &router.find_basins(job.gpu)?);
    pass.args.set("lake_cells", &job.gpu.zeroed(job.grid.samples())?);
    pass.run(job.gpu, "measure_lakes", 2.0)
}

fn drain(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let mut router = routed(job, pass)?;
    pass.choose_quantum(job.gpu)?;
    descending(job, pass, &mut router, "start").map(drop)
}

fn rivers(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let mut router = with_catchments(job, pass)?;
    pass.choose_quantum(job.gpu)?;
    let water_level = descending(job, pass, &mut router, "start_levels")?;
    pass.args.set("water_level", &water_level);
    pass.find_nearest(job.gpu)?;
    descending(job, pass, &mut router, "carve").map(drop)
}

fn wetness(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    with_catchments(job, pass)?;
    pass.planes(job.gpu, &["water", "next_water", "total_fall"])?;
    pass.run(job.gpu, "start_water", 4.0)?;
    for _ in 0..SPREADING_SWEEPS {
        pass.run(job.gpu, "spread_water", 6.0)?;
        pass.advance(&["water"]);
    }
    Ok(())
}
