//! `cuesta build`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{AdapterArgs, CacheArgs, GraphArgs, INTERRUPTED, json, print, tell, tell_remarks, watch};
use crate::{BuildOptions, Control, Engine, Fault, Graph, Result, Status, formats};

/// After Ctrl-C, work that cannot be interrupted, such as compiling a shader, gets this long.
const GRACE: Duration = Duration::from_millis(700);

#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// The folder for the exports; made if it is missing
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Build only this export node; may be repeated
    #[arg(long, value_name = "EXPORT")]
    only: Vec<String>,
    /// Write what ran, and how long it took, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheArgs,
    /// Let an export take the place of a file that the graph reads
    #[arg(long)]
    overwrite_inputs: bool,
    /// Build again whenever the graph or a file that it reads changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    adapter: AdapterArgs,
}

impl BuildArgs {
    /// Builds once, and gives the files written. The device is opened only for a sound graph, and kept for the next build.
    fn build(&self, graph: &Graph, engine: &mut Option<Engine>, control: &Control) -> Result<Vec<PathBuf>> {
        graph.check()?;
        if let Some(report) = &self.report {
            // Found out before any work is done. The report may go in the output folder.
            let _ = std::fs::create_dir_all(&self.out);
            formats::check_folder_of(report)?;
            if report.is_dir() || formats::write::Format::options(report).is_ok() {
                return Err(Fault::in_file(
                    report,
                    "the report is JSON, and cannot take the place of a folder or a heightmap",
                )
                .into());
            }
        }
        let engine = match engine {
            Some(engine) => engine,
            None => engine.insert(self.adapter.open(self.cache.options())?),
        };
        // The bar hides itself unless stderr is a terminal.
        let style = ProgressStyle::with_template("{bar:32} {percent:>3}% {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(1000).with_style(style);
        let shown = bar.clone();
        let control = control.clone().on_progress(move |progress| {
            shown.set_message(format!("{} at {}", progress.node, progress.resolution));
            shown.set_position((progress.fraction * 1000.0) as u64);
        });
        let options = BuildOptions::new(&self.out).overwrite_inputs(self.overwrite_inputs);
        let result = engine.build(graph, &self.only.iter().fold(options, BuildOptions::only), &control);
        bar.finish_and_clear();
        let report = result?;
        tell_remarks(&report.notes, &report.warnings);
        print(&report.files.iter().map(|file| format!("{}\n", file.display())).collect::<String>())?;
        if let Some(path) = &self.report {
            formats::write_whole(path, json(&report)?.as_bytes())?;
        }
        let ran = report.nodes.iter().filter(|row| row.status == Status::Ran).count();
        tell(format!(
            "built in {:.2} s on {}; {ran} of {} steps ran",
            report.seconds,
            engine.adapter().name,
            report.nodes.len()
        ));
        Ok(report.files)
    }
}

pub fn run(args: &BuildArgs) -> Result<()> {
    let control = Control::default();
    let interrupt = control.clone();
    let handled = ctrlc::set_handler(move || {
        interrupt.cancel();
        std::thread::sleep(GRACE);
        tell("cancelled");
        std::process::exit(INTERRUPTED.into());
    });
    if let Err(error) = handled {
        tell(format!("warning: Ctrl-C may leave temporary files behind: {error}"));
    }
    let mut engine = None;
    let mut build = |graph: &Graph| args.build(graph, &mut engine, &control);
    if args.watch { watch::run(&args.graph, &control, build) } else { build(&args.graph.load()?).map(drop) }
}
