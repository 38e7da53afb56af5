//! Sets up a new node to follow an existing one: its wires, and the settings that suit them.

use std::collections::{HashSet, VecDeque};

use crate::catalog::{Kind, PortType};
use crate::editor::kinds::{self, Stage};
use crate::editor::model::Model;
use crate::graph::{Program, node_of};
use crate::{Graph, Node};

/// `source` and every wire that leads to it, nearest first.
pub fn wires_upstream<'a>(graph: &'a Graph, source: &'a str) -> impl Iterator<Item = &'a str> {
    let (mut open, mut seen) = (VecDeque::from([source]), HashSet::new());
    std::iter::from_fn(move || {
        let wire = open.pop_front()?;
        let node = graph.nodes.get(node_of(wire)).filter(|_| seen.insert(node_of(wire)));
        open.extend(node.iter().flat_map(|node| node.inputs.values().map(String::as_str)));
        Some(wire)
    })
}

pub fn is_land(program: &Program, source: &str) -> bool {
    program.wire(source).is_ok_and(|wire| program.port_type(wire) == PortType::Height)
}

/// Wires `source` to the first input that accepts it. A height input gets the terrain that `source` was made from, and
/// a mask or data then goes to the input that is meant for it, if there is one.
pub fn wire(model: &Model, node: &mut Node, source: &str) {
    let graph = model.graph();
    let Some((kind, given)) = model.kind(node).zip(graph.type_given(source).ok()) else { return };
    let program = graph.resolve();
    let land =
        wires_upstream(&graph, source).flat_map(|wire| [wire, node_of(wire)]).find(|wire| is_land(&program, wire));
    if let Some((first, land)) = kind.inputs.first().filter(|first| first.port_type == PortType::Height).zip(land) {
        node.inputs.insert(first.name.clone(), land.to_owned());
    }
    let takes_shapes = kind.inputs.first().filter(|first| first.port_type == PortType::Shapes);
    if let Some((first, shapes)) = takes_shapes.zip(shapes_upstream(&graph, source)) {
        node.inputs.insert(first.name.clone(), shapes);
    } else if let Some(wired) = kinds::apply_rule(model, Stage::Wiring, node, source) {
        *node = wired;
    } else if let Some(input) = kind.input_for(given).filter(|input| !node.inputs.contains_key(&input.name)) {
        node.inputs.insert(input.name.clone(), source.to_owned());
    } else if let Some(input) = input_meant_for(&kind, &program, source) {
        node.inputs.insert(input.to_owned(), source.to_owned());
    }
}

/// The nearest output of shapes at or before `source`.
fn shapes_upstream(graph: &Graph, source: &str) -> Option<String> {
    let outputs = wires_upstream(graph, source).flat_map(|wire| [wire.to_owned(), format!("{}.shapes", node_of(wire))]);
    outputs.into_iter().find(|wire| graph.type_given(wire).is_ok_and(|given| given == PortType::Shapes))
}

/// The input of `kind` that has the name and type of the output `source`. Otherwise, for a mask, the input `mask`.
fn input_meant_for<'a>(kind: &'a Kind, program: &Program, source: &str) -> Option<&'a str> {
    let wire = program.wire(source).ok()?;
    let (name, given) = (&program.nodes[wire.node].kind.outputs[wire.output].name, program.port_type(wire));
    let fitting = |name: &str| kind.inputs.iter().skip(1).find(|input| input.name == name && input.port_type == given);
    fitting(name).or_else(|| fitting("mask")).map(|input| input.name.as_str())
}

/// If an unwired input of the new node takes a layer that its terrain lacks, wires it to a node that stands in for the
/// layer. Returns that node with its name, unless the graph already has one on the same terrain.
pub fn wire_stand_in(model: &Model, name: &str, node: &mut Node) -> Option<(String, Node)> {
    let (graph, kind) = (model.graph(), model.kind(node)?);
    let land = node.inputs.get(&kind.inputs.first()?.name).filter(|_| !graph.world().is_planet())?;
    let mut unwired = kind.inputs.iter().filter(|input| !node.inputs.contains_key(&input.name));
    let (input, (layer, stand_in_kind)) = unwired.find_map(|input| {
        Some((input, kinds::LAYER_STAND_INS.into_iter().find(|(layer, _)| input.layer == Some(*layer))?))
    })?;
    let program = graph.resolve();
    if !is_land(&program, land) || program.layers_of(program.wire(land).ok()?).contains_key(&layer) {
        return None;
    }
    let stand_in = Node::new(stand_in_kind);
    let land_input = model.kind(&stand_in)?.inputs.first()?.name.clone();
    let is_on_same_land = |other: &Node| {
        let wire = other.inputs.get(&land_input).map(|source| program.wire(source));
        other.kind == stand_in_kind && !other.bypassed && wire == Some(program.wire(land))
    };
    let (source, new) = match graph.nodes.iter().find(|(_, other)| is_on_same_land(other)) {
        Some((existing, _)) => (existing.clone(), None),
        None => {
            let is_taken = |other: &str| other == name || graph.nodes.contains_key(other);
            (crate::graph::free_name(stand_in_kind, is_taken), Some(stand_in.input(land_input, land)))
        }
    };
    node.inputs.insert(input.name.clone(), source.clone());
    Some((source, new?))
}

/// The new `node` with the settings that suit its input.
pub fn settings(model: &Model, node: Node) -> Node {
    let kind = model.kind(&node);
    let main = node.main_input(kind.as_deref()).and_then(|input| node.inputs.get(input));
    let source = main.or(node.inputs.values().next()).cloned();
    if let Some(set) = source.as_ref().and_then(|source| kinds::apply_rule(model, Stage::Settings, &node, source)) {
        return set;
    }
    let Some(kind) = kind.filter(|kind| kind.is_export()) else { return node };
    let name = source.map_or("height".to_owned(), |source| model.graph().export_name(&source));
    node.param("path", kind.default_of("path", None).cloned().unwrap_or(format!("{name}.png").into()))
}
