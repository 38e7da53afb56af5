//! Building: evaluating a graph's exports and writing their files.

mod check;
mod export;

use std::path::PathBuf;
use std::time::Instant;

use self::export::{Export, RANGE_RESOLUTION, Samples};
use crate::error::unknown;
use crate::graph::Program;
use crate::{Control, Engine, Fault, Graph, NodeReport, Report, Result};

/// Where a build writes, and which exports.
#[derive(Debug, Clone)]
pub struct BuildOptions {
    out: PathBuf,
    only: Vec<String>,
}

impl BuildOptions {
    /// Builds every export into the folder `out`, which is made if it is missing.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), only: Vec::new() }
    }

    /// Builds the export node of this name, and others only if they are named too.
    pub fn only(mut self, export: impl Into<String>) -> Self {
        self.only.push(export.into());
        self
    }

    fn exports<'a>(&self, graph: &Graph, program: &'a Program) -> Result<Vec<Export<'a>>> {
        let fault = |message| Fault { file: graph.file().map(Into::into), ..Fault::new(message) };
        let mut nodes: Vec<_> = program.nodes.iter().filter(|node| node.is_written()).collect();
        nodes.sort_by_key(|node| &node.name);
        if nodes.is_empty() {
            return Err(
                fault("there is nothing to build: the graph has no node of kind \"export\" in use".to_owned()).into()
            );
        }
        if let Some(name) = self.only.iter().find(|name| !nodes.iter().any(|node| node.name == **name)) {
            return Err(fault(unknown("export", name, nodes.iter().map(|node| &node.name))).into());
        }
        nodes.retain(|node| self.only.is_empty() || self.only.contains(&node.name));
        nodes.into_iter().map(|node| Export::new(program, node)).collect()
    }
}

impl Engine {
    /// Evaluates the graph's exports at its world's resolution and writes their files.
    ///
    /// No file is put in place until all are written, so a build that fails or is cancelled leaves
    /// the earlier ones as they were.
    pub fn build(&mut self, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
        let started = Instant::now();
        let program = graph.checked()?;
        let exports = options.exports(graph, &program)?;
        exports.iter().try_for_each(|export| export.make_folder(&options.out))?;
        let world = program.world;
        let (grid, coarse_grid) = (world.grid(world.resolution), world.grid(RANGE_RESOLUTION));
        let mut targets: Vec<_> = exports.iter().map(|export| (export.input, grid)).collect();
        targets.extend(
            exports.iter().filter(|export| export.needs_coarse(grid)).map(|export| (export.input, coarse_grid)),
        );
        let mut fields = self.run(&program, &targets, control)?;
        let mut coarse_fields = fields.split_off(exports.len()).into_iter();

        let mut staged = Vec::new();
        for (export, planes) in exports.iter().zip(fields) {
            let coarse = export.needs_coarse(grid).then(|| coarse_fields.next()).flatten();
            let written = self.record(control, |recorder| {
                let coarse = coarse.map(|planes| recorder.download(&planes[0], coarse_grid)).transpose()?;
                let samples = Samples {
                    values: Samples::values_of(
                        planes.iter().map(|plane| recorder.download(plane, grid)).collect::<Result<_>>()?,
                    ),
                    size: grid.size,
                    cell_m: world.cell_m(grid.cells),
                };
                export.write(&options.out, &samples, coarse.as_deref(), control)
            });
            let (files, warning) = written.map_err(|error| error.at(&export.node.place))?;
            staged.extend(files);
            self.report.warnings.extend(warning);
            let source = &program.nodes[export.input.node].name;
            let row =
                self.report.nodes.iter().find(|row| row.name == *source && row.resolution == world.resolution).cloned();
            let (name, kind) = (export.node.name.clone(), export.node.kind.name.clone());
            self.report.nodes.extend(row.map(|row| NodeReport {
                name,
                kind,
                gpu_ms: 0.0,
                ledger: None,
                water_ledger: None,
                ..row
            }));
        }
        control.check()?;
        self.report.files = staged.into_iter().map(|file| file.commit()).collect::<Result<_>>()?;
        self.close_report(started);
        Ok(self.report.clone())
    }
}
