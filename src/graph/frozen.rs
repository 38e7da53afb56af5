//! Whether a change to a graph reaches a result, or stops at a frozen node on the way.

use std::collections::HashMap;

use super::{Program, Resolved, Wire};
use crate::catalog::ParamType;

/// A change that has no effect past a frozen node, because it is upstream of that node.
pub struct Blocked<'a> {
    pub frozen: &'a Resolved,
    /// Whether the change also reaches the result by another path.
    pub reaches_otherwise: bool,
}

impl Resolved {
    /// The world's seed, if the node's result depends on it. A user's shader may use it without a seed of its own.
    fn world_seed(&self) -> Option<u64> {
        let has_seed = !self.kind.built_in || self.kind.params.iter().any(|param| param.param_type == ParamType::Seed);
        (has_seed && !self.bypassed && !self.kind.is_recipe()).then_some(self.seeding.world)
    }
}

impl Program {
    pub fn has_frozen_nodes(&self) -> bool {
        self.nodes.iter().any(|node| node.frozen_file().is_some())
    }

    /// Which nodes have different settings, seeds or inputs than they had `before`.
    fn changed_from(&self, before: &Self) -> Vec<bool> {
        let earlier: HashMap<_, _> = before.nodes.iter().map(|node| (&node.name, node)).collect();
        let sources = |program: &Self, node: &Resolved| -> Vec<_> {
            let named = |wire: &Wire| (program.nodes[wire.node].name.clone(), wire.output);
            node.inputs.iter().chain(&node.passes).map(|wire| wire.as_ref().map(named)).collect()
        };
        let is_same = |node: &Resolved, other: &Resolved| {
            (&node.values, node.world_seed(), node.seeding.shift)
                == (&other.values, other.world_seed(), other.seeding.shift)
                && sources(self, node) == sources(before, other)
        };
        self.nodes.iter().map(|node| !earlier.get(&node.name).is_some_and(|other| is_same(node, other))).collect()
    }

    /// A frozen node that stands between the nodes `targets` and what has changed from `before`, if there is one.
    pub fn blocked_change(&self, before: &Self, targets: Vec<usize>) -> Option<Blocked<'_>> {
        let (changed, live) = (self.changed_from(before), self.upstream_of(targets));
        // Whether each node would differ if nothing were frozen. Nodes come after all that feed them.
        let mut differs: Vec<bool> = Vec::new();
        for (node, changed) in self.nodes.iter().zip(&changed) {
            let mut sources = node.inputs.iter().chain(&node.passes).chain(&node.written).flatten();
            differs.push(*changed || sources.any(|wire| differs[wire.node]));
        }
        let is_blocking = |index: &usize| live[*index] && differs[*index] && !changed[*index];
        let mut blocking = (0..self.nodes.len()).filter(is_blocking).map(|index| &self.nodes[index]);
        Some(Blocked {
            frozen: blocking.find(|node| node.frozen_file().is_some())?,
            reaches_otherwise: changed.iter().zip(&live).any(|(changed, live)| *changed && *live),
        })
    }
}
