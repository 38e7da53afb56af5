//! The public methods of [`Graph`] and [`Engine`] that need to know about exports. Their other methods are in `graph`
//! and `engine`.

use super::BuildOptions;
use crate::{Control, Engine, Graph, Report, Result};

impl Graph {
    /// Lists every fault that can be found without a GPU: unknown names, wrong types, values out
    /// of range, cycles, missing or damaged files, broken shaders, and exports that clash or pass a limit.
    pub fn check(&self) -> Result<()> {
        super::check_for(self, None)
    }
}

impl Engine {
    /// Evaluates the graph's exports at its world's resolution and writes their files. An export that does not fit in
    /// GPU memory is computed in chunks, with the same result.
    ///
    /// A build without tiles replaces no file until all are written, so one that fails or is cancelled leaves the
    /// earlier files as they were.
    pub fn build(&mut self, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
        super::run(self, graph, options, control)
    }
}
