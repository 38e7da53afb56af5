//! `droplets`: rain as particles, in batches that each read a frozen surface.

use super::simulation::{Output, Simulation};
use super::{Job, Site, journal};
use crate::gpu::Field;
use crate::{Grid, Result};

const CHANGE: usize = 0;
const SOIL: usize = 1;
const PATHS: usize = 2;
const DEFAULT_CELLS: u32 = 1024;
/// A batch has one drop to a square of this many cells a side. More would blunt the feedback
/// between drops that makes gullies; fewer would leave the GPU idle.
const SPACING: u32 = 4;
/// Heavier rain than this many batches puts more drops into each.
const MAX_BATCHES: u32 = 512;
/// Rounds without rain at the end, in which the mud that is still afloat spreads and settles.
const SETTLING_ROUNDS: u32 = 6;

pub struct Droplets;

impl Droplets {
    fn count(&self, site: Site<'_>, grid: Grid) -> u32 {
        // A drop cuts in proportion to its cell, so a coarser build needs fewer to a cell.
        let coarseness = f64::from(grid.cells) / f64::from(self.first_level(site));
        site.optional("count").unwrap_or(site.number("duration") * grid.samples() as f64 * coarseness).round() as u32
    }
}

impl Simulation for Droplets {
    const OUTPUTS: &[Output] = &[
        Output::Height(CHANGE),
        Output::Soil(SOIL),
        Output::Lowered(CHANGE),
        Output::Raised(CHANGE),
        Output::Raised(PATHS),
    ];
    const SINGLE_SCALE: bool = true;

    fn first_level(&self, site: Site<'_>) -> u32 {
        site.optional("cell_size").map_or(DEFAULT_CELLS, |cell_m| site.world.level_near(cell_m))
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (site, grid) = (job.site, job.grid);
        let mut pass = job.pass("droplets/ground.wgsl")?;
        let gpu = &mut *job.gpu;
        pass.choose_quantum(gpu)?;
        pass.planes(gpu, &["surface", "soil", "stream", "visits", "half_spread", "creep", "paths"])?;
        pass.plane(gpu, &["unspread", "rising_moved"])?;
        let brush_cost = pass.set_brush(site.number("radius"));
        pass.run(gpu, "start", 4.0)?;
        pass.count(gpu, journal::BEFORE)?;

        let count = self.count(site, grid);
        let squares = grid.size.map(|side| (side - 1).div_ceil(SPACING));
        let layer = squares[0].saturating_mul(squares[1]);
        let per_batch = layer.saturating_mul(count.div_ceil(layer).div_ceil(MAX_BATCHES).max(1));
        let rounds = if count == 0 { 0 } else { count.div_ceil(per_batch) + SETTLING_ROUNDS };
        pass.args.set("batch.squares", squares);
        pass.args.set("rainfall.count", count);
        for round in 0..rounds {
            let first = round.saturating_mul(per_batch).min(count);
            let drops = per_batch.min(count - first);
            pass.args.set("batch.first", first);
            pass.args.set("batch.drops", drops);
            pass.args.set("batch.last_round", u32::from(round + 1 == rounds));
            for carrying in [0, 1] {
                pass.args.set("batch.carrying", carrying);
                // In rows of one workgroup's width, so that a long batch can be cut into bands.
                pass.run_threads(gpu, "walk", [64, drops.div_ceil(64)], site.number("lifetime") * 3.0)?;
            }
            pass.run(gpu, "spread_across", brush_cost)?;
            pass.run(gpu, "apply", brush_cost)?;
            (job.progress)(round as f32 / rounds as f32);
        }
        pass.count(gpu, journal::AFTER)?;
        pass.release(&["half_spread", "creep", "stream", "visits"]);
        let state = pass.write_all(gpu, &["change", "soil_change", "paths"])?;
        pass.run(gpu, "finish", 2.0)?;
        Ok(state)
    }
}
