//! Checks every built-in shader for code that only some back ends compile.
//!
//! FXC, which wgpu uses on DX12 unless DXC is installed, rejects a store to a vector's component or a matrix's column
//! whose index is not a constant.

use std::collections::BTreeSet;
use std::path::Path;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Block, Expression, Function, Handle, Module, Statement, TypeInner};

use super::codegen::{self, Reading};
use super::pass;
use crate::base::embedded;
use crate::catalog::{Body, Kind};
use crate::gpu::{Choice, Source, Surface};
use crate::{Result, Value, view};

fn stored_pointers(block: &Block) -> Vec<Handle<Expression>> {
    let of_statement = |statement: &Statement| match statement {
        Statement::Store { pointer, .. } => vec![*pointer],
        Statement::Block(block) => stored_pointers(block),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            [stored_pointers(first), stored_pointers(second)].concat()
        }
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| stored_pointers(&case.body)).collect(),
        _ => Vec::new(),
    };
    block.iter().flat_map(of_statement).collect()
}

fn has_dynamic_component(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    pointer: Handle<Expression>,
) -> bool {
    let is_vector_or_matrix = |base: Handle<Expression>| match *info[base].ty.inner_with(&module.types) {
        TypeInner::Pointer { base, .. } => {
            matches!(module.types[base].inner, TypeInner::Vector { .. } | TypeInner::Matrix { .. })
        }
        TypeInner::ValuePointer { size, .. } => size.is_some(),
        _ => false,
    };
    match function.expressions[pointer] {
        Expression::Access { base, .. } if is_vector_or_matrix(base) => true,
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
            has_dynamic_component(module, function, info, base)
        }
        _ => false,
    }
}

/// The names of the functions that FXC would reject.
fn rejected_functions(module: &Module, info: &ModuleInfo) -> Vec<String> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let is_rejected = |(function, info): &(&Function, &FunctionInfo)| {
        stored_pointers(&function.body)
            .into_iter()
            .any(|pointer| has_dynamic_component(module, function, info, pointer))
    };
    functions
        .chain(entries)
        .filter(is_rejected)
        .map(|(function, _)| function.name.clone().unwrap_or_default())
        .collect()
}

/// In a test build the view calls this on each module that it puts together.
pub fn assert_portable(module: &Module, info: &ModuleInfo) {
    assert_eq!(rejected_functions(module, info), [""; 0], "these store to a dynamically indexed component");
}

/// `text` with all the code that `kind` would generate for it, and every input wired.
fn assemble(path: &str, text: &str, kind: &Kind, surface: Surface) -> Result<Source> {
    let mut source = Source::new(Path::new(path), text, true, surface)?;
    if text.contains("fn node(") {
        let has_outputs = matches!(&kind.body, Body::Shader { .. });
        codegen::add_main(&mut source, if has_outputs { &kind.outputs } else { &[] }, 0, None);
    }
    let values: Vec<_> = kind.params.iter().map(|param| param.default.clone().unwrap_or(Value::from(0.0))).collect();
    pass::declare(&mut source, kind, &values);
    source.add_generated("const SLOW_STEPS = 1u;\n");
    let names: BTreeSet<_> = kind.inputs.iter().flat_map(codegen::planes_of).chain(source.inputs.clone()).collect();
    let readings = |name: String| match surface {
        Surface::Face => vec![(format!("{}{name}", codegen::FAR), Reading::OnLevel), (name, Reading::WithSurroundings)],
        _ => vec![(name, Reading::Direct)],
    };
    let inputs: Vec<_> = names.into_iter().flat_map(readings).collect();
    source.add_generated(&codegen::inputs(inputs.iter().map(|(name, reading)| (name.as_str(), *reading))));
    Ok(source)
}

/// The word that follows each `mark` in the code of `text`.
fn words_after<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    let code = text.lines().filter_map(|line| line.split("//").next());
    let rests = code.flat_map(move |line| line.split(mark).skip(1));
    rests.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
}

#[test]
fn no_compute_shader_stores_to_a_dynamically_indexed_component() {
    let with_defaults = |kind: &std::sync::Arc<Kind>| kind.clone().shaped(|name| kind.default_of(name, None).cloned());
    let kinds: Vec<_> =
        crate::graph::built_in_kinds().iter().filter(|kind| !kind.is_recipe()).map(with_defaults).collect();
    let is_drawn = |path: &str| ["/view/", "/globe/", "/pixel.wgsl"].iter().any(|part| path.contains(part));
    let files: Vec<_> = embedded::below("shaders/").filter(|(path, _)| !is_drawn(path)).collect();
    let (mut checked_files, mut checked_functions, mut rejected) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for &(path, text) in files.iter().filter(|(path, _)| !path.contains("/lib/")) {
        // A kind names its own shader. A solver's shader goes with any kind that has what it uses.
        let own = kinds.iter().find_map(|kind| match &kind.body {
            Body::Shader { path: named, text } if named == Path::new(path) => Some(vec![(kind, text.as_str())]),
            _ => None,
        });
        let has_params = |kind: &Kind| {
            words_after(text, "params.").all(|name| kind.param(name.trim_end_matches("_count")).is_some())
        };
        let users = own.unwrap_or_else(|| {
            let solvers = kinds.iter().filter(|kind| matches!(kind.body, Body::Solver(_)) && has_params(kind));
            solvers.map(|kind| (kind, text)).collect()
        });
        for surface in [Surface::Flat, Surface::Face] {
            let compiled = users.iter().find_map(|(kind, text)| {
                let source = assemble(path, text, kind, surface).ok()?;
                Some((source.compile().ok()?, source))
            });
            let Some(((module, info), source)) = compiled else { continue };
            rejected.extend(rejected_functions(&module, &info).into_iter().map(|name| format!("{path}: {name}")));
            let imported =
                |name: &String| format!("shaders/{}{name}.wgsl", if name.contains('/') { "" } else { "lib/" });
            checked_files.extend(source.imports.iter().map(imported).chain([path.to_owned()]));
            checked_functions.extend(module.functions.iter().filter_map(|(_, function)| function.name.clone()));
        }
    }
    assert!(rejected.is_empty(), "these store to a dynamically indexed component: {rejected:#?}");

    // The code generator pastes some libraries in, with a field's name in place of NAME.
    let was_pasted = |path: &str, text: &str| {
        let was_checked = |name: &str| match name.split_once("NAME") {
            Some((start, end)) => {
                checked_functions.iter().any(|known| known.starts_with(start) && known.ends_with(end))
            }
            None => checked_functions.contains(name),
        };
        path.contains("/lib/") && words_after(text, "fn ").all(was_checked)
    };
    let missed = files.iter().filter(|(path, text)| !checked_files.contains(*path) && !was_pasted(path, text));
    assert_eq!(missed.map(|(path, _)| *path).collect::<Vec<_>>(), [""; 0], "this test could not put these together");
}

#[test]
fn no_shader_of_the_view_does_either() {
    let (device, queue) = Choice::default().open().unwrap().value;
    assert!(view::Renderer::new(&device, &queue).is_ok() && planet::Globe::new(&device, &queue).is_ok());
}

#[test]
fn the_check_tells_components_from_array_elements() {
    let cases = [
        ("v[i] = 1.0;", true),
        ("if i > 0 { loop { v[i] += 1.0; break; } }", true),
        ("switch i { default: { m[i] = vec2f(); } }", true),
        ("m[i].x = 1.0;", true),
        ("m[0][i] = 1.0;", true),
        ("a[1][i] = 1.0;", true),
        ("let p = &v; (*p)[i] = 1.0;", true),
        ("v[2] = v[i];", false),
        ("a[i].y = m[i][i];", false),
    ];
    for (code, is_rejected) in cases {
        let text = format!("fn f(i: i32) {{ var v: vec4f; var m: mat2x2f; var a: array<vec2f, 4>; {code} }}");
        let (module, info) = Source::new(Path::new("f.wgsl"), &text, true, Surface::Flat).unwrap().compile().unwrap();
        assert_eq!(rejected_functions(&module, &info) == ["f"], is_rejected, "{code}");
    }
}
