//! Checks every built-in shader for code that only some back ends can run.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::embedded;
use crate::catalog::{Body, Kind, LAYER_MERGE};
use crate::gpu::portability::{rejected_functions, unmerged_faults};
use crate::gpu::{Choice, Source, Surface};
use crate::solvers::codegen::{self, Reading};
use crate::solvers::pass;
use crate::{Result, Value, view};

/// `text` with all the code that `kind` would generate for it, and every input wired.
fn assemble(path: &str, text: &str, kind: &Kind, surface: Surface) -> Result<Source> {
    let mut source = Source::new(Path::new(path), text, true, surface)?;
    if text.contains("fn node(") {
        let has_outputs = matches!(&kind.body, Body::Shader { .. }) || text.contains("-> Outputs");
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
fn every_compute_shader_is_portable() {
    let with_defaults = |kind: &std::sync::Arc<Kind>| kind.clone().shaped(|name| kind.default_of(name, None).cloned());
    let named = crate::graph::built_in_kinds().iter();
    let kinds = named
        .clone()
        .chain(named.flat_map(|kind| &kind.traits.layer_kinds))
        .chain([&*LAYER_MERGE, &*crate::catalog::COORDINATE]);
    let kinds: Vec<_> = kinds.filter(|kind| !kind.is_recipe()).map(with_defaults).collect();
    let is_drawn = |path: &str| ["/view/", "/pixel.wgsl"].iter().any(|part| path.contains(part));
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
        let is_shader_kind = own.is_some();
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
            assert_eq!(unmerged_faults(&module, &info), [""; 0], "{path}");
            // A user's shader declares no bindings, so it has at most those of a built-in kind that imports `noise`.
            let uniforms =
                module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform);
            assert!(!is_shader_kind || uniforms.count() <= 4, "{path}");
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
    assert_eq!(missed.map(|(path, _)| *path).collect::<Vec<_>>(), [""; 0], "this test could not assemble these");
}

#[test]
fn every_shader_of_the_view_is_portable() {
    let (device, queue) = Choice::default().open().unwrap().value;
    // The qualities differ only in constants.
    let count = if std::env::var_os("CUESTA_TEST_ALL").is_some() { usize::MAX } else { 1 };
    for quality in <view::Quality as clap::ValueEnum>::value_variants().iter().take(count) {
        view::Renderer::new(&device, &queue, *quality).unwrap().compile_all().unwrap();
    }
}
