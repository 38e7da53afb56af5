//! The solvers that make, take or carve shapes, and what they share.
//!
//! Shapes are made on the host, from a survey of the terrain on one fixed level. They travel through a plan attached to
//! a field of one sample, on [`Grid::SHAPES`].

pub mod hold;
pub mod import;
pub mod layers;
pub mod rivers;
pub mod roads;
mod upload;

use std::sync::Arc;

pub(super) use self::upload::{Purpose, SHAPE_BUFFERS};
use super::{Job, Need, NodeContext, Part};
use crate::catalog::PortType;
use crate::drawing::{Curve, Role};
use crate::gpu::Field;
use crate::shapes::{self, MAX_VERTICES, Shapes, Survey};
use crate::{Fault, Grid, Result};

/// The input that takes shapes, the need for the node's own shapes, and the need for the terrain to survey.
pub const SHAPES: &str = "shapes";
pub const OWN_SHAPES: &str = "own_shapes";
pub const SURVEY: &str = "survey";

/// Unless a node is given a spacing, it surveys the terrain within these levels.
const SURVEY_CELLS: [u32; 2] = [256, 1024];
/// The coarsest and the finest level that a node can ask for.
const SURVEY_LIMITS: [u32; 2] = [16, 4096];
/// The cost of carving shapes into a sample, in samples of a simple pass.
pub const CARVING_COST: f64 = 100.0;

impl NodeContext<'_> {
    /// The position of the node's output of shapes, if it has one.
    pub(super) fn shapes_output(&self) -> Option<usize> {
        self.node.kind.outputs.iter().position(|output| output.port_type == PortType::Shapes)
    }

    pub(super) fn is_shapes(&self, part: Part) -> bool {
        matches!(part, Part::Output(output) if self.node.port_type(output) == PortType::Shapes)
    }

    pub(super) fn own_shapes(&self) -> Option<Need> {
        Some(Need::own(Part::Output(self.shapes_output()?), Grid::SHAPES).named(OWN_SHAPES))
    }

    /// The cells of the level to survey: `wanted`, except in a draft.
    pub(super) fn fixed_level(&self, wanted: u32) -> u32 {
        if self.node.draft { wanted.min(self.world.build_level()) } else { wanted }
    }

    /// The cells of the level whose samples are about `spacing` metres apart, or else `usual` metres.
    fn survey_level(&self, spacing: Option<f64>, usual: f64) -> u32 {
        let [least, most] = if spacing.is_some() { SURVEY_LIMITS } else { SURVEY_CELLS };
        self.fixed_level(self.world.level_near(spacing.unwrap_or(usual)).clamp(least, most))
    }

    /// The need for the whole of an input on the level with `cells`. Its name is [`surveyed`] of the input's.
    pub(super) fn survey_of(&self, input: &str, cells: u32) -> Option<Need> {
        Some(self.input(input, self.world.whole(cells))?.named(&surveyed(input)))
    }
}

pub fn surveyed(input: &str) -> String {
    format!("{SURVEY}_{input}")
}

impl Job<'_, '_> {
    /// The shapes of the need called `name`. There are none if there is no such need.
    pub(super) fn shapes(&self, name: &str) -> Arc<Shapes> {
        self.given(name).first().and_then(Field::shapes).unwrap_or_default()
    }

    /// Reads the need called `name` back to the host, and so waits for the GPU. A dry run gives `None`.
    ///
    /// Each level and block of a node that holds shapes reads the same small survey, so that is read only once.
    pub(super) fn survey(&mut self, name: &str, sea: Option<f64>) -> Result<Option<Survey>> {
        let Some((need, fields)) = self.given.iter().find(|(need, _)| need.name == name) else { return Ok(None) };
        let (field, grid) = (&fields[0], need.grid);
        let is_kept = field.grid() == grid && grid.cells <= hold::HOLD_CELLS;
        let mut samples = match field.host_copy().get() {
            _ if !is_kept => self.gpu.download(field, grid)?,
            Some(samples) => samples.clone(),
            None => self.gpu.download(field, grid).inspect(|samples| _ = field.host_copy().set(samples.clone()))?,
        };
        // The evaluation ends with an error on the node that made such samples.
        samples.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
        Ok((!samples.is_empty()).then(|| Survey::new(self.context.world, need.grid.cells, samples, sea)))
    }

    /// The result of a step whose output is `shapes`.
    pub(super) fn result_of(&mut self, shapes: Shapes) -> Result<Vec<Field>> {
        if shapes.vertex_count() > MAX_VERTICES {
            return Err(Fault::new(format!("its shapes are past the limit of {MAX_VERTICES} points")).into());
        }
        if !shapes.is_valid() {
            return Err(Fault::new("its shapes are not finite: they hold NaN or infinity").into());
        }
        Ok(vec![self.gpu.field(self.grid)?.with_shapes(Arc::new(shapes))])
    }

    /// The curves that are drawn on the node, and then those that are wired to it as shapes.
    pub(super) fn curves(&self) -> Result<Vec<Curve>> {
        let curves = [self.context.curves()?, shapes::as_curves(&self.shapes(SHAPES))].concat();
        if curves.len() > Curve::MAX_COUNT {
            let message = format!("a node has at most {} curves, with those that are wired to it", Curve::MAX_COUNT);
            return Err(Fault::new(message).into());
        }
        Ok(curves)
    }

    /// A mask of the node's own shapes that have these `roles`.
    pub(super) fn cover(&mut self, roles: &[Role]) -> Result<Vec<Field>> {
        let mut pass = self.pointwise("shapes/cover.wgsl", self.grid, false)?;
        self.bind_shapes(&mut pass, &self.shapes(OWN_SHAPES), Purpose::Covering(roles))?;
        Ok(vec![pass.evaluate(self.gpu, CARVING_COST)?])
    }
}
