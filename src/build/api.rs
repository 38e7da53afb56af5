//! The public methods of [`Graph`] and [`Engine`] that need to know about exports. All others are in those types' own folders.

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
    /// Evaluates the graph's exports at its world's resolution and writes their files. What does not fit the GPU is
    /// made a part at a time, which changes no value.
    ///
    /// Unless it is tiled, no file is put in place until all are written, so a build that fails or is cancelled leaves
    /// the earlier ones as they were.
    pub fn build(&mut self, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
        self.build_exports(graph, options, control)
    }
}
