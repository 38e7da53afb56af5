//! Measures of how real a heightmap looks, as the manual's page on erosion defines them. They all run on the host.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec2;

use crate::support::Map;
use crate::water::priority_flood;

/// Shallower water is not counted as a pond.
const POND_DEPTH_M: f32 = 0.01;
/// Gentler ground is dead flat.
const FLAT_DEGREES: f64 = 0.1;
/// The catchment from which a sample counts as part of a channel.
const CHANNEL_CELLS: u32 = 100;
/// A channel that falls less than this for each cell is level, and its slope has no useful logarithm.
const LEAST_FALL_M: f64 = 1e-4;
/// Channels are binned by catchment, with this many bins for each doubling.
const BINS_PER_OCTAVE: f64 = 2.0;
/// A bin needs more samples than this for its median to be trusted.
const SPARSE_BIN: usize = 30;
/// The cells along each edge that are left out after filtering, because the filter has no data beyond the edge.
const MARGIN: usize = 4;
/// The σ of the high-pass filter that separates fine detail, in cells of the preview.
const DETAIL_SIGMA: f64 = 4.0;
/// The σ of the low-pass filter that keeps a build from aliasing as it is shrunk, in cells of the preview.
const SHRINK_SIGMA: f64 = 0.3;

/// The share of the land that lies more than a centimetre under water once every hollow is full.
pub fn ponded(land: &Map) -> f64 {
    let depths = priority_flood(land, f32::MIN).minus(land).values;
    depths.iter().filter(|depth| **depth > POND_DEPTH_M).count() as f64 / depths.len() as f64
}

/// The share of the land whose slope is under 0.1°. Slopes are central differences, and one-sided on the border.
pub fn flat_share(land: &Map, cell_m: f64) -> f64 {
    let is_flat = |&(x, y): &(usize, usize)| {
        let (west, east) = (x.saturating_sub(1), (x + 1).min(land.width - 1));
        let (north, south) = (y.saturating_sub(1), (y + 1).min(land.height - 1));
        let across = f64::from(land.at(east, y) - land.at(west, y)) / (east - west) as f64;
        let down = f64::from(land.at(x, south) - land.at(x, north)) / (south - north) as f64;
        across.hypot(down) < cell_m * FLAT_DEGREES.to_radians().tan()
    };
    land.points().filter(is_flat).count() as f64 / land.values.len() as f64
}

/// θ in slope ∝ catchment^−θ, from a least-squares line through the median slopes of channels of similar catchment.
/// It is `None` if the channels fill fewer than three bins.
pub fn concavity(land: &Map) -> Option<f64> {
    let filled = priority_flood(land, f32::MIN);
    let outflows = outflows(&filled);
    let mut bins = BTreeMap::<u32, Vec<f64>>::new();
    for (index, cells) in catchments(&outflows).into_iter().enumerate() {
        let is_dry_channel = cells >= CHANNEL_CELLS && filled.values[index] == land.values[index];
        if let Some(outflow) = outflows[index].filter(|outflow| is_dry_channel && outflow.fall_m > LEAST_FALL_M) {
            bins.entry((f64::from(cells).log2() * BINS_PER_OCTAVE) as u32).or_default().push(outflow.fall_m);
        }
    }
    bins.retain(|_, falls| falls.len() > SPARSE_BIN);
    let log_areas: Vec<_> = bins.keys().map(|bin| f64::from(*bin) / BINS_PER_OCTAVE).collect();
    let log_falls: Vec<_> = bins.into_values().map(|falls| median(falls).log2()).collect();
    (log_areas.len() >= 3).then(|| -covariance(&log_areas, &log_falls) / covariance(&log_areas, &log_areas))
}

/// Where a sample's water goes.
#[derive(Clone, Copy)]
struct Outflow {
    to: usize,
    /// The height lost for each cell of distance.
    fall_m: f64,
}

/// Routes land that has no hollows. Water takes the steepest way down, or on level ground the way with the fewest steps
/// to an outlet. Samples on the border have no outflow.
fn outflows(filled: &Map) -> Vec<Option<Outflow>> {
    let index = |(x, y): (usize, usize)| y * filled.width + x;
    let steepest = |(x, y): (usize, usize)| {
        let way = |(nx, ny): (usize, usize)| {
            let cells = if nx == x || ny == y { 1.0 } else { std::f64::consts::SQRT_2 };
            Outflow { to: index((nx, ny)), fall_m: f64::from(filled.at(x, y) - filled.at(nx, ny)) / cells }
        };
        let downhill = filled.neighbours(x, y).map(way).filter(|way| way.fall_m > 0.0 && !filled.on_border(x, y));
        downhill.max_by(|one, other| one.fall_m.total_cmp(&other.fall_m))
    };
    let mut outflows: Vec<_> = filled.points().map(steepest).collect();
    let mut routed: VecDeque<_> =
        filled.points().filter(|&(x, y)| filled.on_border(x, y) || outflows[index((x, y))].is_some()).collect();
    while let Some((x, y)) = routed.pop_front() {
        for (nx, ny) in filled.neighbours(x, y) {
            let outflow = &mut outflows[index((nx, ny))];
            if outflow.is_none() && !filled.on_border(nx, ny) && filled.at(nx, ny) == filled.at(x, y) {
                *outflow = Some(Outflow { to: index((x, y)), fall_m: 0.0 });
                routed.push_back((nx, ny));
            }
        }
    }
    outflows
}

/// The number of cells that drain through each sample, including its own.
fn catchments(outflows: &[Option<Outflow>]) -> Vec<u32> {
    let mut inflows_left = vec![0u8; outflows.len()];
    outflows.iter().flatten().for_each(|outflow| inflows_left[outflow.to] += 1);
    let mut complete: Vec<_> = (0..outflows.len()).filter(|index| inflows_left[*index] == 0).collect();
    let mut cells = vec![1; outflows.len()];
    while let Some(index) = complete.pop() {
        let Some(Outflow { to, .. }) = outflows[index] else { continue };
        cells[to] += cells[index];
        inflows_left[to] -= 1;
        complete.extend((inflows_left[to] == 0).then_some(to));
    }
    cells
}

/// The stronger of the fourth and the eighth harmonic in the directions of slopes, weighted by their steepness.
/// It is 0 if no direction is favoured, and 1 if all slopes face along the grid's axes or diagonals.
/// Over several lands, the directions that each favours by chance cancel out.
pub fn grid_bias(lands: &[Map]) -> f64 {
    let (smooth, derivative) = (gaussian(1.0), gaussian_derivative(1.0));
    let gradients_of = |land| {
        let [east, south] = [[&derivative, &smooth], [&smooth, &derivative]]
            .map(|[across, down]| without_margin(&filtered(land, across, down)));
        east.into_iter().zip(south).map(|(east, south)| DVec2::new(east, south))
    };
    let gradients: Vec<_> = lands.iter().flat_map(gradients_of).collect();
    let harmonic = |order: f64| {
        let turned =
            gradients.iter().map(|gradient| gradient.length() * DVec2::from_angle(order * gradient.to_angle()));
        turned.sum::<DVec2>().length()
    };
    harmonic(4.0).max(harmonic(8.0)) / gradients.iter().map(|gradient| gradient.length()).sum::<f64>()
}

/// How well a preview predicts a build.
#[derive(Debug, Clone, Copy)]
pub struct Agreement {
    /// The RMS difference, as a share of the build's relief.
    pub rms_share: f64,
    /// The correlation of their fine detail.
    pub correlation: f64,
}

/// Shrinks `build` to the size of `preview` and compares them. The preview's grid must be part of the build's.
pub fn agreement(preview: &Map, build: &Map) -> Agreement {
    let step = (build.width - 1) / (preview.width - 1);
    let shrunk = blurred(build, SHRINK_SIGMA * step as f64).thinned(step);
    let [one, other] = [preview, &shrunk].map(|map| without_margin(&map.minus(&blurred(map, DETAIL_SIGMA))));
    Agreement {
        rms_share: f64::from(preview.minus(&shrunk).rms() / (build.max() - build.min())),
        correlation: covariance(&one, &other) / (covariance(&one, &one) * covariance(&other, &other)).sqrt(),
    }
}

/// The RMS of the differences between twelve figures of two lands' textures. Two halves of one real landscape are
/// about 0.4 apart, or 0.1 to 0.2 if it is uniform.
pub fn texture_distance(one: &Map, other: &Map, cell_m: f64) -> f64 {
    let [one, other] = [one, other].map(|land| texture(land, cell_m));
    (one.iter().zip(&other).map(|(one, other)| (one - other).powi(2)).sum::<f64>() / one.len() as f64).sqrt()
}

/// The strength, skewness and kurtosis of three bands of wavelengths, and three percentiles of the slope. All but the
/// skewness are base-2 logarithms.
fn texture(land: &Map, cell_m: f64) -> Vec<f64> {
    const MARGIN: usize = 16;
    let inner = || (MARGIN..land.height - MARGIN).flat_map(|y| (MARGIN..land.width - MARGIN).map(move |x| (x, y)));
    let blurs = [1.0, 2.0, 4.0, 8.0].map(|sigma| blurred(land, sigma));
    let mut figures = Vec::new();
    for pair in blurs.windows(2) {
        let band: Vec<_> = inner().map(|(x, y)| f64::from(pair[0].at(x, y) - pair[1].at(x, y)) / cell_m).collect();
        let mean = band.iter().sum::<f64>() / band.len() as f64;
        let moment = |power| band.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / band.len() as f64;
        let deviation = moment(2).sqrt();
        figures.extend([deviation.log2(), moment(3) / deviation.powi(3), (moment(4) / deviation.powi(4)).log2()]);
    }
    let rise =
        |(x, y)| (blurs[0].at(x + 1, y) - blurs[0].at(x - 1, y)).hypot(blurs[0].at(x, y + 1) - blurs[0].at(x, y - 1));
    let mut slopes: Vec<_> = inner().map(|point| f64::from(rise(point)) / (2.0 * cell_m)).collect();
    slopes.sort_by(f64::total_cmp);
    figures.extend([10, 50, 95].map(|percent| (slopes[slopes.len() * percent / 100] + 1e-3).log2()));
    figures
}

/// The weights of a Gaussian filter, out to 4σ on each side.
fn gaussian(sigma: f64) -> Vec<f64> {
    let radius = (4.0 * sigma).round() as i32;
    let weights = || (-radius..=radius).map(|offset| (-0.5 * (f64::from(offset) / sigma).powi(2)).exp());
    let total: f64 = weights().sum();
    weights().map(|weight| weight / total).collect()
}

/// The weights that give the slope of a Gaussian blur.
fn gaussian_derivative(sigma: f64) -> Vec<f64> {
    let weights = gaussian(sigma);
    let offsets = -(weights.len() as i32 / 2)..;
    weights.iter().zip(offsets).map(|(weight, offset)| weight * f64::from(offset) / (sigma * sigma)).collect()
}

pub fn blurred(map: &Map, sigma: f64) -> Map {
    let weights = gaussian(sigma);
    filtered(map, &weights, &weights)
}

/// Applies a separable filter. Beyond its edges the map is mirrored.
fn filtered(map: &Map, across: &[f64], down: &[f64]) -> Map {
    fn along(weights: &[f64], centre: usize, length: usize, sample: impl Fn(usize) -> f32) -> f32 {
        let first = centre as isize - weights.len() as isize / 2;
        let mirrored = |at: isize| at.max(-1 - at).min(2 * length as isize - 1 - at) as usize;
        weights.iter().zip(first..).map(|(weight, at)| weight * f64::from(sample(mirrored(at)))).sum::<f64>() as f32
    }
    let rows = Map::from_fn(map.width, map.height, |x, y| along(across, x, map.width, |x| map.at(x, y)));
    Map::from_fn(map.width, map.height, |x, y| along(down, y, map.height, |y| rows.at(x, y)))
}

fn without_margin(map: &Map) -> Vec<f64> {
    let size = [map.width, map.height].map(|side| (side - 2 * MARGIN) as u32);
    map.window([MARGIN as u32; 2], size).values.into_iter().map(f64::from).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn covariance(one: &[f64], other: &[f64]) -> f64 {
    let count = one.len() as f64;
    let [one_mean, other_mean] = [one, other].map(|values| values.iter().sum::<f64>() / count);
    one.iter().zip(other).map(|(one, other)| (one - one_mean) * (other - other_mean)).sum::<f64>() / count
}
