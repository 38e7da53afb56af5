//! Which outputs the view needs in order to show one of them.

use std::collections::VecDeque;

use crate::build::scatter;
use crate::catalog::LAYER_MERGE;
use crate::graph::{Program, Resolved, Wire};
use crate::solvers::stepped;
use crate::value::{Cover, Layer, PortType};
use crate::view::{Maps, Quality};
use crate::{Graph, Result};

/// The outputs that a subject is made from.
#[derive(Debug, Clone, Copy)]
pub struct Sources {
    pub shown: Wire,
    /// The terrain that `shown` is draped on, unless `shown` is itself a height.
    pub land: Option<Wire>,
    /// The shapes that were asked for, if it was shapes. `shown` is then their terrain.
    pub shapes: Option<Wire>,
    /// Whether the masks of the ground's materials are evaluated too. Otherwise they are guessed from its colours.
    has_materials: bool,
}

impl Sources {
    /// Looks up `"node"` or `"node.output"`. Naming an export selects the output that it writes, or its colours
    /// if they were made for that same terrain.
    pub fn named(program: &Program, name: &str) -> Result<Self, String> {
        let export = program.nodes.iter().find(|node| node.name == name && node.kind.is_export());
        // Points are shown on the colours that their density comes with.
        let is_scatter = |node: &&Resolved| {
            node.inputs[0].is_some_and(|land| scatter::nodes_on(program, land).any(|other| other.name == name))
        };
        let colors =
            export.filter(is_scatter).and_then(|node| node.wired("density")).map(|wire| Wire { output: 0, ..wire });
        let colors = colors.filter(|wire| program.port_type(*wire) == PortType::Color);
        let shown = colors.or(export.and_then(|export| export.written[0])).map_or_else(|| program.wire(name), Ok)?;
        let paint =
            export.and_then(|node| node.wired("color")).filter(|wire| program.port_type(*wire) == PortType::Color);
        let painted = paint.map(|paint| Self::of(program, paint)).filter(|painted| painted.land == Some(shown));
        Ok(painted.unwrap_or_else(|| Self::of(program, shown)))
    }

    /// Looks up `name`, or with none takes the output that `graph` opens with.
    pub fn shown(graph: &Graph, program: &Program, name: Option<&str>) -> Result<Self> {
        let name = name.map(str::to_owned).or_else(|| graph.first_shown(program));
        let name = name.ok_or_else(|| graph.plain_fault("there is nothing to show: the graph has no nodes"))?;
        Ok(Self::named(program, &name).map_err(|message| graph.plain_fault(message))?)
    }

    /// Pairs `shown` with its terrain: its own node's height, or else the nearest height upstream.
    pub fn of(program: &Program, shown: Wire) -> Self {
        let is_land = |wire: &Wire| program.port_type(*wire) == PortType::Height;
        let shapes = Some(shown).filter(|shown| program.port_type(*shown) == PortType::Shapes);
        let (mut open, mut seen) = (VecDeque::from([shown]), vec![false; program.nodes.len()]);
        while let Some(wire) = open.pop_front() {
            let node = &program.nodes[wire.node];
            if let Some(land) = [wire, Wire { output: 0, ..wire }].into_iter().find(is_land) {
                // Shapes are drawn over the view, so their terrain is all that it shows.
                let shown = if shapes.is_some() { land } else { shown };
                return Self { shown, land: Some(land).filter(|land| *land != shown), shapes, has_materials: false };
            }
            if !std::mem::replace(&mut seen[wire.node], true) {
                open.extend(node.written.iter().flatten());
            }
        }
        Self { shown, land: None, shapes, has_materials: false }
    }

    /// The sources for a picture of this quality. Each material's mask costs as much as the colour map.
    pub fn at(self, quality: Quality) -> Self {
        Self { has_materials: quality > Quality::Low, ..self }
    }

    /// What a simulation has put on its terrain, and the outputs needed to draw it. Only its first output and its
    /// velocities are drawn with that.
    pub(super) fn cover(&self, program: &Program) -> Option<(Cover, Vec<Wire>)> {
        let node = &program.nodes[self.shown.node];
        let is_drawn = self.shown.output == 0 || node.kind.outputs[self.shown.output].name.starts_with("velocity");
        let (cover, names) = stepped::of(node).filter(|_| is_drawn)?.cover?;
        Some((cover, names.iter().map(|name| output(program, self.shown.node, name)).collect::<Option<_>>()?))
    }

    /// The terrain, if it is shown as a landscape. Water and trees are left off masks and data, which they would hide.
    pub(super) fn dressed_land(&self, program: &Program) -> Option<Wire> {
        match program.port_type(self.shown) {
            PortType::Height => Some(self.shown),
            PortType::Color => self.land,
            _ => None,
        }
    }

    /// The nearest node that gives the shown colours and has masks of the ground's materials, as `biome` has.
    pub(super) fn painter(&self, program: &Program) -> Option<usize> {
        let is_picture = |wire: &Wire| program.port_type(*wire).is_picture();
        let mut open = VecDeque::from_iter(Some(program.real(self.shown)).filter(is_picture));
        let mut seen = vec![false; program.nodes.len()];
        while let Some(Wire { node, .. }) = open.pop_front() {
            if Maps::MATERIALS.iter().any(|[name, _]| mask(program, node, name).is_some()) {
                return Some(node);
            }
            if !std::mem::replace(&mut seen[node], true) {
                open.extend(program.nodes[node].inputs.iter().flatten().copied().filter(is_picture));
            }
        }
        None
    }

    /// The outputs that say what the ground is made of, and where its rivers and lakes are.
    pub fn maps(&self, program: &Program) -> Maps<Wire> {
        let (painter, mut maps) = (self.painter(program), Maps::default());
        if let Some(node) = painter.filter(|_| self.has_materials) {
            maps.fields
                .extend(Maps::MATERIALS.iter().filter_map(|[name, own]| Some((*own, mask(program, node, name)?))));
            maps.masks_are_stacked = program.port_type(Wire { node, output: 0 }) != PortType::Weights;
        }
        let Some(land) = self.dressed_land(program).filter(|_| self.cover(program).is_none()) else { return maps };
        let painted = painter.and_then(|node| program.nodes[node].wired("water"));
        let Some(water) = program.layers_of(land).get(&Layer::Water).map(|layer| layer.wire).or(painted) else {
            return maps;
        };
        maps.water_is_painted = painted.is_some();
        // Where several nodes have made water, the first gives depths, and the mask has the rest.
        let merged = |wire: &Wire| {
            let node = &program.nodes[wire.node];
            node.inputs.iter().flatten().next().copied().filter(|_| node.kind.name == LAYER_MERGE.name)
        };
        let maker = std::iter::successors(Some(program.real(water)), merged).last().unwrap_or(water).node;
        let [depth, direction, surface] = ["depth", "direction", "surface"].map(|name| output(program, maker, name));
        let wires = [
            Some(water).filter(|water| depth.is_none() || water.node != maker),
            depth,
            direction.filter(|_| depth.is_some()),
        ];
        maps.fields.extend(Maps::WATER.into_iter().zip(wires).filter_map(|(name, wire)| Some((name, wire?))));
        let used = program.upstream_of([program.real(land).node]);
        let inputs = program.nodes.iter().zip(used).filter(|(_, is_used)| *is_used).flat_map(|(node, _)| &node.inputs);
        maps.water_is_in_land =
            surface.is_some() && inputs.chain([&Some(program.real(land))]).any(|wire| *wire == surface);
        maps
    }

    /// The outputs to evaluate, in order: the one shown, its terrain, then the cover's outputs.
    pub(super) fn wires(&self, program: &Program) -> Vec<Wire> {
        let covering = self.cover(program).into_iter().flat_map(|(_, wires)| wires);
        [self.shown].into_iter().chain(self.land).chain(covering).collect()
    }
}

fn output(program: &Program, node: usize, name: &str) -> Option<Wire> {
    Some(Wire { node, output: program.nodes[node].kind.outputs.iter().position(|output| output.name == name)? })
}

pub(super) fn mask(program: &Program, node: usize, name: &str) -> Option<Wire> {
    output(program, node, name).filter(|wire| program.port_type(*wire) == PortType::Mask)
}
