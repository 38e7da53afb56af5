//! Which outputs the view needs in order to show one of them.

use std::collections::VecDeque;

use crate::graph::{Program, Wire};
use crate::solvers::stepped;
use crate::value::{Cover, PortType};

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

    /// What a simulation has put on the terrain (water or lava, for example), and the names of the outputs needed to
    /// draw it. Only a node's first output and its velocities are drawn with a cover.
    pub(super) fn cover(&self, program: &Program) -> Option<(Cover, &'static [&'static str])> {
        let node = &program.nodes[self.shown.node];
        let is_drawn = self.shown.output == 0 || node.kind.outputs[self.shown.output].name.starts_with("velocity");
        stepped::of(node).filter(|_| is_drawn)?.cover
    }

    /// The outputs to evaluate, in order: the one shown, its terrain, then the cover's outputs.
    pub(super) fn wires(&self, program: &Program) -> Vec<Wire> {
        let (names, outputs) =
            (self.cover(program).map_or(&[][..], |(_, names)| names), &program.nodes[self.shown.node].kind.outputs);
        let covering = names.iter().filter_map(|name| outputs.iter().position(|output| output.name == *name));
        [self.shown].into_iter().chain(self.land).chain(covering.map(|output| Wire { output, ..self.shown })).collect()
    }
}
