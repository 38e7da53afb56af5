//! A bypassed node: each output is the input that it would have changed, or else a constant.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

pub struct Bypass;

impl Solver for Bypass {
    fn allocates_only_its_result(&self) -> bool {
        true
    }

    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let Part::Output(output) = part else { return Vec::new() };
        let kind = &context.node.kind;
        kind.input_behind(output).and_then(|input| context.input(&kind.inputs[input].name, grid)).into_iter().collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { unreachable!("a bypassed node has no state") };
        let (kind, planes) = (&job.context.node.kind, job.context.node.port_type(output).planes());
        let fields = match job.given.first() {
            Some((_, fields)) => {
                fields.iter().take(planes).map(|field| job.gpu.crop(field.clone(), job.grid)).collect::<Result<_>>()?
            }
            None => {
                let value = kind.input_behind(output).and_then(|input| kind.inputs[input].default).unwrap_or(0.0);
                vec![job.gpu.upload(job.grid, &vec![value as f32; job.grid.samples() as usize])?]
            }
        };
        Ok(fields.into_iter().cycle().take(planes).collect())
    }
}
