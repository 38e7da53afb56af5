//! A graph in the form that the engine runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layers::{Layers, TakenLayer};
use crate::base::error::unknown;
use crate::catalog::{Body, Kind, PortType, Relay};
use crate::{Fault, Value, World};

/// A graph with every name looked up and every value checked.
#[derive(Clone)]
pub struct Program {
    pub world: World,
    /// The valid nodes, each after all the nodes that feed it.
    pub nodes: Vec<Resolved>,
    /// A node that has a fault must not run, and nor may any node downstream of it.
    pub faults: Vec<Fault>,
    /// Every manifest, shader and import that the graph names, whether or not it exists.
    pub files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Resolved {
    /// A node inside a recipe is prefixed with the recipe node's name, as in `peak/valleys`.
    pub name: String,
    pub kind: Arc<Kind>,
    /// In the order of the kind's parameters. Paths to read are ready to open.
    pub values: Vec<Value>,
    /// For each input of the kind, the output that really computes it, past any relays and recipes.
    pub inputs: Vec<Option<Wire>>,
    /// For each input, the output that the graph file names, which may be a relay.
    pub written: Vec<Option<Wire>>,
    /// For each output of a relay or recipe, the output that it passes on.
    pub(super) passes: Vec<Option<Wire>>,
    /// The layers that each output carries.
    pub(super) layers: Vec<Layers>,
    /// The inputs that layers feed. Their wires are in `inputs` too.
    pub taken_layers: Vec<TakenLayer>,
    /// On a node that was added to work on a layer, how many of its first inputs are maps of that layer.
    pub layer_inputs: usize,
    /// Whether its shapes, if it makes any, can fix heights that later nodes must hold.
    pub fixes_heights: bool,
    /// If it uses a georeference, the nodes upstream of it that read elevation data.
    pub elevation_sources: Vec<Resolved>,
    pub seeding: Seeding,
    pub bypassed: bool,
    /// Whether outputs may come from a coarser state than usual, for a picture that is about to be replaced.
    pub draft: bool,
    /// The node's file, line and name, as a fault with no message yet.
    pub place: Fault,
    /// The same for each parameter that the graph sets, with that parameter's own line.
    pub(super) param_places: Arc<BTreeMap<String, Fault>>,
    /// Whether its first input is a colour in linear light, or weights that are shown as one.
    pub takes_linear_color: bool,
    /// The type that an output declared as `any` has on this node.
    pub any_type: PortType,
    /// For each output of a bypassed node, the type that it takes from the input behind it.
    pub(super) passed_types: Vec<Option<PortType>>,
}

/// What a node's own seeds are mixed with.
#[derive(Debug, Clone, Copy)]
pub struct Seeding {
    /// The world's seed, or the one that the node is locked to.
    pub world: u64,
    /// The combined seeds of the recipes that contain the node.
    pub shift: u32,
}

impl Seeding {
    /// The shift is scrambled, so that a recipe's next seed does not give one inner node the pattern of another.
    pub(super) fn shifted(self, seed: u32) -> Self {
        Self { shift: self.shift.wrapping_add(seed).wrapping_mul(0x9e37_79b9), ..self }
    }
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

    /// What is wired to an input that the node's own manifest declares.
    pub fn wired(&self, input: &str) -> Option<Wire> {
        self.inputs[self.kind.input(input)?]
    }

    pub fn is_import(&self) -> bool {
        self.kind.traits.reads_elevation && !self.bypassed
    }

    /// Whether it is an import, or heights that a program has provided.
    fn gives_elevation_data(&self) -> bool {
        self.is_import() || (self.kind.contents().is_some() && self.port_type(0) == PortType::Height)
    }

    /// Whether its first output is that of another node, or provided data.
    pub fn passes_first_output(&self) -> bool {
        self.passes.first().is_some_and(Option::is_some)
    }

    /// Whether it is a node of the graph itself, and not of a recipe.
    pub fn is_outermost(&self) -> bool {
        !self.name.contains('/')
    }

    /// The file that a `freeze` node reads instead of its input, once it is frozen.
    pub fn frozen_file(&self) -> Option<&Path> {
        let path = (self.kind.is_relay(Relay::Frozen) && !self.bypassed).then(|| self.value("path"));
        path.filter(|path| !path.is_auto())?.text().map(Path::new)
    }

    /// The type of an output that the node computes itself.
    pub fn port_type(&self, output: usize) -> PortType {
        match self.passed_types.get(output).copied().flatten().unwrap_or(self.kind.outputs[output].port_type) {
            PortType::Any => self.any_type,
            declared => declared,
        }
    }

    /// Whether a build writes a file for this node.
    pub fn is_written(&self) -> bool {
        self.kind.is_export() && !self.bypassed
    }

    /// A fault in one of the node's parameters.
    pub fn fault_in(&self, param: &str, message: impl Into<String>) -> Fault {
        match self.param_places.get(param) {
            Some(place) => place.with_message(message),
            None => self.place.in_parameter(param).with_message(message),
        }
    }
}

impl Program {
    /// The program, unless it has a fault.
    pub fn unless_faulty(mut self) -> crate::Result<Self> {
        crate::Error::unless(std::mem::take(&mut self.faults), self)
    }

    /// The output that `"node"` or `"node.output"` names.
    pub fn wire(&self, source: &str) -> Result<Wire, String> {
        let name = node_of(source);
        let node = self.nodes.iter().position(|node| node.name == name);
        let node = node.ok_or_else(|| unknown("node", name, self.nodes.iter().map(|node| &node.name)))?;
        Ok(Wire { node, output: output_of(source, &self.nodes[node].kind)? })
    }

    pub fn port_type(&self, wire: Wire) -> PortType {
        let Wire { node, output } = self.real(wire);
        self.nodes[node].port_type(output)
    }

    /// The output that really computes `wire`, past any relays and recipes.
    pub fn real(&self, wire: Wire) -> Wire {
        self.nodes[wire.node].passes.get(wire.output).copied().flatten().unwrap_or(wire)
    }

    /// The same, unless it leads back to nothing, such as an unwired input of a recipe.
    pub(super) fn carried(&self, wire: Wire) -> Option<Wire> {
        let is_dead_end = |kind: &Kind| matches!(kind.body, Body::Relay(relay) if relay != Relay::Frozen);
        Some(self.real(wire)).filter(|real| !is_dead_end(&self.nodes[real.node].kind))
    }

    /// The program for a quick look on the lattice with `cells`, in which simulations stop at a coarse level.
    pub fn draft(&self, cells: u32) -> Self {
        let mut draft = self.clone();
        draft.world.resolution = draft.world.resolution.min(cells + 1);
        draft.nodes.iter_mut().for_each(|node| node.draft = true);
        draft
    }

    /// The graph's main result: the last height that it exports or outputs as a recipe. Failing that, its last height,
    /// and failing that, its last node.
    pub fn main_output(&self) -> Option<String> {
        let exported = self.nodes.iter().filter(|node| node.is_written()).filter_map(|node| node.written[0]);
        let firsts = (0..self.nodes.len())
            .filter(|&node| !self.nodes[node].kind.is_export() && self.nodes[node].is_outermost())
            .map(|node| Wire { node, output: 0 });
        let is_land = |wire: &Wire| self.port_type(*wire) == PortType::Height;
        let given = firsts.clone().filter(|wire| self.nodes[wire.node].kind.is_relay(Relay::RecipeOutput));
        let land = exported
            .chain(given)
            .filter(is_land)
            .max_by_key(|wire| wire.node)
            .or_else(|| firsts.clone().rfind(is_land));
        land.or_else(|| firsts.clone().next_back()).map(|wire| self.name_of(wire))
    }

    /// The name of an output, in the form that [`wire`](Self::wire) takes.
    pub fn name_of(&self, wire: Wire) -> String {
        let node = &self.nodes[wire.node];
        if wire.output == 0 {
            node.name.clone()
        } else {
            format!("{}.{}", node.name, node.kind.outputs[wire.output].name)
        }
    }

    /// Which nodes the `targets` depend on, themselves included.
    pub fn upstream_of(&self, targets: impl IntoIterator<Item = usize>) -> Vec<bool> {
        self.reached_from(targets, |node| node.inputs.iter().flatten().copied().collect())
    }

    /// The nodes that give the elevation data which the ground on these inputs is made from. A mask is not ground.
    pub fn ground_imports(&self, kind: &Kind, inputs: &[Option<Wire>]) -> impl Iterator<Item = usize> {
        let ground = |kind: &Kind, inputs: &[Option<Wire>]| -> Vec<Wire> {
            let ports = kind.inputs.iter().zip(inputs).filter(|(port, _)| port.port_type != PortType::Mask);
            ports.filter_map(|(_, wire)| wire.filter(|wire| self.port_type(*wire) != PortType::Mask)).collect()
        };
        let sources = ground(kind, inputs).into_iter().map(|wire| wire.node);
        let used = self.reached_from(sources, |node| ground(&node.kind, &node.inputs));
        (0..used.len()).filter(move |&index| used[index] && self.nodes[index].gives_elevation_data())
    }

    fn reached_from(
        &self,
        targets: impl IntoIterator<Item = usize>,
        inputs: impl Fn(&Resolved) -> Vec<Wire>,
    ) -> Vec<bool> {
        let mut used = vec![false; self.nodes.len()];
        targets.into_iter().for_each(|node| used[node] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if used[index] {
                inputs(node).iter().chain(node.passes.iter().flatten()).for_each(|wire| used[wire.node] = true);
            }
        }
        used
    }

    /// The nodes that read elevation data among those that the `targets` depend on.
    pub fn imports_upstream_of(&self, targets: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &Resolved> {
        let used = self.nodes.iter().zip(self.upstream_of(targets));
        used.filter(|(node, is_used)| *is_used && node.is_import()).map(|(node, _)| node)
    }

    /// The type that each output takes from the input behind it while the node is bypassed. Numbers and pictures do
    /// not fit each other's ports, so an output keeps its own type if it or that input is a picture.
    pub(super) fn passed_types(&self, kind: &Kind, inputs: &[Option<Wire>]) -> Vec<Option<PortType>> {
        let passed = |output: usize| {
            let behind = self.port_type(inputs[kind.input_behind(output)?]?);
            (behind.is_scalar() && kind.outputs[output].port_type.is_scalar()).then_some(behind)
        };
        (0..kind.outputs.len()).map(passed).collect()
    }

    /// The type of an `any` output: a height if any `any` input is one, a mask if all are, and otherwise data.
    /// For a kind that rescales, its ranges count too.
    pub(super) fn any_output_type(&self, kind: &Kind, inputs: &[Option<Wire>], values: &[Value]) -> PortType {
        let open = kind.inputs.iter().zip(inputs).filter(|(input, _)| input.port_type == PortType::Any);
        let types: Vec<_> = open.filter_map(|(_, wire)| Some(self.port_type((*wire)?))).collect();
        if let Some(rescaled) = rescaled_type(kind, values, types.contains(&PortType::Height)) {
            rescaled
        } else if types.contains(&PortType::Height) {
            PortType::Height
        } else if !types.is_empty() && types.iter().all(|port| *port == PortType::Mask) {
            PortType::Mask
        } else {
            PortType::Data
        }
    }
}

/// The type of the result of a kind that maps one range to another, such as `remap`. Other kinds have none.
fn rescaled_type(kind: &Kind, values: &[Value], takes_height: bool) -> Option<PortType> {
    /// Masks, guides and rain have ranges no wider than this.
    const WIDEST_FRACTION: f64 = 2.0;
    /// A range wider than this is in metres of height, whatever the input was.
    const LEAST_RELIEF_M: f64 = 20.0;
    let width = |param: &str| values[kind.param(param)?].pair().map(|[first, last]| (last - first).abs());
    let to = width(kind.traits.maps_to.as_deref()?)?;
    let from = kind.traits.maps_from.as_deref().map_or(Some(f64::INFINITY), width)?;
    let makes_a_fraction = to <= WIDEST_FRACTION && from > WIDEST_FRACTION;
    Some(if to > LEAST_RELIEF_M || (takes_height && !makes_a_fraction) { PortType::Height } else { PortType::Data })
}

pub fn node_of(source: &str) -> &str {
    source.split_once('.').map_or(source, |(node, _)| node)
}

pub(super) fn output_of(source: &str, kind: &Kind) -> Result<usize, String> {
    let names = || kind.outputs.iter().map(|output| &output.name);
    match source.split_once('.') {
        _ if kind.is_export() => Err(format!("\"{}\" is an export, which has no output", node_of(source))),
        Some((_, output)) => names().position(|name| name == output).ok_or_else(|| unknown("output", output, names())),
        None => Ok(0),
    }
}
