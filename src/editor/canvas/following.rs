//! What a new node takes from the one that it follows: its wires, and the settings that suit them.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use crate::catalog::{Kind, PortType};
use crate::editor::model::Model;
use crate::graph::{Program, node_of};
use crate::view::round_step;
use crate::{Graph, Node, Value};

/// From the top down. The last is what a `biome`'s masks leave.
const BIOME_LAYERS: [&str; 7] = ["water", "snow", "sand", "rock", "soil", "forest", "grass"];

/// `source` and every wire that leads to it, nearest first.
fn wires_behind<'a>(graph: &'a Graph, source: &'a str) -> impl Iterator<Item = &'a str> {
    let (mut open, mut seen) = (VecDeque::from([source]), HashSet::new());
    std::iter::from_fn(move || {
        let wire = open.pop_front()?;
        let node = graph.nodes.get(node_of(wire)).filter(|_| seen.insert(node_of(wire)));
        open.extend(node.iter().flat_map(|node| node.inputs.values().map(String::as_str)));
        Some(wire)
    })
}

fn is_land(program: &Program, source: &str) -> bool {
    program.wire(source).is_ok_and(|wire| program.port_type(wire) == PortType::Height)
}

/// Wires `source` to the first input that takes it. An input for land gets the land that `source` belongs to,
/// and a mask or data then goes to the input that is meant for it, if there is one.
pub fn wire(model: &Model, node: &mut Node, source: &str) {
    let graph = model.graph();
    let Some((kind, given)) = model.kind(node).zip(graph.type_given(source).ok()) else { return };
    let (giver, program) = (node_of(source), graph.resolve());
    let land = wires_behind(&graph, source).flat_map(|wire| [wire, node_of(wire)]).find(|wire| is_land(&program, wire));
    if let Some((first, land)) = kind.inputs.first().filter(|first| first.port_type == PortType::Height).zip(land) {
        node.inputs.insert(first.name.clone(), land.to_owned());
    }
    if node.kind == "weights" && graph.nodes[giver].kind == "biome" && kind.input_for(given).is_none() {
        node.params.insert("layers".to_owned(), BIOME_LAYERS.to_vec().into());
        let masked = BIOME_LAYERS.iter().take(BIOME_LAYERS.len() - 1);
        node.inputs.extend(masked.map(|&layer| (layer.to_owned(), format!("{giver}.{layer}"))));
    } else if node.kind == "biome" && matches!(graph.nodes[giver].kind.as_str(), "lakes" | "rivers") {
        node.inputs.insert("water".to_owned(), format!("{giver}.mask"));
    } else if let Some(input) = kind.input_for(given).filter(|input| !node.inputs.contains_key(&input.name)) {
        node.inputs.insert(input.name.clone(), source.to_owned());
    } else if let Some(input) = input_meant_for(&kind, &program, source) {
        node.inputs.insert(input.to_owned(), source.to_owned());
    }
}

/// The input of `kind` that is named like the output `source` and has its type; or for a mask, the node's own mask.
fn input_meant_for<'a>(kind: &'a Kind, program: &Program, source: &str) -> Option<&'a str> {
    let wire = program.wire(source).ok()?;
    let (name, given) = (&program.nodes[wire.node].kind.outputs[wire.output].name, program.port_type(wire));
    let fitting = |name: &str| kind.inputs.iter().skip(1).find(|input| input.name == name && input.port_type == given);
    fitting(name).or_else(|| fitting("mask")).map(|input| input.name.as_str())
}

/// The import of an engine's terrain behind the land `source`, with the name of its file.
fn terrain_behind(model: &Model, source: &str) -> Option<(String, String)> {
    let graph = model.graph();
    let is_terrain = |name: &&str| {
        graph
            .nodes
            .get(*name)
            .is_some_and(|node| node.kind == "import" && graph.preset_of(node).is_some_and(|preset| preset != "plain"))
    };
    let import = wires_behind(&graph, source).map(node_of).find(is_terrain)?;
    let path = model.value(import, "path").filter(|_| is_land(&graph.resolve(), source))?;
    let file = Path::new(path.text()?).file_name()?.to_str().filter(|file| !file.contains('*'))?;
    Some((import.to_owned(), file.to_owned()))
}

pub fn settings(model: &Model, node: Node) -> Node {
    let kind = model.kind(&node);
    let main = node.main_input(kind.as_deref()).and_then(|input| node.inputs.get(input));
    let source = main.or(node.inputs.values().next()).cloned();
    let extremes = source.as_ref().and_then(|source| model.results.extremes.get(source));
    let is_real = |source: &str| {
        model.results.survey.as_ref().is_some_and(|(survey, _)| survey.node == source && survey.georef.is_some())
    };
    match (node.kind.as_str(), source.as_deref()) {
        // These two do little until their range is that of their input.
        ("colorize" | "curve", _) if let Some(&[low, high]) = extremes.filter(|[low, high]| low < high) => {
            let step = f64::from(round_step((high - low) / 10.0)).max(1.0);
            node.param("range", ((f64::from(low) / step).floor() * step, (f64::from(high) / step).ceil() * step))
        }
        // Real land has its valleys already.
        ("erode", Some(source)) if is_real(node_of(source)) => node.param("preset", "detail_only"),
        ("export", Some(source)) if let Some((import, file)) = terrain_behind(model, source) => {
            node.input("source", import).param("path", Value::from(file).escaped())
        }
        _ if let Some(kind) = kind.filter(|kind| kind.is_export()) => {
            let name = source.map_or("height".to_owned(), |source| model.graph().export_name(&source));
            node.param("path", kind.default_of("path", None).cloned().unwrap_or(format!("{name}.png").into()))
        }
        _ => node,
    }
}
