//! The host code that drives the shader libraries that solvers share.

use super::journal;
use super::pass::Pass;
use crate::Result;
use crate::gpu::{Arg, Commands};

/// The brush's weight is `exp(-BRUSH_FALLOFF · (distance / radius)²)`.
const BRUSH_FALLOFF: f64 = 3.5;
/// The size of `magnitude` in `lib/material.wgsl`.
const MAGNITUDE_WORDS: u64 = 4;
/// On a planet no jump may cross a whole face, so half a face is jumped this many times to get halfway round.
const JUMPS_ROUND_PLANET: usize = 4;
/// These extra jumps correct nearly all the samples that jump flooding alone gets wrong.
const CORRECTING_JUMPS: [u32; 2] = [2, 1];

// Costs of a dispatch, in samples of a simple pass.
const LIGHT_COST: f64 = 2.0;
const FLOOD_COST: f64 = 8.0;

impl Pass {
    /// Picks the quantum in which `lib/material.wgsl` counts material, from the range of the input heights.
    pub fn choose_quantum(&mut self, gpu: &mut dyn Commands) -> Result<()> {
        let magnitude = gpu.zeroed(MAGNITUDE_WORDS)?;
        self.args.set("magnitude", &magnitude);
        self.args.set("rising_magnitude", &magnitude);
        self.run(gpu, "measure", LIGHT_COST)
    }

    /// Adds up the material on the grid as the ledger's `entry`.
    pub fn count(&mut self, gpu: &mut dyn Commands, entry: u32) -> Result<()> {
        self.count_plane(gpu, "surface", journal::GROUND, entry)
    }

    /// Adds the material in the plane `name` to a ledger's `entry`.
    pub fn count_plane(&mut self, gpu: &mut dyn Commands, name: &str, ledger: u32, entry: u32) -> Result<()> {
        let counted = self.args.buffer(name)?;
        self.args.set("counting.ledger", ledger);
        self.args.set("counting.entry", entry);
        self.with("counted", &counted).run(gpu, "count", LIGHT_COST)
    }

    /// Gives `lib/brush.wgsl` a Gaussian with a radius of up to 32 cells, and returns the cost of a dispatch that uses
    /// it. Its weights have a precision of `bits`, at most 15.
    pub fn set_brush(&mut self, radius: f64, bits: u32) -> f64 {
        let widest = if self.is_on_stack() { self.grid.cells / 2 } else { self.grid.size[0].min(self.grid.size[1]) };
        let taps = (radius as u32).min(widest) as i32;
        let weights: Vec<f64> =
            (-taps..=taps).map(|tap| (-BRUSH_FALLOFF * (f64::from(tap) / radius).powi(2)).exp()).collect();
        let total: f64 = weights.iter().sum();
        let share = |count: usize| (weights[..count].iter().sum::<f64>() / total * f64::from(1 << bits)).round() as u32;
        self.args
            .set("brush.totals", Arg::Words((0..=weights.len()).flat_map(|count| [share(count), 0, 0, 0]).collect()));
        self.args.set("brush.taps", taps);
        self.args.set("brush.bits", bits);
        f64::from(taps) + LIGHT_COST
    }

    /// Binds the plane `nearest` of `lib/nearest.wgsl`, and fills it by jump flooding.
    pub fn find_nearest(&mut self, gpu: &mut dyn Commands) -> Result<()> {
        let (longest, repeats) = if self.is_on_stack() {
            (self.grid.cells / 2, JUMPS_ROUND_PLANET)
        } else {
            (self.grid.size[0].max(self.grid.size[1]) - 1, 0)
        };
        self.planes(gpu, &["nearest"])?;
        let mut pass = self.scratch(gpu, &["next_nearest"])?;
        pass.run(gpu, "plant_seeds", LIGHT_COST)?;
        let halving = (0..=longest.ilog2()).rev().map(|power| 1u32 << power);
        for jump in std::iter::repeat_n(longest, repeats).chain(halving).chain(CORRECTING_JUMPS) {
            pass.args.set("flooding.step", jump);
            pass.run(gpu, "flood_seeds", FLOOD_COST)?;
            pass.advance(&["nearest"]);
        }
        Ok(())
    }
}
