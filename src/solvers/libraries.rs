//! The host's side of the shader libraries that solvers share.

use super::journal;
use super::pass::Pass;
use crate::Result;
use crate::gpu::{Arg, Recorder};

/// What the weights of `lib/brush.wgsl` add up to.
const BRUSH_TOTAL: f64 = 1024.0;

impl Pass {
    /// Picks the quantum in which `lib/material.wgsl` counts material, from the heights at hand.
    pub fn choose_quantum(&mut self, gpu: &mut Recorder<'_>) -> Result<()> {
        let magnitude = gpu.zeroed(4)?;
        self.args.set("magnitude", &magnitude);
        self.args.set("rising_magnitude", &magnitude);
        self.run(gpu, "measure", 2.0)
    }

    /// Adds up the material on the grid as the ledger's `entry`.
    pub fn count(&mut self, gpu: &mut Recorder<'_>, entry: u32) -> Result<()> {
        self.count_plane(gpu, "surface", journal::GROUND, entry)
    }

    /// Adds what the plane `name` holds to a ledger's `entry`.
    pub fn count_plane(&mut self, gpu: &mut Recorder<'_>, name: &str, ledger: u32, entry: u32) -> Result<()> {
        self.args.set("counted", &self.args.buffer(name)?);
        self.args.set("counting.ledger", ledger);
        self.args.set("counting.entry", entry);
        self.run(gpu, "count", 2.0)?;
        self.release(&["counted"]);
        Ok(())
    }

    /// Gives `lib/brush.wgsl` a bell of up to 16 cells' radius, and says what a pass with it costs.
    pub fn set_brush(&mut self, radius: f64) -> f64 {
        let widest = if self.is_on_stack() { self.grid.cells / 2 } else { self.grid.size[0].min(self.grid.size[1]) };
        let taps = (radius as u32).min(widest) as i32;
        let weights: Vec<f64> = (-taps..=taps).map(|tap| (-3.5 * (f64::from(tap) / radius).powi(2)).exp()).collect();
        let total: f64 = weights.iter().sum();
        let share = |count: usize| (weights[..count].iter().sum::<f64>() / total * BRUSH_TOTAL).round() as u32;
        self.args
            .set("brush.totals", Arg::Words((0..=weights.len()).flat_map(|count| [share(count), 0, 0, 0]).collect()));
        self.args.set("brush.taps", taps);
        f64::from(taps) + 2.0
    }

    /// Fills the plane `nearest` of `lib/nearest.wgsl`.
    pub fn find_nearest(&mut self, gpu: &mut Recorder<'_>) -> Result<()> {
        self.planes(gpu, &["nearest", "next_nearest"])?;
        self.run(gpu, "plant_seeds", 2.0)?;
        // On a planet no step may cross a whole face, so the longest is taken until it has gone half way round.
        let (longest, more) = if self.is_on_stack() {
            (self.grid.cells / 2, 4)
        } else {
            (self.grid.size[0].max(self.grid.size[1]) - 1, 0)
        };
        let halving = std::iter::repeat_n(longest, more).chain((0..=longest.ilog2()).rev().map(|power| 1u32 << power));
        // Two short steps more mend nearly all the samples that halving alone gets wrong.
        for step in halving.chain([2, 1]) {
            self.args.set("flooding.step", step);
            self.run(gpu, "flood_seeds", 8.0)?;
            self.advance(&["nearest"]);
        }
        self.release(&["next_nearest"]);
        Ok(())
    }
}
