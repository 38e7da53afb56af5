//! Building: evaluating a graph's exports and writing their files.

mod api;
mod check;
mod chunks;
pub mod convert;
pub mod engines;
mod example_art;
mod folder;
mod freeze;
mod mesh;
mod pack;
mod paths;
mod pipeline;
mod planes;
mod planet;
mod raster;
mod scatter;
mod survey;
mod tile;
mod tile_sets;
mod tiled;

pub(crate) use check::{check_for, checked, diagnosed};
pub(crate) use example_art::write_art;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

use self::chunks::Canvas;
use self::engines::Target;
use self::folder::Folder;
pub(crate) use self::paths::Label;
use self::pipeline::Pipeline;
use self::tile::Place;
pub(crate) use self::tile::Tile;
pub(crate) use self::tiled::{Share, check as check_tiles};
use crate::base::error::unknown;
use crate::engine::Sharing;
use crate::formats::geo::Georef;
use crate::formats::{Gate, OutputFolder, Raster};
use crate::graph::{Program, Resolved, Wire};
use crate::{Control, Engine, Fault, Graph, Grid, NodeReport, Report, Result};

/// Where a build writes, and which exports.
#[derive(Debug, Clone)]
pub struct BuildOptions {
    out: PathBuf,
    only: Vec<String>,
    overwrite_inputs: bool,
    tiles: Option<[u32; 2]>,
    pub(crate) share: Share,
    pub(crate) label: Label,
    /// The gate of a command that writes more than this one build.
    pub(crate) gate: Option<Gate>,
}

/// Writes an export's files from the planes of each field that it wants.
type Writer<'a> = Box<dyn FnOnce(Vec<Canvas>, &mut Folder<'_>) -> Result<()> + Send + 'a>;
type Convert<'a> = Box<dyn Fn(Vec<Raster>) -> Vec<Raster> + Send + 'a>;

/// One tile of an export node.
struct Export<'a> {
    node: &'a Resolved,
    place: Place,
    wants: Vec<(Wire, Grid)>,
    /// A field whose extremes all its tiles must be told first.
    survey: Option<(Wire, Grid)>,
    /// If it can be streamed: what makes the planes that are spooled from any chunk of what it wants.
    convert: Option<Convert<'a>>,
    write: Writer<'a>,
}

/// What the tiles of one export have in common.
#[derive(Default)]
struct Common {
    extremes: OnceLock<[f32; 2]>,
    georef: OnceLock<Result<Option<Georef>>>,
    lattice: OnceLock<Result<scatter::Lattice>>,
}

impl Export<'_> {
    fn encode<'a>(self, given: Vec<Canvas>, out: &'a OutputFolder, control: &'a Control) -> Result<Folder<'a>> {
        let mut folder = Folder::new(out, control);
        (self.write)(given, &mut folder).map_err(|error| error.at(&self.node.place))?;
        Ok(folder)
    }
}

/// The files that an export writes, below the output folder.
fn files_of(program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
    match Target::of(&node.kind.name) {
        _ if planet::is_for(program, node) => planet::files(program, node),
        Some(target) => engines::files(program, node, target),
        None if node.kind.name == "export_mesh" => mesh::files(node),
        None if node.kind.name == "scatter" => scatter::files(program, node),
        None => raster::files(program, node),
    }
}

fn plan<'a>(program: &'a Program, node: &'a Resolved, tile: Tile, common: &'a Common) -> Result<Export<'a>> {
    match Target::of(&node.kind.name) {
        _ if planet::is_for(program, node) => planet::plan(program, node),
        Some(target) => engines::plan(program, node, target, tile, common),
        None if node.kind.name == "export_mesh" => mesh::plan(program, node, tile, common),
        None if node.kind.name == "scatter" => scatter::plan(program, node, tile, common),
        None => raster::plan(program, node, tile, common),
    }
}

impl BuildOptions {
    /// Builds every export into the folder `out`, which is made if it is missing.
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

    /// Builds the export node of this name, and others only if they are named too.
    pub fn only(mut self, export: impl Into<String>) -> Self {
        self.only.push(export.into());
        self
    }

    /// Lets an export replace a file that the graph reads, which is otherwise an error.
    pub fn overwrite_inputs(self, allowed: bool) -> Self {
        Self { overwrite_inputs: allowed, ..self }
    }

    /// Writes each export as so many tiles, and a manifest.
    ///
    /// A later build of the same graph keeps the tiles that are done. A finished set in the folder stays whole until the
    /// new one is complete.
    pub fn tiles(self, columns: u32, rows: u32) -> Self {
        Self { tiles: Some([columns, rows]), ..self }
    }

    /// The exports to build, in order of name.
    fn exports<'a>(&self, graph: &Graph, program: &'a Program) -> Result<Vec<&'a Resolved>> {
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

    /// Refuses, before any work is done, the files of `exports` that may not be written.
    fn open_folder(&self, graph: &Graph, program: &Program, exports: &[&Resolved]) -> Result<OutputFolder> {
        let gate = self.gate.clone().unwrap_or_default();
        gate.protect_inputs(graph.inputs(program));
        let (out, mut all) = (gate.overwrite_inputs(self.overwrite_inputs).folder(&self.out), Vec::new());
        for node in exports {
            for file in files_of(program, node)? {
                // Tiles have other names, which are checked as they are written. A graph never replaces a file.
                let checked = match self.tiles.is_some() || crate::formats::ending(&file) == "ron" {
                    true => out.make_folder(file.parent().unwrap_or(&file)),
                    false => out.prepare(&file),
                };
                checked.map_err(|fault| fault.nested_in(&node.fault_in("path", "")))?;
                all.push(file);
            }
        }
        // A farm's workers leave this to the last of them.
        if self.share == Share::All {
            out.tidy(all.iter().filter_map(|file| file.parent()).chain(["".as_ref()]));
        }
        Ok(out)
    }
}

impl Engine {
    fn build_exports(&mut self, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
        let started = Instant::now();
        let mut program = checked(graph)?;
        options.label.apply(graph, &mut program)?;
        let nodes = options.exports(graph, &program)?;
        let out = options.open_folder(graph, &program, &nodes)?;
        self.start_report();
        let pipeline = Pipeline { program: &program, sharing: Sharing::Off, control, out: &out };
        match options.tiles {
            Some(count) => self.build_tiles(pipeline, &nodes, options.share, count)?,
            None => self.build_whole(pipeline, &nodes)?,
        }
        for node in nodes {
            let source = node.inputs[0].map(|wire| &program.nodes[wire.node].name);
            let rows = self.report.nodes.iter().filter(|row| Some(&row.name) == source);
            let row = rows.min_by_key(|row| row.resolution.abs_diff(program.world.resolution)).cloned();
            let (name, kind) = (node.name.clone(), node.kind.name.clone());
            self.report.nodes.extend(row.map(|row| NodeReport {
                name,
                kind,
                gpu_ms: 0.0,
                ledger: None,
                water_ledger: None,
                ..row
            }));
        }
        self.close_report(started);
        Ok(self.report.clone())
    }

    fn build_whole(&mut self, pipeline: Pipeline<'_>, nodes: &[&Resolved]) -> Result<()> {
        let commons: Vec<_> = nodes.iter().map(|_| Common::default()).collect();
        let exports =
            nodes.iter().zip(&commons).map(|(node, common)| plan(pipeline.program, node, Tile::WHOLE, common));
        let exports: Vec<_> = exports.collect::<Result<_>>()?;
        let folders = pipeline
            .write(self, vec![exports], &|_, export, given| export.encode(given, pipeline.out, pipeline.control))?;
        pipeline.control.check()?;
        let mut staged = Vec::new();
        for (node, folder) in nodes.iter().zip(folders) {
            let said = |message| node.place.with_message(message).to_string();
            self.report.warnings.extend(folder.warnings.into_iter().map(said));
            self.report.notes.extend(folder.notes.into_iter().map(said));
            staged.extend(folder.staged);
        }
        self.report.files = pipeline.out.commit(staged)?;
        Ok(())
    }
}
