//! What each node does with layers, worked out on the worker's thread each time it resolves the graph.

use std::collections::{BTreeMap, HashMap};

use super::worker::outermost;
use crate::catalog::Layer;
use crate::graph::{Program, Resolved, Wire};

/// A layer that feeds an unwired input of a node, or of a node inside its recipe.
pub struct Feed {
    pub layer: Layer,
    /// The input to mark on the card. For a recipe, the input whose wire brings the layer in.
    pub port: Option<String>,
    /// Such as `The input mask takes the protection layer from "drawing"`.
    pub text: String,
}

/// How a node changes a layer for the nodes after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Makes,
    Moves,
    Merges,
    Scales,
}

#[derive(Default)]
pub struct NodeLayers {
    pub feeds: Vec<Feed>,
    pub changes: BTreeMap<Layer, Change>,
}

/// By the name of the node in the graph.
#[derive(Default)]
pub struct LayerUses(HashMap<String, NodeLayers>);

impl LayerUses {
    pub fn of(program: &Program) -> Self {
        // Each node of the graph, with the nodes of its recipe and those that move or merge its layers.
        let mut parts: HashMap<&str, Vec<&Resolved>> = HashMap::new();
        program.nodes.iter().for_each(|node| parts.entry(outermost(&node.name)).or_default().push(node));
        let origins = Origins::of(program);
        let nodes = program.nodes.iter().enumerate().filter(|(_, node)| node.is_outermost() && !node.bypassed);
        let uses = nodes.map(|(index, node)| {
            let feeds = feeds(&origins, node, &parts[node.name.as_str()]);
            (node.name.clone(), NodeLayers { feeds, changes: changes(program, index) })
        });
        Self(uses.collect())
    }

    pub fn of_node(&self, node: &str) -> Option<&NodeLayers> {
        self.0.get(node)
    }

    pub fn feeds_of_port<'a>(&'a self, node: &str, port: &'a str) -> impl Iterator<Item = &'a Feed> {
        let feeds = self.of_node(node).into_iter().flat_map(|layers| &layers.feeds);
        feeds.filter(move |feed| feed.port.as_deref() == Some(port))
    }
}

/// Tells the layers that enter a recipe from those that are made inside it.
struct Origins<'a> {
    program: &'a Program,
    /// For each node that moves or merges a layer, whether any of that layer comes from outside the node's recipe.
    passes_outer_layer: Vec<bool>,
}

impl<'a> Origins<'a> {
    fn of(program: &'a Program) -> Self {
        let mut origins = Self { program, passes_outer_layer: Vec::new() };
        for node in &program.nodes {
            let mut layers = node.inputs.iter().take(node.layer_inputs).flatten();
            let passes = layers.any(|wire| origins.is_from_outside(*wire, outermost(&node.name)));
            origins.passes_outer_layer.push(passes);
        }
        origins
    }

    fn is_from_outside(&self, layer: Wire, recipe: &str) -> bool {
        let source = &self.program.nodes[layer.node];
        let is_made_there = source.kind.outputs[layer.output].layer.is_some();
        outermost(&source.name) != recipe || (!is_made_there && self.passes_outer_layer[layer.node])
    }
}

fn feeds(origins: &Origins<'_>, node: &Resolved, parts: &[&Resolved]) -> Vec<Feed> {
    let carrier = |layer: Layer| {
        let carries =
            |wire: &Option<Wire>| wire.is_some_and(|wire| origins.program.layers_of(wire).contains_key(&layer));
        node.written.iter().position(carries).map(|input| node.kind.inputs[input].name.clone())
    };
    let mut feeds = Vec::new();
    for part in parts {
        for taken in &part.taken_layers {
            let (layer, input) = (taken.layer, &part.kind.inputs[taken.input].name);
            if part.is_outermost() {
                feeds.push(Feed { layer, port: Some(input.clone()), text: format!("The input {input} takes {taken}") });
            } else if origins.is_from_outside(taken.source.wire, &node.name) {
                feeds.push(Feed { layer, port: carrier(layer), text: format!("{}.{input} takes {taken}", part.name) });
            }
        }
    }
    feeds
}

fn changes(program: &Program, index: usize) -> BTreeMap<Layer, Change> {
    let node = &program.nodes[index];
    let carried = (0..node.kind.outputs.len()).flat_map(|output| program.layers_of(Wire { node: index, output }));
    let changed = carried.filter(|(_, source)| outermost(&program.nodes[source.wire.node].name) == node.name);
    let is_inside = |name: &String| outermost(name) == node.name;
    let changes = changed.map(|(layer, source)| {
        let change = if source.makers.iter().any(is_inside) {
            Change::Makes
        } else if source.mover.iter().any(is_inside) {
            Change::Moves
        } else if program.nodes[source.wire.node].layer_inputs == 1 {
            Change::Scales
        } else {
            Change::Merges
        };
        (layer, change)
    });
    changes.collect()
}
