//! A graph as a kind: its `input` and `output` nodes are the ports, and its parameters the settings.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::kinds::{Finder, Found};
use super::program::output_of;
use super::{Graph, Node, Place, node_of, read};
use crate::catalog::{Body, Input, Kind, Output, Param, ParamType, PortType, Relay, Traits, title_of};
use crate::syntax::{Item, check_name};
use crate::value::color::{self, Gradient};
use crate::{Error, Fault, Result, Value};

pub const MAX_DEPTH: usize = 32;

pub fn too_deep() -> String {
    format!("recipes nest past the limit of {MAX_DEPTH} deep")
}

/// The kinds that a graph's nodes name, or the error for each one that could not be loaded.
#[derive(Debug)]
pub struct Kinds(HashMap<String, Result<Found>>);

#[derive(Debug)]
pub struct Recipe {
    pub graph: Graph,
    pub(super) kinds: Kinds,
    /// The number of its nodes, including those of nested recipes.
    size: usize,
    depth: usize,
}

impl Kinds {
    pub fn of(graph: &Graph, finder: &mut Finder<'_>) -> Self {
        let mut kinds = HashMap::new();
        for node in graph.nodes.values() {
            kinds.entry(node.kind.clone()).or_insert_with(|| finder.find(&node.kind, graph.folder()));
        }
        Self(kinds)
    }

    pub fn get(&self, graph: &Graph, node: &Node) -> Result<Arc<Kind>> {
        self.0[&node.kind].clone().map(|found| graph.shaped(found.kind, node))
    }

    pub fn recipe_of(&self, node: &Node) -> Option<&Arc<Recipe>> {
        self.0[&node.kind].as_ref().ok()?.recipe.as_ref()
    }

    /// The number of nodes in `graph` once its recipes are expanded.
    pub fn size(&self, graph: &Graph) -> usize {
        graph
            .nodes
            .values()
            .filter_map(|node| self.recipe_of(node))
            .fold(graph.nodes.len(), |sum, inner| sum.saturating_add(inner.size))
    }
}

/// Guesses a graph parameter's type from its value, for when no node's setting is bound to it.
fn type_of(value: &Value) -> Option<ParamType> {
    Some(match value {
        Value::Bool(_) => ParamType::Bool,
        Value::Number(_) => ParamType::Number,
        Value::Text(text) if color::parse(text).is_some() => ParamType::Color,
        Value::Text(_) => ParamType::Text,
        _ if value.pair().is_some() => ParamType::Point,
        _ => return Gradient::from_value(value).map(|_| ParamType::Gradient),
    })
}

impl Recipe {
    fn setting(&self, node: &Node, name: &str) -> Option<Value> {
        self.graph.bound(node.params.get(name)?).ok()
    }

    fn text(&self, node: &Node, name: &str) -> String {
        self.setting(node, name).as_ref().and_then(Value::text).unwrap_or_default().to_owned()
    }

    fn kind_of(&self, node: &str) -> Option<Arc<Kind>> {
        self.kinds.get(&self.graph, self.graph.nodes.get(node)?).ok()
    }

    /// Its input nodes or its output nodes, in the order of the ports.
    pub fn ports(&self, side: Relay) -> Vec<(&String, &Node)> {
        let is_port = |name: &str| self.kind_of(name).is_some_and(|kind| kind.is_relay(side));
        let mut ports: Vec<_> = self.graph.nodes.iter().filter(|(name, _)| is_port(name)).collect();
        ports.sort_by_key(|&(name, node)| {
            let port_type = if side == Relay::RecipeOutput {
                self.output((name, node)).port_type
            } else {
                PortType::named(&self.text(node, "type"))
            };
            (
                self.setting(node, "order").and_then(|order| order.number()).unwrap_or(0.0) as i64,
                port_type != PortType::Height,
            )
        });
        ports
    }

    /// The port for an input node. It is required if an inner node requires it and the input node has no wire of its own.
    fn input(&self, (name, node): (&String, &Node)) -> Input {
        let needs = |(user, taker): (&String, &Node)| {
            let mut fed = taker.inputs.iter().filter(|(_, source)| node_of(source) == name);
            let kind = self.kind_of(user).filter(|kind| !kind.is_export());
            fed.any(|(input, _)| {
                kind.as_ref().and_then(|kind| Some(kind.inputs[kind.input(input)?].default)) == Some(None)
            })
        };
        let is_needed = node.inputs.is_empty() && self.graph.nodes.iter().any(needs);
        Input::plain(
            name,
            PortType::named(&self.text(node, "type")),
            &self.text(node, "help"),
            (!is_needed).then_some(0.0),
        )
    }

    fn output(&self, (name, node): (&String, &Node)) -> Output {
        let declared = node.inputs.values().next().and_then(|source| {
            let kind = self.kind_of(node_of(source))?;
            Some(kind.outputs[output_of(source, &kind).ok()?].clone())
        });
        let (port_type, unit) =
            declared.map_or((PortType::Any, String::new()), |output| (output.port_type, output.unit));
        let port_type = Some(PortType::named(&self.text(node, "type")))
            .filter(|named| *named != PortType::Any)
            .unwrap_or(port_type);
        let name = Some(self.text(node, "name")).filter(|own| !own.is_empty()).unwrap_or_else(|| name.clone());
        Output { unit, ..Output::plain(&name, port_type, &self.text(node, "help")) }
    }

    /// The recipe's settings. Each takes its type and ranges from an inner node's setting that is bound to it.
    fn params(&self) -> Vec<Param> {
        let mut parameters: Vec<_> = self.graph.parameters.iter().collect();
        parameters.sort_by_key(|(name, _)| self.graph.lines.get(&Place::Parameter((*name).clone())));
        let declared = |name: &str| {
            self.graph.users_of(name).find_map(|(node, param)| {
                let kind = self.kind_of(node)?;
                Some(kind.params[kind.param(param)?].clone())
            })
        };
        let param = |(name, parameter): (&String, &super::Parameter)| {
            let declared = declared(name).or_else(|| Some(Param::plain(name, type_of(&parameter.value)?, None, "")))?;
            Some(Param { name: name.clone(), default: Some(parameter.value.clone()), ..parameter.shown_as(&declared) })
        };
        let mut params: Vec<_> = parameters.into_iter().filter_map(param).collect();
        if !params.iter().any(|param| param.name == "seed") {
            let help = "Random seed. Change it for a different pattern. It shifts every seed inside the recipe.";
            params.push(Param::plain("seed", ParamType::Seed, Some(0.into()), help));
        }
        params
    }
}

pub fn read_recipe(path: &Path, text: &str, root: &Item, built_in: bool, finder: &mut Finder<'_>) -> Result<Found> {
    let mut graph = read::unchecked(text, root, Some(path))?;
    Error::unless(std::mem::take(&mut graph.read_faults), ())?;
    // Exports in a recipe are for trying it on its own. They are dropped when it is used as a node.
    let kinds = Kinds::of(&graph, finder);
    graph.nodes.retain(|_, node| !kinds.0[&node.kind].as_ref().is_ok_and(|found| found.kind.is_export()));
    let inner = graph.nodes.values().filter_map(|node| kinds.recipe_of(node));
    let depth = 1 + inner.map(|recipe| recipe.depth).max().unwrap_or(0);
    let recipe = Recipe { size: kinds.size(&graph), depth, graph, kinds };
    let outputs: Vec<_> = recipe.ports(Relay::RecipeOutput).into_iter().map(|port| recipe.output(port)).collect();
    if outputs.is_empty() {
        return Err(
            Fault::in_file(path, "this is a graph with no node of kind \"output\", which a recipe needs").into()
        );
    }
    for (index, output) in outputs.iter().enumerate() {
        let twice =
            outputs[..index].iter().any(|other| other.name == output.name).then(|| "another has that name".to_owned());
        if let Some(reason) = check_name(&output.name).err().or(twice) {
            return Err(Fault::in_file(path, format!("the output \"{}\": {reason}", output.name)).into());
        }
    }
    if depth > MAX_DEPTH {
        return Err(Fault::new(too_deep()).into());
    }
    let is_landform = recipe.graph.category == "landform";
    // The built-in landforms rely on an erosion as fine as they are, which a planet does not have.
    let flat_only = built_in && is_landform && !recipe.graph.world.is_planet();
    let made_for = is_landform.then_some(recipe.graph.world);
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let kind = Kind {
        title: title_of(&name),
        name,
        keywords: recipe.graph.keywords.clone(),
        category: Some(recipe.graph.category.clone()).filter(|named| !named.is_empty()).unwrap_or("recipe".to_owned()),
        help: recipe.graph.help.clone(),
        inputs: recipe.ports(Relay::RecipeInput).into_iter().map(|port| recipe.input(port)).collect(),
        outputs,
        params: recipe.params(),
        presets: Vec::new(),
        masked: false,
        body: Body::Recipe,
        traits: Traits { flat_only, is_landform: flat_only, made_for, ..Traits::default() },
        built_in,
        hash: blake3::hash(text.as_bytes()),
    };
    Ok(Found { kind: Arc::new(kind), recipe: Some(Arc::new(recipe)) })
}
