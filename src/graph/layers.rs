//! Layers ride with the land: this turns them into ordinary wires while a graph is resolved.
//!
//! Each height output records which wire holds each of its layers. An unwired input that takes a layer is wired
//! there. Moving, merging or scaling a layer adds a node, which is planned only if something takes its result. The
//! planner and the caches therefore know nothing of layers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Program, Resolved, Wire};
use crate::Value;
use crate::catalog::{COORDINATE, Kind, LAYER_MERGE, Layer, Output, ParamType, PortType, SHAPES_MERGE, SHAPES_MOVE};
use crate::drawing::Curve;

/// The layers of one output.
pub type Layers = BTreeMap<Layer, LayerSource>;

/// Where a layer comes from.
#[derive(Debug, Clone)]
pub struct LayerSource {
    pub wire: Wire,
    /// The names of the nodes that made it.
    pub makers: BTreeSet<String>,
    /// The last node that moved it.
    pub mover: Option<String>,
    /// For shapes, whether they can fix heights. A node that only holds shapes takes no others.
    pub fixes_heights: bool,
}

impl LayerSource {
    /// The same wire, with the makers and the mover of both.
    fn joined_with(self, other: Self) -> Self {
        let (makers, fixes_heights) = (&self.makers | &other.makers, self.fixes_heights || other.fixes_heights);
        Self { wire: self.wire, makers, mover: self.mover.or(other.mover), fixes_heights }
    }
}

/// An unwired input that a layer feeds.
#[derive(Debug, Clone)]
pub struct TakenLayer {
    pub input: usize,
    pub layer: Layer,
    pub source: LayerSource,
}

/// Reads as in `the guide layer from "drawing", moved by "bend"`.
impl fmt::Display for TakenLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let makers: Vec<_> = self.source.makers.iter().map(|name| format!("\"{name}\"")).collect();
        write!(f, "the {} layer from {}", self.layer.name(), makers.join(" and "))?;
        self.source.mover.iter().try_for_each(|name| write!(f, ", moved by \"{name}\""))
    }
}

/// Whether the shapes that a node makes can fix heights.
pub(super) fn fixes_heights(kind: &Kind, values: &[Value], inputs: &[Option<Wire>]) -> bool {
    let takes_shapes =
        kind.inputs.iter().zip(inputs).any(|(input, wire)| input.port_type == PortType::Shapes && wire.is_some());
    let drawn = kind.params.iter().zip(values).filter(|(param, _)| param.param_type == ParamType::Curves);
    let mut curves = drawn.flat_map(|(_, value)| Curve::list(value).unwrap_or_default());
    !kind.traits.draws_shapes || takes_shapes || curves.any(|curve| curve.fixes_heights())
}

impl Resolved {
    /// Adds an output for each layer in the frozen result that the node reads.
    pub(super) fn add_frozen_layers(&mut self, layers: &[Layer]) {
        let output =
            |&layer: &Layer| Output { layer: Some(layer), ..Output::plain(layer.name(), layer.port_type(), "") };
        Arc::make_mut(&mut self.kind).outputs.extend(layers.iter().map(output));
    }
}

impl Program {
    /// The layers that the output `wire` carries.
    pub fn layers_of(&self, wire: Wire) -> Layers {
        let Wire { node, output } = self.real(wire);
        self.nodes[node].layers.get(output).cloned().unwrap_or_default()
    }

    /// Wires each unwired input that takes a layer to that layer of the first input. A second input for the same layer
    /// takes it from the second. A bypassed node takes only the layers that it passes to an output.
    pub(super) fn take_layers(
        &self,
        kind: &Kind,
        bypassed: bool,
        inputs: &mut [Option<Wire>],
        ignored: &BTreeSet<Layer>,
    ) -> Vec<TakenLayer> {
        let carried: Vec<_> =
            inputs.iter().map(|wire| wire.map(|land| self.layers_of(land)).unwrap_or_default()).collect();
        let is_read =
            |input| !bypassed || (0..kind.outputs.len()).any(|output| kind.input_behind(output) == Some(input));
        let mut taken = Vec::new();
        for (index, (input, wire)) in kind.inputs.iter().zip(inputs).enumerate() {
            let layer = input.layer.filter(|layer| wire.is_none() && !ignored.contains(layer) && is_read(index));
            let is_of_use = |(layer, source): &(&Layer, &LayerSource)| {
                layer.is_map() || source.fixes_heights || !kind.traits.holds_shapes
            };
            let carried =
                &carried[kind.inputs[..index].iter().filter(|other| layer.is_some() && other.layer == layer).count()];
            if let Some((&layer, source)) = layer.and_then(|layer| carried.get_key_value(&layer)).filter(is_of_use) {
                *wire = Some(source.wire);
                taken.push(TakenLayer { input: index, layer, source: source.clone() });
            }
        }
        taken
    }

    /// Works out the layers on the height outputs of the node at `index`. It leaves the `ignored` layers as they come.
    pub(super) fn give_layers(&mut self, index: usize, ignored: &BTreeSet<Layer>) {
        let outputs = 0..self.nodes[index].kind.outputs.len();
        let layers = outputs.map(|output| match self.nodes[index].port_type(output) {
            PortType::Height => Layer::all()
                .filter_map(|layer| Some((layer, self.layer_on(Wire { node: index, output }, layer, ignored)?)))
                .collect(),
            _ => Layers::new(),
        });
        self.nodes[index].layers = layers.collect();
    }

    fn layer_on(&mut self, wire: Wire, layer: Layer, ignored: &BTreeSet<Layer>) -> Option<LayerSource> {
        let node = &self.nodes[wire.node];
        let arriving = |input: usize| self.layers_of(node.inputs[input]?).remove(&layer);
        let carried: Vec<_> = node.kind.inputs_continued(wire.output).into_iter().map(arriving).collect();
        let own_output = node.kind.outputs.iter().position(|output| output.layer == Some(layer));
        // Shapes that are wired to a node that takes their layer ride on with the land, or the node remakes them.
        let taker = node.kind.inputs.iter().position(|input| input.layer == Some(layer)).filter(|_| !layer.is_map());
        let wired = taker.and_then(|input| node.written.get(input)?.and(node.inputs[input]));
        let made = own_output.map(|output| Wire { output, ..wire }).or(wired).map(|wire| LayerSource {
            wire: self.real(wire),
            makers: [self.nodes[wire.node].name.clone()].into(),
            mover: None,
            fixes_heights: self.nodes[wire.node].fixes_heights,
        });
        let remakes = taker.is_some_and(|input| own_output.is_some() && node.written[input].is_none());
        if node.bypassed {
            return carried.into_iter().next()?;
        }
        // The layers in a frozen file stand for those that arrived, so ignoring one does not remove it.
        if node.frozen_file().is_some() {
            return made;
        }
        if ignored.contains(&layer) {
            return carried.into_iter().flatten().next();
        }
        if made.is_some() && (remakes || !layer.accumulates()) {
            return made;
        }
        let mut sources: Vec<_> = match node.kind.traits.layer_kinds.get(layer as usize).cloned() {
            Some(kind) => self.computed(wire.node, kind, layer, carried).into_iter().collect(),
            None => carried.into_iter().flatten().collect(),
        };
        if self.nodes[wire.node].kind.traits.moves_ground {
            sources = sources.into_iter().map(|source| self.moved(wire, layer, source)).collect();
        }
        sources.into_iter().chain(made).reduce(|first, second| self.merged(wire.node, layer, first, second))
    }

    /// Sends the layer that each continued input has `carried` through the node's layer shader, which is `kind`.
    fn computed(
        &mut self,
        node: usize,
        kind: Arc<Kind>,
        layer: Layer,
        carried: Vec<Option<LayerSource>>,
    ) -> Option<LayerSource> {
        let wires: Vec<_> = carried.iter().map(|source| source.as_ref().map(|source| source.wire)).collect();
        let source = carried.into_iter().flatten().reduce(LayerSource::joined_with)?;
        // A layer shader only chooses between maps, blends them and scales depths, so it would change nothing here.
        if !layer.is_depth() && wires.iter().all(|wire| *wire == Some(source.wire)) {
            return Some(source);
        }
        let mut helper = self.helper_of(node, layer, wires.len());
        helper.values.extend(kind.params[helper.values.len()..].iter().filter_map(|param| param.default.clone()));
        (helper.kind, helper.inputs) = (kind, [wires, helper.inputs].concat());
        Some(LayerSource { wire: self.add_helper(helper, 0), ..source })
    }

    /// Sends a layer through a copy of the node that moves the ground.
    fn moved(&mut self, Wire { node, output }: Wire, layer: Layer, source: LayerSource) -> LayerSource {
        let mover = Wire { node, output };
        let wire = if layer.is_map() {
            self.moved_map(mover, layer, source.wire, layer.neutral().into())
        } else {
            let [east, north] = [false, true].map(|is_north| {
                let (kind, values) = (COORDINATE.clone(), vec![is_north.into()]);
                let coordinate = Resolved { kind, values, inputs: Vec::new(), ..self.helper_of(node, layer, 0) };
                let coordinate = self.add_helper(coordinate, 0);
                Some(self.moved_map(mover, layer, coordinate, "auto".into()))
            });
            let (kind, inputs) = (SHAPES_MOVE.clone(), vec![Some(source.wire), east, north]);
            self.add_helper(Resolved { kind, values: Vec::new(), inputs, ..self.helper_of(node, layer, 1) }, 0)
        };
        LayerSource { wire, mover: Some(self.nodes[node].name.clone()), ..source }
    }

    /// `map` as the node of `mover` moves it. Where that node fills in a value from outside, the map gets `outside`.
    fn moved_map(&mut self, mover: Wire, layer: Layer, map: Wire, outside: Value) -> Wire {
        let mut copy = self.helper_of(mover.node, layer, 1);
        copy.inputs[0] = Some(map);
        copy.any_type = Some(copy.any_type).filter(|port_type| port_type.is_scalar()).unwrap_or(PortType::Data);
        let param = copy.kind.traits.outside_value.as_ref().and_then(|name| copy.kind.param(name));
        if let Some(value) = param.map(|index| &mut copy.values[index]).filter(|value| !value.is_auto()) {
            *value = outside;
        }
        self.add_helper(copy, mover.output)
    }

    fn merged(&mut self, node: usize, layer: Layer, first: LayerSource, second: LayerSource) -> LayerSource {
        if first.wire == second.wire {
            return first;
        }
        let (kind, values) =
            if layer.is_map() { (&LAYER_MERGE, vec![layer.neutral().into()]) } else { (&SHAPES_MERGE, Vec::new()) };
        let merge = Resolved {
            kind: Arc::clone(kind),
            values,
            inputs: vec![Some(first.wire), Some(second.wire)],
            ..self.helper_of(node, layer, 2)
        };
        LayerSource { wire: self.add_helper(merge, 0), ..first.joined_with(second) }
    }

    /// A copy of a node, named and typed for work on one of its layers.
    fn helper_of(&self, node: usize, layer: Layer, layer_inputs: usize) -> Resolved {
        let node = &self.nodes[node];
        let name = format!("{}/{}", node.name, layer.name());
        Resolved { name, any_type: layer.port_type(), taken_layers: Vec::new(), layer_inputs, ..node.clone() }
    }

    pub(super) fn add_helper(&mut self, helper: Resolved, output: usize) -> Wire {
        self.nodes.push(Resolved { written: helper.inputs.clone(), passes: Vec::new(), ..helper });
        Wire { node: self.nodes.len() - 1, output }
    }

    /// A line for each input that a layer feeds, in the order in which the nodes run.
    pub fn explain_layers(&self) -> Vec<String> {
        let lines = |node: &'_ Resolved| -> Vec<_> {
            let line =
                |taken: &TakenLayer| format!("{}.{} takes {taken}", node.name, node.kind.inputs[taken.input].name);
            node.taken_layers.iter().map(line).collect()
        };
        self.nodes.iter().flat_map(lines).collect()
    }
}
