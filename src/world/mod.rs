//! The world, and the grids on which it is sampled.

mod grid;
pub(crate) mod sphere;

use std::ops::RangeInclusive;

pub use grid::Grid;
use sphere::{Ellipsoid, cube};

pub(crate) const RESOLUTIONS: RangeInclusive<u32> = 2..=262_145;
/// Outside this range, squared distances overflow or underflow the GPU's floats.
pub(crate) const SIZES_M: RangeInclusive<f64> = 0.01..=1e9;

pub(crate) const BLOCKS: RangeInclusive<u32> = 16..=8192;
pub(crate) const LEAST_MARGIN: u32 = 4;

/// The ways in which a [`World`] repeats.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The world ends at its edges.
    #[default]
    Off,
    /// The east edge meets the west edge.
    EastWest,
    /// The east edge meets the west edge, and the north edge meets the south edge.
    Both,
}

impl Wrap {
    pub(crate) const NAMES: [(&str, Self); 3] =
        [("off", Self::Off), ("east_west", Self::EastWest), ("both", Self::Both)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// The surface that a [`World`]'s terrain lies on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangle.
    #[default]
    Flat,
    /// An ellipsoid. The world's `size` is then unused, and its `resolution` counts samples along each face of a cube.
    Planet {
        /// The radius at the equator, in metres.
        radius: f64,
        /// The fraction by which the polar radius is shorter than `radius`.
        flattening: f64,
    },
}

/// A rectangle of terrain, or a planet. Positions in a rectangle are metres from its centre, with x east and y north.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct World {
    /// The extent from west to east and from south to north, in metres.
    pub size: [f64; 2],
    /// Samples along the longer side in a build.
    pub resolution: u32,
    /// Mixed into every node's own seed.
    pub seed: u64,
    /// The height of the sea in metres, if there is one.
    pub sea_level: Option<f64>,
    /// Whether the land repeats.
    pub wrap: Wrap,
    /// The cells along a block's side, a power of two. A level more than twice this wide is solved in blocks.
    pub block: u32,
    /// How many cells past its border each block is solved, at most half of `block`.
    pub block_margin: u32,
    /// Flat, or a planet.
    pub shape: Shape,
}

impl World {
    /// A world with seed 0 and no sea.
    pub fn new(size: [f64; 2], resolution: u32) -> Self {
        Self {
            size,
            resolution,
            seed: 0,
            sea_level: None,
            wrap: Wrap::Off,
            block: 2048,
            block_margin: 128,
            shape: Shape::Flat,
        }
    }

    /// The grids of a planet's six cube faces, on the coarsest level with at least `resolution` samples a side. The
    /// order is longitudes 0, 90, 180 and 270, then north, then south. A flat world has no faces.
    pub fn faces(&self, resolution: u32) -> Vec<Grid> {
        let cells = self.whole(resolution.saturating_sub(1)).cells;
        cube::FACES.into_iter().filter(|_| self.is_planet()).map(|face| Grid::of_face(cells, face)).collect()
    }

    pub(crate) fn planet(&self) -> Option<Ellipsoid> {
        let Shape::Planet { radius, flattening } = self.shape else { return None };
        Some(Ellipsoid { radius, flattening })
    }

    pub(crate) fn is_planet(&self) -> bool {
        self.shape != Shape::Flat
    }

    /// The grid of a solver's state on the lattice with `cells`.
    pub(crate) fn state_grid(&self, cells: u32) -> Grid {
        if self.is_planet() { Grid::stack(cells) } else { self.whole(cells) }
    }

    /// The grid of an export at `resolution`. On a planet, this is the first of the [`faces`](Self::faces).
    pub fn grid(&self, resolution: u32) -> Grid {
        self.grid_by(resolution.saturating_sub(1), f64::round)
    }

    /// Every sample of the lattice with `cells` along the longer side. It covers the whole world,
    /// so its short side may be one sample longer than an export's.
    pub(crate) fn whole(&self, cells: u32) -> Grid {
        // A side that fits exactly must not gain a sample through rounding.
        self.grid_by(cells, |span| (span - 1e-6).ceil())
    }

    fn grid_by(&self, cells: u32, whole_cells: fn(f64) -> f64) -> Grid {
        if self.is_planet() {
            return Grid::of_face(cells.clamp(sphere::LEAST_CELLS, sphere::MOST_CELLS).next_power_of_two(), 0);
        }
        let samples = |side: f64| (whole_cells(side / self.cell_m(cells)) as u32).saturating_add(1).max(2);
        Grid { cells, origin: [0, 0], size: self.size.map(samples) }
    }

    /// Whether the size and resolution are within their limits. They may not be while the user is typing them.
    #[cfg(feature = "editor")]
    pub(crate) fn has_grid(&self) -> bool {
        RESOLUTIONS.contains(&self.resolution)
            && (self.is_planet() || self.size.iter().all(|side| SIZES_M.contains(side)))
    }

    pub(crate) fn longer_m(&self) -> f64 {
        self.planet().map_or(self.size[0].max(self.size[1]), |planet| planet.face_m())
    }

    pub(crate) fn cell_m(&self, cells: u32) -> f64 {
        self.longer_m() / f64::from(cells)
    }

    /// The cell count of the level whose cell size is nearest to `cell_m`, by ratio.
    pub(crate) fn level_near(&self, cell_m: f64) -> u32 {
        1 << (self.longer_m() / cell_m).log2().round().clamp(0.0, 18.0) as u32
    }

    /// The cell count of the build's level. A resolution between two levels rounds up.
    pub(crate) fn build_level(&self) -> u32 {
        (self.resolution - 1).next_power_of_two()
    }

    pub(crate) fn wraps(&self) -> bool {
        self.wrap != Wrap::Off
    }

    /// The columns and rows after which the lattice with `cells` repeats, or 0 on an axis that does not wrap.
    pub(crate) fn period(&self, cells: u32) -> [u32; 2] {
        let ([columns, rows], both) = (self.grid(cells + 1).size, self.wrap == Wrap::Both);
        [(columns - 1) * u32::from(self.wraps()), (rows - 1) * u32::from(both)]
    }

    /// The window of the lattice with `cells` that contains the box from `low` to `high`, given in that lattice's
    /// samples. The window is never empty. It is clipped to the world, except at edges that wrap.
    pub(crate) fn window_around(&self, cells: u32, low: [f64; 2], high: [f64; 2]) -> Grid {
        let (last, period) = (self.whole(cells).last(), self.period(cells));
        let [columns, rows] = [0, 1].map(|axis| {
            let (low, high, period) = (low[axis].floor(), high[axis].ceil(), f64::from(period[axis]));
            if period == 0.0 || (low >= 0.0 && high <= f64::from(last[axis])) {
                [low, high].map(|end| (end as u32).min(last[axis]))
            } else if high - low < period {
                [low.rem_euclid(period), low.rem_euclid(period) + high - low].map(|end| end as u32)
            } else {
                [0, last[axis]]
            }
        });
        Grid::between(cells, [columns[0], rows[0]], [columns[1], rows[1]])
    }

    /// The window of the lattice with `cells` that covers `grid`, plus `margin` samples of that lattice on each side.
    pub(crate) fn window_under(&self, grid: Grid, cells: u32, margin: f64) -> Grid {
        let ratio = f64::from(cells) / f64::from(grid.cells);
        if self.is_planet() {
            let [first, last] = grid.ends_on_face().map(|end| end.as_dvec2() * ratio);
            let (first, last) = ((first - margin).floor().as_i64vec2(), (last + margin).ceil().as_i64vec2());
            return if grid.is_stack() { Grid::stack(cells) } else { Grid::on_face(cells, grid.face(), first, last) };
        }
        // Each lattice rounds the period to its own cells, so two lattices may place the repeats slightly apart.
        let margin = margin + if self.wraps() && cells != grid.cells { 2.0 * ratio.max(1.0) } else { 0.0 };
        let low = grid.origin.map(|first| f64::from(first) * ratio - margin);
        self.window_around(cells, low, grid.last().map(|last| f64::from(last) * ratio + margin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_side_is_covered_and_exports_round_it() {
        let world = World::new([1000.0, 410.0], 9);
        assert_eq!(world.whole(8).size, [9, 5]);
        assert_eq!(world.grid(9).size, [9, 4]);
        assert_eq!(World::new([1.0, 1e6], 9).grid(9).size, [2, 9]);
        assert_eq!(World::new([0.3, 0.1], 4).whole(3).size, [4, 2]);
    }

    #[test]
    fn windows_are_clipped_to_the_world_and_never_empty() {
        let world = World::new([80.0, 80.0], 9);
        let corner = world.grid(9).window([0, 6], [2, 2]);
        assert_eq!(world.window_under(corner, 8, 2.0), corner.window([0, 4], [4, 5]));
        assert_eq!(world.window_around(8, [-9.0, 50.0], [-5.0, 60.0]), corner.window([0, 8], [1, 1]));
    }
}
