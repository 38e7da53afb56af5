//! Kinds whose body is a shader that gives one sample at a time.

use super::codegen::{self, Reading};
use super::{Job, Need, Part, Site, Solver, pass};
use crate::catalog::{Body, Kind, Reach};
use crate::gpu::{Field, Source};
use crate::graph::Resolved;
use crate::{Grid, Result};

/// Nothing is known of a shader's cost, so it is taken to be that of several octaves of noise.
const COST: f64 = 16.0;

pub struct Pointwise;

/// The node's shader, with an entry point for one of its outputs.
fn source(node: &Resolved, output: usize) -> Result<Source> {
    let kind: &Kind = &node.kind;
    let Body::Shader { path, text } = &kind.body else { unreachable!("only shader kinds come here") };
    let mut source = Source::new(path, text, kind.built_in)?;
    let masked = kind.masked && output == 0 && node.inputs.last().is_some_and(Option::is_some);
    codegen::add_main(&mut source, &kind.outputs, output, masked.then(|| kind.inputs[0].name.as_str()));
    Ok(source)
}

/// Compiles a user's shader as far as that goes without a GPU.
pub fn check_shader(node: &Resolved) -> Result<()> {
    if !node.kind.built_in {
        let mut source = source(node, 0)?;
        pass::declare(&mut source, &node.kind, &node.values);
        source.add_generated(&codegen::inputs(
            node.kind.inputs.iter().map(|input| (input.name.as_str(), Reading::Direct)),
        ));
        source.compile()?;
    }
    Ok(())
}

impl Solver for Pointwise {
    fn needs(&self, site: Site<'_>, _: Part, grid: Grid) -> Vec<Need> {
        let window = |reach: &Reach| match reach {
            Reach::Overview => site.overview(),
            Reach::Near { cells, metres } => {
                let metres = metres.as_ref().map_or(0.0, |name| site.number(name).abs());
                site.world.window_under(grid, grid.cells, f64::from(*cells) + metres / site.cell_m(grid))
            }
        };
        site.node.kind.inputs.iter().filter_map(|input| site.input(&input.name, window(&input.reach))).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { unreachable!("a shader kind has no state") };
        let planes = job.site.node.kind.outputs[output].port_type.planes();
        job.pass_on(source(job.site.node, output)?, job.grid).draw_planes(job.gpu, planes, COST)
    }

    fn own_lattice(&self, site: Site<'_>) -> Option<u32> {
        site.node.kind.inputs.iter().any(|input| matches!(input.reach, Reach::Overview)).then(|| site.overview().cells)
    }
}
