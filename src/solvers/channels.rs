//! `split` and `pack_channels`: between a picture and its planes.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

pub struct Split;
pub struct Pack;

const NAMES: [&str; 4] = ["red", "green", "blue", "alpha"];

/// A plane held from 0 to 1, or with none `otherwise`.
fn channel(job: &mut Job<'_, '_>, plane: Option<Field>, is_light: bool, otherwise: f64) -> Result<Field> {
    let mut pass = job.pointwise("channel.wgsl", job.grid, false)?;
    plane.iter().for_each(|plane| pass.read("plane", plane));
    pass.args.set("channel.is_light", u32::from(is_light));
    pass.args.set("channel.otherwise", otherwise);
    pass.draw(job.gpu, 1.0)
}

impl Solver for Split {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        context.all_inputs(grid)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { unreachable!("`split` has no state") };
        let is_light = job.context.node.takes_light;
        let plane = job.given("picture").get(output).filter(|_| output < 3 || !is_light).cloned();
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
        let count = if job.given("alpha").is_empty() { 3 } else { 4 };
        NAMES[..count].iter().map(|name| channel(job, job.given(name).first().cloned(), false, 0.0)).collect()
    }
}
