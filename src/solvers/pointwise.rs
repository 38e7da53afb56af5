//! Kinds whose body is a shader that gives one sample at a time.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::codegen::{self, Reading};
use super::{Imported, Job, Need, NodeContext, Part, Solver, extremes, pass};
use crate::catalog::{Body, Input, Kind, Reach, formula};
use crate::gpu::{Field, Source, Surface};
use crate::graph::Resolved;
use crate::value::color::Gradient;
use crate::{Fault, Grid, Result};

/// Nothing is known of a shader's cost, so it is taken to be that of several octaves of noise.
const COST: f64 = 16.0;

pub struct Pointwise;

/// The node's shader, with an entry point for one of its outputs.
fn source(node: &Resolved, output: usize, surface: Surface) -> Result<Source> {
    let kind: &Kind = &node.kind;
    let Body::Shader { path, text } = &kind.body else { unreachable!("only shader kinds come here") };
    let mut source = Source::new(path, text, kind.built_in, surface)?;
    let masked = kind.masked && output == 0 && node.inputs.last().is_some_and(Option::is_some);
    codegen::add_main(&mut source, &kind.outputs, output, masked.then(|| kind.inputs[0].name.as_str()));
    Ok(source)
}

/// Compiles a user's shader as far as that goes without a GPU.
pub fn check_shader(node: &Resolved) -> Result<()> {
    /// The editor checks a graph at each move of a slider.
    static SOUND: Mutex<BTreeSet<[u8; 32]>> = Mutex::new(BTreeSet::new());
    let (kind, sound) = (&node.kind, || SOUND.lock().unwrap_or_else(PoisonError::into_inner));
    if kind.built_in || kind.passes_on() || sound().contains(kind.hash.as_bytes()) {
        return Ok(());
    }
    let compiled = source(node, 0, Surface::Flat).and_then(|mut source| {
        pass::declare(&mut source, kind, &node.values);
        let planes: Vec<_> = kind.inputs.iter().flat_map(codegen::planes_of).collect();
        source.add_generated(&codegen::inputs(planes.iter().map(|name| (name.as_str(), Reading::Direct))));
        source.compile()
    });
    let is_formula = matches!(&kind.body, Body::Shader { path, .. } if path == Path::new("shaders/formula.wgsl"));
    match compiled {
        Ok(_) => sound().insert(*kind.hash.as_bytes()),
        Err(error) if is_formula => {
            let message =
                formula::reworded(&error.into_faults()[0], node.value("expression").text().unwrap_or_default());
            return Err(node.fault_in("expression", message).into());
        }
        Err(error) => return Err(error.at(&node.place)),
    };
    Ok(())
}

/// The gradient that a photo's colours make.
fn palette_of(photo: &Imported) -> Result<&Gradient> {
    let taken =
        || Ok(Gradient::of_photo(&photo.file.bytes()?).map_err(|reason| Fault::in_file(&photo.file.path, reason))?);
    photo.palette.get_or_init(taken).as_ref().map_err(Clone::clone)
}

impl Solver for Pointwise {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        let needs = |input: &Input| match input.reach {
            Reach::Overview => context.inputs(&[&input.name], context.overview()),
            Reach::Near { cells, .. } if context.world.is_planet() => {
                context.around_on_planet(&input.name, grid, cells, context.margin_m(input))
            }
            Reach::Near { cells, .. } => {
                let margin = f64::from(cells) + context.margin_m(input) / context.cell_m(grid);
                context.inputs(&[&input.name], context.world.window_under(grid, grid.cells, margin))
            }
        };
        context.node.kind.inputs.iter().flat_map(needs).chain(extremes::need(context)).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { unreachable!("a shader kind has no state") };
        let planes = job.context.node.kind.outputs[output].port_type.planes();
        let mut pass = job.pass_on(source(job.context.node, output, job.context.surface(job.grid))?, job.grid);
        job.given("extremes").iter().for_each(|extremes| pass.args.set("extremes", extremes));
        if let Some(photo) = job.files.get("photo").filter(|_| job.context.node.kind.built_in) {
            pass.set_gradient("params.gradient", palette_of(photo)?);
        }
        pass.draw_planes(job.gpu, planes, COST)
    }

    fn check_file(&self, context: NodeContext<'_>, _: &str, file: &Imported) -> Result<()> {
        if context.node.kind.built_in { palette_of(file).map(drop) } else { Ok(()) }
            .map_err(|error| error.at(&context.node.place))
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        context
            .node
            .kind
            .inputs
            .iter()
            .any(|input| input.extremes || matches!(input.reach, Reach::Overview))
            .then(|| context.overview().cells)
    }
}
