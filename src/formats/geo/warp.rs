//! Reprojection: finds where each sample of one grid lies in another, and interpolates there.

use glam::DVec2;
use proj4rs::Proj;
use rayon::prelude::*;

use super::{Georef, System};
use crate::formats::Raster;

/// Every so many columns are projected exactly, and the columns between are interpolated linearly.
const EXACT_EVERY: usize = 16;

impl System {
    /// A function from this system's coordinates to those of `other`. It returns NaN for a point outside either system.
    pub fn conversion_to(&self, other: &Self) -> Result<impl Fn([f64; 2]) -> [f64; 2] + Sync + use<>, String> {
        let unknown = "it has no coordinate system that Cuesta knows, so it cannot be reprojected";
        let projs: Option<(Proj, Proj)> =
            match self.agrees_with(other) && self.definition.is_some() == other.definition.is_some() {
                true => None,
                false => Some(self.proj().zip(other.proj()).ok_or(unknown)?),
            };
        let (from_size, to_size) = (self.unit_size(), other.unit_size());
        let is_angle = self.is_in_degrees();
        Ok(move |[x, y]: [f64; 2]| {
            let Some((from, to)) = &projs else { return [x, y] };
            let x = if is_angle { DVec2::from_angle(x * from_size).to_angle() } else { x * from_size };
            proj4rs::adaptors::transform_xy(from, to, x, y * from_size)
                .map_or([f64::NAN; 2], |(x, y)| [x / to_size, y / to_size])
        })
    }
}

/// The mapping from the samples of a target grid to positions in a source grid.
pub struct Warp {
    size: [u32; 2],
    to_source: Box<dyn Fn([f64; 2]) -> [f64; 2] + Sync>,
}

/// Catmull-Rom weights for four samples, at the fraction `share` of the way from the second to the third.
fn weights(share: f64) -> [f64; 4] {
    let cubic = |a: f64, b: f64, c: f64, d: f64| ((a * share + b) * share + c) * share + d;
    [cubic(-0.5, 1.0, -0.5, 0.0), cubic(1.5, -2.5, 0.0, 1.0), cubic(-1.5, 2.0, 0.5, 0.0), cubic(0.5, -0.5, 0.0, 0.0)]
}

/// The bicubic height at a column and row, which are clamped to the raster. It never overshoots the samples that it is
/// made from. Beside a void, it is the nearest sample.
pub fn interpolate(raster: &Raster, at: DVec2) -> f32 {
    let last = raster.size.map(|side| i64::from(side) - 1);
    let at = at.max(DVec2::ZERO).min(DVec2::from(last.map(|last| last as f64)));
    let stored = |x: i64, y: i64| f64::from(raster.at(x.clamp(0, last[0]) as u32, y.clamp(0, last[1]) as u32));
    let (first, mut bounds) = (at.floor().as_i64vec2() - 1, [f64::MAX, f64::MIN]);
    let mut sum = 0.0;
    for (y, down) in (first.y..).zip(weights(at.y.fract())) {
        for (x, across) in (first.x..).zip(weights(at.x.fract())) {
            // Past an edge, extend the ground by point reflection, so that a slope runs straight to the edge.
            let [edge_x, edge_y] = [x.clamp(0, last[0]), y.clamp(0, last[1])];
            let edge = stored(x, y);
            let tap =
                if [x, y] == [edge_x, edge_y] { edge } else { 2.0 * edge - stored(2 * edge_x - x, 2 * edge_y - y) };
            (sum, bounds) = (sum + down * across * tap, [bounds[0].min(edge), bounds[1].max(edge)]);
        }
    }
    (if sum.is_nan() { stored(at.x.round() as i64, at.y.round() as i64) } else { sum.max(bounds[0]).min(bounds[1]) })
        as f32
}

impl Warp {
    pub fn new(
        (target, size): (&Georef, [u32; 2]),
        (source, source_size): (&Georef, [u32; 2]),
    ) -> Result<Self, String> {
        let (convert, target, source) = (target.system.conversion_to(&source.system)?, target.clone(), source.clone());
        Ok(Self { size, to_source: Box::new(move |sample| source.sample(convert(target.place(sample)), source_size)) })
    }

    /// The source's column and row at a sample of the target.
    pub fn at(&self, sample: [f64; 2]) -> DVec2 {
        (self.to_source)(sample).into()
    }

    fn row(&self, row: u32) -> Vec<DVec2> {
        let (width, exact) = (self.size[0] as usize, |column: usize| self.at([column as f64, row.into()]));
        let mut places = Vec::with_capacity(width);
        for first in (0..width).step_by(EXACT_EVERY) {
            let [from, between, to] = [0, EXACT_EVERY / 2, EXACT_EVERY].map(|offset| exact(first + offset));
            // Near a pole, or where longitudes wrap, linear interpolation is too inaccurate.
            let is_straight = from.midpoint(to).distance(between) < 0.01;
            let place = |column: usize| match is_straight {
                true => from.lerp(to, (column - first) as f64 / EXACT_EVERY as f64),
                false => exact(column),
            };
            places.extend((first..width.min(first + EXACT_EVERY)).map(place));
        }
        places
    }

    /// The target's samples, each made from its column and row in the source.
    pub fn map<T: Send>(&self, sample: impl Fn(DVec2) -> T + Sync) -> Raster<T> {
        let rows = (0..self.size[1]).into_par_iter().flat_map_iter(|row| self.row(row).into_iter().map(&sample));
        Raster { size: self.size, samples: rows.collect() }
    }

    /// Resamples `source` onto the target grid. Points more than `reach` samples outside the source are NaN.
    pub fn resample(&self, source: &Raster, reach: f64) -> Raster {
        let last = DVec2::from(source.size.map(|side| f64::from(side - 1)));
        let is_inside = |at: DVec2| at.cmpge(DVec2::splat(-reach)).all() && at.cmple(last + reach).all();
        self.map(|at| if is_inside(at) { interpolate(source, at) } else { f32::NAN })
    }
}

impl Georef {
    /// The bounding box, in this grid's columns and rows, of the outline of the grid `other`. That outline lies
    /// `margin` of its own samples beyond its outermost ones. `size` is this grid's size.
    pub fn bounds_of(&self, size: [u32; 2], other: (&Self, [u32; 2]), margin: f64) -> Result<[DVec2; 2], String> {
        const STEPS: u32 = 32;
        let (warp, span) = (Warp::new(other, (self, size))?, other.1.map(|side| f64::from(side - 1) + 2.0 * margin));
        let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let outline = shares.flat_map(|share| [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]]);
        let places: Vec<_> =
            outline.map(|shares| warp.at([0, 1].map(|axis| shares[axis] * span[axis] - margin))).collect();
        if !places.iter().all(|place| place.is_finite()) {
            return Err("it reaches outside the part of the world that the projection covers".to_owned());
        }
        Ok(places.into_iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], place| [low.min(place), high.max(place)]))
    }
}
