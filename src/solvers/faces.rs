//! Joins windows of single faces into a window that reaches the edges of a planet's cube, or into the stack of all
//! faces.

use super::{Job, Need, Part};
use crate::gpu::Field;
use crate::world::sphere::cube;
use crate::{Grid, Result};

pub fn needs(output: usize, grid: Grid) -> Vec<Need> {
    let pieces =
        if grid.is_stack() { cube::FACES.map(|face| Grid::of_face(grid.cells, face)).into() } else { grid.pieces() };
    pieces.into_iter().map(|piece| Need::own(Part::Output(output), piece)).collect()
}

pub fn join(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (grid, mut pass) = (job.grid, job.pass("fold.wgsl")?);
    let plane = |plane: usize| {
        let joined = pass.write(job.gpu, "joined")?;
        for (need, fields) in &job.given {
            pass.args.set("samples", &fields[plane]);
            pass.args.set("piece.face", u32::from(need.grid.face()));
            pass.args.set("piece.first", fields[plane].grid().ends_on_face()[0].as_ivec2().to_array());
            pass.run_threads(job.gpu, "fold", grid.size, 1.0)?;
        }
        Ok(joined)
    };
    (0..job.given[0].1.len()).map(plane).collect()
}
