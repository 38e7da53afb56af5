//! Puts back the heights that shapes fix, after any node whose manifest says `holds_shapes`.
//!
//! The node's solver computes its first output as [`Part::Unheld`], and knows nothing of this.

use super::{CARVING_COST, OWN_SHAPES, Purpose, SHAPES, SURVEY};
use crate::drawing::Role;
use crate::gpu::Field;
use crate::shapes::{Shape, Shapes, Survey};
use crate::solvers::{Job, Need, NodeContext, Part, Solver};
use crate::{Grid, Result};

/// How far a summit has moved is measured on this level.
pub(super) const HOLD_CELLS: u32 = 256;
/// The need for the terrain to hold, and the shader's input for it.
pub const UNHELD: &str = "unheld";

impl NodeContext<'_> {
    /// If the node holds shapes, the cells of the level on which it measures its terrain.
    pub fn hold_level(&self) -> Option<u32> {
        let has_shapes = || match self.shapes_output() {
            Some(_) => self.node.fixes_heights,
            None => self.node.wired(SHAPES).is_some(),
        };
        (self.node.kind.traits.holds_shapes && !self.node.bypassed && has_shapes())
            .then(|| self.fixed_level(HOLD_CELLS))
    }

    /// The need for the node's own terrain on the level that is measured, before it is held.
    pub(in crate::solvers) fn unheld_survey(&self) -> Need {
        Need::own(Part::Unheld, self.world.whole(self.fixed_level(HOLD_CELLS))).named(SURVEY)
    }
}

pub fn needs(context: NodeContext<'_>, grid: Grid) -> Vec<Need> {
    let shapes = context.own_shapes().or_else(|| Some(context.input(SHAPES, grid)?.named(OWN_SHAPES)));
    [Need::own(Part::Unheld, grid).named(UNHELD), context.unheld_survey()].into_iter().chain(shapes).collect()
}

pub fn run(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let shapes = job.shapes(OWN_SHAPES);
    let has_points = job.gpu.is_dry_run() || shapes.list.iter().any(|shape| shape.held_points().next().is_some());
    let is_held = |shape: &Shape| shape.role.is_level_area() || (shape.role == Role::Road && shape.is_built());
    if !has_points && !shapes.list.iter().any(is_held) {
        return Ok(job.given(UNHELD).to_vec());
    }
    let survey = if has_points { job.survey(SURVEY, job.context.world.sea_level)? } else { None };
    apply(job, &shapes, survey.as_ref(), false)
}

/// Holds the need [`UNHELD`] to `shapes`. With `masked`, the node's mask limits that.
pub fn apply(job: &mut Job<'_, '_>, shapes: &Shapes, survey: Option<&Survey>, masked: bool) -> Result<Vec<Field>> {
    let mut pass = job.pointwise("shapes/hold.wgsl", job.grid, masked)?;
    job.bind_need(&mut pass, UNHELD);
    job.bind_shapes(&mut pass, shapes, Purpose::Holding(survey))?;
    Ok(vec![pass.evaluate(job.gpu, CARVING_COST)?])
}

/// `hold`, which does nothing else.
pub struct Hold;

impl Solver for Hold {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        context.inputs(&["height"], grid)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let height = job.given("height")[0].clone();
        Ok(vec![job.gpu.crop(height, job.grid)?])
    }
}
