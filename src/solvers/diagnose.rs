//! Finds the faults that only a node's solver can see, without a GPU.

use std::collections::HashSet;

use super::{NodeContext, stepped};
use crate::graph::Program;
use crate::{Error, Graph};

/// The program, with its solvers' faults added to its own. Nodes that depend on no fault can still run.
pub fn diagnosed(graph: &Graph) -> Program {
    let mut program = graph.resolve();
    let mut faults = std::mem::take(&mut program.faults);
    let world_is_sound = faults.iter().all(|fault| fault.node.is_some() || fault.parameter.is_some());
    let mut compiled = HashSet::new();
    for node in program.nodes.iter().filter(|node| !node.bypassed && compiled.insert(node.kind.hash)) {
        faults.extend(super::check_shader(node).err().into_iter().flat_map(Error::into_faults));
    }
    for context in program.nodes.iter().map(|node| NodeContext::new(&program.world, node)).filter(|_| world_is_sound) {
        match super::planet_fault(context) {
            Some(fault) => faults.push(fault),
            None => faults.extend(stepped::of(context.node).into_iter().flat_map(|stepped| stepped.faults(context))),
        }
    }
    Program { faults, ..program }
}
