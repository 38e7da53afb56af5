//! Kinds whose body is a shader that computes one sample at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::codegen::{self, Reading};
use super::{Imported, Job, Need, NodeContext, Part, Solver, extremes, pass};
use crate::catalog::{Body, Input, Kind, ParamType, PortType, Reach, formula};
use crate::gpu::{Field, Source, Surface};
use crate::graph::built_in_kinds;
use crate::value::color::Gradient;
use crate::{Fault, Grid, Result};

/// A shader's cost is unknown, so it is assumed to be that of several octaves of noise.
const COST: f64 = 16.0;

pub struct Pointwise;

/// The node's shader, with an entry point for one of its outputs.
fn source(context: NodeContext<'_>, output: usize, surface: Surface) -> Result<Source> {
    let kind: &Kind = &context.node.kind;
    let Body::Shader { path, text } = &kind.body else { unreachable!("only shader kinds come here") };
    let mut source = Source::new(path, text, kind.built_in, surface)?;
    let masked = context.is_masked() && output == 0;
    codegen::add_main(&mut source, &kind.outputs, output, masked.then(|| kind.inputs[0].name.as_str()));
    Ok(source)
}

/// The name and text of the node's formula parameter, if its shader is a built-in one with that formula pasted in.
fn pasted_expression(context: NodeContext<'_>) -> Option<(&str, &str)> {
    let (param, expression) = context.param_of_type(ParamType::Formula)?;
    let has_same_shader = |other: &Kind| match (&other.body, &context.node.kind.body) {
        (Body::Shader { path, .. }, Body::Shader { path: own, .. }) => path == own,
        _ => false,
    };
    built_in_kinds().iter().any(|kind| has_same_shader(kind)).then_some((param, expression.text()?))
}

/// The hashes of the kinds that have compiled. The editor checks a graph at each move of a slider.
fn valid() -> MutexGuard<'static, BTreeSet<[u8; 32]>> {
    static VALID: Mutex<BTreeSet<[u8; 32]>> = Mutex::new(BTreeSet::new());
    VALID.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds the code for the node's parameters, and for all its inputs as if they were wired.
fn with_declarations(mut source: Source, NodeContext { node, .. }: NodeContext<'_>) -> Source {
    pass::declare(&mut source, &node.kind, &node.values);
    let planes: Vec<_> = node.kind.inputs.iter().flat_map(codegen::planes_of).collect();
    source.add_generated(&codegen::inputs(planes.iter().map(|name| (name.as_str(), Reading::Direct))));
    source
}

/// Compiles the formulas among `nodes` in one shader for each kind, since nearly all the time goes on the libraries
/// that they share. If that fails, `check_code` finds out which is at fault.
pub(super) fn check_formulas_together<'a>(nodes: impl Iterator<Item = NodeContext<'a>>) {
    const START: &str = "fn node(";
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for context in nodes.filter(|context| !valid().contains(context.node.kind.hash.as_bytes())) {
        if let (Body::Shader { path, text }, Some(_)) = (&context.node.kind.body, pasted_expression(context))
            && let Some(parts) = text.split_once(START)
        {
            kinds.entry((&context.node.kind.name, path)).or_default().push((context, parts));
        }
    }
    for ((_, path), formulas) in kinds.into_iter().filter(|(_, formulas)| formulas.len() > 1) {
        let (first, (shared, _)) = formulas[0];
        let Ok(mut source) = Source::new(path, shared, false, Surface::Flat) else { continue };
        for (number, (_, (_, rest))) in formulas.iter().enumerate() {
            source.add_generated(&format!("fn cuesta_formula_{number}({rest}\n"));
        }
        // Calls such as `dpdx` are refused only if a compute shader reaches them.
        let calls: String =
            (0..formulas.len()).map(|number| format!("_ = cuesta_formula_{number}(vec2i());")).collect();
        source.add_generated(&format!("@compute @workgroup_size(1) fn cuesta_main() {{ {calls} }}\n"));
        if with_declarations(source, first).compile().is_ok() {
            valid().extend(formulas.iter().map(|(context, _)| *context.node.kind.hash.as_bytes()));
        }
    }
}

/// If a built-in kind has both a file and a gradient, the file is a photo whose colours replace the gradient. Returns
/// the names of the two parameters.
fn photo_and_gradient(context: NodeContext<'_>) -> Option<(&str, &str)> {
    let (photo, _) = context.param_of_type(ParamType::File).filter(|_| context.node.kind.built_in)?;
    Some((photo, context.param_of_type(ParamType::Gradient)?.0))
}

/// The gradient made from a photo's colours.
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
        let maps = context.node.kind.inputs.iter().filter(|input| input.port_type != PortType::Shapes);
        maps.flat_map(needs).chain(extremes::need(context)).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { unreachable!("a shader kind has no state") };
        let planes = job.context.node.kind.outputs[output].port_type.planes();
        let mut pass = job.pass_on(source(job.context, output, job.context.surface(job.grid))?, job.grid);
        if let Some(field) = job.given(extremes::NAME).first().filter(|_| pass.source.has_import(extremes::NAME)) {
            pass.args.set(extremes::NAME, field);
        }
        if let Some((photo, gradient)) = photo_and_gradient(job.context)
            && let Some(photo) = job.files.get(photo)
        {
            pass.set_gradient(&format!("params.{gradient}"), palette_of(photo)?);
        }
        pass.evaluate_planes(job.gpu, planes, COST)
    }

    fn check_file(&self, context: NodeContext<'_>, param: &str, file: &Imported) -> Result<()> {
        if photo_and_gradient(context).is_some_and(|(photo, _)| photo == param) {
            palette_of(file).map_err(|error| error.at(&context.node.place))?;
        }
        Ok(())
    }

    fn check_code(&self, context: NodeContext<'_>) -> Result<()> {
        let (node, kind) = (context.node, &context.node.kind);
        if kind.built_in || valid().contains(kind.hash.as_bytes()) {
            return Ok(());
        }
        let pasted = pasted_expression(context);
        let compiled =
            source(context, 0, Surface::Flat).map(|source| with_declarations(source, context)).and_then(|source| {
                if pasted.is_some() { source.compile_with(super::formula::describe) } else { source.compile() }
            });
        let Err(error) = compiled else {
            valid().insert(*kind.hash.as_bytes());
            return Ok(());
        };
        let Some((param, expression)) = pasted else { return Err(error.at(&node.place)) };
        Err(node.fault_in(param, formula::reworded(&error.into_faults()[0], expression)).into())
    }

    fn allocates_only_its_result(&self) -> bool {
        true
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
