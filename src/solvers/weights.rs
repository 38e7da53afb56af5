//! `weights`: splat weights. Each splat layer has a pass of its own, so there can be any number of them.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::catalog::{Output, PortType, layer_color};
use crate::gpu::{Arg, Field};
use crate::value::color;
use crate::{Grid, Result};

/// The cost of a dispatch, in samples of a simple pass.
const COST: f64 = 2.0;

pub struct Weights;

/// Whether `part` is the output that holds all the weights, rather than that of one splat layer.
fn is_all(context: NodeContext<'_>, part: Part) -> bool {
    matches!(part, Part::Output(output) if context.node.port_type(output) == PortType::Weights)
}

/// The splat layers that `part` depends on, from the top one down.
fn layers_for(context: NodeContext<'_>, part: Part) -> Vec<&Output> {
    let outputs = &context.node.kind.outputs;
    let outputs = match part {
        Part::Output(output) if !is_all(context, part) => &outputs[..=output],
        _ => &outputs[..],
    };
    outputs.iter().filter(|output| output.port_type != PortType::Weights).collect()
}

impl Solver for Weights {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        layers_for(context, part).iter().filter_map(|layer| context.input(&layer.name, grid)).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mixed = [
            ("reds_and_greens", job.gpu.zeroed(job.grid.samples())?),
            ("blues_and_taken", job.gpu.zeroed(job.grid.samples())?),
        ];
        let (context, mut weights) = (job.context, Vec::new());
        for (index, layer) in layers_for(context, job.part).into_iter().enumerate() {
            let mut pass = job.pass("weights.wgsl")?;
            job.given(&layer.name).iter().for_each(|mask| pass.read("cover", mask));
            let [red, green, blue] = layer_color(&layer.name, index).map(color::to_linear);
            mixed.iter().for_each(|(name, plane)| pass.args.set(name, plane));
            pass.args.set("layer.color", Arg::Numbers([red, green, blue, 0.0].map(f64::from)));
            // The last splat layer has no input, and takes whatever the others leave.
            pass.args.set("layer.is_remainder", u32::from(index == context.node.kind.inputs.len()));
            weights.push(pass.write(job.gpu, "weight")?);
            pass.run(job.gpu, "lay", COST)?;
        }
        if !is_all(context, job.part) {
            return Ok(weights.pop().into_iter().collect());
        }
        let mut pass = job.pass("weights.wgsl")?;
        mixed.iter().for_each(|(name, plane)| pass.args.set(name, plane));
        let shown = pass.write_all(job.gpu, &["red", "green", "blue"])?;
        pass.run(job.gpu, "show", COST)?;
        Ok([shown, weights].concat())
    }
}
