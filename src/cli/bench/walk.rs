//! A run across `graphs/level.ron`, frame by frame. As in the editor, another thread evaluates the finer levels.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use glam::Vec2;

use super::{Bench, LARGE};
use crate::base::embedded;
use crate::capture::{self, Sources};
use crate::view::{Look, Quality, Renderer, Scenery, Subject};
use crate::{Control, Engine, EngineOptions, Fault, Graph, Grid, Result, gpu};

/// For the engine's fields and cache. With what the view takes, that is under 2 GiB.
const ENGINE_BYTES: u64 = 1400 << 20;
/// The run goes from the shore of the lake into the forest, in metres from the centre, while the camera turns twice.
const ROUTE: [Vec2; 2] = [Vec2::new(-150.0, -350.0), Vec2::new(150.0, 100.0)];
/// This spacing gives the level a million trees, once they also stand outside its forest.
const SPACING_M: f64 = 2.9;

impl Bench {
    pub(super) fn walk(&mut self) -> Result<()> {
        let (is_large, level) = (self.large == LARGE, embedded::examples().find(|(name, _)| *name == "level"));
        let text = level.unwrap_or_default().1.replace(r#", "density": "colors.trees""#, "");
        let mut graph = Graph::parse(if is_large { &text } else { SMALL })?;
        let (size, frames, cells, resolution) =
            if is_large { ([1920, 1080], 1800, 1024, 16_385) } else { ([32, 18], 4, 32, 65) };
        graph.world_mut().resolution = resolution;
        if is_large {
            graph.set("trees.spacing", SPACING_M)?;
        }
        let (device, queue) = (self.engine.gpu.device.clone(), self.engine.gpu.queue.clone());
        let mut engine =
            Engine::with_device(device.clone(), queue.clone(), EngineOptions::default().memory(ENGINE_BYTES))?;
        let (program, control, quality) =
            (&crate::build::checked(&graph)?, &Control::default(), Quality::suiting(engine.adapter()));
        let sources = Sources::named(program, "colors").map_err(Fault::new)?.at(quality);
        let mut scenery = Scenery::new(Arc::new(capture::evaluate(&mut engine, program, sources, cells, control)?));
        let dressing = capture::dressing(&mut engine, program, sources, &scenery.subject, &|_| true, control)?;
        let trees: usize = dressing.props.iter().map(|props| props.count()).sum();
        scenery.set_dressing(Arc::new(dressing));

        let (mut renderer, mut look) = (Renderer::new(&device, &queue, quality)?, Look::default());
        let (mut times, mut view_bytes) = (Vec::new(), 0);
        let ((ask, asked), (answer, answers)) = (mpsc::channel::<Vec<Grid>>(), mpsc::channel());
        let first_seconds = std::thread::scope(|scope| {
            let engine = &mut engine;
            scope.spawn(move || {
                let mut details: Vec<Arc<Subject>> = Vec::new();
                for windows in asked {
                    let mut detail = |grid| match details.iter().find(|known| known.grid() == grid) {
                        Some(known) => Ok(known.clone()),
                        None => capture::window(engine, program, sources, grid, control).map(Arc::new),
                    };
                    let found: Result<Vec<_>> = windows.into_iter().map(&mut detail).collect();
                    details = found.iter().flatten().cloned().collect();
                    let _ = answer.send(found);
                }
            });
            let (started, ask, mut windows, mut queued, mut is_waiting) =
                (Instant::now(), ask, Vec::new(), None, false);
            let mut first_seconds = 0.0;
            // The first two frames compile the shaders, and wait for the first windows.
            for number in 0..frames + 2 {
                let (begun, fraction) = (Instant::now(), number as f32 / frames as f32);
                (look.camera.bearing, look.camera.pitch, look.seconds) = (720.0 * fraction, 0.0, 30.0 * fraction);
                look.walk(ROUTE[0].lerp(ROUTE[1], fraction) / scenery.subject.span_m(), &scenery);
                let wanted = scenery.windows(&look.camera, size[1], quality, cells);
                if !is_waiting && wanted != windows {
                    is_waiting = ask.send(wanted.clone()).is_ok();
                    windows = wanted;
                }
                let found = if number == 0 && is_waiting { answers.recv().ok() } else { answers.try_recv().ok() };
                if let Some(details) = found {
                    scenery.set_details(details?);
                    is_waiting = false;
                }
                first_seconds = if number == 0 { started.elapsed().as_secs_f64() } else { first_seconds };
                renderer.draw_flat(&mut scenery, None, &look, size)?;
                gpu::wait_for(&device, queued.replace(queue.submit([])))?;
                view_bytes = view_bytes.max(scenery.bytes());
                times.push(begun.elapsed().as_secs_f64() * 1e3);
            }
            Ok::<_, crate::Error>(first_seconds)
        })?;
        self.add("walk: trees", resolution, trees as f64, "points", None);
        self.add("walk: the first finer levels", resolution, first_seconds, "s", None);
        self.add_frames(&format!("walk: at {}x{}", size[0], size[1]), resolution, times.split_off(2));
        let bytes = engine.gpu.pool.take_peak() + view_bytes + Renderer::bytes(quality, size);
        self.add("walk: peak memory", resolution, bytes as f64 / f64::from(1 << 20), "MiB", None);
        Ok(())
    }
}

/// What a software adapter walks on instead.
const SMALL: &str =
    r#"Graph(version: 1, world: (size: (1000, 1000), resolution: 65), nodes: {"colors": (kind: "noise")})"#;
