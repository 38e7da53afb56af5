//! The solvers that merge and move the layer of shapes. Only the resolver adds their nodes.

use super::{SHAPES, surveyed};
use crate::gpu::Field;
use crate::shapes::Movement;
use crate::solvers::{Job, Need, NodeContext, Part, Solver};
use crate::{Grid, Result};

/// Shapes follow the ground as it moves on this level.
const MOVEMENT_CELLS: u32 = 256;

pub struct Merge;
pub struct Move;

impl Solver for Merge {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        context.all_inputs(grid)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        job.result_of(job.shapes("first").merged(&job.shapes("second")))
    }
}

impl Solver for Move {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        let sources = ["east", "north"].map(|input| context.survey_of(input, MOVEMENT_CELLS));
        sources.into_iter().flatten().chain(context.input(SHAPES, grid)).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let sources = job.survey(&surveyed("east"), None)?.zip(job.survey(&surveyed("north"), None)?);
        let moved = sources.map(|(east, north)| Movement::new(&east, &north).apply(&job.shapes(SHAPES)));
        job.result_of(moved.unwrap_or_default())
    }
}
