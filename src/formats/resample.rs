//! Resamples a raster onto a window of a grid with a separable filter. Each sample depends only on
//! its own position, so windows agree to the bit.

use rayon::prelude::*;

use super::Raster;

/// Where the samples along one axis of the window lie in the raster.
pub struct Axis {
    /// The position of each of the window's samples, measured in the raster's samples.
    pub positions: Vec<f64>,
    /// The distance between positions.
    pub step: f64,
}

impl Axis {
    /// The axis for `samples` of a row whose sample 0 is at `first`.
    pub fn new(first: f64, step: f64, samples: std::ops::Range<u32>) -> Self {
        Self::repeating(first, step, samples, 0)
    }

    /// Like [`new`](Self::new), for a row that repeats every `period` samples. A period of 0 means no repeat.
    pub fn repeating(first: f64, step: f64, samples: std::ops::Range<u32>, period: u32) -> Self {
        let position = |sample: u32| first + f64::from(sample.checked_rem(period).unwrap_or(sample)) * step;
        Self { positions: samples.map(position).collect(), step }
    }
}

/// The weights of a run of source samples.
struct Taps {
    first: usize,
    weights: Vec<f64>,
}

/// The filter kernel. Catmull-Rom keeps detail, but a tent is better for strong minification. A tent never rings, so
/// clamping removes nothing and the ground's volume is the same on every level.
fn filter(offset: f64, width: f64) -> f64 {
    match (offset / width).abs() {
        x if width > 1.5 => (1.0 - x).max(0.0),
        x if x < 1.0 => (1.5 * x - 2.5) * x * x + 1.0,
        x if x < 2.0 => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
        _ => 0.0,
    }
}

impl Taps {
    fn at(position: f64, step: f64, count: u32) -> Self {
        let last = i64::from(count) - 1;
        let centre = position.clamp(0.0, last as f64);
        // Rounding must not turn a copy into a blend.
        let snap = |x: f64| if (x - x.round()).abs() < 1e-7 { x.round() } else { x };
        let (centre, width) = (snap(centre), snap(step.min(last as f64 / 2.0).max(1.0)));
        let (low, high) = ((centre - 2.0 * width).ceil() as i64, (centre + 2.0 * width).floor() as i64);
        let first = low.max(0);
        let mut weights = vec![0.0; (high.min(last) - first + 1) as usize];
        for tap in low..=high {
            let weight = filter(tap as f64 - centre, width);
            // Past an end, extend the ground by point reflection. A slope then runs straight to the border, and the
            // corner samples keep their values.
            let end = tap.clamp(0, last);
            weights[(end - first) as usize] += 2.0 * weight;
            weights[((2 * end - tap).clamp(first, high.min(last)) - first) as usize] -= weight;
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Self { first: first as usize, weights }
    }

    fn apply(&self, sample: impl Fn(usize) -> f32) -> f32 {
        self.weights
            .iter()
            .enumerate()
            .map(|(offset, weight)| weight * f64::from(sample(self.first + offset)))
            .sum::<f64>() as f32
    }
}

/// The window's samples, clamped to `bounds` so that the filter's overshoot cannot add a higher peak.
pub fn window(raster: &Raster, axes: &[Axis; 2], bounds: [f32; 2]) -> Vec<f32> {
    let [columns, rows] = [0, 1].map(|axis| {
        let Axis { positions, step } = &axes[axis];
        positions.iter().map(|&position| Taps::at(position, *step, raster.size[axis])).collect::<Vec<_>>()
    });
    let top = rows.iter().map(|taps| taps.first).min().unwrap_or(0);
    let bottom = rows.iter().map(|taps| taps.first + taps.weights.len()).max().unwrap_or(0);
    let source_width = raster.size[0] as usize;
    let narrowed: Vec<f32> = raster.samples[top * source_width..bottom * source_width]
        .par_chunks(source_width)
        .flat_map_iter(|row| columns.iter().map(|taps| taps.apply(|x| row[x])))
        .collect();
    let (narrowed, width) = (&narrowed, columns.len());
    rows.par_iter()
        .flat_map_iter(|taps| {
            (0..width).map(move |x| taps.apply(|y| narrowed[(y - top) * width + x]).clamp(bounds[0], bounds[1]))
        })
        .collect()
}
