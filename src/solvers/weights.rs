//! `weights`: a pass for each layer, so that there can be any number of them.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::catalog::layer_color;
use crate::gpu::Field;
use crate::value::color;
use crate::{Grid, Result};

pub struct Weights;

/// The layers that an output depends on. The first output holds them all, and each other is one.
fn layers_for(context: NodeContext<'_>, part: Part) -> usize {
    if let Part::Output(output @ 1..) = part { output } else { context.node.kind.outputs.len() - 1 }
}

impl Solver for Weights {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        context
            .node
            .kind
            .inputs
            .iter()
            .take(layers_for(context, part))
            .filter_map(|input| context.input(&input.name, grid))
            .collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let kind = &job.context.node.kind;
        let mixed = [
            ("reds_and_greens", job.gpu.zeroed(job.grid.samples())?),
            ("blues_and_taken", job.gpu.zeroed(job.grid.samples())?),
        ];
        let mut weights = Vec::new();
        for (index, layer) in kind.outputs[1..=layers_for(job.context, job.part)].iter().enumerate() {
            let mut pass = job.pass("weights.wgsl")?;
            job.given(&layer.name).iter().for_each(|mask| pass.read("cover", mask));
            let [red, green, blue] = layer_color(&layer.name, index).map(color::to_linear);
            mixed.iter().for_each(|(name, plane)| pass.args.set(name, plane));
            pass.args.set("layer.color", crate::gpu::Arg::Numbers([red, green, blue, 0.0].map(f64::from)));
            pass.args.set("layer.is_remainder", u32::from(index == kind.inputs.len()));
            weights.push(pass.write(job.gpu, "weight")?);
            pass.run(job.gpu, "lay", 2.0)?;
        }
        if job.part != Part::Output(0) {
            return Ok(weights.split_off(weights.len() - 1));
        }
        let mut pass = job.pass("weights.wgsl")?;
        mixed.iter().for_each(|(name, plane)| pass.args.set(name, plane));
        let shown = pass.write_all(job.gpu, &["red", "green", "blue"])?;
        pass.run(job.gpu, "show", 2.0)?;
        Ok([shown, weights].concat())
    }
}
