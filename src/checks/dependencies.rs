//! Keeps the dependencies between the top-level modules running one way, by reading their source.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::base::embedded::UNHASHED_FOLDERS;

/// A module may use only those before it.
const MODULES: [&str; 21] = [
    "base",
    "world",
    "value",
    "syntax",
    "formats",
    "drawing",
    "shapes",
    "landforms",
    "catalog",
    "gpu",
    "graph",
    "view",
    "solvers",
    "engine",
    "build",
    "capture",
    "planet",
    "still",
    "editor",
    "cli",
    "checks",
];
/// These also work where there is no GPU.
const WITHOUT_GPU: [&str; 10] =
    ["base", "world", "value", "syntax", "formats", "drawing", "shapes", "landforms", "catalog", "graph"];

fn source_folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
}

/// The path below `src` and the code of each file in a module, without comments and tests.
fn files_of(module: &str) -> Vec<(String, String)> {
    let pattern = format!("{}/{module}/**/*.rs", glob::Pattern::escape(&source_folder().to_string_lossy()));
    let paths = glob::glob(&pattern).unwrap().map(Result::unwrap).filter(|path| !path.ends_with("tests.rs"));
    let file = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        (path.strip_prefix(source_folder()).unwrap().to_string_lossy().replace('\\', "/"), code.join("\n"))
    };
    paths.map(file).collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The module that `crate::NAME` is in: that module itself, or the one from which `lib.rs` exports the name.
fn module_of(name: &str, lib: &str) -> Option<&'static str> {
    let exports = lib.split(';').filter_map(|statement| Some(statement.split_once("pub use ")?.1));
    let exporter = exports.filter(|path| words(path).any(|word| word == name)).find_map(|path| words(path).next());
    MODULES
        .into_iter()
        .find(|module| *module == name)
        .or_else(|| MODULES.into_iter().find(|module| Some(*module) == exporter))
}

fn modules_used(code: &str) -> BTreeSet<&'static str> {
    let lib = fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let first_names = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').filter_map(|path| words(path).next()).collect(),
        None => Vec::from_iter(words(rest).next()),
    });
    first_names.filter_map(|name| module_of(name, &lib)).collect()
}

#[test]
fn a_module_is_found_however_it_is_named() {
    let code = "use crate::{Engine, formats::Raster};\nlet grid: crate::Grid = crate::view::grid();";
    assert_eq!(modules_used(code), BTreeSet::from(["engine", "formats", "view", "world"]));
}

#[test]
fn every_file_is_in_a_listed_module() {
    let entries = fs::read_dir(source_folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let expected = MODULES.iter().chain(&["bin", "lib.rs", "main.rs"]).map(ToString::to_string);
    assert_eq!(entries.filter(|name| !name.starts_with('.')).collect::<BTreeSet<_>>(), expected.collect());
}

#[test]
fn modules_use_only_those_before_them() {
    let is_hashed = |module: &str| !UNHASHED_FOLDERS.split(' ').any(|folder| folder == format!("src/{module}"));
    let mut wrong = Vec::new();
    for (position, module) in MODULES.into_iter().enumerate() {
        for (file, code) in files_of(module) {
            let used = modules_used(&code);
            let later = used.iter().filter(|other| !MODULES[..=position].contains(other));
            wrong.extend(later.map(|other| format!("{file} uses {other}, which comes after it")));
            let unhashed = used.iter().filter(|other| is_hashed(module) && !is_hashed(other));
            wrong.extend(unhashed.map(|other| format!("{file} uses {other}, which cache keys do not cover")));
            if WITHOUT_GPU.contains(&module) && (used.contains("gpu") || code.contains("wgpu::")) {
                wrong.push(format!("{file} uses the GPU"));
            }
            if !["editor", "checks"].contains(&module) && code.contains("egui::") {
                wrong.push(format!("{file} uses egui"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A method that is defined in a later module would be a dependency that no import shows.
#[test]
fn graph_and_engine_have_their_methods_in_their_own_folders() {
    for (name, home) in [("Graph", "graph"), ("Engine", "engine")] {
        let others = MODULES.into_iter().filter(|module| *module != home).flat_map(files_of);
        let strays = others.filter(|(_, code)| code.contains(&format!("impl {name} {{"))).map(|(file, _)| file);
        assert_eq!(strays.collect::<Vec<_>>(), ["build/api.rs"], "impl {name}");
    }
}
