//! `cuesta bench`: the main kernels, timed from an empty cache with shaders already compiled.

mod descent;
mod nodes;
mod profile;
mod walk;

use std::path::PathBuf;

use super::{AdapterArgs, print, print_json, tell};
use crate::gpu::{self, Args, Source};
use crate::{Cache, Control, Engine, EngineOptions, Fault, Graph, Result, World};

/// Each figure is the median of this many runs, after one that compiles the shaders.
const RUNS: usize = 5;
const LARGE: u32 = 4097;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// Profile a build of this graph instead, kernel by kernel
    #[arg(conflicts_with = "only")]
    graph: Option<PathBuf>,
    /// Override the resolution of that graph
    #[arg(long, value_name = "N", requires = "graph")]
    resolution: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Run only this group; may be repeated
    #[arg(long, value_name = "GROUP")]
    only: Vec<Group>,
    #[command(flatten)]
    adapter: AdapterArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Group {
    Kernels,
    Erode,
    Stepped,
    Planet,
    Walk,
    Editor,
}

#[derive(serde::Serialize)]
struct Figure {
    name: String,
    resolution: u32,
    value: f64,
    unit: &'static str,
    /// The kernel's floor: the time to move the bytes that it must read and write, at this run's copy rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    floor_ms: Option<f64>,
}

struct Bench {
    engine: Engine,
    /// The resolutions to test: 1025 and 4097 on a GPU, and smaller on a software adapter.
    medium: u32,
    large: u32,
    runs: usize,
    figures: Vec<Figure>,
}

fn median(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    measure()?;
    let mut values = (0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    values.sort_by(f64::total_cmp);
    Ok(values[runs / 2])
}

fn temporary_folder() -> Result<tempfile::TempDir> {
    Ok(tempfile::tempdir().map_err(|error| Fault::new(format!("cannot make a temporary folder: {error}")))?)
}

impl Bench {
    fn add(&mut self, name: &str, resolution: u32, value: f64, unit: &'static str, floor_ms: Option<f64>) {
        self.figures.push(Figure { name: name.to_owned(), resolution, value, unit, floor_ms });
    }

    fn add_frames(&mut self, name: &str, resolution: u32, mut times: Vec<f64>) {
        times.sort_by(f64::total_cmp);
        for (what, fraction) in [("median frame", 0.5), ("99% of frames within", 0.99), ("longest frame", 1.0)] {
            let ms = times[(fraction * times.len() as f64).ceil() as usize - 1];
            self.add(&format!("{name}, {what}"), resolution, ms, "ms", None);
        }
    }

    /// Milliseconds to copy one plane of the large grid, which reads and writes 4 bytes a sample.
    fn copy_ms(&mut self, entry: &str) -> Result<f64> {
        const COPIES: u32 = 20;
        let runs = self.runs;
        let grid = World::new([1.0, 1.0], self.large).grid(self.large);
        self.engine.record(&Control::default(), |recorder| {
            let module =
                recorder.gpu.modules.get(&Source::embedded("copy.wgsl", gpu::Surface::Flat)?, "", String::new)?;
            let mut args = Args::default();
            args.set("copy.size", grid.size);
            for side in ["source", "copied"] {
                match entry {
                    "copy_buffer" => args.set(side, &recorder.buffer(grid.samples())?),
                    _ => args.set(&format!("{side}_field"), &recorder.field(grid)?),
                }
            }
            median(runs, || {
                recorder.begin_step()?;
                (0..COPIES).try_for_each(|_| recorder.dispatch(&module, entry, &mut args, grid.size, 0.0))?;
                Ok(recorder.take_times()?[0] / f64::from(COPIES))
            })
        })
    }
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let graph = args.graph.as_ref().map(Graph::load).transpose()?;
    let engine = args.adapter.open(EngineOptions::default().cache(Cache::Off))?;
    let adapter = gpu::describe(engine.adapter());
    let (medium, large, runs) = if gpu::is_software(engine.adapter()) { (65, 257, 1) } else { (1025, LARGE, RUNS) };
    if large < LARGE && graph.is_none() {
        tell("note: a software adapter runs smaller grids, so these figures cannot be compared with those of a GPU");
    }
    let mut bench = Bench { engine, medium, large, runs, figures: Vec::new() };
    let is_selected = |group| (args.only.is_empty() && args.graph.is_none()) || args.only.contains(&group);
    if is_selected(Group::Kernels) {
        bench.chain()?;
    }
    let (buffer_ms, texture_ms) = (bench.copy_ms("copy_buffer")?, bench.copy_ms("copy_texture")?);
    bench.add("copy of an f32 buffer", large, buffer_ms, "ms", None);
    bench.add("copy of an r32float texture", large, texture_ms, "ms", None);
    if let Some(mut graph) = graph {
        graph.world_mut().resolution = args.resolution.unwrap_or(graph.world().resolution);
        bench.profile(&graph, texture_ms)?;
    }
    if is_selected(Group::Kernels) {
        bench.simple_nodes(texture_ms)?;
        bench.thermal(buffer_ms)?;
        bench.droplets()?;
        bench.sketch()?;
        bench.surveyed()?;
        bench.noise(texture_ms)?;
    }
    if is_selected(Group::Erode) {
        bench.erode()?;
        bench.refine()?;
    }
    if is_selected(Group::Stepped) {
        bench.stepped(buffer_ms)?;
    }
    if is_selected(Group::Planet) {
        bench.descent()?;
    }
    if is_selected(Group::Walk) {
        bench.walk()?;
    }
    #[cfg(feature = "editor")]
    if is_selected(Group::Editor) {
        for (name, resolution, ms) in crate::editor::bench(&bench.engine.gpu.device, &bench.engine.gpu.queue, runs)? {
            bench.add(name, resolution, ms, "ms", None);
        }
    }
    if args.json {
        return print_json(&serde_json::json!({"adapter": adapter, "benchmarks": bench.figures}));
    }
    let line = |figure: &Figure| {
        let floor = figure
            .floor_ms
            .map_or(String::new(), |floor| format!("  floor {floor:.3} ms, {:.2}x", figure.value / floor));
        format!("{:<54} {:>5}² {:>10.3} {}{floor}\n", figure.name, figure.resolution, figure.value, figure.unit)
    };
    print(&format!("{adapter}\n{}", bench.figures.iter().map(line).collect::<String>()))
}
