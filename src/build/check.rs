//! The whole check of a graph: its document, its users' shaders, its simulations and its exports.

use std::collections::HashSet;

use super::paths;
use crate::graph::Program;
use crate::solvers::{Site, stepped};
use crate::{Error, Graph, Result, solvers};

impl Graph {
    /// Lists every fault that can be found without a GPU: unknown names, wrong types, values out
    /// of range, cycles, missing files, broken shaders and clashing exports.
    pub fn check(&self) -> Result<()> {
        self.checked().map(drop)
    }

    pub(crate) fn checked(&self) -> Result<Program> {
        let mut program = self.diagnosed();
        Error::unless(std::mem::take(&mut program.faults), program)
    }

    /// The program with all its faults. Nodes that depend on none of them can still be run.
    pub(crate) fn diagnosed(&self) -> Program {
        let mut program = self.resolve();
        let mut faults = std::mem::take(&mut program.faults);
        let world_is_sound = faults.iter().all(|fault| fault.node.is_some() || fault.parameter.is_some());
        let mut compiled = HashSet::new();
        for node in program.nodes.iter().filter(|node| !node.bypassed && compiled.insert(node.kind.hash)) {
            faults.extend(solvers::check_shader(node).err().into_iter().flat_map(Error::into_faults));
        }
        for site in program.nodes.iter().map(|node| Site { world: &program.world, node }).filter(|_| world_is_sound) {
            match solvers::planet_fault(site) {
                Some(fault) => faults.push(fault),
                None => faults.extend(stepped::of(site.node).into_iter().flat_map(|stepped| stepped.faults(site))),
            }
        }
        faults.extend(paths::check(&program));
        Program { faults, ..program }
    }
}
