//! The options of a build, and the exports and output folder that they select.

use std::path::PathBuf;

use super::{Label, Share, exporters};
use crate::base::error::unknown;
use crate::formats::{Gate, OutputFolder};
use crate::graph::{Program, Resolved};
use crate::{Fault, Graph, Result};

/// The output folder of a build, and which exports it writes.
#[derive(Debug, Clone)]
pub struct BuildOptions {
    out: PathBuf,
    only: Vec<String>,
    overwrite_inputs: bool,
    pub(super) tiles: Option<[u32; 2]>,
    pub(crate) share: Share,
    pub(crate) label: Label,
    /// Set by a command that writes more than this one build, so that all its files are checked against each other.
    pub(crate) gate: Option<Gate>,
}

impl BuildOptions {
    /// Builds every export into the folder `out`, which is created if it is missing.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            only: Vec::new(),
            overwrite_inputs: false,
            tiles: None,
            share: Share::All,
            label: Label::default(),
            gate: None,
        }
    }

    /// Builds only the export node of this name. Call it again to add more.
    pub fn only(mut self, export: impl Into<String>) -> Self {
        self.only.push(export.into());
        self
    }

    /// Lets an export replace a file that the graph reads, which is otherwise an error.
    pub fn overwrite_inputs(self, allowed: bool) -> Self {
        Self { overwrite_inputs: allowed, ..self }
    }

    /// Writes each export as a grid of tiles, with a manifest that lists them.
    ///
    /// A later build of the same graph keeps the tiles that are done. A finished set in the folder stays intact until
    /// the new one is complete.
    pub fn tiles(self, columns: u32, rows: u32) -> Self {
        Self { tiles: Some([columns, rows]), ..self }
    }

    /// The exports to build, in order of name.
    pub(super) fn exports<'a>(&self, graph: &Graph, program: &'a Program) -> Result<Vec<&'a Resolved>> {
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
        Ok(nodes)
    }

    /// Opens the output folder. Fails before any work is done if a file of the `exports` may not be written.
    pub(super) fn open_folder(&self, graph: &Graph, program: &Program, exports: &[&Resolved]) -> Result<OutputFolder> {
        let gate = self.gate.clone().unwrap_or_default();
        gate.protect_inputs(graph.inputs(program));
        let (out, mut all) = (gate.overwrite_inputs(self.overwrite_inputs).folder(&self.out), Vec::new());
        for node in exports {
            for file in exporters::of(program, node)?.files(program, node)? {
                // Tiles have other names, which are checked as they are written. An exported graph never replaces an
                // existing file.
                let checked = match self.tiles.is_some() || crate::formats::ending(&file) == "ron" {
                    true => out.make_folder(file.parent().unwrap_or(&file)),
                    false => out.prepare(&file),
                };
                checked.map_err(|fault| fault.nested_in(&node.fault_in("path", "")))?;
                all.push(file);
            }
        }
        // On a render farm, the last worker to finish removes stale temporary files.
        if self.share == Share::All {
            out.tidy(all.iter().filter_map(|file| file.parent()).chain(["".as_ref()]));
        }
        Ok(out)
    }
}
