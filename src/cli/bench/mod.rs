//! `cuesta bench`: the main kernels, timed from an empty cache with shaders already compiled.

mod descent;
mod profile;

use std::path::PathBuf;
use std::time::Instant;

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use rayon::prelude::*;

use super::{AdapterArgs, json, print, tell};
use crate::gpu::{self, Args, Source};
use crate::{Cache, Control, Engine, EngineOptions, Fault, Graph, Node, Report, Result, World, embedded};

/// Each figure is the median of this many runs, after one that compiles the shaders.
const RUNS: usize = 5;
const LARGE: u32 = 4097;
const WORLD_M: f64 = 10_000.0;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// Profile a build of this graph instead, kernel by kernel
    #[arg(conflicts_with = "only")]
    graph: Option<PathBuf>,
    /// Replace the resolution of that graph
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
    Editor,
}

#[derive(serde::Serialize)]
struct Figure {
    name: String,
    resolution: u32,
    value: f64,
    unit: &'static str,
    /// The time that the bytes which the kernel must move take at this run's copy rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    floor_ms: Option<f64>,
}

struct Bench {
    engine: Engine,
    /// The resolutions that stand for 1025 and 4097.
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

/// Mountains as the node `land`, and `last` after them.
fn on_land(resolution: u32, last: Node) -> Graph {
    let mut graph = Graph::new(World::new([WORLD_M, WORLD_M], resolution));
    graph.add("land", Node::new("noise").param("height", 2500).param("octaves", 8)).add("last", last);
    graph
}

/// The GPU time of the node `last`, on all levels or on one.
fn last_ms(report: &Report, resolution: Option<u32>) -> f64 {
    let rows =
        report.nodes.iter().filter(|row| row.name == "last" && resolution.is_none_or(|only| only == row.resolution));
    rows.map(|row| row.gpu_ms).sum()
}

impl Bench {
    fn add(&mut self, name: &str, resolution: u32, value: f64, unit: &'static str, floor_ms: Option<f64>) {
        self.figures.push(Figure { name: name.to_owned(), resolution, value, unit, floor_ms });
    }

    fn measure(&mut self, graph: &Graph, figure: impl Fn(&Report) -> f64) -> Result<f64> {
        median(self.runs, || {
            self.engine.forget_results();
            self.engine.evaluate(graph, "last")?;
            Ok(figure(self.engine.report()))
        })
    }

    /// Milliseconds to copy one plane of the large grid, which reads and writes 4 bytes a sample.
    fn copy_ms(&mut self, entry: &str) -> Result<f64> {
        const COPIES: u32 = 20;
        let runs = self.runs;
        let grid = World::new([1.0, 1.0], self.large).grid(self.large);
        self.engine.record(&Control::default(), |recorder| {
            let module = recorder.gpu.module(&Source::embedded("copy.wgsl", gpu::Surface::Flat)?, "", String::new)?;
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

    fn noise(&mut self, texture_ms: f64) -> Result<()> {
        // The shortest octave must be well above the grid's limit, or it is skipped.
        let wavelength = WORLD_M / f64::from(self.large - 1) * 128.0 * 8.0;
        let graph = on_land(
            self.large,
            Node::new("noise").param("octaves", 8).param("wavelength", wavelength).param("warp", 0),
        );
        let ms = self.measure(&graph, |report| last_ms(report, None))?;
        self.add("noise: 8 octaves of Perlin", self.large, ms, "ms", Some(texture_ms / 2.0));

        let (side, step) = (self.large as usize, WORLD_M / f64::from(self.large - 1) / wavelength);
        let mut samples = vec![0.0; side * side];
        let started = Instant::now();
        samples.par_chunks_mut(side).enumerate().for_each(|(y, row)| {
            let fbm = Fbm::<Perlin>::new(0).set_octaves(8).set_lacunarity(2.0);
            row.iter_mut()
                .enumerate()
                .for_each(|(x, sample)| *sample = fbm.get([x as f64 * step, y as f64 * step]) as f32);
        });
        std::hint::black_box(samples);
        let name = format!("the same in 2D by the noise crate, {} threads", rayon::current_num_threads());
        self.add(&name, self.large, started.elapsed().as_secs_f64() * 1e3, "ms", None);
        Ok(())
    }

    fn droplets(&mut self) -> Result<()> {
        let count = (5e6 * (f64::from(self.medium - 1) / 1024.0).powi(2)).round();
        let node = Node::new("droplets")
            .input("height", "land")
            .param("count", count)
            .param("lifetime", 30)
            .param("radius", 3);
        let graph = on_land(self.medium, node);
        let name = format!("droplets: {count} of 30 steps, radius 3");
        let ms = self.measure(&graph, |report| last_ms(report, None))?;
        self.add(&name, self.medium, ms, "ms", None);
        let ms = self.measure(&graph, |report| report.seconds * 1e3)?;
        self.add("the same with its noise, by the clock", self.medium, ms, "ms", None);
        Ok(())
    }

    fn thermal(&mut self, buffer_ms: f64) -> Result<()> {
        let large = self.large;
        // So low an angle keeps nearly all the ground sliding, which is the slowest case.
        let graph = |sweeps| {
            on_land(large, Node::new("thermal").input("height", "land").param("angle", 10).param("sweeps", sweeps))
        };
        let few = self.measure(&graph(10), |report| last_ms(report, Some(large)))?;
        let many = self.measure(&graph(60), |report| last_ms(report, Some(large)))?;
        // A sweep reads surface, soil and rock, and writes surface and soil: 20 bytes to a copy's 8.
        self.add("thermal: one sweep", large, (many - few) / 50.0, "ms", Some(buffer_ms * 20.0 / 8.0));
        Ok(())
    }

    /// The whole pyramid with its noise, by the clock, since the host records thousands of dispatches.
    fn erode(&mut self) -> Result<()> {
        let sizes =
            if self.large == LARGE { vec![self.medium, self.medium * 2 - 1, self.large] } else { vec![self.medium] };
        for resolution in sizes {
            let mut graph = on_land(resolution, Node::new("erode").input("height", "land"));
            if self.large < LARGE {
                graph.set("last.feature_size", WORLD_M)?;
            }
            let ms = self.measure(&graph, |report| report.seconds * 1e3)?;
            self.add("erode with its noise, by the clock", resolution, ms, "ms", None);
            if resolution == self.large {
                let bytes = self.engine.report().peak_gpu_bytes as f64 / f64::from(resolution).powi(2);
                self.add("erode: peak memory", resolution, bytes, "bytes a cell", None);
            }
        }
        Ok(())
    }

    /// By the clock, since a run is many thousands of small dispatches.
    fn stepped(&mut self, buffer_ms: f64) -> Result<()> {
        let (whole, large, steps) = if self.large == LARGE { (self.medium, LARGE, 200) } else { (17, 33, 4) };
        let node = |kind| if kind == "lava" { Node::new(kind) } else { Node::new(kind).input("height", "land") };
        for kind in ["lava", "water", "wind", "snow"] {
            let ms = self.measure(&on_land(whole, node(kind)), |report| report.seconds * 1e3)?;
            self.add(&format!("{kind} at its defaults, by the clock"), whole, ms, "ms", None);
        }
        // Water's two passes move 13 words a sample, and every fourth step 6 more. Lava skips ground with no melt.
        for (kind, floor_ms) in [("lava", None), ("water", Some(buffer_ms * 14.5 / 2.0))] {
            let graph = on_land(large, node(kind).param("cell_size", WORLD_M / f64::from(large - 1)));
            let (engine, mut run) = self.engine.simulate(&graph, "last").map(|run| (&mut self.engine, run))?;
            // By then most lava is molten at once, and the rivers run.
            run.step(engine, run.length() / 6)?;
            let ms = median(self.runs, || {
                let started = Instant::now();
                run.step(engine, steps)?;
                run.ledger(engine)?;
                Ok(started.elapsed().as_secs_f64() * 1e3 / f64::from(steps))
            })?;
            self.add(&format!("{kind}: one step, by the clock"), large, ms, "ms", floor_ms.filter(|_| large == LARGE));
        }
        Ok(())
    }

    /// The island of `graphs/`, whose picture is traced once and then kept.
    fn sketch(&mut self) -> Result<()> {
        let folder = temporary_folder()?;
        embedded::write_art("art/island.svg", &folder.path().join("graph.ron"))?;
        let picture = folder.path().join("art/island.svg").to_string_lossy().replace('$', "$$");
        let ms = self.measure(&on_land(self.medium, Node::new("sketch").param("path", picture)), |report| {
            report.seconds * 1e3
        })?;
        self.add("sketch of an island, by the clock", self.medium, ms, "ms", None);
        Ok(())
    }

    /// Runs first, while the pool holds nothing from other benchmarks.
    fn chain(&mut self) -> Result<()> {
        let mut graph = on_land(self.large, Node::new("clamp").input("field", "n48"));
        for link in 0..49 {
            let before = if link == 0 { "land".to_owned() } else { format!("n{}", link - 1) };
            graph.add(format!("n{link}"), Node::new("combine").input("a", before).param("value", link));
        }
        let field_bytes = f64::from(self.large).powi(2) * 4.0;
        let fields = self.measure(&graph, |report| report.peak_gpu_bytes as f64 / field_bytes)?;
        self.add("chain of 50 simple nodes: peak memory", self.large, fields, "fields", None);
        Ok(())
    }

    fn simple_node(&mut self, texture_ms: f64) -> Result<()> {
        let ms = self
            .measure(&on_land(self.large, Node::new("remap").input("field", "land")), |report| last_ms(report, None))?;
        self.add("remap", self.large, ms, "ms", Some(texture_ms));
        Ok(())
    }
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let graph = args.graph.as_ref().map(Graph::load).transpose()?;
    let engine = args.adapter.open(EngineOptions::default().cache(Cache::Off))?;
    let adapter = gpu::describe(engine.adapter());
    let (medium, large, runs) = if gpu::is_software(engine.adapter()) { (65, 257, 1) } else { (1025, LARGE, RUNS) };
    if large < LARGE && graph.is_none() {
        tell("note: the grids are made small for a software adapter, so these figures compare with nothing");
    }
    let mut bench = Bench { engine, medium, large, runs, figures: Vec::new() };
    let is_wanted = |group| (args.only.is_empty() && args.graph.is_none()) || args.only.contains(&group);
    if is_wanted(Group::Kernels) {
        bench.chain()?;
    }
    let (buffer_ms, texture_ms) = (bench.copy_ms("copy_buffer")?, bench.copy_ms("copy_texture")?);
    bench.add("copy of an f32 buffer", large, buffer_ms, "ms", None);
    bench.add("copy of an r32float texture", large, texture_ms, "ms", None);
    if let Some(mut graph) = graph {
        graph.world_mut().resolution = args.resolution.unwrap_or(graph.world().resolution);
        bench.profile(&graph, texture_ms)?;
    }
    if is_wanted(Group::Kernels) {
        bench.simple_node(texture_ms)?;
        bench.thermal(buffer_ms)?;
        bench.droplets()?;
        bench.sketch()?;
        bench.noise(texture_ms)?;
    }
    if is_wanted(Group::Erode) {
        bench.erode()?;
    }
    if is_wanted(Group::Stepped) {
        bench.stepped(buffer_ms)?;
    }
    if is_wanted(Group::Planet) {
        bench.descent()?;
    }
    #[cfg(feature = "editor")]
    if is_wanted(Group::Editor) {
        for (name, resolution, ms) in crate::editor::bench(&bench.engine.gpu.device, &bench.engine.gpu.queue, runs)? {
            bench.add(name, resolution, ms, "ms", None);
        }
    }
    if args.json {
        return print(&json(&serde_json::json!({"adapter": adapter, "benchmarks": bench.figures}))?);
    }
    let line = |figure: &Figure| {
        let floor = figure
            .floor_ms
            .map_or(String::new(), |floor| format!("  floor {floor:.3} ms, {:.2}x", figure.value / floor));
        format!("{:<54} {:>5}² {:>10.3} {}{floor}\n", figure.name, figure.resolution, figure.value, figure.unit)
    };
    print(&format!("{adapter}\n{}", bench.figures.iter().map(line).collect::<String>()))
}
