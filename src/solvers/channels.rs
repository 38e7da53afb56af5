//! `split` and `pack_channels`: convert between a picture and its channels.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

/// The cost of a dispatch, in samples of a simple pass.
const COST: f64 = 1.0;

pub struct Split;
pub struct Pack;

const ALPHA: &str = "alpha";
/// Each channel's port, and its position among a picture's planes.
const CHANNELS: [(&str, usize); 4] = [("red", 0), ("green", 1), ("blue", 2), (ALPHA, 3)];

/// `plane` clamped to the range 0 to 1, or the constant `otherwise` if there is no plane.
fn channel(job: &mut Job<'_, '_>, plane: Option<Field>, is_light: bool, otherwise: f64) -> Result<Field> {
    let mut pass = job.pointwise("channel.wgsl", job.grid, false)?;
    plane.iter().for_each(|plane| pass.read("plane", plane));
    pass.args.set("channel.is_light", u32::from(is_light));
    pass.args.set("channel.otherwise", otherwise);
    pass.evaluate(job.gpu, COST)
}

impl Solver for Split {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        context.all_inputs(grid)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let is_light = job.context.node.takes_linear_color;
        // A colour has no alpha. If it has a fourth plane, that is a splat weight.
        let is_absent = is_light && job.context.output_name(job.part) == Some(ALPHA);
        let position = job.context.output_in(&CHANNELS, job.part).filter(|_| !is_absent);
        let plane = position.and_then(|position| job.given("picture").get(position)).cloned();
        Ok(vec![channel(job, plane, is_light, 1.0)?])
    }
}

impl Solver for Pack {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        context.all_inputs(grid)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let has_alpha = !job.given(ALPHA).is_empty();
        let packed = CHANNELS.into_iter().filter(|(name, _)| has_alpha || *name != ALPHA);
        packed.map(|(name, _)| channel(job, job.given(name).first().cloned(), false, 0.0)).collect()
    }
}
