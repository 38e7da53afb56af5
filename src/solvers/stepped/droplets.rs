//! `droplets`: rain as particles, in batches that each read a frozen surface. A step is one batch.

use super::{Process, Stepped, finish};
use crate::gpu::{Field, Recorder};
use crate::solvers::levels::Output;
use crate::solvers::pass::Pass;
use crate::solvers::{Job, NodeContext, journal};
use crate::{Grid, Result, Source};

/// A batch has one drop to a square of this many cells a side. More would blunt the feedback
/// between drops that makes gullies; fewer would leave the GPU idle.
const SPACING: u32 = 4;
/// Heavier rain than this many batches puts more drops into each.
const MAX_BATCHES: u32 = 512;
/// Rounds without rain at the end, in which the mud that is still afloat spreads and settles.
const SETTLING_ROUNDS: u32 = 6;
/// One drop to this many cells leaves a trail, which is few enough to tell them apart.
const CELLS_TO_A_TRAIL: u64 = 400;

pub static DROPLETS: Stepped = Stepped {
    outputs: &[
        Output::Height(0),
        Output::Soil(1),
        Output::Lowered(0),
        Output::Raised(0),
        Output::Raised(2),
        Output::Raised(3),
    ],
    cover: None,
    length: |context, grid| Storm::new(context, grid).rounds.into(),
    span_m: None,
    shader: "droplets/ground.wgsl",
    start,
};

/// A run that goes on past its end is one storm after another.
struct Storm {
    count: u32,
    squares: [u32; 2],
    per_batch: u32,
    rounds: u32,
    walk_cost: f64,
    brush_cost: f64,
}

impl Storm {
    fn new(context: NodeContext<'_>, grid: Grid) -> Self {
        // A drop cuts in proportion to its cell, so a coarser build needs fewer to a cell.
        let coarseness = f64::from(grid.cells) / f64::from(context.wanted_level());
        let count =
            context.optional("count").unwrap_or(context.number("duration") * grid.samples() as f64 * coarseness);
        let (count, squares) = (count.round() as u32, grid.size.map(|side| (side - 1).div_ceil(SPACING)));
        let layer = squares[0].saturating_mul(squares[1]);
        let per_batch = layer.saturating_mul(count.div_ceil(layer).div_ceil(MAX_BATCHES).max(1));
        let rounds = if count == 0 { 0 } else { count.div_ceil(per_batch) + SETTLING_ROUNDS };
        Self { count, squares, per_batch, rounds, walk_cost: context.number("lifetime") * 3.0, brush_cost: 0.0 }
    }

    /// The drops that fall in the first `rounds` rounds of a storm.
    fn fallen(&self, rounds: u32) -> u32 {
        rounds.saturating_mul(self.per_batch).min(self.count)
    }

    fn walk(&self, gpu: &mut Recorder<'_>, pass: &mut Pass, drops: u32, carrying: u32) -> Result<()> {
        pass.args.set("batch.drops", drops);
        pass.args.set("batch.carrying", carrying);
        // In rows of one workgroup's width, so that a long batch can be cut into bands.
        pass.run_threads(gpu, "walk", [64, drops.div_ceil(64)], self.walk_cost)
    }
}

fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
    pass.planes(job.gpu, &["surface", "soil", "stream", "visits", "half_spread", "creep", "paths"])?;
    pass.plane(job.gpu, &["unspread", "rising_moved"])?;
    let storm = Storm { brush_cost: pass.set_brush(job.context.number("radius")), ..Storm::new(job.context, job.grid) };
    pass.args.set("batch.squares", storm.squares);
    pass.args.set("batch.last_round", 0);
    pass.run(job.gpu, "start", 4.0)?;
    Ok(Box::new(storm))
}

impl Process for Storm {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, _: &[Source]) -> Result<()> {
        let Some(round) = number.checked_rem(self.rounds) else { return Ok(()) };
        pass.args.set("rainfall.count", self.count);
        pass.args.set("rainfall.storm", number / self.rounds);
        pass.args.set("batch.first", self.fallen(round));
        pass.args.set("batch.last_round", u32::from(round + 1 == self.rounds));
        let drops = self.fallen(round + 1) - self.fallen(round);
        [0, 1].into_iter().try_for_each(|carrying| self.walk(gpu, pass, drops, carrying))?;
        pass.run(gpu, "spread_across", self.brush_cost)?;
        pass.run(gpu, "apply", self.brush_cost)
    }

    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, steps: u32) -> Result<Vec<Field>> {
        // A few drops fall anywhere and carry nothing. Their visits are the trails.
        pass.args.set("rainfall.count", 0);
        pass.args.set("rainfall.storm", steps);
        pass.args.set("batch.first", 0);
        self.walk(gpu, pass, pass.grid.samples().div_ceil(CELLS_TO_A_TRAIL) as u32, 0)?;
        let rounds = self.rounds.max(1);
        pass.args.set(
            "rainfall.count",
            (steps / rounds).saturating_mul(self.count).saturating_add(self.fallen(steps % rounds)),
        );
        finish(gpu, pass, &["change", "soil_change", "paths", "trails"])
    }

    fn stock(&self) -> &'static [(&'static str, u32)] {
        &[("unspread", journal::GROUND)]
    }
}
