//! One tile of an export: its samples and its name.

use std::path::{Path, PathBuf};

use crate::{Fault, Grid, World};

pub const MAX_TILES: u32 = 256;

/// Where a tile lies among an export's samples.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct TileBounds {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub cell: [f64; 2],
}

/// Columns run east and rows run south. A build without tiles is one unnamed tile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    pub index: [u32; 2],
    pub count: [u32; 2],
    pub is_named: bool,
}

impl Tile {
    pub const WHOLE: Self = Self { index: [0; 2], count: [1; 2], is_named: false };

    /// All tiles, row by row.
    pub fn all(count: [u32; 2]) -> impl Iterator<Item = Self> {
        (0..count[1]).flat_map(move |y| (0..count[0]).map(move |x| Self { index: [x, y], count, is_named: true }))
    }

    pub fn is_first(&self) -> bool {
        self.index == [0; 2]
    }

    /// This tile's window of `whole`. It shares a column or row with each neighbour.
    pub fn of(&self, whole: Grid) -> Result<Grid, Fault> {
        let ([columns, rows], [across, down]) = (whole.size, self.count);
        if across >= columns || down >= rows {
            return Err(Fault::new(format!("{columns} x {rows} samples are too few for {across} x {down} tiles")));
        }
        let border = |step: u32| {
            let cells = |axis: usize| u64::from(self.index[axis] + step) * u64::from(whole.size[axis] - 1);
            [0, 1].map(|axis| (cells(axis) / u64::from(self.count[axis])) as u32)
        };
        Ok(Grid::between(whole.cells, border(0), border(1)))
    }

    pub fn label(&self) -> String {
        format!("x{}_y{}", self.index[0], self.index[1])
    }

    /// The name of this tile of the file `path`.
    pub fn name(&self, path: &Path) -> PathBuf {
        self.labelled(path, &self.label())
    }

    pub fn labelled(&self, path: &Path, label: &str) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.rsplit_once('.').filter(|_| self.is_named) {
            Some((stem, ending)) => path.with_file_name(format!("{stem}_{label}.{ending}")),
            None => path.to_owned(),
        }
    }
}

/// Adds `margin` samples around `grid`, stopping at the edges of `whole` unless the world wraps. Also returns the
/// offset of `grid` in the result.
pub fn widened(world: &World, grid: Grid, margin: u32, whole: Grid) -> (Grid, [u32; 2]) {
    // A grid cannot have negative coordinates, so in a world that wraps it is shifted by whole periods.
    let turns = world.period(grid.cells).map(|period| if period > 0 { margin.next_multiple_of(period) } else { 0 });
    let first = [0, 1].map(|axis| (grid.origin[axis] + turns[axis]).saturating_sub(margin));
    let last = [0, 1].map(|axis| {
        (grid.last()[axis] + turns[axis] + margin).min(if turns[axis] > 0 { u32::MAX } else { whole.last()[axis] })
    });
    (Grid::between(grid.cells, first, last), [0, 1].map(|axis| grid.origin[axis] + turns[axis] - first[axis]))
}
