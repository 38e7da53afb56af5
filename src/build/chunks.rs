//! Splits the requests of exports into chunks that fit in GPU memory, and joins the chunks again on the host.

use std::path::Path;
use std::sync::Arc;

use crate::formats::{Raster, Spool};
use crate::graph::{Program, Wire};
use crate::shapes::Shapes;
use crate::{Engine, Grid, Result};

/// A chunk is at least `MIN_SIDE` samples wide, and a request is cut into at most about `MAX_CUTS` along a side.
const MIN_SIDE: u32 = 32;
const MAX_CUTS: u32 = 64;

/// The chunks of each batch. Each comes with the index of the request that it is part of.
pub type Batches = Vec<Vec<(usize, Wire, Grid)>>;

/// Cuts at multiples of `side`, where the borders of blocks also lie. Skips a cut that would leave a thin sliver.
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

/// Splits the `requests` into batches of chunks. The requests are numbered from `first`.
pub fn batches(requests: &[(Wire, Grid)], first: usize, side: u32) -> Batches {
    let mut batches = Batches::new();
    for (&(wire, grid), request) in requests.iter().zip(first..) {
        let chunks = cut(grid, side);
        batches.resize(batches.len().max(chunks.len()), Vec::new());
        batches.iter_mut().zip(chunks).for_each(|(batch, chunk)| batch.push((request, wire, chunk)));
    }
    batches
}

pub fn targets(batches: &Batches) -> Vec<Vec<(Wire, Grid)>> {
    batches.iter().map(|batch| batch.iter().map(|&(_, wire, grid)| (wire, grid)).collect()).collect()
}

pub fn min_side(requests: &[(Wire, Grid)]) -> u32 {
    let longest = requests.iter().flat_map(|(_, grid)| grid.size).max().unwrap_or(0);
    (longest / MAX_CUTS).next_power_of_two().max(MIN_SIDE)
}

/// The side of the widest chunks that fit the memory budget, or the smallest allowed side if none fits.
pub fn chunk_side(engine: &Engine, program: &Program, requests: &[(Wire, Grid)]) -> u32 {
    let (block, smallest) = (program.world.block, min_side(requests));
    let widest = if requests.iter().any(|(_, grid)| grid.cells > 2 * block) { block } else { 2 * block };
    let sides = std::iter::successors(Some(widest.max(smallest)), |side| {
        (*side > smallest).then_some((side / 2).max(smallest))
    });
    let widest_within = |bytes: u64| {
        let fits = |batch: &Vec<_>| crate::engine::forecast::fits(program, batch, bytes, &engine.gpu.limits);
        sides.clone().find(|side| targets(&batches(requests, 0, *side)).iter().all(fits))
    };
    // If no chunk fits a default budget, that budget is exceeded anyway, and narrow chunks would only be slower.
    let past_default = || engine.gpu.share.strict_limit().is_none().then(|| widest_within(u64::MAX)).flatten();
    widest_within(engine.gpu.share.bytes()).or_else(past_default).unwrap_or(smallest)
}

/// The channels of one requested output.
pub enum Channels {
    InMemory(Vec<Raster>),
    OnDisk(Vec<Spool>),
    Shapes(Arc<Shapes>),
}

impl Channels {
    pub fn into_shapes(self) -> Arc<Shapes> {
        if let Self::Shapes(shapes) = self { shapes } else { Arc::default() }
    }

    pub fn into_rasters(self) -> Vec<Raster> {
        let Self::InMemory(planes) = self else { unreachable!("only an export with `convert` is streamed to disk") };
        planes
    }

    /// Copies the channels of `chunk` to their position in `whole`. Temporary files are created in `folder`.
    pub fn paste(&mut self, whole: Grid, chunk: Grid, planes: Vec<Raster>, folder: &Path) -> Result<()> {
        let at = [0, 1].map(|axis| chunk.origin[axis] - whole.origin[axis]);
        match self {
            Self::Shapes(_) => {}
            Self::InMemory(rasters) if chunk == whole => *rasters = planes,
            Self::InMemory(rasters) => {
                rasters.resize_with(planes.len(), || Raster {
                    size: whole.size,
                    samples: vec![0.0; whole.samples() as usize],
                });
                rasters.iter_mut().zip(&planes).for_each(|(raster, plane)| raster.paste(at, plane));
            }
            Self::OnDisk(spools) => {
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
