//! The nodes that find where water runs and stands, and those that measure distances as `sea` does.
//!
//! Each solves the whole world on the very lattice that is asked for. A river resampled from
//! another would no longer descend, nor a lake lie level.

use super::pass::Pass;
use super::routing::Router;
use super::{Job, Need, Part, Site, Solver};
use crate::gpu::{Buffer, Field};
use crate::{Grid, Result};

/// A bed falls at least this many quanta a sample: enough to survive rounding to a float.
const LEAST_DROP: u32 = 16;
/// How many cells downhill `wetness` spreads water out from the river network.
const SPREADING_SWEEPS: u32 = 12;

/// Gives the state, which is a field for each output.
pub struct Water(fn(&mut Job<'_, '_>) -> Result<Vec<Field>>);

pub const DRAIN: Water = Water(drain);
pub const FLOW: Water = Water(flow);
pub const LAKES: Water = Water(lakes);
pub const RIVERS: Water = Water(rivers);
pub const SEA: Water = Water(|job| by_distance(job, "water/sea.wgsl"));
pub const DISTANCE: Water = Water(|job| by_distance(job, "distance.wgsl"));
pub const GROW_SHRINK: Water = Water(|job| by_distance(job, "grow_shrink.wgsl"));
pub const WETNESS: Water = Water(wetness);

impl Solver for Water {
    fn needs(&self, site: Site<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let mut needs = site.all_inputs(grid);
        if part != Part::State {
            needs.retain(|_| site.input("mask", grid).is_some());
            needs.push(site.state(grid.cells));
        }
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { return self.0(job) };
        let (state, masked) = (job.given("state")[output].clone(), !job.given("mask").is_empty());
        if !masked {
            return Ok(vec![state]);
        }
        let mut pass = job.pointwise(
            if output == 0 { "simulation/state.wgsl" } else { "simulation/raised.wgsl" },
            job.grid,
            output == 0,
        )?;
        pass.read("state", &state);
        Ok(vec![pass.draw(job.gpu, 1.0)?])
    }
}

/// Runs the shader's `finish`, which writes every output of the kind.
fn finish(job: &mut Job<'_, '_>, mut pass: Pass) -> Result<Vec<Field>> {
    let names: Vec<_> = job.site.node.kind.outputs.iter().map(|output| output.name.as_str()).collect();
    let fields = pass.write_all(job.gpu, &names)?;
    pass.run(job.gpu, "finish", 4.0)?;
    Ok(fields)
}

/// Routes the input by steepest descent, for a shader that imports `water/network`, and fills its
/// planes `receiver` and `filled`.
fn routed(job: &mut Job<'_, '_>, shader: &str) -> Result<(Pass, Router)> {
    let mut pass = job.pass(shader)?;
    let receivers = pass.plane(job.gpu, &["receiver"])?;
    let mut router = Router::new(job, &receivers)?;
    let (heights, filled) = (pass.plane(job.gpu, &["heights"])?, pass.plane(job.gpu, &["filled"])?);
    pass.run(job.gpu, "choose_receivers", 4.0)?;
    router.drain_pits(job.gpu, &heights, Some(&filled))?;
    pass.release(&["heights"]);
    Ok((pass, router))
}

/// Like [`routed`], and fills the plane `catchment` of `water/catchment`.
fn with_catchments(job: &mut Job<'_, '_>, shader: &str) -> Result<(Pass, Router)> {
    let (mut pass, mut router) = routed(job, shader)?;
    let catchments = pass.plane(job.gpu, &["catchment"])?;
    pass.run(job.gpu, "rain_down", 1.0)?;
    router.sum(job.gpu, &catchments)?;
    Ok((pass, router))
}

/// Fills the plane `surface` by the entry `start`, and cuts it until it descends.
fn descending(job: &mut Job<'_, '_>, pass: &mut Pass, router: &mut Router, start: &str) -> Result<Buffer> {
    let surface = pass.plane(job.gpu, &["surface"])?;
    pass.run(job.gpu, start, 4.0)?;
    router.descend(job.gpu, &surface, LEAST_DROP)?;
    Ok(surface)
}

fn flow(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (pass, _) = with_catchments(job, "water/flow.wgsl")?;
    finish(job, pass)
}

fn lakes(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, mut router) = routed(job, "water/lakes.wgsl")?;
    pass.run(job.gpu, "close_lakes", 2.0)?;
    pass.args.set("lake", &router.find_basins(job.gpu)?);
    pass.args.set("lake_cells", &job.gpu.zeroed(job.grid.samples())?);
    pass.run(job.gpu, "measure_lakes", 2.0)?;
    finish(job, pass)
}

fn drain(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, mut router) = routed(job, "water/drain.wgsl")?;
    pass.choose_quantum(job.gpu)?;
    descending(job, &mut pass, &mut router, "start")?;
    finish(job, pass)
}

fn rivers(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, mut router) = with_catchments(job, "water/rivers.wgsl")?;
    pass.choose_quantum(job.gpu)?;
    let water_level = descending(job, &mut pass, &mut router, "start_levels")?;
    pass.args.set("water_level", &water_level);
    pass.find_nearest(job.gpu)?;
    descending(job, &mut pass, &mut router, "carve")?;
    finish(job, pass)
}

/// For a shader that imports `edge`.
fn by_distance(job: &mut Job<'_, '_>, shader: &str) -> Result<Vec<Field>> {
    let mut pass = job.pass(shader)?;
    pass.find_nearest(job.gpu)?;
    finish(job, pass)
}

fn wetness(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, _) = with_catchments(job, "water/wetness.wgsl")?;
    pass.planes(job.gpu, &["water", "next_water", "total_fall"])?;
    pass.run(job.gpu, "start_water", 4.0)?;
    for _ in 0..SPREADING_SWEEPS {
        pass.run(job.gpu, "spread_water", 6.0)?;
        pass.advance(&["water"]);
    }
    finish(job, pass)
}
