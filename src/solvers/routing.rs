//! Flow routing, which `erode` and the water nodes share: a way out for every pit, and values
//! carried down the receivers. Each user picks its own receivers; see `shaders/lib/drainage.wgsl`.

use super::Job;
use super::pass::Pass;
use crate::gpu::{Buffer, Recorder, is_software};
use crate::{Fault, Result};

/// An edge's name must fit a word, and a catchment must keep a few units to a cell.
const MAX_SAMPLES: u64 = 1 << 29;
/// The words of `Pit` in `shaders/routing/basins.wgsl`.
const PIT_WORDS: u64 = 7;
/// Software drivers end any loop after 65,535 turns.
const LONGEST_SOFTWARE_WALK: u64 = 60_000;
/// Keeps the falls of a very long river inside a word.
const GREATEST_DROP: f64 = (1 << 26) as f64;

pub struct Router {
    basins: Pass,
    carrier: Pass,
    samples: u64,
}

impl Job<'_, '_> {
    /// In a block that was given the state of the level with `wide` cells, binds each of its `planes` as
    /// `wide_NAME`, and the ring of `lib/inflow.wgsl`. Says whether it was given one.
    pub(super) fn take_inflow<'a>(
        &mut self,
        pass: &mut Pass,
        wide: u32,
        planes: impl IntoIterator<Item = (&'a str, usize)>,
    ) -> Result<bool> {
        let ratio = f64::from(wide) / f64::from(self.grid.cells);
        let [low, high] = self.block().map_or([[0.0; 2]; 2], |(blocks, block)| blocks.ring(block, ratio));
        pass.args.set("ring.low", low);
        pass.args.set("ring.high", high);
        pass.args.set("ring.ratio", ratio);
        for (name, index) in planes {
            self.plane("wide", index).inspect(|plane| pass.read_state(&format!("wide_{name}"), plane));
        }
        // Without inflow the shaders still name these.
        pass.args.set("total_inflow", &self.gpu.buffer(1)?);
        pass.args.set("greatest_inflow", &self.gpu.buffer(1)?);
        Ok(!self.given("wide").is_empty())
    }
}

impl Router {
    /// Works on the plane `receivers`, over the job's grid.
    pub fn new(job: &Job<'_, '_>, receivers: &Buffer) -> Result<Self> {
        let samples = job.grid.samples();
        if samples > MAX_SAMPLES {
            return Err(
                Fault::new(format!("flow routing is limited to {MAX_SAMPLES} samples; lower the resolution")).into()
            );
        }
        let (mut basins, mut carrier) = (job.pass("routing/basins.wgsl")?, job.pass("routing/accumulate.wgsl")?);
        basins.args.set("receiver", receivers);
        carrier.args.set("receiver", receivers);
        Ok(Self { basins, carrier, samples })
    }

    /// The rounds that cover the longest possible path, when each multiplies the reach by `2^bits`.
    fn rounds(&self, bits: u32) -> u32 {
        (self.samples.ilog2() + 1).div_ceil(bits)
    }

    /// For each sample, -1 if it drains to an outlet, else -2 minus the number of the 2 × 2 square
    /// that holds its pit.
    pub fn find_basins(&mut self, gpu: &mut Recorder<'_>) -> Result<Buffer> {
        let rounds = self.rounds(4);
        let basins = self.basins.plane(gpu, &["basin"])?;
        self.basins.run(gpu, "start_basins", 1.0)?;
        self.basins.run_rounds(gpu, &["find_basins"], rounds, |_, _| {})?;
        Ok(basins)
    }

    /// Changes the receivers so that every sample drains to an outlet. If `filled` is given, it
    /// gets the height to which each sample would be flooded.
    pub fn drain_pits(&mut self, gpu: &mut Recorder<'_>, heights: &Buffer, filled: Option<&Buffer>) -> Result<()> {
        self.find_basins(gpu)?;
        let pass = &mut self.basins;
        let squares = pass.grid.size.map(|side| side.div_ceil(2));
        let records = u64::from(squares[0]) * u64::from(squares[1]);
        pass.args.set("pits", &gpu.buffer(records * PIT_WORDS)?);
        pass.args.set("heights", heights);
        pass.run_threads(gpu, "start_pits", squares, 2.0)?;
        // The number of groups at least halves in each round.
        pass.run_rounds(
            gpu,
            &["find_saddles", "name_saddles", "spill", "join_groups"],
            records.ilog2() + 1,
            |_, _| {},
        )?;
        let walk = if is_software(&gpu.gpu.info) { LONGEST_SOFTWARE_WALK } else { self.samples };
        pass.args.set("walk.longest", walk as u32);
        pass.run_rounds(gpu, &["turn_paths"], self.samples.div_ceil(walk) as u32, |_, _| {})?;
        if let Some(filled) = filled {
            pass.args.set("filled", filled);
            pass.run(gpu, "fill", 1.0)?;
        }
        pass.release(&["basin", "pits", "heights", "filled"]);
        Ok(())
    }

    /// Adds to each of `totals` all those upstream of it.
    pub fn sum(&mut self, gpu: &mut Recorder<'_>, totals: &Buffer) -> Result<()> {
        self.carry(gpu, totals, None)
    }

    /// Fills the plane `greatest_inflow` of `lib/inflow.wgsl`.
    pub fn find_greatest_inflow(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass) -> Result<()> {
        let greatest = pass.plane(gpu, &["greatest_inflow"])?;
        pass.run(gpu, "start_greatest_inflow", 1.0)?;
        self.descend(gpu, &greatest, 0)
    }

    /// Lowers `heights` until each is at least `drop` below all that drain to it.
    pub fn descend(&mut self, gpu: &mut Recorder<'_>, heights: &Buffer, drop: u32) -> Result<()> {
        self.carry(gpu, heights, Some(drop))
    }

    fn carry(&mut self, gpu: &mut Recorder<'_>, totals: &Buffer, drop: Option<u32>) -> Result<()> {
        const SCRATCH: [&str; 4] = ["jump", "next_jump", "inbox", "next_inbox"];
        let rounds = self.rounds(2) + 1;
        let pass = &mut self.carrier;
        pass.planes(gpu, &SCRATCH)?;
        pass.args.set("totals", totals);
        pass.args.set("carrying.lowest", u32::from(drop.is_some()));
        pass.args.set("carrying.drop", 0);
        pass.run(gpu, "start_carrying", 1.0)?;
        pass.run_rounds(gpu, &["carry"], rounds, |args, round| {
            args.set("carrying.drop", (f64::from(drop.unwrap_or(0)) * 4f64.powi(round as i32)).min(GREATEST_DROP));
            if round > 0 {
                args.swap("jump", "next_jump");
                args.swap("inbox", "next_inbox");
            }
        })?;
        pass.release(&SCRATCH);
        pass.release(&["totals"]);
        Ok(())
    }
}
