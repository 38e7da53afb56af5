//! The benchmarks of single nodes.

use std::time::Instant;

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use rayon::prelude::*;

use super::{Bench, LARGE, median, temporary_folder};
use crate::{Cache, Engine, EngineOptions, Graph, Node, Report, Result, World};

const WORLD_M: f64 = 10_000.0;

/// A graph with mountain noise as the node `land`, and the given node as `last`.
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
    fn measure(&mut self, graph: &Graph, figure: impl Fn(&Report) -> f64) -> Result<f64> {
        median(self.runs, || {
            self.engine.forget_results();
            self.engine.evaluate(graph, "last")?;
            Ok(figure(self.engine.report()))
        })
    }

    /// The memory that a new engine needs. One that repeats its work keeps more, to save allocating it.
    fn first_peak_bytes(&self, graph: &Graph) -> Result<f64> {
        let (device, queue) = (self.engine.gpu.device.clone(), self.engine.gpu.queue.clone());
        let mut engine = Engine::with_device(device, queue, EngineOptions::default().cache(Cache::Off))?;
        engine.evaluate(graph, "last")?;
        Ok(engine.report().peak_gpu_bytes as f64)
    }

    pub(super) fn noise(&mut self, texture_ms: f64) -> Result<()> {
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

    pub(super) fn droplets(&mut self) -> Result<()> {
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

    pub(super) fn thermal(&mut self, buffer_ms: f64) -> Result<()> {
        let large = self.large;
        // Such a low angle keeps nearly all the ground sliding, which is the slowest case.
        let graph = |sweeps| {
            on_land(large, Node::new("thermal").input("height", "land").param("angle", 10).param("sweeps", sweeps))
        };
        let few = self.measure(&graph(10), |report| last_ms(report, Some(large)))?;
        let many = self.measure(&graph(60), |report| last_ms(report, Some(large)))?;
        // A sweep reads surface, soil and rock, and writes surface and soil: 20 bytes to a copy's 8.
        self.add("thermal: one sweep", large, (many - few) / 50.0, "ms", Some(buffer_ms * 20.0 / 8.0));
        Ok(())
    }

    /// Times all levels and the noise in wall-clock time, since the host records thousands of dispatches.
    pub(super) fn erode(&mut self) -> Result<()> {
        let sizes =
            if self.large == LARGE { vec![self.medium, self.medium * 2 - 1, self.large] } else { vec![self.medium] };
        for resolution in sizes {
            let mut graph = on_land(resolution, Node::new("erode").input("height", "land"));
            if self.large < LARGE {
                graph.set("last.feature_size", WORLD_M)?;
            }
            if resolution == self.large {
                let bytes = self.first_peak_bytes(&graph)? / f64::from(resolution).powi(2);
                self.add("erode: peak memory", resolution, bytes, "bytes a cell", None);
            }
            let ms = self.measure(&graph, |report| report.seconds * 1e3)?;
            self.add("erode with its noise, by the clock", resolution, ms, "ms", None);
        }
        Ok(())
    }

    /// Makes land 32 times as fine.
    pub(super) fn refine(&mut self) -> Result<()> {
        for resolution in [self.medium, self.large] {
            let spacing = 32.0 * WORLD_M / f64::from(resolution - 1);
            let graph = on_land(resolution, Node::new("refine").input("height", "land").param("spacing", spacing));
            let ms = self.measure(&graph, |report| report.seconds * 1e3)?;
            self.add("refine with its noise, by the clock", resolution, ms, "ms", None);
        }
        Ok(())
    }

    /// Uses wall-clock time, since the host lays out what these kinds carve.
    pub(super) fn surveyed(&mut self) -> Result<()> {
        for node in [Node::new("rivers"), Node::new("glacier"), Node::new("coast").param("sea_level", 1100)] {
            let name = format!("{} with its noise, by the clock", node.kind);
            let ms =
                self.measure(&on_land(self.medium, node.input("height", "land")), |report| report.seconds * 1e3)?;
            self.add(&name, self.medium, ms, "ms", None);
        }
        Ok(())
    }

    /// Uses wall-clock time, since a run is many thousands of small dispatches.
    pub(super) fn stepped(&mut self, buffer_ms: f64) -> Result<()> {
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

    /// Times the example island, whose drawing is traced once and then cached.
    pub(super) fn sketch(&mut self) -> Result<()> {
        let folder = temporary_folder()?;
        crate::build::write_art("art/island.svg", &folder.path().join("graph.ron"))?;
        let picture = folder.path().join("art/island.svg").to_string_lossy().replace('$', "$$");
        let ms = self.measure(&on_land(self.medium, Node::new("sketch").param("path", picture)), |report| {
            report.seconds * 1e3
        })?;
        self.add("sketch of an island, by the clock", self.medium, ms, "ms", None);
        Ok(())
    }

    pub(super) fn chain(&mut self) -> Result<()> {
        let mut graph = on_land(self.large, Node::new("clamp").input("field", "n48"));
        for link in 0..49 {
            let before = if link == 0 { "land".to_owned() } else { format!("n{}", link - 1) };
            graph.add(format!("n{link}"), Node::new("combine").input("a", before).param("value", link));
        }
        let field_bytes = f64::from(self.large).powi(2) * 4.0;
        let fields = self.first_peak_bytes(&graph)? / field_bytes;
        self.add("chain of 50 simple nodes: peak memory", self.large, fields, "fields", None);
        Ok(())
    }

    /// Times nodes that each read one channel and write one.
    pub(super) fn simple_nodes(&mut self, texture_ms: f64) -> Result<()> {
        let fields = ["remap", "clamp", "threshold", "curve"].map(|kind| (kind, "field"));
        for (kind, input) in fields.into_iter().chain([("combine", "a"), ("height_mask", "height")]) {
            let graph = on_land(self.large, Node::new(kind).input(input, "land"));
            let ms = self.measure(&graph, |report| last_ms(report, None))?;
            self.add(kind, self.large, ms, "ms", Some(texture_ms));
        }
        Ok(())
    }
}
