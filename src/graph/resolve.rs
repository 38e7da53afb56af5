//! Checks a [`Graph`] against the catalogue and turns it into a [`Program`] that can be run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::expand::Scope;
use super::program::{Program, Resolved, Seeding, Wire, node_of, output_of};
use super::recipe::Kinds;
use super::{Finder, Graph, Node, Place, layers};
use crate::base::error::unknown;
use crate::catalog::{Input, Kind, Param, ParamType, PortType, Relay, out_of_range};
use crate::drawing::Strokes;
use crate::syntax::{self, MAX_NODES};
use crate::world::sphere::{Ellipsoid, FLATTENINGS, RADII_M};
use crate::world::{BLOCKS, LEAST_MARGIN, RESOLUTIONS, SIZES_M};
use crate::{Fault, FaultKind, Value, World, formats};

impl Graph {
    pub(crate) fn resolve(&self) -> Program {
        // On a planet, nodes that depend on the world's size use the size of a cube face.
        let size = if self.world.is_planet() { [self.world.longer_m(); 2] } else { self.world.size };
        let mut program = Program {
            world: World { size, ..self.world },
            nodes: Vec::new(),
            faults: self.read_faults.clone(),
            files: Vec::new(),
        };
        let mut finder = Finder::default();
        let kinds = Kinds::of(self, &mut finder);
        let scope = Scope::outermost(self, &mut program);
        program.files.extend(finder.files);
        let mut resolver = Resolver::new(self, &mut program, scope);
        if kinds.size(self) > MAX_NODES {
            let message = format!("the graph is past the limit of {MAX_NODES} nodes, with those in its recipes");
            resolver.fault(Place::World("nodes"), message);
        } else {
            resolver.check_world();
            resolver.add_all(&kinds);
        }
        program
    }
}

/// Adds the nodes of one graph, or of one use of a recipe, to a program.
pub(super) struct Resolver<'a> {
    graph: &'a Graph,
    pub program: &'a mut Program,
    pub scope: Scope,
    /// The kind of each node whose kind exists.
    kinds: HashMap<&'a str, Arc<Kind>>,
    /// The position of each valid node in the program.
    placed: HashMap<String, usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(graph: &'a Graph, program: &'a mut Program, scope: Scope) -> Self {
        Self { graph, program, scope, kinds: HashMap::new(), placed: HashMap::new() }
    }

    /// Returns the position of each valid node.
    pub fn add_all(mut self, kinds: &Kinds) -> HashMap<String, usize> {
        self.check_parameters();
        self.shape_kinds(kinds);
        for (name, node) in self.order() {
            self.add(name, node, kinds);
        }
        self.placed
    }

    fn place(&self, place: &Place) -> Fault {
        let own = self.graph.fault(place, "");
        self.scope.outer_place.as_ref().map_or(own.clone(), |outer| own.nested_in(outer))
    }

    fn fault(&mut self, place: Place, message: impl Into<String>) {
        self.program.faults.push(self.place(&place).with_message(message));
    }

    fn check_world(&mut self) {
        let World { size, resolution, sea_level, block, block_margin, .. } = self.graph.world;
        if !BLOCKS.contains(&block) || !block.is_power_of_two() {
            let message =
                format!("`block` must be a power of two from {} to {}, not {block}", BLOCKS.start(), BLOCKS.end());
            self.fault(Place::World("block"), message);
        } else if !(LEAST_MARGIN..=block / 2).contains(&block_margin) {
            let message = format!(
                "`block_margin` must be from {LEAST_MARGIN} to half of `block`, {}, not {block_margin}",
                block / 2
            );
            self.fault(Place::World("block"), message);
        }
        if !RESOLUTIONS.contains(&resolution) {
            let limits = [*RESOLUTIONS.start(), *RESOLUTIONS.end()].map(f64::from);
            self.fault(
                Place::World("resolution"),
                format!("the resolution {}", out_of_range(resolution.into(), limits, "")),
            );
        }
        if let Some(planet) = self.graph.world.planet() {
            self.check_planet(planet);
        } else if let Some(&side) = size.iter().find(|side| !SIZES_M.contains(side)) {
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

    fn check_planet(&mut self, Ellipsoid { radius, flattening }: Ellipsoid) {
        let meaning = " (it is the fraction by which the poles are nearer to the centre; the Earth's is 0.0034)";
        for (name, value, limits, unit, hint) in
            [("radius", radius, RADII_M, "m", ""), ("flattening", flattening, FLATTENINGS, "", meaning)]
        {
            if !limits.contains(&value) {
                let reason = out_of_range(value, [*limits.start(), *limits.end()], unit);
                self.fault(Place::World("shape"), format!("the planet's {name} {reason}{hint}"));
            }
        }
        let world = self.graph.world;
        if world.wraps() {
            self.fault(Place::World("wrap"), "a planet has no edges to join, so `wrap` must be off");
        }
        if let Some(level) = world.sea_level.filter(|level| RADII_M.contains(&radius) && level.abs() > radius / 4.0) {
            self.fault(
                Place::World("sea_level"),
                format!("a sea level of {level} m is more than a quarter of the radius, {radius} m"),
            );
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

    fn shape_kinds(&mut self, kinds: &Kinds) {
        for (name, node) in &self.graph.nodes {
            match kinds.get(self.graph, node) {
                Ok(kind) => drop(self.kinds.insert(name, kind)),
                // A kind that could not be read has been reported already.
                Err(_) if node.kind.is_empty() && !self.graph.read_faults.is_empty() => {}
                Err(error) => {
                    let faults = error.at(&self.place(&Place::Kind(name.clone()))).into_faults();
                    self.program.faults.extend(faults);
                }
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

    fn add(&mut self, name: &'a str, node: &Node, kinds: &Kinds) {
        if let Err(message) = syntax::check_name(name) {
            self.fault(Place::Node(name.to_owned()), message);
        }
        let Some(kind) = self.kinds.get(name).cloned() else { return };
        let written = self.inputs(name, node, &kind);
        // An optional input counts as unwired if its wire leads to a relay with nothing behind it.
        let real = |(wire, input): (&Option<Wire>, &Input)| {
            self.program
                .carried((*wire)?)
                .or(wire.map(|wire| self.program.real(wire)).filter(|_| input.default.is_none()))
        };
        let mut inputs: Vec<_> = written.iter().zip(&kind.inputs).map(real).collect();
        let ignored_layers = &self.scope.ignored_layers | &node.ignored_layers;
        let taken_layers = self.program.take_layers(&kind, node.bypassed, &mut inputs, &ignored_layers);
        let Some(values) = self.values(name, node, &kind) else { return };
        let first = inputs.first().copied().flatten().map(|wire| self.program.port_type(wire));
        let place_of = |param: &String| (param.clone(), self.place(&Place::Param(name.to_owned(), param.clone())));
        let imports = || self.program.ground_imports(&kind, &inputs).map(|at| self.program.nodes[at].clone()).collect();
        let imports = kind.traits.uses_elevation.then(imports);
        let mut resolved = Resolved {
            fixes_heights: layers::fixes_heights(&kind, &values, &inputs),
            elevation_sources: imports.unwrap_or_default(),
            name: format!("{}{name}", self.scope.prefix),
            takes_linear_color: matches!(first, Some(PortType::Color | PortType::Weights)),
            any_type: self.program.any_output_type(&kind, &inputs, &values),
            passed_types: if node.bypassed { self.program.passed_types(&kind, &inputs) } else { Vec::new() },
            kind,
            values,
            inputs,
            written,
            passes: Vec::new(),
            layers: Vec::new(),
            taken_layers,
            layer_inputs: 0,
            seeding: node.locked_seed.map_or(self.scope.seeding, |world| Seeding { world, shift: 0 }),
            bypassed: node.bypassed,
            draft: false,
            place: self.place(&Place::Node(name.to_owned())),
            param_places: Arc::new(node.params.keys().map(place_of).collect()),
        };
        if let Err(fault) = self.expand(name, node, kinds.recipe_of(node), &mut resolved) {
            return self.program.faults.push(fault);
        }
        self.program.add_provided(node, &mut resolved);
        let index = self.program.nodes.len();
        self.placed.insert(name.to_owned(), index);
        self.program.nodes.push(resolved);
        self.program.give_layers(index, &ignored_layers);
    }

    fn inputs(&mut self, name: &str, node: &Node, kind: &Kind) -> Vec<Option<Wire>> {
        let mut wires = vec![None; kind.inputs.len()];
        let mut misspelt = false;
        for (input, source) in &node.inputs {
            let place = || Place::Input(name.to_owned(), input.clone());
            let wire = self.wire(source).and_then(|wire| {
                wire.zip(kind.input(input))
                    .map_or(Ok(()), |(wire, input)| kind.accepts(input, self.program.port_type(wire)))?;
                Ok(wire)
            });
            match (kind.input(input), wire) {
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

    /// `Ok(None)` means that the source has a fault of its own.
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
            let checked =
                index.map_err(Fault::new).and_then(|index| self.checked(node, kind, &kind.params[index], value));
            let checked = checked.map_err(|fault| fault.nested_in(&self.place(&place(param))));
            given.insert(param.as_str(), checked.map_err(|fault| self.program.faults.push(fault)).ok());
        }
        let preset = given.get("preset").and_then(|preset| Some(preset.as_ref()?.text()?.to_owned()));
        let mut values = Vec::new();
        for param in &kind.params {
            let default = kind.default_of(&param.name, preset.as_deref());
            if default.is_none() && !given.contains_key(param.name.as_str()) {
                let message = match param.param_type {
                    ParamType::File => "the path of a file must be given",
                    _ => "this parameter has no default, so it must be given",
                };
                self.fault(place(&param.name), message);
            }
            values.push(given.remove(param.name.as_str()).unwrap_or_else(|| default.cloned()));
        }
        values.into_iter().collect()
    }

    fn checked(&mut self, node: &Node, kind: &Kind, param: &Param, written: &Value) -> Result<Value, Fault> {
        let value = self.graph.bound(written).map_err(Fault::new)?;
        param.check(&value).map_err(|reason| match written.binding() {
            Some(name) => Fault::new(format!("{reason} (from ${name})")),
            None => Fault::new(reason),
        })?;
        if param.param_type == ParamType::Strokes {
            return Strokes::read(&value).map(Value::Strokes).map_err(Fault::new);
        }
        let Some(path) = param.file(&value) else { return Ok(value) };
        let path = self.graph.folder().join(path);
        self.program.files.push(path.clone());
        self.program.files.extend(formats::read::files_read_for(&path));
        // A bypassed node reads nothing, and a recipe leaves its files to the nodes inside it.
        let is_read = !node.bypassed && !kind.is_recipe() && !node.is_replaced(kind);
        if is_read && kind.traits.reads_elevation {
            formats::read::files_named(&path)?;
        } else if is_read {
            let missing = if kind.is_relay(Relay::Frozen) { FaultKind::NotFrozen } else { FaultKind::Invalid };
            formats::regular_file(&path).map_err(|fault| fault.with_kind(missing))?;
        }
        Ok(path.to_string_lossy().into_owned().into())
    }
}
