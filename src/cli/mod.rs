//! The command line. Results go to stdout; progress and messages go to stderr.

mod bench;
mod build;
mod watch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::catalog::{self, reference};
use crate::{Engine, EngineOptions, Error, Fault, Graph, Result, gpu};

/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Terrain from a graph of noise, mask and erosion nodes, computed on the GPU.
#[derive(Parser)]
#[command(name = "cuesta", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Evaluate a graph and write its exports
    Build(build::BuildArgs),
    /// List every fault in a graph; needs no GPU
    Check(GraphArgs),
    /// List the node kinds, or describe one; needs no GPU
    Nodes {
        /// A built-in kind, or a manifest file
        kind: Option<String>,
        /// Print a JSON list
        #[arg(long)]
        json: bool,
        /// Print the reference page
        #[arg(long, conflicts_with_all = ["json", "kind"])]
        markdown: bool,
    },
    /// Time the main kernels, beside the adapter's copy rate
    Bench(bench::BenchArgs),
    /// List the adapters, best first
    Devices,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// A graph file, and changes to make to it.
#[derive(Args)]
struct GraphArgs {
    /// The graph file
    graph: PathBuf,
    /// Samples along the world's longer side, in place of the graph's
    #[arg(long, value_name = "N")]
    resolution: Option<u32>,
    /// The world's seed, in place of the graph's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set a graph parameter, or a node's as NODE.PARAM=VALUE; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

#[derive(Args)]
struct AdapterArgs {
    /// Use the adapter whose description holds this text; see `cuesta devices`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Fail rather than use a software adapter
    #[arg(long)]
    require_gpu: bool,
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE or NODE.PARAM=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl GraphArgs {
    fn load(&self) -> Result<Graph> {
        let mut graph = Graph::load(&self.graph)?;
        let world = graph.world_mut();
        world.resolution = self.resolution.unwrap_or(world.resolution);
        world.seed = self.seed.unwrap_or(world.seed);
        let faults = self.set.iter().filter_map(|(name, text)| graph.set_from_text(name, text).err());
        let mut faults: Vec<_> = faults.flat_map(Error::into_faults).collect();
        if !faults.is_empty() {
            faults.extend(graph.check().err().into_iter().flat_map(Error::into_faults));
        }
        Error::unless(faults, graph)
    }
}

impl AdapterArgs {
    fn open(&self, mut options: EngineOptions) -> Result<Engine> {
        if let Some(name) = &self.adapter {
            options = options.adapter(name);
        }
        let engine = Engine::new(options.require_gpu(self.require_gpu))?;
        if gpu::is_software(engine.adapter()) {
            tell(format!("note: using the software adapter {}, which is far slower than a GPU", engine.adapter().name));
        }
        Ok(engine)
    }
}

/// Writes a line to stderr. There is nowhere to report a failure to do so.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// Writes a result to stdout. A reader that has stopped listening is no error.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Fault::new(format!("cannot write to stdout: {error}")).into())
        }
        _ => Ok(()),
    }
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).map_err(|error| Fault::new(format!("cannot write JSON: {error}")))? + "\n")
}

fn tell_error(error: Error) {
    error.into_faults().iter().for_each(|fault| tell(format!("error: {fault}")));
}

fn nodes(kind: Option<&str>, as_json: bool, markdown: bool) -> Result<()> {
    let one = kind.map(|name| catalog::find(name, Path::new(""), &mut Vec::new())).transpose()?;
    print(&match one {
        Some(kind) if as_json => json(&[&*kind])?,
        Some(kind) => reference::describe(&kind),
        None if as_json => json(&catalog::built_in().iter().map(|kind| &**kind).collect::<Vec<_>>())?,
        None if markdown => reference::markdown(),
        None => reference::list(),
    })
}

fn devices() -> Result<()> {
    let adapters = gpu::adapters(wgpu::Backends::all());
    if adapters.is_empty() {
        return Err(Error::Gpu(gpu::NO_ADAPTER.to_owned()));
    }
    let line = |adapter: &wgpu::Adapter| {
        format!(
            "{}, up to {} samples a side\n",
            gpu::describe(&adapter.get_info()),
            adapter.limits().max_texture_dimension_2d
        )
    };
    print(&adapters.iter().map(line).collect::<String>())
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Build(args) => build::run(&args),
        Command::Check(args) => {
            args.load()?.check()?;
            print(&format!("{}: ok\n", args.graph.display()))
        }
        Command::Nodes { kind, json, markdown } => nodes(kind.as_deref(), json, markdown),
        Command::Bench(args) => bench::run(&args),
        Command::Devices => devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cuesta", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    match run(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Cancelled) => {
            tell("cancelled");
            ExitCode::from(INTERRUPTED)
        }
        Err(error) => {
            tell_error(error);
            ExitCode::FAILURE
        }
    }
}
