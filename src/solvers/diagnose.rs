//! Finds the faults that only a node's solver can see, without a GPU.

use std::collections::HashSet;

use super::{NodeContext, planet, pointwise};
use crate::graph::Program;
use crate::{Error, Graph};

/// Resolves the graph, and adds the solvers' faults to the program's. Nodes that depend on no fault can still run.
pub fn diagnosed(graph: &Graph) -> Program {
    let mut program = graph.resolve();
    let mut faults = std::mem::take(&mut program.faults);
    let is_world_valid = faults.iter().all(|fault| fault.node.is_some() || fault.parameter.is_some());
    let contexts = program.nodes.iter().map(|node| NodeContext::new(&program.world, node));
    let mut compiled = HashSet::new();
    let is_new = |context: &NodeContext<'_>| !context.node.bypassed && compiled.insert(context.node.kind.hash);
    let one_of_each_kind: Vec<_> = contexts.clone().filter(is_new).collect();
    pointwise::check_formulas_together(one_of_each_kind.iter().copied());
    for context in one_of_each_kind {
        faults.extend(context.solver.check_code(context).err().into_iter().flat_map(Error::into_faults));
    }
    for context in contexts.filter(|_| is_world_valid) {
        match planet::fault(context) {
            Some(fault) => faults.push(fault),
            None => faults.extend(context.solver.faults(context)),
        }
    }
    Program { faults, ..program }
}
