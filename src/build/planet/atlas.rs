//! A field of a planet on the host, as windows of its faces, from which any direction can be sampled.

use glam::{DVec3, I64Vec2};
use rayon::prelude::*;

use crate::Grid;
use crate::formats::Raster;
use crate::world::sphere::cube;

/// The samples that interpolation reads past those which it is between.
const MARGIN: i64 = 2;

pub struct Atlas {
    /// At most one for each face, with its planes.
    pub windows: Vec<(Grid, Vec<Raster>)>,
}

/// `window` with the margin that an atlas needs.
pub fn with_margin(window: Grid) -> Grid {
    let [first, last] = window.ends_on_face();
    Grid::on_face(window.cells, window.face(), first - MARGIN, last + MARGIN)
}

fn spline([before, start, end, after]: [f64; 4], share: f64) -> f64 {
    let rise = end - start;
    let (leaving, arriving) = ((end - before) / 2.0 - rise, (after - start) / 2.0 - rise);
    start + share * (rise + (1.0 - share) * ((1.0 - share) * leaving - share * arriving))
}

impl Atlas {
    /// A sample of a face, by its column and row there.
    pub fn at(&self, plane: usize, face: u8, at: I64Vec2) -> f32 {
        let Some((window, planes)) = self.windows.iter().find(|(window, _)| window.face() == face) else {
            return f32::NAN;
        };
        let [first, last] = window.ends_on_face();
        let texel = (at.clamp(first, last) - first).as_uvec2();
        planes[plane].at(texel.x, texel.y)
    }

    /// Catmull-Rom interpolation, held to the range of what it reads so that a mask stays one.
    fn sample(&self, plane: usize, direction: DVec3) -> f32 {
        let (face, shares) = cube::locate(direction);
        let place = shares * f64::from(self.windows[0].0.cells);
        let (first, share) = (place.floor().as_i64vec2() - 1, place.fract_gl());
        let taps = [0, 1, 2, 3]
            .map(|row| [0, 1, 2, 3].map(|column| f64::from(self.at(plane, face, first + I64Vec2::new(column, row)))));
        let (low, high) =
            taps.as_flattened().iter().fold((f64::MAX, f64::MIN), |(low, high), tap| (low.min(*tap), high.max(*tap)));
        spline(taps.map(|row| spline(row, share.x)), share.y).max(low).min(high) as f32
    }

    /// Each plane in a picture of `size`, whose pixels lie where `direction` says.
    pub fn project(&self, size: [u32; 2], direction: impl Fn(u32, u32) -> DVec3 + Sync) -> Vec<Raster> {
        let direction = &direction;
        let plane = |plane: usize| {
            let row = move |row: u32| (0..size[0]).map(move |column| self.sample(plane, direction(column, row)));
            Raster { size, samples: (0..size[1]).into_par_iter().flat_map_iter(row).collect() }
        };
        (0..self.windows[0].1.len()).map(plane).collect()
    }
}
