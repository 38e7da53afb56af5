//! `cuesta jobs`: splits a build into many commands for a scheduler to run.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::batch::{self, MAX_BUILDS};
use super::{GraphArgs, build, print_data};
use crate::{Fault, Result};

/// Slurm's default `MaxArraySize`. If there are more jobs, each task runs several.
const MAX_TASKS: usize = 1000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("work").required(true).multiple(true))]
pub struct JobsArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// Print a job for each tile, with this many columns and rows
    #[arg(long, value_name = "CxR", value_parser = build::tiles, group = "work")]
    tiles: Option<[u32; 2]>,
    /// Print a job for each world seed from A to B, inclusive
    #[arg(long, value_name = "A..B", value_parser = batch::seeds, group = "work", conflicts_with = "seed")]
    seeds: Option<RangeInclusive<u64>>,
    /// The folder for the exports, which every worker must reach
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// The cache folder, which every worker must reach [default: .cache in the folder for the exports]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Print a script that submits a Slurm job array, after a job that prepares it. Its arguments go to sbatch
    #[arg(long)]
    slurm: bool,
    /// More options for each `cuesta build`, after --. Jobs need a GPU, unless these include --adapter software
    #[arg(last = true, value_name = "OPTIONS")]
    more: Vec<String>,
}

fn absolute(path: &Path) -> Result<String> {
    Ok(std::path::absolute(path).map_err(|error| Fault::in_file(path, error))?.to_string_lossy().into_owned())
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let line = shlex::try_join(words).ok().filter(|line| !line.contains('\n'));
    Ok(line.ok_or_else(|| Fault::new("a job is one line, so no name or value in it can contain a line break"))?)
}

impl JobsArgs {
    /// The start of every job's command. It works from any working directory.
    fn command(&self, executable: &Path) -> Result<String> {
        let cache = self.cache.clone().unwrap_or_else(|| self.out.join(".cache"));
        let mut words = vec![executable.to_string_lossy().into_owned(), "build".to_owned()];
        words.extend(self.graph.words());
        words.extend(["--out".to_owned(), absolute(&self.out)?, "--cache".to_owned(), absolute(&cache)?]);
        words.extend(self.tiles.map(|[columns, rows]| format!("--tiles={columns}x{rows}")));
        // An option that is given twice is an error.
        words.extend(Some("--farm-job".to_owned()).filter(|option| !self.more.contains(option)));
        words.extend(self.more.iter().cloned());
        // Relative paths in the options refer to the current directory.
        Ok(format!("cd {} && {}", quoted([&*absolute(Path::new("."))?])?, quoted(words.iter().map(String::as_str))?))
    }

    /// The arguments that each job adds to that command.
    fn jobs(&self) -> Result<Vec<String>> {
        let tiles = self.tiles.map_or(vec![String::new()], |[columns, rows]| {
            (0..rows).flat_map(|y| (0..columns).map(move |x| format!(" --tile={x},{y}"))).collect()
        });
        let Some(seeds) = &self.seeds else { return Ok(tiles) };
        if (u128::from(seeds.end() - seeds.start()) + 1) * tiles.len() as u128 > MAX_BUILDS {
            return Err(Fault::new(format!("this is past the limit of {MAX_BUILDS} jobs")).into());
        }
        Ok(seeds
            .clone()
            .flat_map(|seed| tiles.iter().map(move |tile| format!(" --seeds={seed}..{seed}{tile}")))
            .collect())
    }

    fn slurm_script(&self, command: &str, jobs: &[String]) -> String {
        let seeds =
            self.seeds.as_ref().map_or(String::new(), |seeds| format!(" --seeds={}..{}", seeds.start(), seeds.end()));
        let (prepare, after) = match self.tiles {
            Some(_) => (
                format!(
                    "prepared=$(sbatch --parsable --job-name=cuesta-prepare \"$@\" <<'PREPARE'\n#!/bin/sh\n{command}{seeds} --prepare\nPREPARE\n)\n"
                ),
                " --dependency=\"afterok:${prepared%%;*}\" --kill-on-invalid-dep=yes",
            ),
            None => (String::new(), ""),
        };
        let tasks = jobs.chunks(jobs.len().div_ceil(MAX_TASKS));
        let task = |(number, jobs): (usize, &[String])| {
            format!("{number}){} ;;\n", jobs.iter().map(|job| format!(" build{job}")).collect::<Vec<_>>().join(";"))
        };
        format!(
            "#!/bin/sh\n# Submits a Cuesta build. Arguments go to sbatch, such as --gres=gpu:1.\nset -e\n{prepare}\
             sbatch --job-name=cuesta --array=0-{}{after} \"$@\" <<'WORK'\n#!/bin/sh\nstatus=0\n\
             build() {{ {command} \"$@\" || status=1; }}\ncase $SLURM_ARRAY_TASK_ID in\n{}esac\nexit $status\nWORK\n",
            tasks.len() - 1,
            tasks.enumerate().map(task).collect::<String>()
        )
    }
}

pub fn run(args: &JobsArgs, executable: &Path) -> Result<()> {
    let graph = args.graph.load()?;
    // As in a build, a damaged file matters only if an export needs it.
    let program = crate::build::checked(&graph)?;
    let written = program.nodes.iter().filter(|node| node.is_written()).map(|node| node.name.as_str());
    crate::build::check_for(&graph.part(graph.upstream(written)), args.tiles)?;
    let exports = &|program: &_| super::frozen_settings::exports(program, &[]);
    args.graph.check_frozen_settings(&graph, exports)?;
    args.seeds.iter().try_for_each(|_| super::frozen_settings::check_seeds(&graph, exports))?;
    if args.cache.is_none() {
        crate::formats::Gate::default().folder(&args.out).check_folder(".cache".as_ref())?;
    }
    let (command, jobs) = (args.command(executable)?, args.jobs()?);
    print_data(&if args.slurm {
        args.slurm_script(&command, &jobs)
    } else {
        jobs.iter().map(|job| format!("{command}{job}\n")).collect()
    })
}
