//! The world, and the grids of samples laid over it.

mod grid;
pub(crate) mod sphere;

use std::ops::RangeInclusive;

pub use grid::Grid;
use sphere::{Ellipsoid, cube};

pub(crate) const RESOLUTIONS: RangeInclusive<u32> = 2..=262_145;
/// Outside these sizes, squares of distances leave the range of the GPU's floats.
pub(crate) const SIZES_M: RangeInclusive<f64> = 0.01..=1e9;

pub(crate) const BLOCKS: RangeInclusive<u32> = 16..=8192;
pub(crate) const LEAST_MARGIN: u32 = 4;

/// The ways in which a [`World`] repeats.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// It ends at its edges.
    #[default]
    Off,
    /// Its east edge meets its west edge.
    EastWest,
    /// And its north edge meets its south edge.
    Both,
}

impl Wrap {
    pub(crate) const NAMES: [(&str, Self); 3] =
        [("off", Self::Off), ("east_west", Self::EastWest), ("both", Self::Both)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// What a [`World`]'s land lies on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangle.
    #[default]
    Flat,
    /// An ellipsoid. The world's `size` is then unused, and its `resolution` counts samples along each face of a cube.
    Planet {
        /// At the equator, in metres.
        radius: f64,
        /// The share by which the radius at the poles is less.
        flattening: f64,
    },
}

/// A rectangle of land, whose positions are metres from its centre, x east and y north; or a planet.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct World {
    /// West to east and south to north, in metres.
    pub size: [f64; 2],
    /// Samples along the longer side in a build.
    pub resolution: u32,
    /// Mixed into every node's own seed.
    pub seed: u64,
    /// The height of the sea in metres, if there is one.
    pub sea_level: Option<f64>,
    /// Whether the land repeats.
    pub wrap: Wrap,
    /// The cells along a side of a block, a power of two. Levels more than twice as wide are solved in blocks.
    pub block: u32,
    /// The cells by which each block is solved past its border, at most half of `block`.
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

    /// On a planet, the samples of each face of its cube, on the first level with at least `resolution`: those around
    /// longitudes 0, 90, 180 and 270, then the north's and the south's. On a flat world, none.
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
    pub(crate) fn solved_whole(&self, cells: u32) -> Grid {
        if self.is_planet() { Grid::stack(cells) } else { self.whole(cells) }
    }

    /// The samples that an export at `resolution` holds. On a planet, the first of its [`faces`](Self::faces).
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

    /// Whether its size and resolution are within their limits, as those being typed may not be.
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

    /// The cells of the level whose cell size is nearest to `cell_m`, by ratio.
    pub(crate) fn level_near(&self, cell_m: f64) -> u32 {
        1 << (self.longer_m() / cell_m).log2().round().clamp(0.0, 18.0) as u32
    }

    /// The cells of the build's own level: the next one up, for a resolution between levels.
    pub(crate) fn build_level(&self) -> u32 {
        (self.resolution - 1).next_power_of_two()
    }

    pub(crate) fn wraps(&self) -> bool {
        self.wrap != Wrap::Off
    }

    /// The columns and rows after which the lattice with `cells` repeats; 0 where it does not.
    pub(crate) fn period(&self, cells: u32) -> [u32; 2] {
        let ([columns, rows], both) = (self.grid(cells + 1).size, self.wrap == Wrap::Both);
        [(columns - 1) * u32::from(self.wraps()), (rows - 1) * u32::from(both)]
    }

    /// The window of the lattice with `cells` that holds the box from `low` to `high`, given in that lattice's
    /// samples. It is never empty. It is clipped to the world, but runs on past an edge at which that wraps.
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

    /// The window of the lattice with `cells` under `grid`, and `margin` of its samples around.
    pub(crate) fn window_under(&self, grid: Grid, cells: u32, margin: f64) -> Grid {
        let ratio = f64::from(cells) / f64::from(grid.cells);
        if self.is_planet() {
            let [first, last] = grid.ends_on_face().map(|end| end.as_dvec2() * ratio);
            let (first, last) = ((first - margin).floor().as_i64vec2(), (last + margin).ceil().as_i64vec2());
            return if grid.is_stack() { Grid::stack(cells) } else { Grid::on_face(cells, grid.face(), first, last) };
        }
        // A side's period is rounded on each lattice, so two may disagree on where its copies lie.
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
