//! Finds missing samples, and fills them with a smooth membrane stretched from the ground around them.

use std::collections::VecDeque;
use std::ops::Range;

use super::Raster;

/// Smoothing sweeps on each level. A level starts from the filled coarser level, so a few are enough.
const SWEEPS: usize = 40;
/// Common no-data values in elevation files, which often do not declare them.
const NO_DATA_VALUES: [f32; 6] = [-32768.0, -32767.0, -9999.0, -99999.0, 32767.0, 65535.0];
/// A no-data value this far from every other sample cannot be real ground.
const MIN_GAP: f32 = 1000.0;

/// Turns the common no-data values into voids, if they are far from every other sample. Returns the values found.
pub fn find_undeclared(samples: &mut [f32]) -> Vec<f32> {
    let (mut present, mut low, mut high) = ([false; NO_DATA_VALUES.len()], f32::MAX, f32::MIN);
    for &sample in samples.iter() {
        match NO_DATA_VALUES.iter().position(|mark| *mark == sample) {
            Some(index) => present[index] = true,
            None => (low, high) = (low.min(sample), high.max(sample)),
        }
    }
    let is_apart = |mark: &f32| low <= high && !(low - MIN_GAP..=high + MIN_GAP).contains(mark);
    let found: Vec<_> =
        NO_DATA_VALUES.into_iter().zip(present).filter_map(|(mark, is)| is.then_some(mark)).filter(is_apart).collect();
    samples.iter_mut().filter(|sample| found.contains(sample)).for_each(|sample| *sample = f32::NAN);
    found
}

/// Fills every sample that is not finite. Returns a mask of those samples, if there were any.
pub fn fill(raster: &mut Raster) -> Result<Option<Raster<bool>>, String> {
    if !raster.samples.iter().any(|sample| sample.is_finite()) {
        return Err("the file holds no heights: every sample is void".to_owned());
    }
    if raster.samples.iter().all(|sample| sample.is_finite()) {
        return Ok(None);
    }
    let voids =
        Raster { size: raster.size, samples: raster.samples.iter().map(|sample| !sample.is_finite()).collect() };
    fill_level(raster);
    Ok(Some(voids))
}

/// Sets the `voids` that are joined to the raster's border to `floor`. Holes within the data stay as they were filled.
pub fn level_outer(raster: &mut Raster, voids: &Raster<bool>, floor: f32) {
    let ([width, height], mut is_open) = (raster.size, voids.samples.clone());
    let rows = (0..height).flat_map(|y| [[0, y], [width - 1, y]]);
    let mut pending: VecDeque<_> = (0..width).flat_map(|x| [[x, 0], [x, height - 1]]).chain(rows).collect();
    while let Some([x, y]) = pending.pop_front() {
        let at = y as usize * width as usize + x as usize;
        if x < width && y < height && std::mem::take(&mut is_open[at]) {
            raster.samples[at] = floor;
            pending.extend([[x + 1, y], [x.wrapping_sub(1), y], [x, y + 1], [x, y.wrapping_sub(1)]]);
        }
    }
}

fn fill_level(raster: &mut Raster) {
    let mut runs: Vec<Range<u32>> = Vec::new();
    for (_, index) in raster.samples.iter().zip(0..).filter(|(sample, _)| !sample.is_finite()) {
        match runs.last_mut().filter(|run| run.end == index) {
            Some(run) => run.end += 1,
            None => runs.push(index..index + 1),
        }
    }
    if runs.is_empty() {
        return;
    }
    let ([width, height], size) = (raster.size, raster.size.map(|side| side.div_ceil(2)));
    let mean = |index: u32| {
        let (x, y) = (index % size[0] * 2, index / size[0] * 2);
        let block =
            [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].into_iter().filter(|&(x, y)| x < width && y < height);
        let known = block.map(|(x, y)| f64::from(raster.at(x, y))).filter(|sample| sample.is_finite());
        // A block with no known sample divides zero by zero, and so is a void on the coarser level too.
        let (sum, count) = known.fold((0.0, 0.0), |(sum, count), sample| (sum + sample, count + 1.0));
        (sum / count) as f32
    };
    let mut coarse = Raster { size, samples: (0..size[0] * size[1]).map(mean).collect() };
    fill_level(&mut coarse);
    let voids = || runs.iter().cloned().flatten().map(|index| (index as usize, index % width, index / width));
    voids().for_each(|(index, x, y)| raster.samples[index] = coarse.at(x / 2, y / 2));
    for (index, x, y) in (0..SWEEPS).flat_map(|_| voids()) {
        let around = [
            (x.saturating_sub(1), y),
            ((x + 1).min(width - 1), y),
            (x, y.saturating_sub(1)),
            (x, (y + 1).min(height - 1)),
        ];
        raster.samples[index] = around.iter().map(|&(x, y)| raster.at(x, y) * 0.25).sum();
    }
}
