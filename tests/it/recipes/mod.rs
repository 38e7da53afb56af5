//! Recipes, and the other means of reusing a graph: packs, batches, frozen results and formulas.

mod batch;
mod formula;
mod freeze;
mod nesting;
mod pack;

use cuesta::Graph;
use tempfile::TempDir;

use crate::support::*;

const NOISE: &str = r#""land": (kind: "noise", params: {"wavelength": 400, "height": 300, "octaves": 3}),"#;

/// Adds noise to its input, by an amount that it exposes.
const ROUGHEN: &str = r#"Graph(
    version: 1,
    world: (size: (50, 50), resolution: 5),
    parameters: {"amount": (default: 20, range: (0, 100))},
    nodes: {
        "height": (kind: "input", params: {"type": "height"}),
        "bumps": (kind: "noise", params: {"wavelength": 150, "height": "$amount", "octaves": 3}),
        "sum": (kind: "combine", inputs: {"a": "height", "b": "bumps"}, params: {"mode": "add"}),
        "rough": (kind: "output", inputs: {"field": "sum"}),
        "added": (kind: "output", inputs: {"field": "bumps"}, params: {"order": 1}),
    },
)"#;

/// Writes a graph of these nodes as `g.ron`, and opens it.
fn stored(folder: &TempDir, nodes: &str) -> Graph {
    Graph::load(write(folder, "g.ron", graph_text(nodes))).unwrap()
}

/// A recipe whose output is that of the node `it`.
fn recipe(nodes: &str) -> String {
    graph_text(&format!(r#"{nodes} "out": (kind: "output", inputs: {{"field": "it"}}),"#))
}
