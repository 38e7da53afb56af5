//! The whole check of a graph: its document, its users' shaders and its exports.

use std::collections::HashSet;

use super::export;
use crate::graph::Program;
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
        let mut compiled = HashSet::new();
        for node in program.nodes.iter().filter(|node| !node.bypassed && compiled.insert(node.kind.hash)) {
            faults.extend(
                solvers::check_shader(node).err().into_iter().flat_map(|error| error.at(&node.place).into_faults()),
            );
        }
        faults.extend(export::check_paths(&program));
        Program { faults, ..program }
    }
}
