//! Flow routing, which `erode` and the water nodes share. It finds a way out of every pit, and carries values
//! downstream. Each solver chooses every sample's receiver itself; see `shaders/lib/drainage.wgsl`.

use super::Job;
use super::pass::Pass;
use super::scratch::Scratch;
use crate::gpu::{Buffer, Commands};
use crate::{Fault, Result};

/// An edge's number must fit in a word, and a catchment's sum must leave a few units for each cell.
const MAX_SAMPLES: u64 = 1 << 29;
/// Software drivers end any loop after 65,535 iterations.
const LONGEST_SOFTWARE_WALK: u64 = 60_000;
/// Keeps the total fall of a very long river within a word.
const GREATEST_DROP: f64 = (1 << 26) as f64;
/// Each round of `find_basins` and of `carry` multiplies the length of path covered by 2 to this power.
const BASIN_BITS_PER_ROUND: u32 = 4;
const CARRY_BITS_PER_ROUND: u32 = 2;
/// The size of `Pit` in `shaders/routing/basins.wgsl`.
const PIT_WORDS: u64 = 7;

// Costs of a dispatch, in samples of a simple pass.
const SIMPLE_COST: f64 = 1.0;
const START_PITS_COST: f64 = 2.0;

/// The name of a block's need for the state of the finest whole level, which says what flows into the block.
pub const WIDE: &str = "wide";

pub struct Router {
    basins: Pass,
    carrier: Pass,
    samples: u64,
}

impl Job<'_, '_> {
    pub(super) fn has_inflow(&self) -> bool {
        !self.given(WIDE).is_empty()
    }

    /// If the job was given the state of the finest whole level, binds each of its `planes` to the input `wide_NAME`.
    pub(super) fn bind_wide_planes(&self, pass: &mut Pass, planes: &[&str]) {
        for name in planes {
            self.plane(WIDE, name).inspect(|plane| pass.read_state(&format!("wide_{name}"), plane));
        }
    }

    /// Sets up `lib/inflow.wgsl`, for inflow from the level with `wide` cells.
    pub(super) fn bind_inflow_ring(&mut self, pass: &mut Pass, wide: u32) -> Result<()> {
        let ratio = f64::from(wide) / f64::from(self.grid.cells);
        let [low, high] = self.block().map_or([[0.0; 2]; 2], |(blocks, block)| blocks.ring(block, ratio));
        pass.args.set("ring.low", low);
        pass.args.set("ring.high", high);
        pass.args.set("ring.ratio", ratio);
        // The shaders declare these buffers even if there is no inflow.
        pass.args.set("total_inflow", &self.gpu.buffer(1)?);
        pass.args.set("greatest_inflow", &self.gpu.buffer(1)?);
        Ok(())
    }
}

impl Router {
    /// A router for the plane `receivers`, over the job's grid.
    pub fn new(job: &Job<'_, '_>, receivers: &Buffer) -> Result<Self> {
        let samples = job.grid.samples();
        if samples > MAX_SAMPLES {
            let message = format!("flow routing is limited to {MAX_SAMPLES} samples; lower the resolution");
            return Err(Fault::new(message).into());
        }
        let (mut basins, mut carrier) = (job.pass("routing/basins.wgsl")?, job.pass("routing/accumulate.wgsl")?);
        basins.args.set("receiver", receivers);
        carrier.args.set("receiver", receivers);
        Ok(Self { basins, carrier, samples })
    }

    /// The rounds that it takes to cover the longest possible path.
    fn rounds(&self, bits_per_round: u32) -> u32 {
        (self.samples.ilog2() + 1).div_ceil(bits_per_round)
    }

    /// The pass for basins, with its plane `basin` filled.
    fn with_basins(&mut self, gpu: &mut dyn Commands) -> Result<Scratch<'_>> {
        let rounds = self.rounds(BASIN_BITS_PER_ROUND);
        let mut pass = self.basins.scratch(gpu, &["basin"])?;
        pass.run(gpu, "start_basins", SIMPLE_COST)?;
        pass.run_rounds(gpu, &["find_basins"], rounds, |_, _| {})?;
        Ok(pass)
    }

    /// For each sample, -1 if it drains to an outlet, and otherwise -2 minus the number of the 2 × 2 square that
    /// contains its pit.
    pub fn find_basins(&mut self, gpu: &mut dyn Commands) -> Result<Buffer> {
        self.with_basins(gpu)?.args.buffer("basin")
    }

    /// Changes the receivers so that every sample drains to an outlet. If `filled` is given, it receives the height
    /// to which each sample would be flooded.
    pub fn drain_pits(&mut self, gpu: &mut dyn Commands, heights: &Buffer, filled: Option<&Buffer>) -> Result<()> {
        let (samples, squares) = (self.samples, self.basins.grid.size.map(|side| side.div_ceil(2)));
        let records = u64::from(squares[0]) * u64::from(squares[1]);
        let mut pass = self.with_basins(gpu)?.and("pits", &gpu.buffer(records * PIT_WORDS)?).and("heights", heights);
        pass.run_threads(gpu, "start_pits", squares, START_PITS_COST)?;
        // The number of groups at least halves in each round.
        let entries = ["find_saddles", "name_saddles", "spill", "join_groups"];
        pass.run_rounds(gpu, &entries, records.ilog2() + 1, |_, _| {})?;
        let walk = if gpu.is_software() { LONGEST_SOFTWARE_WALK } else { samples };
        pass.args.set("walk.longest", walk as u32);
        // A dry run cannot know the adapter, so it allows for the most rounds.
        let rounds = samples.div_ceil(if gpu.is_dry_run() { LONGEST_SOFTWARE_WALK } else { walk });
        pass.run_rounds(gpu, &["turn_paths"], rounds as u32, |_, _| {})?;
        filled.map_or(Ok(()), |filled| pass.with("filled", filled).run(gpu, "fill", SIMPLE_COST))
    }

    /// Adds to each sample of `totals` all the samples upstream of it.
    pub fn sum(&mut self, gpu: &mut dyn Commands, totals: &Buffer) -> Result<()> {
        self.carry(gpu, totals, None)
    }

    /// Binds and fills the plane `greatest_inflow` of `lib/inflow.wgsl`.
    pub fn find_greatest_inflow(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let greatest = pass.plane(gpu, &["greatest_inflow"])?;
        pass.run(gpu, "start_greatest_inflow", SIMPLE_COST)?;
        self.descend(gpu, &greatest, 0)
    }

    /// Lowers `heights` until each sample is at least `drop` below all the samples that drain to it.
    pub fn descend(&mut self, gpu: &mut dyn Commands, heights: &Buffer, drop: u32) -> Result<()> {
        self.carry(gpu, heights, Some(drop))
    }

    fn carry(&mut self, gpu: &mut dyn Commands, totals: &Buffer, drop: Option<u32>) -> Result<()> {
        let rounds = self.rounds(CARRY_BITS_PER_ROUND) + 1;
        let mut pass = self.carrier.scratch(gpu, &["jump", "next_jump", "inbox", "next_inbox"])?.and("totals", totals);
        pass.args.set("carrying.lowest", u32::from(drop.is_some()));
        pass.args.set("carrying.drop", 0);
        pass.run(gpu, "start_carrying", SIMPLE_COST)?;
        pass.run_rounds(gpu, &["carry"], rounds, |args, round| {
            let jump_length = f64::from(1 << CARRY_BITS_PER_ROUND).powi(round as i32);
            args.set("carrying.drop", (f64::from(drop.unwrap_or(0)) * jump_length).min(GREATEST_DROP));
            if round > 0 {
                args.swap("jump", "next_jump");
                args.swap("inbox", "next_inbox");
            }
        })
    }
}
