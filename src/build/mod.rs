//! Building: evaluating a graph's exports and writing their files.

mod check;
pub mod convert;
pub mod engines;
mod folder;
mod freeze;
mod mesh;
mod pack;
mod paths;
mod planes;
mod raster;
mod scatter;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use rayon::prelude::*;

use self::engines::Target;
use self::folder::Folder;
pub(crate) use self::paths::{Label, Spared};
use crate::error::unknown;
use crate::formats::{self, Raster};
use crate::graph::{Program, Resolved, Wire};
use crate::{Control, Engine, Error, Fault, Graph, Grid, NodeReport, Report, Result};

/// Where a build writes, and which exports.
#[derive(Debug, Clone)]
pub struct BuildOptions {
    out: PathBuf,
    only: Vec<String>,
    overwrite_inputs: bool,
    pub(crate) label: Label,
    pub(crate) spared: Arc<Spared>,
}

/// Writes an export's files from the planes of each field that it wants.
type Writer<'a> = Box<dyn FnOnce(Vec<Vec<Raster>>, &mut Folder<'_>) -> Result<()> + Send + 'a>;

struct Export<'a> {
    node: &'a Resolved,
    wants: Vec<(Wire, Grid)>,
    write: Writer<'a>,
}

/// The files that an export writes, below the output folder.
fn files_of(program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
    match Target::of(&node.kind.name) {
        Some(target) => engines::files(program, node, target),
        None if node.kind.name == "export_mesh" => mesh::files(node),
        None if node.kind.name == "scatter" => scatter::files(program, node),
        None => raster::files(program, node),
    }
}

fn plan<'a>(program: &'a Program, node: &'a Resolved) -> Result<Export<'a>> {
    match Target::of(&node.kind.name) {
        Some(target) => engines::plan(program, node, target),
        None if node.kind.name == "export_mesh" => mesh::plan(program, node),
        None if node.kind.name == "scatter" => scatter::plan(program, node),
        None => raster::plan(program, node),
    }
}

impl BuildOptions {
    /// Builds every export into the folder `out`, which is made if it is missing.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            only: Vec::new(),
            overwrite_inputs: false,
            label: Label::default(),
            spared: Arc::default(),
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

    /// The exports to build, with their folders made.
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
        let inputs: HashSet<_> = program
            .files
            .iter()
            .filter(|_| !self.overwrite_inputs)
            .filter_map(|file| file.canonicalize().ok())
            .collect();
        for node in &nodes {
            let files: Vec<_> = files_of(program, node)?.iter().map(|file| self.out.join(file)).collect();
            files.iter().try_for_each(|file| formats::make_folder_of(file))?;
            self.spared.check(node, &files)?;
            paths::spare_inputs(node, files.into_iter(), &inputs)?;
        }
        nodes.into_iter().map(|node| plan(program, node)).collect()
    }
}

impl Engine {
    /// Evaluates the graph's exports at its world's resolution and writes their files.
    ///
    /// No file is put in place until all are written, so a build that fails or is cancelled leaves
    /// the earlier ones as they were.
    pub fn build(&mut self, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
        let started = Instant::now();
        let mut program = graph.checked()?;
        options.label.apply(graph, &mut program)?;
        let exports = options.exports(graph, &program)?;
        let sources: Vec<_> = exports.iter().map(|export| (export.node, export.wants[0])).collect();
        let folders = self.write_all(&program, exports, options, control)?;
        control.check()?;
        for ((node, (wire, grid)), folder) in sources.into_iter().zip(folders) {
            let report = &mut self.report;
            let is_source =
                |row: &&NodeReport| row.name == program.nodes[wire.node].name && row.resolution == grid.resolution();
            let (name, kind, row) =
                (node.name.clone(), node.kind.name.clone(), report.nodes.iter().find(is_source).cloned());
            report.nodes.extend(row.map(|row| NodeReport {
                name,
                kind,
                gpu_ms: 0.0,
                ledger: None,
                water_ledger: None,
                ..row
            }));
            let said = |message| node.place.saying(message).to_string();
            report.warnings.extend(folder.warnings.into_iter().map(said));
            report.notes.extend(folder.notes.into_iter().map(said));
            for file in folder.staged {
                report.files.push(file.commit()?);
            }
        }
        self.close_report(started);
        Ok(self.report.clone())
    }

    /// Each export is encoded as soon as its fields are there, while the GPU goes on with the rest.
    fn write_all<'a>(
        &mut self,
        program: &Program,
        exports: Vec<Export<'_>>,
        options: &'a BuildOptions,
        control: &'a Control,
    ) -> Result<Vec<Folder<'a>>> {
        let targets: Vec<_> = exports.iter().flat_map(|export| export.wants.clone()).collect();
        let slots: Vec<_> = exports
            .iter()
            .zip(0..)
            .flat_map(|(export, index)| (0..export.wants.len()).map(move |slot| (index, slot)))
            .collect();
        let mut waiting: Vec<_> =
            exports.into_iter().map(|export| Some((vec![Vec::new(); export.wants.len()], export))).collect();
        // One export may wait for the encoder, which bounds the memory on the host.
        let (sender, ready) = mpsc::sync_channel::<(usize, (Vec<Vec<Raster>>, Export<'_>))>(1);
        std::thread::scope(|scope| {
            let encoder = scope.spawn(move || {
                let write = |(index, (given, export)): (usize, (_, Export<'_>))| {
                    let mut folder = Folder::new(&options.out, control);
                    (export.write)(given, &mut folder).map_err(|error| error.at(&export.node.place))?;
                    Ok((index, folder))
                };
                ready.into_iter().map(write).collect::<Result<Vec<_>>>()
            });
            let ran = self.run_each(program, &targets, control, &mut |recorder, target, fields| {
                let ((index, slot), grid): ((usize, _), _) = (slots[target], targets[target].1);
                let Some((given, _)) = &mut waiting[index] else { return Ok(()) };
                for field in &fields {
                    given[slot].push(Raster { size: grid.size, samples: recorder.download(field, grid)? });
                }
                // What is not finite is reported, by its node, when the evaluation ends.
                let is_whole = |planes: &Vec<Raster>| {
                    !planes.is_empty()
                        && planes.iter().all(|plane| plane.samples.par_iter().all(|sample| sample.is_finite()))
                };
                match waiting[index].take_if(|(given, _)| given.iter().all(is_whole)) {
                    Some(whole) => sender.send((index, whole)).map_err(|_| Error::Cancelled),
                    None => Ok(()),
                }
            });
            drop(sender);
            // The encoder's failure is the cause if there is one, since it stops the evaluation.
            let mut folders = encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            ran?;
            if let Some((_, export)) = waiting.iter().flatten().next() {
                return Err(export.node.place.saying("its input is not finite: it holds NaN or infinity").into());
            }
            folders.sort_by_key(|(index, _)| *index);
            Ok(folders.into_iter().map(|(_, folder)| folder).collect())
        })
    }
}
