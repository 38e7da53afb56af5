//! A rectangle of samples at one resolution.

/// A window of square cells over a [`World`](crate::World). Samples lie on the cells' corners; row 0 is north.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Grid {
    /// Cells along the world's longer side. A lattice with a power of two of them is called a *level*.
    pub(crate) cells: u32,
    pub(crate) origin: [u32; 2],
    pub(crate) size: [u32; 2],
}

impl Grid {
    /// The grid on which shapes are asked for. They are the same at every resolution, and have no samples.
    pub(crate) const SHAPES: Self = Self { cells: 256, origin: [0; 2], size: [1; 2] };

    /// A window of `size` columns and rows at the same resolution, starting at the world's column and row `origin`.
    pub fn window(self, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { origin, size, ..self }
    }

    /// Samples along the world's longer side.
    pub fn resolution(&self) -> u32 {
        self.cells + 1
    }

    /// The world's column and row of the north-west sample.
    pub fn origin(&self) -> [u32; 2] {
        self.origin
    }

    /// The number of columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn between(cells: u32, first: [u32; 2], last: [u32; 2]) -> Self {
        Self { cells, origin: first, size: [0, 1].map(|axis| last[axis] - first[axis] + 1) }
    }

    pub(crate) fn last(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.origin[axis].saturating_add(self.size[axis] - 1))
    }

    pub(crate) fn samples(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.cells == other.cells && self.union(other) == *self
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.origin[axis] <= other.last()[axis] && other.origin[axis] <= self.last()[axis])
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        let first = [0, 1].map(|axis| self.origin[axis].min(other.origin[axis]));
        let last = [0, 1].map(|axis| self.last()[axis].max(other.last()[axis]).min(u32::MAX - 1));
        Self::between(self.cells, first, last)
    }
}
