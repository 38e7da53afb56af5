//! Flow routing, which `erode` and the water nodes share. It finds a way out of every pit, and carries values
//! downstream. Each solver chooses every sample's receiver itself; see `shaders/lib/drainage.wgsl`.

use super::Job;
use super::pass::Pass;
use crate::gpu::{Buffer, Commands};
use crate::{Fault, Result};

/// An edge's number must fit in a word, and a catchment's sum must leave a few units for each cell.
const MAX_SAMPLES: u64 = 1 << 29;
/// Software drivers end any loop after 65,535 iterations.
const LONGEST_SOFTWARE_WALK: u64 = 60_000;
/// A single workgroup could reach that limit on more samples than these: of a flat world, and of a planet.
const MOST_SOFTWARE_SAMPLES_IN_WORKGROUP: [u64; 2] = [1 << 17, 1 << 15];
/// Each round of jumps from tile to tile makes the jumps this many times as long.
const JUMP_FACTOR: u64 = 16;
/// The last round jumps to the end of every path. Enough rounds come before it to keep that within this many jumps.
const MOST_LAST_JUMPS: u64 = 1 << 14;
/// Each time that the side of a grid doubles from this, the whole GPU does this many more rounds of joining pits.
const SIDE_OF_ONE_ROUND: f64 = 64.0;
const ROUNDS_PER_DOUBLING: f64 = 1.5;
/// Above the first number of samples, each thread that joins pits takes several, up to the second number. A software
/// driver spends as long on an idle thread as on a busy one, so it gets fewer.
const SHARING: [u64; 2] = [1 << 16, 16];
const SOFTWARE_SHARING: [u64; 2] = [1 << 9, 64];

// The sizes that `shaders/routing` is written for.
const TILE: u32 = 32;
const TILE_THREADS: [u32; 2] = [32, 8];
const ONE_WORKGROUP: [u32; 2] = [256, 1];
const PIT_WORDS: u64 = 7;
const COUNTS_WORDS: u64 = 66;
const EXIT_WORDS: u64 = 8;
/// Paths leave a tile only at its rim. On a planet they also leave at the edges of faces, which may lie inside it.
const EXITS_PER_TILE: u32 = 128;
const EXITS_PER_PLANET_TILE: u32 = 384;

// Costs of a thread, in samples of a simple pass.
const SIMPLE_COST: f64 = 1.0;
const NEIGHBOURS_COST: f64 = 4.0;
const JUMPS_COST: f64 = 4.0;
const TILE_COST: f64 = 12.0;

/// The name of a block's need for the state of the finest whole level, which says what flows into the block.
pub const WIDE: &str = "wide";

pub struct Router {
    basins: Pass,
    carrier: Pass,
    samples: u64,
    tiles: [u32; 2],
    exits_per_tile: u32,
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
        let exits_per_tile = if carrier.is_on_stack() { EXITS_PER_PLANET_TILE } else { EXITS_PER_TILE };
        carrier.args.set("carrying.slots", exits_per_tile);
        Ok(Self { basins, carrier, samples, tiles: job.grid.size.map(|side| side.div_ceil(TILE)), exits_per_tile })
    }

    fn tile_threads(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.tiles[axis] * TILE_THREADS[axis])
    }

    fn exit_slots(&self) -> u64 {
        u64::from(self.tiles[0]) * u64::from(self.tiles[1]) * u64::from(self.exits_per_tile)
    }

    /// The most jumps in each round, so that the rounds cover the longest possible path.
    fn jumps(&self) -> Vec<u32> {
        let (mut rounds, mut left) = (Vec::new(), self.exit_slots());
        while left > MOST_LAST_JUMPS {
            rounds.push(JUMP_FACTOR as u32 - 1);
            left = left.div_ceil(JUMP_FACTOR);
        }
        rounds.push(left as u32);
        rounds
    }

    /// For each sample, -1 if it drains to an outlet, and otherwise -2 minus the number of the 2 × 2 square that
    /// contains its pit.
    pub fn find_basins(&mut self, gpu: &mut dyn Commands) -> Result<Buffer> {
        let (tile_threads, jumps) = (self.tile_threads(), self.jumps());
        let mut pass = self.basins.scratch(gpu, &["basin"])?;
        pass.run_threads(gpu, "start_basins", tile_threads, TILE_COST)?;
        follow_basins(gpu, &mut pass, &jumps)?;
        pass.args.buffer("basin")
    }

    /// Changes the receivers so that every sample drains to an outlet. If `filled` is given, it receives the height
    /// to which each sample would be flooded.
    pub fn drain_pits(&mut self, gpu: &mut dyn Commands, heights: &Buffer, filled: Option<&Buffer>) -> Result<()> {
        let (tile_threads, jumps) = (self.tile_threads(), self.jumps());
        let (samples, squares) = (self.samples, self.basins.grid.size.map(|side| side.div_ceil(2)));
        let records = u64::from(squares[0]) * u64::from(squares[1]);
        let pass = self.basins.scratch(gpu, &["basin", "divides"])?.and("heights", heights);
        let pass = pass.and("pits", &gpu.buffer(records * PIT_WORDS)?).and("listed_pits", &gpu.buffer(records)?);
        let mut pass = pass.and("counts", &gpu.buffer(COUNTS_WORDS)?);
        pass.run_threads(gpu, "start_pits", tile_threads, TILE_COST)?;
        follow_basins(gpu, &mut pass, &jumps)?;
        // The number of groups at least halves in each round.
        join_pits(gpu, &mut pass, records.ilog2() + 1)?;

        let (walk, spare) =
            (if gpu.is_software() { LONGEST_SOFTWARE_WALK } else { samples }, pass.args.buffer("divides")?);
        let (mut pass, long_paths) = (pass.and("long_paths", &spare), ((samples - 1) / walk) as u32);
        pass.args.set("walk.longest", walk as u32);
        pass.run_threads(gpu, "turn_paths", squares, SIMPLE_COST)?;
        (0..long_paths).try_for_each(|_| pass.run_threads(gpu, "turn_long_paths", [long_paths, 1], SIMPLE_COST))?;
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
        let (tile_threads, jumps) = (self.tile_threads(), self.jumps());
        let (slots, exits) = ([self.tiles[0] * self.exits_per_tile, self.tiles[1]], self.exit_slots());
        let pass = self.carrier.scratch(gpu, &["ways_out"])?.and("exits", &gpu.buffer(exits * EXIT_WORDS)?);
        let mut pass = pass.and("totals", totals).and("rising_totals", totals);
        pass.args.set("carrying.lowest", u32::from(drop.is_some()));
        pass.args.set("carrying.drop", drop.unwrap_or(0));
        pass.run_threads(gpu, "find_exits", tile_threads, TILE_COST)?;
        pass.run_threads(gpu, "link_exits", slots, SIMPLE_COST)?;
        for (round, longest) in jumps.iter().enumerate() {
            pass.args.set("walk.round", round as u32);
            pass.args.set("walk.longest", *longest);
            pass.run_threads(gpu, if round + 1 < jumps.len() { "carry" } else { "deliver" }, slots, JUMPS_COST)?;
        }
        pass.run_threads(gpu, "accumulate_tiles", tile_threads, TILE_COST)
    }
}

/// Follows the pointers of the plane `basin` from tile to tile, to their ends.
fn follow_basins(gpu: &mut dyn Commands, pass: &mut Pass, jumps: &[u32]) -> Result<()> {
    pass.args.set("walk.round", 0);
    jumps.iter().try_for_each(|longest| {
        pass.args.set("walk.longest", *longest);
        pass.run(gpu, "find_basins", JUMPS_COST)
    })
}

/// Joins the basins into groups, in up to `rounds` rounds, until every group reaches an outlet.
fn join_pits(gpu: &mut dyn Commands, pass: &mut Pass, rounds: u32) -> Result<()> {
    let (samples, [width, height]) = (pass.grid.samples(), pass.grid.size);
    let most_in_workgroup = MOST_SOFTWARE_SAMPLES_IN_WORKGROUP[usize::from(pass.is_on_stack())];
    let wide_rounds = if gpu.is_software() && samples > most_in_workgroup {
        rounds
    } else {
        let doublings = ((samples as f64).sqrt() / SIDE_OF_ONE_ROUND).log2();
        ((ROUNDS_PER_DOUBLING * doublings).round() as u32).clamp(1, rounds)
    };
    let [least_threads, most_per_thread] = if gpu.is_software() { SOFTWARE_SHARING } else { SHARING };
    let per_thread = (samples / least_threads).clamp(1, most_per_thread) as u32;
    let threads = [width, height.div_ceil(per_thread)];
    pass.args.set("joining.rows", threads[1]);
    pass.args.set("joining.rounds", rounds);
    for round in 0..=wide_rounds {
        pass.args.set("walk.round", round);
        pass.run_threads(gpu, "find_saddles", threads, NEIGHBOURS_COST * f64::from(per_thread))?;
        if round < wide_rounds {
            ["name_saddles", "spill", "join_groups"]
                .iter()
                .try_for_each(|entry| pass.run_threads(gpu, entry, threads, SIMPLE_COST))?;
        }
    }
    pass.run_threads(gpu, "join_last_groups", ONE_WORKGROUP, SIMPLE_COST)
}
