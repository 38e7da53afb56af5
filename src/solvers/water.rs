//! The nodes that find where water flows and stands. `sea` measures distances, and `measure.rs` reuses its method.
//!
//! Each solves the exact grid that is asked for. A river that was resampled from another grid would no longer descend,
//! and a lake would not be level.

use super::job::STATE;
use super::pass::Pass;
use super::routing::{Router, WIDE};
use super::shapes::{CARVING_COST, Purpose, SHAPE_BUFFERS, SHAPES};
use super::{Job, Need, NodeContext, Part, Solver};
use crate::drawing::Role;
use crate::gpu::Field;
use crate::{Grid, Result};

/// A bed falls at least this many quanta per sample, which is enough to survive rounding to a float.
const LEAST_DROP: u32 = 16;
/// How many cells downhill `wetness` spreads water from the river network.
const SPREADING_SWEEPS: u32 = 12;

// Costs of a dispatch, in samples of a simple pass.
const SIMPLE_COST: f64 = 1.0;
const LIGHT_COST: f64 = 2.0;
const NEIGHBOURS_COST: f64 = 4.0;
const SPREADING_COST: f64 = 6.0;

const DRAINAGE: &str = "drainage";
const LEVELS: &str = "levels";
const CUTS: &str = "cuts";
/// The inputs of `water/network` that replace the input height, and that mark standing water.
pub const PREPARED: &str = "prepared";
pub const POOL: &str = "pool";
pub const DISTANCES: &str = "distances";

/// A solver whose state has a plane for each output of its kind, under the output's name.
pub struct Water {
    pub shader: &'static str,
    /// Fills the buffers from which the shader's entry point `finish` writes the outputs.
    solve: fn(&mut Job<'_, '_>, &mut Pass) -> Result<()>,
    /// The extra state planes of the finest whole level, which the entry point `describe` writes. Blocks read them.
    described: &'static [&'static str],
    /// The outputs that must not be blended between blocks.
    categorical: &'static [&'static str],
}

pub const DRAIN: Water = Water::new("water/drain.wgsl", drain, &[CUTS, LEVELS]);
pub const FLOW: Water =
    Water { categorical: &["direction"], ..Water::new("water/flow.wgsl", flow, &[DRAINAGE, LEVELS]) };
/// A lake's surface must stay level, so nothing is blended.
pub const LAKES: Water =
    Water { categorical: &["depth", "surface", "mask"], ..Water::new("water/lakes.wgsl", lakes, &[LEVELS]) };
pub const WETNESS: Water = Water::new("water/wetness.wgsl", wetness, &[DRAINAGE, LEVELS]);
pub const SEA: Water = Water::by_distance("water/sea.wgsl");

impl Water {
    const fn new(
        shader: &'static str,
        solve: fn(&mut Job<'_, '_>, &mut Pass) -> Result<()>,
        described: &'static [&'static str],
    ) -> Self {
        Self { shader, solve, described, categorical: &[] }
    }

    /// For a shader that imports `edge`.
    pub const fn by_distance(shader: &'static str) -> Self {
        Self::new(shader, |job, pass| pass.find_nearest(job.gpu), &[DISTANCES])
    }

    fn state(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mut pass = job.pass(self.shader)?;
        job.bind_wide_planes(&mut pass, self.described);
        (self.solve)(job, &mut pass)?;
        pass.write_all(job.gpu, &output_names(job.context))?;
        pass.run(job.gpu, "finish", NEIGHBOURS_COST)?;
        if job.grid.cells == job.context.world.whole_cells() {
            pass.write_all(job.gpu, self.described)?;
            pass.run(job.gpu, "describe", LIGHT_COST)?;
        }
        job.state_written_by(&pass)
    }
}

impl Solver for Water {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        if let Some(output) = context.output_name(part) {
            return [context.inputs_for_mask(grid), context.state(STATE, &[output], grid)].concat();
        }
        let (mut needs, wide) = (context.all_inputs(grid), context.world.whole_cells());
        if grid.cells > wide {
            needs.extend(context.state(WIDE, self.described, context.under(grid, wide)));
        }
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Some(output) = job.context.output_name(job.part) else { return self.state(job) };
        let state = job.state_to_read(output)?;
        masked(job, state)
    }

    fn state_planes<'a>(&self, context: NodeContext<'a>, cells: u32) -> Vec<&'a str> {
        let described = self.described.iter().copied().filter(|_| cells == context.world.whole_cells());
        let mut planes = output_names(context);
        planes.extend(described);
        planes
    }

    fn is_categorical(&self, plane: &str) -> bool {
        self.categorical.contains(&plane) || self.described.contains(&plane)
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(context.world.whole_cells())
    }
}

pub fn output_names(context: NodeContext<'_>) -> Vec<&str> {
    context.node.kind.outputs.iter().map(|output| output.name.as_str()).collect()
}

/// Applies the node's mask, if it has one, to `field`, which is the job's output. Outside the mask, a masked kind's
/// first output returns to its first input, and the other outputs fade to zero.
pub fn masked(job: &mut Job<'_, '_>, field: (Field, Grid)) -> Result<Vec<Field>> {
    if !job.context.is_masked() {
        return Ok(vec![field.0]);
    }
    let is_first = job.part == Part::Output(0);
    let shader = if is_first { "simulation/state.wgsl" } else { "simulation/raised.wgsl" };
    let mut pass = job.pointwise(shader, job.grid, is_first)?;
    pass.read_state(STATE, &field);
    Ok(vec![pass.evaluate(job.gpu, SIMPLE_COST)?])
}

/// Routes the input by steepest descent, and fills the planes `receiver` and `filled` of `water/network`.
pub fn routed(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Router> {
    job.bind_inflow_ring(pass, job.context.world.whole_cells())?;
    let (receivers, filled) = (pass.plane(job.gpu, &["receiver"])?, pass.plane(job.gpu, &["filled"])?);
    let mut router = Router::new(job, &receivers)?;
    let mut pass = pass.scratch(job.gpu, &["heights"])?;
    pass.run(job.gpu, "choose_receivers", NEIGHBOURS_COST)?;
    router.drain_pits(job.gpu, &pass.args.buffer("heights")?, Some(&filled))?;
    Ok(router)
}

/// Like [`routed`], and also fills the plane `catchment` of `water/catchment`.
fn with_catchments(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Router> {
    let mut router = routed(job, pass)?;
    let catchments = pass.plane(job.gpu, &["catchment"])?;
    pass.run(job.gpu, "rain_down", SIMPLE_COST)?;
    router.sum(job.gpu, &catchments)?;
    let mut pass = pass.scope(&["total_inflow", "greatest_inflow"]);
    if job.has_inflow() {
        let total = pass.plane(job.gpu, &["total_inflow"])?;
        pass.run(job.gpu, "start_total_inflow", SIMPLE_COST)?;
        router.sum(job.gpu, &total)?;
        router.find_greatest_inflow(job.gpu, &mut pass)?;
    }
    pass.run(job.gpu, "measure_catchments", LIGHT_COST)?;
    Ok(router)
}

fn flow(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    with_catchments(job, pass).map(drop)
}

fn lakes(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    if job.context.node.wired(SHAPES).is_some() {
        pass.write(job.gpu, POOL)?;
        pass.read_written(&[POOL])?;
        let pass = &mut *pass.scope(&SHAPE_BUFFERS);
        job.bind_shapes(pass, &job.shapes(SHAPES), Purpose::Covering(&[Role::Lake]))?;
        pass.run(job.gpu, "find_pools", CARVING_COST)?;
    }
    let mut router = routed(job, pass)?;
    pass.run(job.gpu, "close_lakes", LIGHT_COST)?;
    pass.args.set("lake", &router.find_basins(job.gpu)?);
    pass.args.set("lake_cells", &job.gpu.zeroed(job.grid.samples())?);
    pass.run(job.gpu, "measure_lakes", LIGHT_COST)
}

/// Fills the plane `surface` with the entry point `start`, and cuts it until it descends along every flow path.
pub fn drain(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let mut router = routed(job, pass)?;
    pass.choose_quantum(job.gpu)?;
    let surface = pass.plane(job.gpu, &["surface"])?;
    pass.run(job.gpu, "start", NEIGHBOURS_COST)?;
    router.descend(job.gpu, &surface, LEAST_DROP)
}

fn wetness(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    with_catchments(job, pass)?;
    pass.planes(job.gpu, &["water", "next_water", "total_fall"])?;
    pass.run(job.gpu, "start_water", NEIGHBOURS_COST)?;
    for _ in 0..SPREADING_SWEEPS {
        pass.run(job.gpu, "spread_water", SPREADING_COST)?;
        pass.advance(&["water"]);
    }
    Ok(())
}
