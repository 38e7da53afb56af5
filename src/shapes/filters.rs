//! Filters for maps that have a survey's samples. All of them run across the seams of a world that wraps.

use std::array::from_fn;

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::Survey;
use crate::drawing::plane::running;

/// Three box filters in a row are close to a Gaussian.
const BOXES: usize = 3;
/// Discs are stamped on this many rows at a time.
const BAND_ROWS: usize = 8;
/// A thread takes at least this many samples of a map.
const LEAST_SHARE: usize = 1 << 12;
/// This many lines are filtered side by side, in SIMD registers.
const LANES: usize = 16;

/// Neighbouring lines: for each position along them, the value of each.
type Strip = Vec<[f32; LANES]>;

impl Survey {
    /// A map with `value(index)` at each sample.
    pub fn map<T: Send>(&self, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.heights.len()).into_par_iter().with_min_len(LEAST_SHARE).map(value).collect()
    }

    /// Filters each row, and then each column. A line is first continued for `margin` samples past both ends.
    fn filtered(&self, map: &[f32], margin: usize, filter: impl Fn(Strip) -> Strip + Sync) -> Vec<f32> {
        // Each pass also transposes, so that both read along rows.
        let pass = |map: &[f32], axis: usize| -> Vec<f32> {
            let (length, lines, margin) = (self.size[axis], self.size[1 - axis] as usize, margin as i32);
            let inside = |at: i32| if self.wraps[axis] { at.rem_euclid(length) } else { at.clamp(0, length - 1) };
            let padded = |rows: &[f32]| -> Strip {
                let starts: [usize; LANES] = from_fn(|lane| (lane * length as usize) % rows.len());
                (-margin..length + margin)
                    .map(inside)
                    .map(|at| from_fn(|lane| rows[starts[lane] + at as usize]))
                    .collect()
            };
            let strips: Vec<_> = map.par_chunks(LANES * length as usize).map(|rows| filter(padded(rows))).collect();
            let mut turned = vec![0.0; map.len()];
            turned.par_chunks_mut(lines).with_min_len(LANES).enumerate().for_each(|(at, across)| {
                for (values, strip) in across.chunks_mut(LANES).zip(&strips) {
                    values.copy_from_slice(&strip[margin as usize + at][..values.len()]);
                }
            });
            turned
        };
        pass(&pass(map, 0), 1)
    }

    /// A Gaussian blur whose standard deviation is `sigma` metres.
    pub fn blurred(&self, map: &[f32], sigma: f32) -> Vec<f32> {
        let half = f64::from((sigma.min(self.span()) / self.cell).hypot(0.5)) - 0.5;
        let (whole, part, scale) = (half as usize, half.fract(), 1.0 / (2.0 * half + 1.0));
        self.filtered(map, BOXES * (whole + 1), |mut strip| {
            let mut before = strip.clone();
            for _ in 0..BOXES {
                before.copy_from_slice(&strip);
                let mut sums = [0.0; LANES];
                for tap in &before[..=2 * whole] {
                    (0..LANES).for_each(|lane| sums[lane] += f64::from(tap[lane]));
                }
                for (values, taps) in strip[whole + 1..].iter_mut().zip(before.windows(2 * whole + 3)) {
                    let (firsts, lasts, beyonds) = (taps[0], taps[2 * whole + 1], taps[2 * whole + 2]);
                    for lane in 0..LANES {
                        let first = f64::from(firsts[lane]);
                        sums[lane] += f64::from(lasts[lane]) - first;
                        values[lane] = ((sums[lane] + part * (first + f64::from(beyonds[lane]))) * scale) as f32;
                    }
                }
            }
            strip
        })
    }

    /// The greatest value within a square that reaches `reach` metres each way.
    pub fn greatest_within(&self, map: &[f32], reach: f32) -> Vec<f32> {
        let cells = (reach.min(self.span()) / self.cell).ceil() as usize;
        self.filtered(map, cells, |strip| running(&strip, cells, |a, b| from_fn(|lane| a[lane].max(b[lane]))))
    }

    /// The indices of the samples to the east, south, west and north. Past an edge, the sample's own.
    pub fn sides(&self, sample: usize) -> [usize; 4] {
        let (at, width) = (self.sample(sample), self.size.x as usize);
        if at.cmpgt(IVec2::ZERO).all() && at.cmplt(self.size - 1).all() {
            return [sample + 1, sample + width, sample - 1, sample - width];
        }
        [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|step| self.index(at + step).unwrap_or(sample))
    }

    /// The rise per metre to the east and north.
    pub fn gradient(&self, map: &[f32], sample: usize) -> Vec2 {
        let [east, south, west, north] = self.sides(sample).map(|side| map[side]);
        Vec2::new(east - west, north - south) / (2.0 * self.cell)
    }

    /// Lowers the `values` until none rises more steeply than `slope(sample)`. With a slope of 1, that spreads distances.
    /// It solves the eikonal equation by fast sweeping (Zhao 2005), so fronts are round.
    pub fn spread(&self, values: &mut [f32], slope: impl Fn(usize) -> f32) {
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let rounds = if self.wraps.contains(&true) { 2 } else { 1 };
        for sweep in 0..4 * rounds {
            for row in (0..height).map(|row| if sweep % 2 == 0 { row } else { height - 1 - row }) {
                let [_, below, _, above] = self.sides(row * width);
                let past_ends = if self.wraps[0] { [width - 1, 0] } else { [0, width - 1] };
                for column in (0..width).map(|column| if sweep % 4 < 2 { column } else { width - 1 - column }) {
                    let west = column.checked_sub(1).unwrap_or(past_ends[0]);
                    let east = if column + 1 < width { column + 1 } else { past_ends[1] };
                    let across = values[row * width + west].min(values[row * width + east]);
                    let (down, sample) = (values[above + column].min(values[below + column]), row * width + column);
                    let (rise, gap) = (slope(sample) * self.cell, (across - down).abs());
                    if across.min(down) + rise * std::f32::consts::FRAC_1_SQRT_2 < values[sample] {
                        let step =
                            if gap >= rise { rise } else { 0.5 * (gap + (2.0 * rise * rise - gap * gap).sqrt()) };
                        values[sample] = values[sample].min(across.min(down) + step);
                    }
                }
            }
        }
    }

    /// Calls `paint` for each sample and each of the `items` whose `disc`, a centre and a radius, covers it. It is given
    /// the sample's value in `map`, the item, and the distance between them.
    pub fn stamp<T: Send, I: Sync>(
        &self,
        map: &mut [T],
        items: &[I],
        disc: impl Fn(&I) -> (Vec2, f32) + Sync,
        paint: impl Fn(&mut T, &I, f32) + Sync,
    ) {
        let width = self.size.x as usize;
        let shifts = |axis: usize| if self.wraps[axis] { -1..=1 } else { 0..=0 };
        let copies: Vec<_> =
            shifts(0).flat_map(|x| shifts(1).map(move |y| (IVec2::new(x, y) * self.size).as_vec2())).collect();
        let located = |item: &I| (self.located(disc(item).0), disc(item).1 / self.cell);
        let discs: Vec<_> = items.iter().map(located).collect();
        map.par_chunks_mut(BAND_ROWS * width).enumerate().for_each(|(number, band)| {
            let (top, rows) = ((number * BAND_ROWS) as f32, band.len() / width);
            let within = |middle: f32, reach: f32, count: usize| {
                (middle - reach).ceil().max(0.0) as usize..((middle + reach + 1.0).max(0.0) as usize).min(count)
            };
            for (item, &(centre, reach)) in items.iter().zip(&discs) {
                for centre in copies.iter().map(|copy| centre + *copy - Vec2::Y * top) {
                    for row in within(centre.y, reach, rows) {
                        let down = (row as f32 - centre.y).powi(2);
                        for column in within(centre.x, (reach * reach - down).max(0.0).sqrt(), width) {
                            let away = ((column as f32 - centre.x).powi(2) + down).sqrt();
                            paint(&mut band[row * width + column], item, away * self.cell);
                        }
                    }
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{World, Wrap};

    /// A survey of 64 m with a cell of 1 m, and a map that is 1 at one sample near its west edge.
    fn spike(wrap: Wrap) -> (Survey, Vec<f32>, Vec2) {
        let world = World { wrap, ..World::new([64.0; 2], 65) };
        let (survey, place) = (Survey::new(&world, 64, vec![0.0; 65 * 65], None), Vec2::new(-30.0, 0.0));
        let map = survey.map(|sample| f32::from(sample == survey.nearest(place)));
        (survey, map, place)
    }

    #[test]
    fn a_blur_keeps_the_sum_and_has_its_deviation_across_a_seam() {
        let (survey, map, place) = spike(Wrap::Both);
        let blurred = survey.blurred(&map, 3.3);
        let across = |sample: usize| survey.offset(survey.nearest(place), sample).x as f32;
        let variance: f32 = blurred.iter().enumerate().map(|(sample, share)| share * across(sample).powi(2)).sum();
        assert!((blurred.iter().sum::<f32>() - 1.0).abs() < 1e-4 && (variance.sqrt() - 3.3).abs() < 0.1, "{variance}");
    }

    #[test]
    fn the_greatest_within_a_square_equals_a_search_of_that_square() {
        let samples = (0..41 * 23).map(|sample| (sample * 7919 % 1009) as f32).collect();
        let survey = Survey::new(&World::new([40.0, 22.0], 41), 40, samples, None);
        let searched = survey.map(|sample| {
            let near = (0..41 * 23).filter(|other| survey.offset(sample, *other).abs().max_element() <= 3);
            near.map(|other| survey.heights[other]).fold(f32::MIN, f32::max)
        });
        assert_eq!(survey.greatest_within(&survey.heights, 3.0), searched);
    }

    #[test]
    fn distances_are_round_and_discs_cover_what_lies_within_them() {
        for wrap in [Wrap::Off, Wrap::Both] {
            let (survey, map, place) = spike(wrap);
            let mut distances = survey.map(|sample| (1.0 - map[sample]) * 1e9);
            survey.spread(&mut distances, |_| 1.0);
            let mut stamped = vec![None; map.len()];
            survey.stamp(&mut stamped, &[place], |place| (*place, 9.5), |value, _, away| *value = Some(away));
            for (sample, (distance, stamped)) in distances.into_iter().zip(stamped).enumerate() {
                let exact = survey.offset(survey.nearest(place), sample).as_vec2().length();
                assert!((distance - exact).abs() < 1.3, "{distance} for {exact}");
                assert_eq!(stamped, Some(exact).filter(|exact| *exact <= 9.5));
            }
        }
    }
}
