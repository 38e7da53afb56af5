//! Cuts what exports want into chunks that fit the GPU, and puts the chunks together again on the host.

use std::path::Path;

use crate::formats::{Raster, Spool};
use crate::graph::{Program, Wire};
use crate::{Engine, Grid, Result};

/// No chunk is narrower than this, nor than this share of what it is cut from.
const LEAST_SIDE: u32 = 32;
const MOST_CUTS: u32 = 64;

/// The targets of each batch, each with the position of the want that it is part of.
pub type Batches = Vec<Vec<(usize, Wire, Grid)>>;

/// Cuts lie on multiples of `side`, as the borders of blocks do, and leave no slivers.
fn cut(grid: Grid, side: u32) -> Vec<Grid> {
    let [columns, rows] = [0, 1].map(|axis| {
        let (first, last) = (grid.origin[axis], grid.last()[axis]);
        let inner = (first / side + 1..=last / side).map(|number| number * side);
        let mut ends: Vec<_> = inner.filter(|end| end - first > side / 8 && last - end > side / 8).collect();
        ends.push(last);
        [first].into_iter().chain(ends.iter().map(|end| end + 1)).zip(ends.iter().copied()).collect::<Vec<_>>()
    });
    let chunk = |(left, right), (top, bottom)| Grid::between(grid.cells, [left, top], [right, bottom]);
    rows.iter().flat_map(|row| columns.iter().map(|column| chunk(*column, *row))).collect()
}

/// The `wants` in chunks, which are numbered from `first`.
pub fn batches(wants: &[(Wire, Grid)], first: usize, side: u32) -> Batches {
    let mut batches = Batches::new();
    for (&(wire, grid), want) in wants.iter().zip(first..) {
        let chunks = cut(grid, side);
        batches.resize(batches.len().max(chunks.len()), Vec::new());
        batches.iter_mut().zip(chunks).for_each(|(batch, chunk)| batch.push((want, wire, chunk)));
    }
    batches
}

pub fn targets(batches: &Batches) -> Vec<Vec<(Wire, Grid)>> {
    batches.iter().map(|batch| batch.iter().map(|&(_, wire, grid)| (wire, grid)).collect()).collect()
}

pub fn least_side(wants: &[(Wire, Grid)]) -> u32 {
    let longest = wants.iter().flat_map(|(_, grid)| grid.size).max().unwrap_or(0);
    (longest / MOST_CUTS).next_power_of_two().max(LEAST_SIDE)
}

impl Engine {
    /// The widest chunks in which the `wants` fit, or else the narrowest that there are.
    pub(super) fn chunk_side(&self, program: &Program, wants: &[(Wire, Grid)]) -> u32 {
        let (block, least) = (program.world.block, least_side(wants));
        let widest = if wants.iter().any(|(_, grid)| grid.cells > 2 * block) { block } else { 2 * block };
        let sides =
            std::iter::successors(Some(widest.max(least)), |side| (*side > least).then_some((side / 2).max(least)));
        let widest_within = |bytes: u64| {
            let fits = |batch: &Vec<_>| crate::engine::forecast::fits(program, batch, bytes, &self.gpu.limits);
            sides.clone().find(|side| targets(&batches(wants, 0, *side)).iter().all(fits))
        };
        // If no chunk fits a default budget, the budget will be passed anyway, and narrow chunks would only be slow.
        let past_default = || self.gpu.share.strict_limit().is_none().then(|| widest_within(u64::MAX)).flatten();
        widest_within(self.gpu.share.bytes()).or_else(past_default).unwrap_or(least)
    }
}

/// The planes of one want.
pub enum Canvas {
    Held(Vec<Raster>),
    Spooled(Vec<Spool>),
}

impl Canvas {
    pub fn held(self) -> Vec<Raster> {
        let Self::Held(planes) = self else { unreachable!("only an export that streams is spooled") };
        planes
    }

    /// Lays the planes of `chunk` in a canvas for `whole`. A spooled one keeps its files in `folder`.
    pub fn paste(&mut self, whole: Grid, chunk: Grid, planes: Vec<Raster>, folder: &Path) -> Result<()> {
        let at = [0, 1].map(|axis| chunk.origin[axis] - whole.origin[axis]);
        match self {
            Self::Held(held) if chunk == whole => *held = planes,
            Self::Held(held) => {
                held.resize_with(planes.len(), || Raster {
                    size: whole.size,
                    samples: vec![0.0; whole.samples() as usize],
                });
                held.iter_mut().zip(&planes).for_each(|(held, plane)| held.paste(at, plane));
            }
            Self::Spooled(spools) => {
                while spools.len() < planes.len() {
                    spools.push(Spool::new(Some(folder), whole.size)?);
                }
                spools
                    .iter_mut()
                    .zip(&planes)
                    .try_for_each(|(spool, plane)| spool.paste(at, plane.size[0], &plane.samples))?;
            }
        }
        Ok(())
    }
}
