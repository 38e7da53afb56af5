//! Which outputs the view needs in order to show one of them.

use std::collections::VecDeque;

use crate::graph::{Program, Wire};
use crate::solvers::stepped;
use crate::value::{Cover, Layer, PortType};

/// The outputs that a subject is made from.
#[derive(Debug, Clone, Copy)]
pub struct Sources {
    pub shown: Wire,
    /// The terrain that `shown` is draped on, unless `shown` is itself a height.
    pub land: Option<Wire>,
}

impl Sources {
    /// Looks up `"node"` or `"node.output"`. Naming an export selects the output that it writes.
    pub fn named(program: &Program, name: &str) -> Result<Self, String> {
        let export = program.nodes.iter().find(|node| node.name == name && node.kind.is_export());
        let shown = export.and_then(|export| export.written[0]).map_or_else(|| program.wire(name), Ok)?;
        Ok(Self::of(program, shown))
    }

    /// Pairs `shown` with its terrain: its own node's height, or else the nearest height upstream.
    pub fn of(program: &Program, shown: Wire) -> Self {
        let is_land = |wire: &Wire| program.port_type(*wire) == PortType::Height;
        let (mut open, mut seen) = (VecDeque::from([shown]), vec![false; program.nodes.len()]);
        while let Some(wire) = open.pop_front() {
            let node = &program.nodes[wire.node];
            if let Some(land) = [wire, Wire { output: 0, ..wire }].into_iter().find(is_land) {
                // Shapes are drawn over the view, so their terrain is all that it shows.
                let shown = if program.port_type(shown) == PortType::Shapes { land } else { shown };
                return Self { shown, land: Some(land).filter(|land| *land != shown) };
            }
            if !std::mem::replace(&mut seen[wire.node], true) {
                open.extend(node.written.iter().flatten());
            }
        }
        Self { shown, land: None }
    }

    /// What lies on the terrain (water or lava, for example), and the outputs needed to draw it.
    pub(super) fn cover(&self, program: &Program) -> Option<(Cover, Vec<Wire>)> {
        let (cover, maker, names) = self.simulated(program).or_else(|| self.rivers(program))?;
        let outputs = &program.nodes[maker.node].kind.outputs;
        let covering = names.iter().map(|name| outputs.iter().position(|output| output.name == *name));
        Some((cover, covering.map(|output| Some(Wire { output: output?, ..maker })).collect::<Option<_>>()?))
    }

    /// Only a simulation's first output and its velocities are drawn with its cover.
    fn simulated(&self, program: &Program) -> Option<(Cover, Wire, &'static [&'static str])> {
        let node = &program.nodes[self.shown.node];
        let is_drawn = self.shown.output == 0 || node.kind.outputs[self.shown.output].name.starts_with("velocity");
        let (cover, names) = stepped::of(node).filter(|_| is_drawn)?.cover?;
        Some((cover, self.shown, names))
    }

    /// The water in the beds that an earlier node has carved. It is left off masks and data, which it would hide.
    fn rivers(&self, program: &Program) -> Option<(Cover, Wire, &'static [&'static str])> {
        let is_bed = |wire: Wire| wire.output == 0 && program.port_type(wire) == PortType::Height;
        let land = self.land.filter(|_| program.port_type(self.shown) == PortType::Color).unwrap_or(self.shown);
        let water = program.layers_of(land).get(&Layer::Water)?.wire;
        (is_bed(land) && is_bed(Wire { output: 0, ..water })).then_some((Cover::Water, water, &["depth"]))
    }

    /// The outputs to evaluate, in order: the one shown, its terrain, then the cover's outputs.
    pub(super) fn wires(&self, program: &Program) -> Vec<Wire> {
        let covering = self.cover(program).into_iter().flat_map(|(_, wires)| wires);
        [self.shown].into_iter().chain(self.land).chain(covering).collect()
    }
}
