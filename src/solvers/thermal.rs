//! `thermal`: ground steeper than its angle of repose slides, solved from coarse to fine.

use super::levels::{Levelled, Output};
use super::{Job, NodeContext, journal};
use crate::Result;
use crate::gpu::Field;

const CHANGE: usize = 0;
const SOIL: usize = 1;
/// About how many cells the first level's sweeps move material.
const FIRST_LEVEL_REACH: f64 = 6.0;
/// Without a reach, the first level is so coarse that material can cross the world.
const COARSEST_CELLS: u32 = 32;
/// Levels up to this one cost almost nothing, so without a reach they get the sweeps to settle fully.
const CHEAP_CELLS: u32 = 128;
const CHEAP_SWEEP_FACTOR: u32 = 24;

pub struct Thermal;

impl Levelled for Thermal {
    const PLANES: u64 = 6;

    fn outputs(&self) -> &[Output] {
        &[Output::Height(CHANGE), Output::Soil(SOIL), Output::Lowered(CHANGE)]
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        context
            .optional("reach")
            .map_or(0, |reach| context.world.level_near(reach / FIRST_LEVEL_REACH))
            .max(COARSEST_CELLS)
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mut pass = job.pass("thermal.wgsl")?;
        job.inherit(&mut pass);
        let settles = job.grid.cells <= CHEAP_CELLS && job.context.optional("reach").is_none();
        pass.args.set("level.settles", u32::from(settles));
        let sweeps = job.context.number("sweeps") as u32 * if settles { CHEAP_SWEEP_FACTOR } else { 1 };
        let gpu = &mut *job.gpu;
        pass.choose_quantum(gpu)?;
        pass.planes(gpu, &["surface", "soil", "next_surface", "next_soil", "rock_drop"])?;
        for sweep in 0..=sweeps {
            pass.run(gpu, if sweep == 0 { "start" } else { "sweep" }, 3.0)?;
            pass.advance(&["surface", "soil"]);
            if sweep == 0 {
                pass.count(gpu, journal::BEFORE)?;
            }
            (job.progress)(sweep as f32 / sweeps as f32);
        }
        pass.count(gpu, journal::AFTER)?;
        pass.release(&["next_surface", "next_soil", "rock_drop"]);
        let state = pass.write_all(gpu, &["change", "soil_change"])?;
        pass.run(gpu, "finish", 2.0)?;
        Ok(state)
    }
}
