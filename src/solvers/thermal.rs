//! `thermal`: ground that is steeper than its angle of repose slides. It is solved from coarse to fine.

use serde::Deserialize;

use super::levels::{CHANGE, Levelled, Output, SOIL_CHANGE};
use super::pass::Pass;
use super::{Job, NodeContext, journal};
use crate::Result;
use crate::gpu::Field;

/// About how many cells the first level's sweeps move material.
const FIRST_LEVEL_REACH: f64 = 6.0;
/// Without a reach, the first level is so coarse that material can cross the world.
const COARSEST_CELLS: u32 = 32;
/// Levels up to this one cost almost nothing, so without a reach they get enough sweeps to settle fully.
const CHEAP_CELLS: u32 = 128;
const CHEAP_SWEEP_FACTOR: u32 = 24;

// Costs of a dispatch, in samples of a simple pass.
const SWEEP_COST: f64 = 3.0;
const FINISH_COST: f64 = 2.0;

const STATE: [&str; 2] = [CHANGE, SOIL_CHANGE];

#[derive(Deserialize)]
struct Params {
    reach: Option<f64>,
    sweeps: u32,
}

pub struct Thermal;

impl Levelled for Thermal {
    fn outputs(&self) -> &[(&str, Output)] {
        &[("height", Output::Height(CHANGE)), ("soil", Output::Soil(SOIL_CHANGE)), ("wear", Output::Lowered(CHANGE))]
    }

    fn state_planes(&self, _: NodeContext<'_>, _: u32) -> Vec<&'static str> {
        STATE.into()
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        let Params { reach, .. } = context.params();
        reach.map_or(0, |reach| context.world.level_near(reach / FIRST_LEVEL_REACH)).max(COARSEST_CELLS)
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Params { reach, sweeps } = job.context.params();
        let mut pass = job.pass("thermal.wgsl")?;
        job.inherit::<Self>(&mut pass);
        let settles = job.grid.cells <= CHEAP_CELLS && reach.is_none();
        pass.args.set("level.settles", u32::from(settles));
        pass.choose_quantum(job.gpu)?;
        pass.planes(job.gpu, &["surface", "soil"])?;
        slide(job, &mut pass, sweeps * if settles { CHEAP_SWEEP_FACTOR } else { 1 })?;
        pass.write_all(job.gpu, &STATE)?;
        pass.run(job.gpu, "finish", FINISH_COST)?;
        job.state_written_by(&pass)
    }
}

fn slide(job: &mut Job<'_, '_>, pass: &mut Pass, sweeps: u32) -> Result<()> {
    let mut pass = pass.scratch(job.gpu, &["next_surface", "next_soil", "rock_drop"])?;
    pass.run(job.gpu, "start", SWEEP_COST)?;
    pass.advance(&["surface", "soil"]);
    pass.count(job.gpu, journal::BEFORE)?;
    for sweep in 1..=job.iterations(sweeps, 1) {
        pass.run(job.gpu, "sweep", SWEEP_COST)?;
        pass.advance(&["surface", "soil"]);
        (job.progress)(sweep as f32 / sweeps as f32);
    }
    pass.count(job.gpu, journal::AFTER)
}
