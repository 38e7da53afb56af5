//! The public methods of [`Graph`] and [`Engine`] that need to know about exports. Their other methods are in `graph`
//! and `engine`.

use std::time::Instant;

use super::{BuildOptions, exporters, scatter};
use crate::base::error::unknown;
use crate::{Control, Engine, Graph, Point, Report, Result};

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

    /// The points that the `scatter` node of this name writes, at the world's resolution.
    pub fn points(&mut self, graph: &Graph, node: &str, control: &Control) -> Result<Vec<Point>> {
        let (started, program) = (Instant::now(), super::checked(graph)?);
        let scatters = || program.nodes.iter().filter(|node| scatter::is_scatter(node));
        let missing = || graph.plain_fault(unknown("scatter node", node, scatters().map(|node| &node.name)));
        let found = scatters().find(|found| found.name == node).ok_or_else(missing)?;
        exporters::of(&program, found)?.files(&program, found)?;
        let points = scatter::points_at(self, &program, found, program.world.resolution, control)?;
        self.close_report(started);
        Ok(points)
    }
}
