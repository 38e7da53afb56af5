//! The command line. Results go to stdout; progress and messages go to stderr.

mod args;
mod batch;
mod bench;
mod build;
mod diagnostics;
mod files;
mod freeze;
mod frozen_settings;
mod jobs;
mod nodes;
mod progress;
mod render;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::args::{AdapterArgs, CacheArgs, GraphArgs};
#[cfg(any(test, fuzzing))]
pub use self::batch::vars::read as read_vars;
use self::diagnostics::Reporter;
use self::terminal::{print, print_data, print_json, print_paths, tell, tell_remarks};
use crate::base::embedded;
use crate::base::error::{bytes, unknown};
use crate::{Error, Fault, Result, formats, gpu};

/// The exit code that shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Terrain from a graph of noise, mask and erosion nodes, computed on the GPU.
#[derive(Parser)]
#[command(name = "cuesta", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    edit: EditArgs,
}

#[derive(clap::Args)]
struct EditArgs {
    /// A graph file to open in the editor
    graph: Option<PathBuf>,
    /// The GPU memory limit for the editor's preview and builds together, such as 512M or 6G [default: the editor's
    /// setting]
    #[arg(long, value_name = "SIZE", value_parser = args::size)]
    memory: Option<u64>,
    /// Open the editor on the adapter whose description contains this text [default: the editor's setting]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the editor; the same as giving no command
    Edit(EditArgs),
    /// Write a new graph file from an example
    New {
        /// The file to write; it must not exist
        file: PathBuf,
        /// The example to start from, or a heightmap to import into a world of the same size
        #[arg(long, value_name = "EXAMPLE", default_value = "mountain")]
        from: String,
    },
    /// Evaluate a graph and write its exports
    Build(build::BuildArgs),
    /// Render a graph's terrain to an image, as the editor shows it
    Render(render::RenderArgs),
    /// Save the results of a graph's freeze nodes next to the graph file
    Freeze(freeze::FreezeArgs),
    /// Copy a graph with its recipes, shaders and images into one self-contained folder; needs no GPU
    Pack {
        #[command(flatten)]
        graph: GraphArgs,
        /// A new or empty folder [default: the graph's name with _pack]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// List every fault in a graph; needs no GPU
    Check {
        #[command(flatten)]
        graph: GraphArgs,
        /// Check the graph for a build with this many columns and rows of tiles
        #[arg(long, value_name = "CxR", value_parser = build::tiles)]
        tiles: Option<[u32; 2]>,
        /// Also list each unwired input that a layer feeds, and where that layer comes from
        #[arg(long)]
        explain: bool,
    },
    /// Describe a heightmap as `import` reads it; needs no GPU
    Inspect(files::InspectArgs),
    /// Write a heightmap in another format, with every sample kept and voids filled; needs no GPU
    Convert(files::ConvertArgs),
    /// List the node kinds and your library's recipes, search them, or describe one; needs no GPU
    Nodes(nodes::NodesArgs),
    /// Print the jobs of a tiled or multi-seed build, as a list for GNU Parallel or as a Slurm job array
    Jobs(jobs::JobsArgs),
    /// Time the main kernels, and compare them with the adapter's copy rate
    Bench(bench::BenchArgs),
    /// List the adapters, best first, with their memory and default budget
    Devices,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).map_err(|error| Fault::new(format!("cannot write JSON: {error}")))? + "\n")
}

fn devices() -> Result<()> {
    let adapters = gpu::adapters(wgpu::Backends::all());
    if adapters.is_empty() {
        return Err(Error::Gpu(gpu::NO_ADAPTER.to_owned()));
    }
    let line = |found: &gpu::Candidate| {
        format!(
            "{}, up to {} samples a side, memory {}, default budget {}\n",
            gpu::describe(&found.info),
            found.adapter.limits().max_texture_dimension_2d,
            found.card.memory_bytes.map_or("unknown".to_owned(), bytes),
            bytes(found.default_budget())
        )
    };
    print(&adapters.iter().map(line).collect::<String>())
}

fn new(file: &Path, example: &str) -> Result<()> {
    let found = embedded::examples().find(|(name, _)| *name == example.trim_end_matches(".ron"));
    let text = &match found {
        Some((_, text)) => text.to_owned(),
        None if example.contains('.') && !example.ends_with(".ron") => {
            files::graph_for_heightmap(Path::new(example), file)?
        }
        None => {
            let names: Vec<_> = embedded::examples().map(|(name, _)| name).collect();
            let message = format!("{} (the examples are {})", unknown("example", example, &names), names.join(", "));
            return Err(Fault::new(message).into());
        }
    };
    if file.symlink_metadata().is_ok() {
        return Err(Fault::in_file(file, "this file exists already; choose another name").into());
    }
    formats::make_folder_of(file)?;
    crate::build::write_art(text, file)?;
    formats::write_whole(file, text.as_bytes())?;
    print_paths(&[file])
}

/// `program` is the path by which a shell can start this program again.
fn run(command: Command, program: &Path, reporter: &Reporter) -> Result<()> {
    match command {
        #[cfg(feature = "editor")]
        Command::Edit(EditArgs { graph, memory, adapter }) => {
            crate::editor::run(graph.as_deref(), crate::editor::GpuSettings { memory_bytes: memory, adapter })
        }
        #[cfg(not(feature = "editor"))]
        Command::Edit(_) => {
            Err(Fault::new("this program was built without the feature `editor`; see `cuesta --help`").into())
        }
        Command::New { file, from } => new(&file, &from),
        Command::Render(args) => render::run(&args),
        Command::Build(args) => build::run(&args, reporter),
        Command::Freeze(args) => freeze::run(&args),
        Command::Pack { graph, out } => {
            let default = || format!("{}_pack", graph.graph.file_stem().unwrap_or_default().display()).into();
            let packed = crate::build::pack(&graph.load()?, &out.unwrap_or_else(default))?;
            packed.lines().for_each(tell);
            print_paths(&[&packed.graph])
        }
        Command::Check { graph: args, tiles, explain } => {
            let graph = args.load()?;
            crate::build::check_for(&graph, tiles)?;
            args.check_frozen_settings(&graph, &|program| frozen_settings::exports(program, &[]))?;
            let lines = if explain { graph.resolve().explain_layers() } else { Vec::new() };
            let explained: String = lines.into_iter().map(|line| line + "\n").collect();
            print(&format!("{explained}{}: ok\n", args.graph.display()))
        }
        Command::Inspect(args) => files::inspect(&args),
        Command::Convert(args) => files::convert(&args),
        Command::Nodes(args) => nodes::run(&args),
        Command::Jobs(args) => jobs::run(&args, program),
        Command::Bench(args) => bench::run(&args),
        Command::Devices => devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cuesta", &mut script);
            print_data(&String::from_utf8_lossy(&script))
        }
    }
}

/// The error for a first argument that is a plain word but neither a command nor a file, and so is probably a misspelt
/// command.
fn misspelt_command(arguments: &[OsString]) -> Option<clap::Error> {
    let word = arguments.get(1)?.to_str()?;
    let mut cli = Cli::command();
    cli.build();
    let meant =
        word.chars().all(char::is_alphabetic) && cli.find_subcommand(word).is_none() && !Path::new(word).is_file();
    let message = unknown("command", word, cli.get_subcommands().map(clap::Command::get_name));
    meant.then(|| cli.error(clap::error::ErrorKind::InvalidSubcommand, message))
}

/// The error to show for arguments that clap refused. clap quotes an argument as it is, so the error is produced again
/// from escaped arguments.
fn usage_error(error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let escaped = arguments.iter().map(|word| word.to_str().map_or(word.clone(), |text| terminal::escape(text).into()));
    misspelt_command(arguments).or_else(|| Cli::try_parse_from(escaped).err()).unwrap_or(error)
}

/// Runs the command in `arguments`, and returns its exit code. The first argument is the path of the program.
pub fn main(arguments: &[OsString]) -> u8 {
    let matches = Cli::command().try_get_matches_from(arguments);
    let matches = matches.unwrap_or_else(|error| usage_error(error, arguments).exit());
    let Cli { command, edit } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some(error) = edit.graph.as_ref().and_then(|_| misspelt_command(arguments)) {
        error.exit();
    }
    let (reporter, program) = (Reporter::new(&matches), arguments.first().map_or(Path::new("cuesta"), Path::new));
    match run(command.unwrap_or(Command::Edit(edit)), program, &reporter) {
        Ok(()) => 0,
        Err(Error::Cancelled) => {
            tell("cancelled");
            INTERRUPTED
        }
        Err(error) => {
            reporter.report(error);
            1
        }
    }
}
