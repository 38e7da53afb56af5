//! A planet's field on the host, stored as windows of the cube's faces, which can be sampled in any direction.

use glam::{DVec3, I64Vec2};
use rayon::prelude::*;

use crate::Grid;
use crate::formats::Raster;
use crate::world::sphere::cube;

/// The number of extra samples that interpolation reads on each side.
const MARGIN: i64 = 2;

pub struct Atlas {
    /// At most one window for each face, with its channels.
    pub windows: Vec<(Grid, Vec<Raster>)>,
}

/// `window` with the margin that an atlas needs.
pub fn with_margin(window: Grid) -> Grid {
    let [first, last] = window.ends_on_face();
    Grid::on_face(window.cells, window.face(), first - MARGIN, last + MARGIN)
}

fn spline([before, start, end, after]: [f64; 4], fraction: f64) -> f64 {
    let rise = end - start;
    let (leaving, arriving) = ((end - before) / 2.0 - rise, (after - start) / 2.0 - rise);
    start + fraction * (rise + (1.0 - fraction) * ((1.0 - fraction) * leaving - fraction * arriving))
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

    /// Catmull-Rom interpolation, clamped to the range of the samples that it reads, so that a mask stays within 0 to
    /// 1.
    fn sample(&self, plane: usize, direction: DVec3) -> f32 {
        let (face, fractions) = cube::locate(direction);
        let position = fractions * f64::from(self.windows[0].0.cells);
        let (first, fraction) = (position.floor().as_i64vec2() - 1, position.fract_gl());
        let taps = [0, 1, 2, 3]
            .map(|row| [0, 1, 2, 3].map(|column| f64::from(self.at(plane, face, first + I64Vec2::new(column, row)))));
        let (low, high) =
            taps.as_flattened().iter().fold((f64::MAX, f64::MIN), |(low, high), tap| (low.min(*tap), high.max(*tap)));
        spline(taps.map(|row| spline(row, fraction.x)), fraction.y).max(low).min(high) as f32
    }

    /// Projects each channel to an image of `size`. `direction` maps a pixel to its direction from the planet's centre.
    pub fn project(&self, size: [u32; 2], direction: impl Fn(u32, u32) -> DVec3 + Sync) -> Vec<Raster> {
        let direction = &direction;
        let plane = |plane: usize| {
            let row = move |row: u32| (0..size[0]).map(move |column| self.sample(plane, direction(column, row)));
            Raster { size, samples: (0..size[1]).into_par_iter().flat_map_iter(row).collect() }
        };
        (0..self.windows[0].1.len()).map(plane).collect()
    }
}
