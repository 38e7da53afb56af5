//! Fills missing samples with a smooth membrane stretched from the ground around them.

use super::Raster;

/// Each level starts from the filled level above it, so a few sweeps are enough.
const SWEEPS: usize = 40;

/// Replaces every sample that is not finite.
pub fn fill(raster: &mut Raster) -> Result<(), String> {
    if !raster.samples.iter().any(|sample| sample.is_finite()) {
        return Err("the file holds no heights: every sample is void".to_owned());
    }
    fill_level(&mut raster.samples, raster.size[0] as usize);
    Ok(())
}

fn fill_level(samples: &mut [f32], width: usize) {
    let voids: Vec<usize> = (0..samples.len()).filter(|&index| !samples[index].is_finite()).collect();
    if voids.is_empty() {
        return;
    }
    let height = samples.len() / width;
    let half_width = width.div_ceil(2);
    let parent = |index: usize| index / width / 2 * half_width + index % width / 2;
    let mut sums = vec![(0.0, 0.0); half_width * height.div_ceil(2)];
    for (index, &sample) in samples.iter().enumerate().filter(|(_, sample)| sample.is_finite()) {
        let (sum, count) = &mut sums[parent(index)];
        *sum += f64::from(sample);
        *count += 1.0;
    }
    // A block with no known sample divides zero by zero, and so is void in its turn.
    let mut coarse: Vec<f32> = sums.iter().map(|(sum, count)| (sum / count) as f32).collect();
    fill_level(&mut coarse, half_width);
    voids.iter().for_each(|&index| samples[index] = coarse[parent(index)]);
    for _ in 0..SWEEPS {
        for &index in &voids {
            let (x, y) = (index % width, index / width);
            let around = [
                (x.saturating_sub(1), y),
                ((x + 1).min(width - 1), y),
                (x, y.saturating_sub(1)),
                (x, (y + 1).min(height - 1)),
            ];
            samples[index] = around.iter().map(|(x, y)| samples[y * width + x] * 0.25).sum();
        }
    }
}
