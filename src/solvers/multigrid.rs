//! Drives `lib/multigrid.wgsl` over the whole of a pass's grid.

use super::pass::Pass;
use crate::Result;
use crate::gpu::Commands;

/// The red-black sweeps at each level, on the way down and again on the way up. The shader has the same number.
const SWEEPS: u32 = 2;
/// One workgroup solves all the levels with at most this many samples a side, in a single dispatch.
const SMALL_SIDE: u32 = 17;
const ONE_WORKGROUP: [u32; 2] = [16, 16];

// Costs of a dispatch, in samples of a simple pass.
const RELAX_COST: f64 = 4.0;
const DESCEND_COST: f64 = 24.0;
const ASCEND_COST: f64 = 4.0;

/// The shader solves for four values at each sample.
const WORDS_PER_SAMPLE: u64 = 4;

pub struct Multigrid {
    /// Where each level starts in the buffers, and its last column and row.
    rungs: Vec<(u32, [u32; 2])>,
}

impl Multigrid {
    /// Binds the buffers. The shader must then fill their finest level.
    pub fn new(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<Self> {
        let (mut rungs, mut last, mut total) = (Vec::new(), pass.grid.last(), 0);
        while rungs.last().is_none_or(|(_, coarsest)| *coarsest != [1, 1]) {
            rungs.push((total, last));
            total += (last[0] + 1) * (last[1] + 1);
            last = last.map(|index| index.div_ceil(2));
        }
        for name in ["solution", "weight", "load"] {
            pass.args.set(name, &gpu.buffer(u64::from(total) * WORDS_PER_SAMPLE)?);
        }
        Ok(Self { rungs })
    }

    /// Points the shader at one level, and returns the sizes of that level and the next coarser one.
    fn choose(&self, pass: &mut Pass, rung: usize) -> [[u32; 2]; 2] {
        let ((first, last), (_, coarse_last)) = (self.rungs[rung], self.rungs[(rung + 1).min(self.rungs.len() - 1)]);
        pass.args.set("rung.first", first);
        pass.args.set("rung.last", last);
        pass.args.set("rung.coarser", (self.rungs.len() - 1 - rung) as u32);
        [last, coarse_last].map(|last| last.map(|index| index + 1))
    }

    fn relax(gpu: &mut dyn Commands, pass: &mut Pass, [width, height]: [u32; 2]) -> Result<()> {
        (0..2 * SWEEPS).try_for_each(|half| {
            pass.args.set("rung.parity", half % 2);
            pass.run_threads(gpu, "relax", [width.div_ceil(2), height], RELAX_COST)
        })
    }

    /// One V-cycle.
    pub fn cycle(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let large = self.rungs.partition_point(|(_, last)| last.iter().any(|index| *index >= SMALL_SIDE));
        for rung in 0..large {
            let [size, coarse] = self.choose(pass, rung);
            Self::relax(gpu, pass, size)?;
            pass.run_threads(gpu, "descend", coarse, DESCEND_COST)?;
        }
        self.choose(pass, large);
        pass.args.set("rung.parity", 0);
        pass.run_threads(gpu, "cycle_coarsest", ONE_WORKGROUP, DESCEND_COST)?;
        (0..large).rev().try_for_each(|rung| {
            let [size, _] = self.choose(pass, rung);
            pass.run_threads(gpu, "ascend", size, ASCEND_COST)?;
            Self::relax(gpu, pass, size)
        })
    }
}
