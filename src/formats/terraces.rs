//! Turns the steps of whole-number heights back into slopes. No sample moves by more than half a step.

use super::{Raster, extremes};

/// Distances are in thirds of a cell, and a diagonal is four.
const STRAIGHT: u16 = 3;
const DIAGONAL: u16 = 4;
const SMOOTHING_ROUNDS: usize = 2;

/// The quantisation step: for example, 257 for 8-bit heights that were saved in 16 bits.
pub fn step_of(samples: &[f32]) -> f32 {
    let [low, high] = extremes(samples);
    let mut step = 0;
    for sample in samples.iter().filter(|sample| sample.is_finite()) {
        let mut other = (sample - low) as u64;
        while other != 0 {
            (step, other) = (other, step % other);
        }
        if step == 1 || sample.fract() != 0.0 {
            return 1.0;
        }
    }
    // A few widely spaced levels are deliberate, not a quantised slope.
    if high - low >= 3.0 * step as f32 { step.max(1) as f32 } else { 1.0 }
}

/// Each sample's distance, within its own terrace, to a neighbour for which `is_beyond(own, other)` is true.
fn distances(raster: &Raster, is_beyond: impl Fn(f32, f32) -> bool) -> Vec<u16> {
    let mut found = vec![u16::MAX; raster.samples.len()];
    let (width, count) = (raster.width(), found.len());
    for index in (0..count).chain((0..count).rev()) {
        let (x, y, own) = ((index % width) as i64, (index / width) as i64, raster.samples[index]);
        for (dx, dy) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
            if (0..width as i64).contains(&(x + dx)) && (0..i64::from(raster.size[1])).contains(&(y + dy)) {
                let (there, length) =
                    (((y + dy) * width as i64 + x + dx) as usize, if dx * dy == 0 { STRAIGHT } else { DIAGONAL });
                let other = raster.samples[there];
                let through = if other == own { found[there].saturating_add(length) } else { u16::MAX };
                found[index] = found[index].min(if is_beyond(own, other) { length - 1 } else { through });
            }
        }
    }
    found
}

/// Each terrace becomes a ramp from its lower edge to its upper one. Voids are left as they are.
pub fn soften(raster: &mut Raster, step: f32) {
    let [below, above] = [distances(raster, |own, other| other < own), distances(raster, |own, other| other > own)];
    let ([low, _], reach) = (extremes(&raster.samples), 0.49 * step);
    for ((sample, below), above) in raster.samples.iter_mut().zip(below).zip(above) {
        // A summit or a floor has one edge only, and levels out away from it.
        let fading = |distance: u16| (-f32::from(distance) / 12.0).exp();
        *sample += reach
            * match (below, above) {
                (u16::MAX, _) | (_, u16::MAX) => fading(above) - fading(below),
                _ => (f32::from(below) - f32::from(above)) / (f32::from(below) + f32::from(above)),
            };
    }
    let [width, height] = raster.size;
    for (x, y) in (0..SMOOTHING_ROUNDS).flat_map(|_| 1..height - 1).flat_map(|y| (1..width - 1).map(move |x| (x, y))) {
        let (own, mean) = (
            raster.at(x, y),
            (raster.at(x - 1, y) + raster.at(x + 1, y) + raster.at(x, y - 1) + raster.at(x, y + 1)) / 4.0,
        );
        let level = low + ((own - low) / step).round() * step;
        // A bend of more than one step is a real feature, not a terrace, so it is left alone.
        if (mean - own).abs() < step {
            raster.samples[y as usize * width as usize + x as usize] =
                own.midpoint(mean).clamp(level - reach, level + reach);
        }
    }
}
