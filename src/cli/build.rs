//! `cuesta build`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{AdapterArgs, GraphArgs, INTERRUPTED, json, print, tell, watch};
use crate::{BuildOptions, Cache, Control, Engine, EngineOptions, Fault, Graph, Result, Status, formats};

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
    /// Keep results in this folder instead of the user's cache folder
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Keep no results, in GPU memory or on disk
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// The most GPU memory to use, such as 512M or 6G
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Build again whenever the graph or a file that it reads changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    adapter: AdapterArgs,
}

fn size(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_uppercase();
    let digits = upper.trim_end_matches(char::is_alphabetic);
    let unit = upper[digits.len()..].trim_end_matches('B').trim_end_matches('I');
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit);
    let number = digits.trim().parse::<f64>().ok().filter(|number| *number > 0.0);
    let (number, power) = number.zip(power).ok_or("expected a size such as 512M or 6G")?;
    Ok((number * 1024f64.powi(power as i32)) as u64)
}

impl BuildArgs {
    fn engine_options(&self) -> EngineOptions {
        let usual = || Some(directories::ProjectDirs::from("", "", "cuesta")?.cache_dir().to_owned());
        let cache = if self.no_cache {
            Cache::Off
        } else {
            self.cache.clone().or_else(usual).map_or(Cache::Memory, Cache::Disk)
        };
        self.memory.into_iter().fold(EngineOptions::default().cache(cache), EngineOptions::memory)
    }

    /// Builds once, and gives the files written. The device is opened only for a sound graph, and kept for the next build.
    fn build(&self, graph: &Graph, engine: &mut Option<Engine>, control: &Control) -> Result<Vec<PathBuf>> {
        graph.check()?;
        if let Some(report) = &self.report {
            // Found out before any work is done. The report may go in the output folder.
            let _ = std::fs::create_dir_all(&self.out);
            formats::check_folder_of(report)?;
            if report.is_dir() || formats::Format::for_export(report).is_ok() {
                return Err(Fault::in_file(
                    report,
                    "the report is JSON, and cannot take the place of a folder or a heightmap",
                )
                .into());
            }
        }
        let engine = match engine {
            Some(engine) => engine,
            None => engine.insert(self.adapter.open(self.engine_options())?),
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
        let result =
            engine.build(graph, &self.only.iter().fold(BuildOptions::new(&self.out), BuildOptions::only), &control);
        bar.finish_and_clear();
        let report = result?;
        report.warnings.iter().for_each(|warning| tell(format!("warning: {warning}")));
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

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_binary() {
        let sizes = ["6G", "512m", "1.5 GiB", "4096", "2KB"].map(super::size);
        assert_eq!(sizes, [6 << 30, 512 << 20, 3 << 29, 4096, 2048].map(Ok));
        assert!(["", "G", "-1G", "0", "6X", "NaN"].iter().all(|text| super::size(text).is_err()));
    }
}
