//! Checks a [`Graph`] against the catalogue and turns it into a [`Program`] that can be run.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Graph, Node, Place};
use crate::catalog::{self, Kind, Param, ParamType, PortType, out_of_range};
use crate::error::unknown;
use crate::syntax::{self, MAX_NODES};
use crate::world::{RESOLUTIONS, SIZES_M};
use crate::{Error, Fault, Value, World};

/// A graph with every name looked up and every value checked.
pub struct Program {
    pub world: World,
    /// The sound nodes, each after all that feed it.
    pub nodes: Vec<Resolved>,
    /// Nothing may run unless this is empty.
    pub faults: Vec<Fault>,
    /// Every manifest, shader and import that the graph names, whether or not it exists.
    pub files: Vec<PathBuf>,
}

pub struct Resolved {
    pub name: String,
    pub kind: Arc<Kind>,
    /// In the order of the kind's parameters. Paths to read are ready to open.
    pub values: Vec<Value>,
    /// In the order of the kind's inputs.
    pub inputs: Vec<Option<Wire>>,
    /// Where the node stands, for blaming it.
    pub place: Fault,
    /// What an output of type `any` means on this node.
    any_means: PortType,
}

/// An output of a node, by position in [`Program::nodes`] and in its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wire {
    pub node: usize,
    pub output: usize,
}

impl Resolved {
    /// The value of a parameter that the node's own manifest declares.
    pub fn value(&self, name: &str) -> &Value {
        let index = self.kind.param(name);
        &self.values[index.unwrap_or_else(|| panic!("the manifest of {} lacks {name}", self.kind.name))]
    }

    /// A fault in one of the node's parameters.
    pub fn fault_in(&self, param: &str, message: impl Into<String>) -> Fault {
        Fault { parameter: Some(param.to_owned()), ..self.place.saying(message) }
    }
}

impl Program {
    /// The output that `"node"` or `"node.output"` names.
    pub fn wire(&self, source: &str) -> Result<Wire, String> {
        let name = node_of(source);
        let node = self.nodes.iter().position(|node| node.name == name);
        let node = node.ok_or_else(|| unknown("node", name, self.nodes.iter().map(|node| &node.name)))?;
        Ok(Wire { node, output: output_of(source, &self.nodes[node].kind)? })
    }

    pub fn port_type(&self, wire: Wire) -> PortType {
        let node = &self.nodes[wire.node];
        match node.kind.outputs[wire.output].port_type {
            PortType::Any => node.any_means,
            declared => declared,
        }
    }

    /// Which nodes the `targets` depend on, themselves included.
    pub fn upstream_of(&self, targets: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut used = vec![false; self.nodes.len()];
        targets.into_iter().for_each(|node| used[node] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if used[index] {
                node.inputs.iter().flatten().for_each(|wire| used[wire.node] = true);
            }
        }
        used
    }

    /// A height if any `any` input is one, a mask if all are, and otherwise data.
    fn meaning_of(&self, kind: &Kind, inputs: &[Option<Wire>]) -> PortType {
        let open = kind.inputs.iter().zip(inputs).filter(|(input, _)| input.port_type == PortType::Any);
        let types: Vec<_> = open.filter_map(|(_, wire)| Some(self.port_type((*wire)?))).collect();
        if types.contains(&PortType::Height) {
            PortType::Height
        } else if !types.is_empty() && types.iter().all(|port| *port == PortType::Mask) {
            PortType::Mask
        } else {
            PortType::Data
        }
    }
}

fn node_of(source: &str) -> &str {
    source.split_once('.').map_or(source, |(node, _)| node)
}

fn output_of(source: &str, kind: &Kind) -> Result<usize, String> {
    let names = || kind.outputs.iter().map(|output| &output.name);
    match source.split_once('.') {
        _ if kind.is_export() => Err(format!("\"{}\" is an export, which has no output", node_of(source))),
        Some((_, output)) => names().position(|name| name == output).ok_or_else(|| unknown("output", output, names())),
        None => Ok(0),
    }
}

impl Graph {
    pub(crate) fn resolve(&self) -> Program {
        let program =
            Program { world: self.world, nodes: Vec::new(), faults: self.read_faults.clone(), files: Vec::new() };
        let mut resolver = Resolver { graph: self, program, kinds: HashMap::new(), placed: HashMap::new() };
        if self.nodes.len() > MAX_NODES {
            resolver.fault(Place::World("nodes"), format!("the graph is past the limit of {MAX_NODES} nodes"));
            return resolver.program;
        }
        resolver.check_world();
        resolver.check_parameters();
        resolver.find_kinds();
        for (name, node) in resolver.order() {
            resolver.add(name, node);
        }
        resolver.program
    }
}

struct Resolver<'a> {
    graph: &'a Graph,
    program: Program,
    /// The kind of each node whose kind exists.
    kinds: HashMap<&'a str, Arc<Kind>>,
    /// The position of each sound node in the program.
    placed: HashMap<&'a str, usize>,
}

impl<'a> Resolver<'a> {
    fn fault(&mut self, place: Place, message: impl Into<String>) {
        self.program.faults.push(self.graph.fault(&place, message));
    }

    fn check_world(&mut self) {
        let World { size, resolution, sea_level, .. } = self.graph.world;
        if !RESOLUTIONS.contains(&resolution) {
            let limits = [*RESOLUTIONS.start(), *RESOLUTIONS.end()].map(f64::from);
            self.fault(
                Place::World("resolution"),
                format!("the resolution {}", out_of_range(resolution.into(), limits, "")),
            );
        }
        if let Some(&side) = size.iter().find(|side| !SIZES_M.contains(side)) {
            self.fault(
                Place::World("size"),
                format!("the size {}", out_of_range(side, [*SIZES_M.start(), *SIZES_M.end()], "m")),
            );
        }
        let heights = [-SIZES_M.end(), *SIZES_M.end()];
        if let Some(level) = sea_level.filter(|level| !(heights[0]..=heights[1]).contains(level)) {
            self.fault(Place::World("sea_level"), format!("the sea level {}", out_of_range(level, heights, "m")));
        }
    }

    fn check_parameters(&mut self) {
        for (name, parameter) in &self.graph.parameters {
            let numbers = parameter
                .value
                .list()
                .unwrap_or(std::slice::from_ref(&parameter.value))
                .iter()
                .filter_map(Value::number);
            let outside = parameter
                .range
                .and_then(|range| numbers.map(|n| (range, n)).find(|([low, high], n)| !(low..=high).contains(&n)));
            let problems =
                syntax::check_name(name).err().into_iter().chain(outside.map(|(range, n)| out_of_range(n, range, "")));
            problems.for_each(|message| self.fault(Place::Parameter(name.clone()), message));
        }
    }

    fn find_kinds(&mut self) {
        let mut found = HashMap::new();
        for (name, node) in &self.graph.nodes {
            let kind = found
                .entry(&node.kind)
                .or_insert_with(|| catalog::find(&node.kind, self.graph.folder(), &mut self.program.files));
            let place = self.graph.fault(&Place::Kind(name.clone()), "");
            match kind {
                Ok(kind) => drop(self.kinds.insert(name, kind.clone())),
                // A kind that could not be read has been reported already.
                Err(_) if node.kind.is_empty() && !self.graph.read_faults.is_empty() => {}
                Err(error) => self.program.faults.extend(Error::into_faults(error.clone().at(&place))),
            }
        }
    }

    /// The nodes, each after those that feed it. Reports each cycle.
    fn order(&mut self) -> Vec<(&'a String, &'a Node)> {
        let nodes: Vec<_> = self.graph.nodes.iter().collect();
        let mut wires = DiGraph::<(), ()>::new();
        let indices: HashMap<&str, NodeIndex> =
            nodes.iter().map(|(name, _)| (name.as_str(), wires.add_node(()))).collect();
        for (name, node) in &nodes {
            for source in node.inputs.values().filter_map(|source| indices.get(node_of(source))) {
                wires.add_edge(indices[name.as_str()], *source, ());
            }
        }
        let groups = kosaraju_scc(&wires);
        for group in groups.iter().filter(|group| group.len() > 1 || wires.contains_edge(group[0], group[0])) {
            let names: Vec<_> = group.iter().take(20).map(|index| format!("\"{}\"", nodes[index.index()].0)).collect();
            let message = format!("the wires form a cycle through {}", names.join(", "));
            self.fault(Place::Node(nodes[group[0].index()].0.clone()), message);
        }
        groups.iter().flatten().map(|index| nodes[index.index()]).collect()
    }

    fn add(&mut self, name: &'a str, node: &Node) {
        if let Err(message) = syntax::check_name(name) {
            self.fault(Place::Node(name.to_owned()), message);
        }
        let Some(kind) = self.kinds.get(name).cloned() else { return };
        let inputs = self.inputs(name, node, &kind);
        let Some(values) = self.values(name, node, &kind) else { return };
        self.placed.insert(name, self.program.nodes.len());
        let any_means = self.program.meaning_of(&kind, &inputs);
        let place = self.graph.fault(&Place::Node(name.to_owned()), "");
        self.program.nodes.push(Resolved { name: name.to_owned(), kind, values, inputs, place, any_means });
    }

    fn inputs(&mut self, name: &str, node: &Node, kind: &Kind) -> Vec<Option<Wire>> {
        let mut wires = vec![None; kind.inputs.len()];
        let mut misspelt = false;
        for (input, source) in &node.inputs {
            let place = || Place::Input(name.to_owned(), input.clone());
            match (kind.input(input), self.wire(source)) {
                (Some(index), Ok(wire)) => wires[index] = wire,
                (Some(_), Err(message)) => self.fault(place(), format!("input \"{input}\": {message}")),
                (None, _) => {
                    misspelt = true;
                    self.fault(place(), unknown("input", input, kind.inputs.iter().map(|input| &input.name)));
                }
            }
        }
        for input in kind.inputs.iter().filter(|input| input.default.is_none() && !misspelt) {
            if !node.inputs.contains_key(&input.name) {
                self.fault(Place::Node(name.to_owned()), format!("the input \"{}\" must be wired", input.name));
            }
        }
        wires
    }

    /// No wire and no error means that the source has a fault of its own.
    fn wire(&self, source: &str) -> Result<Option<Wire>, String> {
        let name = node_of(source);
        if !self.graph.nodes.contains_key(name) {
            return Err(unknown("node", name, self.graph.nodes.keys()));
        }
        let output = self.kinds.get(name).map(|kind| output_of(source, kind)).transpose()?;
        Ok(self.placed.get(name).zip(output).map(|(&node, output)| Wire { node, output }))
    }

    fn values(&mut self, name: &str, node: &Node, kind: &Kind) -> Option<Vec<Value>> {
        let place = |param: &str| Place::Param(name.to_owned(), param.to_owned());
        let mut given = BTreeMap::new();
        for (param, value) in &node.params {
            let index = kind
                .param(param)
                .ok_or_else(|| unknown("parameter", param, kind.params.iter().map(|param| &param.name)));
            let checked = index.and_then(|index| self.checked(&kind.params[index], value));
            given.insert(param.as_str(), checked.map_err(|message| self.fault(place(param), message)).ok());
        }
        let chosen = given.get("preset").and_then(|preset| preset.as_ref()?.text());
        let preset = kind.presets.iter().find(|(name, _)| chosen.is_none_or(|chosen| chosen == name));
        let mut values = Vec::new();
        for param in &kind.params {
            let from_preset = preset.and_then(|(_, values)| values.iter().find(|(name, _)| *name == param.name));
            let default = from_preset.map(|(_, value)| value).or(param.default.as_ref());
            if default.is_none() && !given.contains_key(param.name.as_str()) {
                self.fault(place(&param.name), "this parameter has no default, so it must be given");
            }
            values.push(given.remove(param.name.as_str()).unwrap_or_else(|| default.cloned()));
        }
        values.into_iter().collect()
    }

    fn checked(&mut self, param: &Param, written: &Value) -> Result<Value, String> {
        let value = self.bound(written)?;
        param.check(&value).map_err(|reason| match written.text() {
            Some(binding) if binding.starts_with('$') && !binding.starts_with("$$") => {
                format!("{reason} (from {binding})")
            }
            _ => reason,
        })?;
        let (ParamType::File, Some(path)) = (param.param_type, value.text()) else { return Ok(value) };
        let path = self.graph.folder().join(path);
        self.program.files.push(path.clone());
        crate::formats::regular_file(&path).map_err(|fault| fault.to_string())?;
        Ok(path.to_string_lossy().into_owned().into())
    }

    /// The value with each `"$name"` replaced by that graph parameter, and `$$` by a dollar.
    fn bound(&self, value: &Value) -> Result<Value, String> {
        let parameters = &self.graph.parameters;
        Ok(match value {
            Value::Text(text) => match text.strip_prefix('$').filter(|name| !name.starts_with('$')) {
                Some(name) => parameters
                    .get(name)
                    .ok_or_else(|| unknown("graph parameter", name, parameters.keys()))?
                    .value
                    .clone(),
                None => Value::Text(text.replace("$$", "$")),
            },
            Value::List(items) => Value::List(items.iter().map(|item| self.bound(item)).collect::<Result<_, _>>()?),
            other => other.clone(),
        })
    }
}
