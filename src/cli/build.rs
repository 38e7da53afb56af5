//! `cuesta build`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::args::two;
use super::batch::{BatchArgs, Sheet, Variant};
use super::diagnostics::{self, Reporter};
use super::progress::with_bar;
use super::{
    AdapterArgs, CacheArgs, GraphArgs, INTERRUPTED, frozen_settings, json, print_paths, tell, tell_remarks, watch,
};
use crate::build::{Share, check_tiles};
use crate::formats::{Gate, OutputFolder};
use crate::{BuildOptions, Control, Engine, Error, Fault, Graph, Report, Result, Status, formats};

/// After Ctrl-C, the program waits this long for work that cannot be interrupted, such as compiling a shader.
const GRACE: Duration = Duration::from_millis(700);

#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// The folder for the exports; created if it is missing
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    #[command(flatten)]
    batch: BatchArgs,
    /// Split each export into this many columns and rows of tiles. Tiles that are already finished are kept
    #[arg(long, value_name = "CxR", value_parser = tiles)]
    tiles: Option<[u32; 2]>,
    /// Build only this tile, counted from 0, as one of several workers that share the cache folder
    #[arg(long, value_name = "X,Y", value_parser = tile, requires = "tiles", conflicts_with_all = ["no_cache", "watch"])]
    tile: Option<[u32; 2]>,
    /// Compute only the coarse levels into the cache folder, for the workers that will build the tiles
    #[arg(long, requires = "tiles", conflicts_with_all = ["tile", "no_cache", "watch"])]
    prepare: bool,
    /// Build only this export node; may be repeated
    #[arg(long, value_name = "EXPORT")]
    only: Vec<String>,
    /// Write what ran, and how long it took, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheArgs,
    /// Let an export replace a file that the graph reads
    #[arg(long)]
    overwrite_inputs: bool,
    /// Build again whenever the graph or a file that it reads changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    adapter: AdapterArgs,
}

fn whole(text: &str) -> Option<u32> {
    text.trim().parse().ok()
}

fn tile(text: &str) -> Result<[u32; 2], &'static str> {
    two(text, &[','], whole).ok_or("expected a column and a row, such as 2,0")
}

pub fn tiles(text: &str) -> Result<[u32; 2], String> {
    let count = two(text, &['x', 'X'], whole).ok_or("expected columns and rows, such as 4x4")?;
    check_tiles(count, Share::All).map(|()| count).map_err(|fault| fault.message)
}

/// What `--report` writes: the total of all builds, and for a batch the outcome of each build.
#[derive(Default, serde::Serialize)]
struct Summary {
    #[serde(flatten)]
    total: Report,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    builds: Vec<serde_json::Value>,
}

impl BuildArgs {
    fn options(&self, gate: &Gate) -> BuildOptions {
        let mut options = BuildOptions::new(&self.out).overwrite_inputs(self.overwrite_inputs);
        options.gate = Some(gate.clone());
        options.share = self.tile.map_or(if self.prepare { Share::Prepare } else { Share::All }, Share::One);
        let options = self.tiles.iter().fold(options, |options, &[columns, rows]| options.tiles(columns, rows));
        self.only.iter().fold(options, BuildOptions::only)
    }

    /// Runs one build. The device is opened only if the graph is valid, and is kept for the next build.
    fn build(
        &self,
        graph: &Graph,
        options: &BuildOptions,
        engine: &mut Option<Engine>,
        control: &Control,
    ) -> Result<Report> {
        crate::build::checked(graph)?;
        let engine = match engine {
            Some(engine) => engine,
            None => engine.insert(self.adapter.open(self.cache.options())?),
        };
        let report = with_bar(control, |control| engine.build(graph, options, control))?;
        options.gate.iter().for_each(|gate| gate.protect_results(&report.files));
        tell_remarks(&report.notes, &report.warnings);
        print_paths(&report.files)?;
        let ran = report.nodes.iter().filter(|row| row.status == Status::Ran).count();
        tell(format!(
            "built in {:.2} s on {}; {ran} of {} steps ran",
            report.seconds,
            engine.adapter().name,
            report.nodes.len()
        ));
        Ok(report)
    }

    /// Runs every build of a batch, even if some fail. Returns the number that failed.
    fn build_batch(
        &self,
        graph: &Graph,
        (variants, gate): (&[Variant], &Gate),
        engine: &mut Option<Engine>,
        control: &Control,
        reporter: &Reporter,
        summary: &mut Summary,
    ) -> Result<usize> {
        let (mut sheet, mut failed, mut options) = (Sheet::default(), 0, self.options(gate));
        let out = gate.folder(&self.out);
        // Farm workers would overwrite each other's contact sheets.
        let has_sheet = variants.len() > 1 && options.share == Share::All;
        let warn = |error| diagnostics::warn("the contact sheet was not written: ", error);
        for (variant, number) in variants.iter().zip(1..) {
            tell(format!("{} ({number} of {})", variant.title(), variants.len()));
            options.label = variant.label.clone();
            let built = variant.of(graph).and_then(|graph| Ok((self.build(&graph, &options, engine, control)?, graph)));
            let mut row = serde_json::json!({"name": variant.label.name, "seed": variant.label.seed});
            let picture = match (built, engine.as_mut()) {
                (Ok((report, graph)), Some(engine)) => {
                    (row["seed"], row["files"]) =
                        (graph.world().seed.into(), serde_json::to_value(&report.files).unwrap_or_default());
                    summary.total.add(report);
                    if !has_sheet {
                        summary.builds.push(row);
                        continue;
                    }
                    sheet
                        .picture(engine, &graph, control)
                        .map_err(|error| diagnostics::warn("the contact sheet has no picture of this build: ", error))
                        .ok()
                }
                (Err(error @ Error::Faults(_)), _) | (Err(error @ Error::Gpu(_)), Some(_)) => {
                    (row["error"], failed) = (error.to_string().into(), failed + 1);
                    reporter.with_batch_settings(variant.settings()).report(error);
                    None
                }
                (other, _) => return other.map(|_| failed),
            };
            summary.builds.push(row);
            if has_sheet {
                sheet.add(&out, variant.title(), picture).unwrap_or_else(warn);
            }
        }
        summary.total.files.extend(sheet.finish(&out).map_err(warn).unwrap_or_default());
        Ok(failed)
    }

    /// The folder and name of the report. An unusable path is refused before any work is done.
    fn report_file<'a>(&self, path: &'a Path, gate: &Gate) -> Result<(OutputFolder, &'a Path)> {
        // The report may go in the output folder.
        let _ = std::fs::create_dir_all(&self.out);
        formats::check_folder_of(path)?;
        if path.is_dir() || formats::write::Format::options(path).is_ok() {
            let message = "the report is JSON, and cannot replace a folder or a heightmap";
            return Err(Fault::in_file(path, message).into());
        }
        let (folder, name) = gate.beside(path)?;
        folder.check(name)?;
        Ok((folder, name))
    }

    /// Runs one build or a batch, and returns the files that were written.
    fn build_all(
        &self,
        graph: &Graph,
        engine: &mut Option<Engine>,
        control: &Control,
        reporter: &Reporter,
    ) -> Result<Vec<PathBuf>> {
        let (variants, mut summary, mut failed) = (self.batch.variants(graph)?, Summary::default(), 0);
        let targets = &|program: &_| frozen_settings::exports(program, &self.only);
        self.graph.check_frozen_settings(graph, targets)?;
        super::batch::check_frozen_settings(&variants, graph, targets)?;
        let gate = Gate::reading(graph.inputs(&graph.resolve()).into_iter().chain(self.batch.inputs(&variants)));
        let report = self.report.as_deref().map(|path| self.report_file(path, &gate)).transpose()?;
        match &variants[..] {
            [only] if only.title().is_empty() => {
                summary.total = self.build(&only.of(graph)?, &self.options(&gate), engine, control)?
            }
            _ => failed = self.build_batch(graph, (&variants, &gate), engine, control, reporter, &mut summary)?,
        }
        if let Some((folder, name)) = report {
            let text = json(&summary)?;
            folder.write(name, |out| out.write_all(text.as_bytes()))?;
        }
        match failed {
            0 => Ok(summary.total.files),
            _ => Err(Fault::new(format!("{failed} of {} builds failed", variants.len())).into()),
        }
    }
}

/// Ends the process without running exit handlers. A driver's handler crashes if another thread is still in the driver.
#[allow(unsafe_code)]
fn exit_at_once(code: u8) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code.into()) }
}

pub fn run(args: &BuildArgs, reporter: &Reporter) -> Result<()> {
    let control = Control::default();
    let interrupt = control.clone();
    let handled = ctrlc::set_handler(move || {
        interrupt.cancel();
        std::thread::sleep(GRACE);
        let _no_more_commits = formats::output::wait_for_commits();
        tell("cancelled");
        exit_at_once(INTERRUPTED);
    });
    if let Err(error) = handled {
        tell(format!("warning: Ctrl-C may leave temporary files behind: {error}"));
    }
    let mut engine = None;
    let mut build = |graph: &Graph| args.build_all(graph, &mut engine, &control, reporter);
    if args.watch { watch::run(&args.graph, &control, reporter, build) } else { build(&args.graph.load()?).map(drop) }
}
