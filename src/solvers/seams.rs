//! Joins windows within a wrapping world into a window that extends past its edge.

use super::{Job, Need, Part};
use crate::gpu::Field;
use crate::{Grid, Result, World};

/// Each piece of `grid` as a window within the world, and the position of its first sample in `grid`'s coordinates.
fn pieces(world: &World, grid: Grid) -> Vec<(Grid, [u32; 2])> {
    let [columns, rows] = [0, 1].map(|axis| {
        let (first, last) = (grid.origin[axis], grid.last()[axis]);
        let period = Some(world.period(grid.cells)[axis]).filter(|period| *period > 0).unwrap_or(last + 1);
        let run = |turn: u32| (first.max(turn * period), last.min((turn + 1) * period - 1), turn * period);
        (first / period..=last / period).map(run).collect::<Vec<_>>()
    });
    let piece = |(left, right, across): (u32, u32, u32), (top, bottom, down): (u32, u32, u32)| {
        (Grid::between(grid.cells, [left - across, top - down], [right - across, bottom - down]), [left, top])
    };
    rows.iter().flat_map(|row| columns.iter().map(|column| piece(*column, *row))).collect()
}

pub fn are_in(world: &World, grid: Grid) -> bool {
    world.wraps() && !world.whole(grid.cells).contains(&grid)
}

pub fn needs(world: &World, part: Part, grid: Grid) -> Vec<Need> {
    pieces(world, grid).into_iter().map(|(window, _)| Need::own(part, window)).collect()
}

pub fn join(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let joined: Vec<_> = job.given[0].1.iter().map(|_| job.gpu.field(job.grid)).collect::<Result<_>>()?;
    for (window, at) in pieces(job.context.world, job.grid) {
        let given = job.given.iter().find(|(need, _)| need.grid == window).into_iter().flat_map(|(_, fields)| fields);
        given.zip(&joined).for_each(|(piece, joined)| job.gpu.paste(piece, window, joined, at));
    }
    Ok(joined)
}
