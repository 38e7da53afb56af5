//! How a sidecar recognises the raster that it was written for, even after the raster has been painted on.
//!
//! A hash shows whether the file is unchanged. If it has changed, a coarse grid of its samples (the *probes*)
//! distinguishes an edited file from different terrain that was saved under the same name.

use std::fmt::Write as _;
use std::io;

use serde::{Deserialize, Serialize};

use super::Rows;

const PROBES_PER_SIDE: u32 = 12;
/// How far a probe may move, in levels out of 255: from rounding alone, and after a light filter over the whole file.
const ROUNDING: f64 = 1.5;
const LIGHT_EDIT: f64 = 4.0;
/// Probes that correlate this well show the same shape.
const SAME_SHAPE: f64 = 0.9;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Contents {
    /// The file's BLAKE3 hash.
    pub hash: String,
    /// Two hexadecimal digits for each probe: its height from the sidecar's `min` (00) to its `max` (ff).
    pub probes: String,
}

/// How a raster that has changed compares with the one that its sidecar was written for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Likeness {
    /// Much of the raster is at the same heights as before.
    Edited,
    /// The same shape at other levels. Either the terrain or the meaning of its numbers has changed.
    Rescaled,
    Unrelated,
}

/// The mean of the planes at each probe, row by row.
pub fn probe(planes: &[&dyn Rows]) -> io::Result<Vec<f64>> {
    let size = planes[0].size();
    let place = |axis: usize, step: u32| {
        (u64::from(size[axis]) * u64::from(2 * step + 1) / u64::from(2 * PROBES_PER_SIDE)) as u32
    };
    let mut probes = Vec::new();
    for row in (0..PROBES_PER_SIDE).map(|step| place(1, step)) {
        let rows = planes.iter().map(|plane| plane.rows(row..row + 1)).collect::<io::Result<Vec<_>>>()?;
        let mean =
            |column: u32| rows.iter().map(|row| f64::from(row[column as usize])).sum::<f64>() / rows.len() as f64;
        probes.extend((0..PROBES_PER_SIDE).map(|step| mean(place(0, step))));
    }
    Ok(probes)
}

fn level(height: f64, [min, max]: [f32; 2]) -> f64 {
    (height - f64::from(min)) / f64::from(max - min).max(1e-6) * 255.0
}

fn correlation(pairs: &[[f64; 2]]) -> f64 {
    let mean = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
    let product = |a: usize, b: usize| pairs.iter().map(|pair| (pair[a] - mean[a]) * (pair[b] - mean[b])).sum::<f64>();
    product(0, 1) / (product(0, 0) * product(1, 1)).sqrt()
}

impl Contents {
    pub fn new(hash: blake3::Hash, probes: impl Iterator<Item = f64>, extremes: [f32; 2]) -> Self {
        let mut digits = String::new();
        probes.for_each(|height| _ = write!(digits, "{:02x}", level(height, extremes).round() as u8));
        Self { hash: hash.to_string(), probes: digits }
    }

    /// Compares a raster with these contents. `probes` are its heights, decoded with the sidecar's range, and
    /// `extremes` are the sidecar's `min` and `max`.
    pub fn likeness(&self, probes: impl Iterator<Item = f64>, extremes: [f32; 2]) -> Likeness {
        let before =
            (0..self.probes.len() / 2).map(|at| u8::from_str_radix(self.probes.get(2 * at..2 * at + 2)?, 16).ok());
        let pairs = before.zip(probes).filter_map(|(before, now)| Some([before?.into(), level(now, extremes)]));
        let pairs: Vec<[f64; 2]> = pairs.filter(|[_, now]| now.is_finite()).collect();
        // Ignore the most common level: any two islands share a sea floor, so it proves nothing.
        let count_at = |level: f64| pairs.iter().filter(|[before, _]| *before == level).count();
        let commonest = pairs.iter().map(|[before, _]| *before).max_by_key(|level| count_at(*level)).unwrap_or(0.0);
        let relief: Vec<_> = pairs.iter().filter(|[before, _]| (before - commonest).abs() > LIGHT_EDIT).collect();
        let informative = if relief.is_empty() { pairs.iter().collect() } else { relief };
        let is_kept = |within: f64, share: f64| {
            informative.iter().filter(|[before, now]| (before - now).abs() <= within).count() as f64
                > share * informative.len() as f64
        };
        match correlation(&pairs) > SAME_SHAPE {
            _ if is_kept(ROUNDING, 0.4) => Likeness::Edited,
            true if is_kept(LIGHT_EDIT, 0.7) => Likeness::Edited,
            true => Likeness::Rescaled,
            false => Likeness::Unrelated,
        }
    }
}
