//! The heights of a triangle mesh as it is seen from above.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::formats::Raster;

/// The most times that the triangles may cover each sample of a large raster, on average.
const MAX_OVERDRAW: f64 = 256.0;
/// A sample this many cells outside a triangle still counts, so that rounding opens no crack and loses no border.
const SLACK: f64 = 2e-3;

/// Triangles in any order, with no need to be joined. Positions are east, north and up.
#[derive(Default)]
pub struct Soup {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    pub fn check(&self) -> Result<(), String> {
        if self.triangles.is_empty() {
            return Err("the mesh has no faces".to_owned());
        }
        if let Some(corner) = self.triangles.iter().flatten().find(|corner| **corner as usize >= self.positions.len()) {
            return Err(format!("a face uses vertex {corner}, and the mesh has only {}", self.positions.len()));
        }
        match self.positions.iter().all(|position| position.abs().cmple(DVec3::splat(1e9)).all()) {
            true => Ok(()),
            false => Err("a vertex is not a number, or is more than a million kilometres away".to_owned()),
        }
    }

    pub fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| self.positions[corner as usize]))
    }

    /// The box around the faces.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.corners().flatten().fold([DVec3::MAX, DVec3::MIN], |[low, high], at| [low.min(at), high.max(at)])
    }

    /// The highest surface at each sample, or NaN where there is none. The soup must have passed its check.
    pub fn heights(&self, north_west: DVec2, cell_m: DVec2, size: [u32; 2]) -> Result<Raster, String> {
        let in_cells = |at: DVec3| ((at.truncate() - north_west) / cell_m * DVec2::new(1.0, -1.0)).extend(at.z);
        let triangles = || self.corners().map(|corners| corners.map(in_cells));
        let [width, height] = size.map(f64::from);
        let cost = |[a, b, c]: [DVec3; 3]| {
            let area = (b - a).truncate().perp_dot((c - a).truncate()).abs() / 2.0;
            area.min(width * height) + (a.max(b).max(c).y - a.min(b).min(c).y).min(height)
        };
        if triangles().map(cost).sum::<f64>() > MAX_OVERDRAW * (width * height).max(1e6) {
            return Err(format!("its faces lie over each other more than {MAX_OVERDRAW} deep; keep only the top ones"));
        }
        let mut raster = Raster::blank(size)?;
        raster.samples.fill(f32::NAN);
        let (width, rows) = (raster.width(), (size[1] as usize).div_ceil(rayon::current_num_threads()));
        raster.samples.par_chunks_mut(rows * width).enumerate().for_each(|(band, samples)| {
            triangles().for_each(|corners| draw(corners, samples, width, band * rows));
        });
        Ok(raster)
    }
}

/// The whole numbers from `low` to `high` that are within `limits`.
fn between(low: f64, high: f64, limits: std::ops::Range<usize>) -> std::ops::Range<usize> {
    ((low - SLACK).ceil() as usize).max(limits.start)..((high + SLACK + 1.0) as usize).min(limits.end)
}

/// Raises the samples under a triangle, whose corners are columns, rows and heights. `samples` starts at `first_row`.
fn draw(mut corners: [DVec3; 3], samples: &mut [f32], width: usize, first_row: usize) {
    // An edge that lies along a row but for rounding must cover all of that row.
    corners.iter_mut().filter(|at| (at.y - at.y.round()).abs() <= SLACK).for_each(|at| at.y = at.y.round());
    corners.sort_by(|a, b| a.y.total_cmp(&b.y));
    let [top, middle, bottom] = corners;
    for row in between(top.y, bottom.y, first_row..first_row + samples.len() / width) {
        let y = (row as f64).clamp(top.y, bottom.y);
        let on =
            |from: DVec3, to: DVec3| if to.y > from.y { from.lerp(to, (y - from.y) / (to.y - from.y)) } else { from };
        let mut ends = [on(top, bottom), if y < middle.y { on(top, middle) } else { on(middle, bottom) }];
        ends.sort_by(|a, b| a.x.total_cmp(&b.x));
        let [west, east] = ends;
        for column in between(west.x, east.x, 0..width) {
            let share = ((column as f64 - west.x) / (east.x - west.x).max(1e-12)).clamp(0.0, 1.0);
            let sample = &mut samples[(row - first_row) * width + column];
            *sample = sample.max((west.z + share * (east.z - west.z)) as f32);
        }
    }
}
