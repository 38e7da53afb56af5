//! Times the editor itself for `cuesta bench`, by running its frames with no window.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use eframe::egui_wgpu::{self, ScreenDescriptor};

use super::settings::SettingsPanel;
use super::{Editor, Graphics, files};
use crate::drawing::{Curve, Stroke, Strokes, Tool};
use crate::{Cache, Error, Fault, Graph, Node, Result, Value, World, gpu};

const PIXELS: [u32; 2] = [1920, 1080];
const SOFTWARE_PIXELS: [u32; 2] = [640, 400];
const MANY_NODES: usize = 200;
/// Longer than a software adapter needs to compile and run everything.
const PATIENCE: Duration = Duration::from_secs(300);

struct Bench {
    context: egui::Context,
    graphics: Graphics,
    editor: Editor,
    woken: mpsc::Receiver<()>,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn medians(pairs: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|which| median(pairs.iter().map(|pair| pair[which]).collect()))
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

impl Bench {
    /// Does all that the window's thread does for one frame, except drawing egui's triangles.
    fn frame(&mut self, events: Vec<egui::Event>) {
        let pixels = if self.editor.viewport.is_software { SOFTWARE_PIXELS } else { PIXELS };
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, pixels.map(|side| side as f32).into()));
        let mut output = self
            .context
            .run_ui(egui::RawInput { screen_rect, events, ..Default::default() }, |ui| self.editor.show(ui));
        let triangles = self.context.tessellate(std::mem::take(&mut output.shapes), 1.0);
        let (Graphics { device, queue, .. }, mut renderer) = (&self.graphics, self.graphics.renderer.write());
        for (id, images) in output.textures_delta.set.drain() {
            images.iter().for_each(|image| renderer.update_texture(device, queue, id, image));
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.update_buffers(
            device,
            queue,
            &mut encoder,
            &triangles,
            &ScreenDescriptor { size_in_pixels: pixels, pixels_per_point: 1.0 },
        );
        queue.submit([encoder.finish()]);
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));
    }

    /// Runs a frame whenever the editor asks for one, until `done`, and waits for the GPU to draw the last.
    fn run_until(&mut self, done: impl Fn(&Editor) -> bool) -> Result<()> {
        loop {
            self.woken.try_iter().for_each(drop);
            self.frame(Vec::new());
            if let Some(fault) = self.editor.model.results.health.faults.first() {
                return Err(fault.clone().into());
            }
            if done(&self.editor) {
                let submission_index = Some(self.graphics.queue.submit([]));
                let waited =
                    self.graphics.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(PATIENCE) });
                return waited.map(drop).map_err(|error| Error::Gpu(error.to_string()));
            }
            // egui wakes a window once for any number of requests, and may have done so during that frame.
            let _ = self.woken.recv_timeout(Duration::from_millis(if self.context.has_requested_repaint() {
                u64::from(self.editor.viewport.is_software) * 20
            } else {
                50
            }));
        }
    }

    fn open(&mut self, graph: Graph) -> Result<()> {
        self.editor.files.close_start();
        self.editor.replace_document(files::document(graph, true));
        self.run_until(|editor| !editor.model.results.is_busy && !editor.viewport.is_compiling())
    }

    /// The times from a new value of a parameter to the first picture and to the full one.
    fn time_to_picture(&mut self, node: &str, param: &str, value: Value) -> Result<[f64; 2]> {
        let (old, started) = (self.editor.viewport.subject(), Instant::now());
        self.editor.model.set(node, param, value);
        self.run_until(|editor| editor.viewport.subject().as_ref().map(Arc::as_ptr) != old.as_ref().map(Arc::as_ptr))?;
        let first = milliseconds(started);
        self.run_until(|editor| !editor.viewport.is_coarse)?;
        let full = milliseconds(started);
        self.run_until(|editor| !editor.model.results.is_busy).map(|()| [first, full])
    }

    /// The times from moving the summit of the example level to the first and the full picture of its last node.
    fn drag(&mut self, runs: usize) -> Result<[f64; 2]> {
        self.open(files::example(Some("level")))?;
        let (mut curves, span) = (self.editor.model.curves("plan", "curves").unwrap_or_default(), 4000.0);
        let moved = |_| {
            curves[0] = curves[0].transformed(glam::Affine2::from_translation(glam::Vec2::new(7.0, 3.0)), span);
            self.time_to_picture("plan", "curves", Curve::list_value(&curves))
        };
        Ok(medians(&(0..2 * runs).map(moved).collect::<Result<Vec<_>>>()?))
    }

    /// The time from a dab of `tool` to its picture, after `earlier` strokes.
    fn dab(&mut self, tool: Tool, resolution: u32, earlier: u32, runs: usize) -> Result<f64> {
        let stroke = |tool, number: u32, points: u32| {
            let start = [number * 7919 % 9000, number * 104_729 % 8999].map(|along| f64::from(along) - 4500.0);
            let points = (0..points).map(|step| [start[0] + 40.0 * f64::from(step), start[1]]).collect();
            Stroke { tool, radius: 300.0, strength: 0.1, falloff: 1.0, level: 0.0, points }
        };
        let mut strokes = Strokes::default();
        (0..earlier).for_each(|number| {
            strokes.push(stroke([Tool::Raise, Tool::Lower, Tool::Smooth][number as usize % 3], number, 12))
        });
        let mut graph = Graph::new(World::new([10_000.0; 2], resolution));
        graph
            .add("land", Node::new("noise"))
            .add("clay", Node::new("sculpt").input("height", "land").param("strokes", Value::Strokes(strokes.clone())));
        self.open(graph)?;
        self.editor.model.select(["clay".to_owned()].into());
        let mut dab = |points| {
            let mut longer = strokes.clone();
            longer.push(stroke(tool, earlier, points));
            self.time_to_picture("clay", "strokes", Value::Strokes(longer)).map(|[_, full]| full)
        };
        Ok(median((1..=4 * runs as u32).map(&mut dab).collect::<Result<_>>()?))
    }

    /// The time of a frame in which the pointer moves over a large graph that is entirely visible.
    fn crowded_frame(&mut self, runs: usize) -> Result<f64> {
        let mut graph = Graph::new(World::new([1000.0; 2], 33));
        for index in 0..MANY_NODES {
            let (name, source) = (format!("n{index}"), |back: usize| format!("n{}", index.saturating_sub(back)));
            graph.layout.insert(name.clone(), [(index % 25 * 200) as f64, (index / 25 * 130) as f64]);
            graph.add(
                name,
                if index == 0 {
                    Node::new("noise")
                } else {
                    Node::new("combine").param("mode", "max").input("a", source(1)).input("b", source(25))
                },
            );
        }
        self.open(graph)?;
        let mut timed = |step: u16| {
            let started = Instant::now();
            self.frame(vec![egui::Event::PointerMoved(egui::pos2(300.0 + 9.0 * f32::from(step), 850.0))]);
            milliseconds(started)
        };
        Ok(median((0..=20 * runs as u16).map(&mut timed).collect()))
    }
}

/// The name, resolution and milliseconds of each figure, as medians of `runs`.
pub fn bench(device: &wgpu::Device, queue: &wgpu::Queue, runs: usize) -> Result<Vec<(&'static str, u32, f64)>> {
    let folder = tempfile::tempdir().map_err(|error| Fault::new(format!("cannot make a temporary folder: {error}")))?;
    let renderer = egui_wgpu::Renderer::new(device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
    let graphics = Graphics {
        device: device.clone(),
        queue: queue.clone(),
        renderer: Arc::new(egui::mutex::RwLock::new(renderer)),
        budget: gpu::Budget::new(gpu::Limit::new(None, || gpu::default_budget(device))),
        build_cache: Cache::Memory,
    };
    let (context, (wake, woken)) = (egui::Context::default(), mpsc::channel());
    context.set_request_repaint_callback(move |_| wake.send(()).unwrap_or_default());
    let editor =
        Editor::new(&context, graphics.clone(), SettingsPanel::default(), None, folder.path().to_owned(), false)?;
    let mut bench = Bench { context, graphics, editor, woken };
    let mut island = files::example(Some("island"));
    if gpu::is_software(&device.adapter_info()) {
        island.world_mut().resolution = 65;
        island.set("valleys.feature_size", 10_000)?;
    }
    let resolution = island.world().resolution;
    bench.open(island)?;
    let changes = (0..runs)
        .map(|run| bench.time_to_picture("hills", "height", (1900.0 + run as f64).into()))
        .collect::<Result<Vec<_>>>()?;
    let [first, full] = medians(&changes);
    let earlier = if resolution < 1025 { 20 } else { 5000 };
    let mut figures = vec![
        ("editor: from a change to the first picture", resolution.min(257), first),
        ("editor: from a change to the full picture", resolution, full),
        ("editor: CPU time of a frame with 200 nodes", 33, bench.crowded_frame(runs)?),
        ("editor: a dab of raise, after many strokes", resolution, bench.dab(Tool::Raise, resolution, earlier, runs)?),
        (
            "editor: a dab of erosion, after many strokes",
            resolution,
            bench.dab(Tool::Erode, resolution, earlier, runs)?,
        ),
    ];
    if !bench.editor.viewport.is_software {
        let [first, full] = bench.drag(runs)?;
        figures.push(("editor: from dragging a shape to the first picture", 257, first));
        figures.push(("editor: from dragging a shape to the full picture", 1025, full));
    }
    Ok(figures)
}
