//! A run across `graphs/level.ron`, frame by frame. As in the editor, another thread evaluates the finer levels.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use glam::Vec2;

use super::{Bench, LARGE};
use crate::base::embedded;
use crate::capture::{self, Sources};
use crate::gpu::{self, Budget, Limit};
use crate::view::{Look, Quality, Renderer, Scenery, Subject};
use crate::{Cache, Control, Engine, Fault, Graph, Grid, Result};

/// The budget for the engine's fields and cache. As with a default budget, a step that needs more gets it.
const ENGINE_BYTES: u64 = 1400 << 20;
/// The run goes from the shore of the lake up the valley, in metres from the centre, while the camera turns twice.
const ROUTE: [Vec2; 2] = [Vec2::new(-150.0, -350.0), Vec2::new(-50.0, -60.0)];
/// This spacing gives the level a million trees, once they also stand outside its forest.
const SPACING_M: f64 = 2.78;
/// What a software adapter walks on instead.
const SMALL: &str =
    r#"Graph(version: 1, world: (size: (1000, 1000), resolution: 65), nodes: {"colors": (kind: "noise")})"#;

/// The windows so far, whether they are all that were asked for, and the engine's peak memory in making the last.
type Answer = Result<(Vec<Arc<Subject>>, bool, u64)>;

/// Answers each list of windows, one window at a time.
fn serve(
    asked: mpsc::Receiver<Vec<Grid>>,
    answers: &mpsc::Sender<Answer>,
    mut evaluate: impl FnMut(Grid) -> Result<(Subject, u64)>,
) {
    let mut details: Vec<Arc<Subject>> = Vec::new();
    for windows in asked {
        details.truncate(windows.len());
        for (index, grid) in windows.into_iter().enumerate() {
            if details.get(index).is_none_or(|known| known.grid() != grid) {
                let answer = evaluate(grid).map(|(detail, peak)| {
                    details.splice(index..details.len().min(index + 1), [Arc::new(detail)]);
                    (details.clone(), false, peak)
                });
                let _ = answers.send(answer);
            }
        }
        let _ = answers.send(Ok((details.clone(), true, 0)));
    }
}

impl Bench {
    pub(super) fn walk(&mut self) -> Result<()> {
        let (is_large, level) = (self.large == LARGE, embedded::examples().find(|(name, _)| *name == "level"));
        let text = level.unwrap_or_default().1.replace(r#", "density": "colors.trees""#, "");
        let mut graph = Graph::parse(if is_large { &text } else { SMALL })?;
        let (size, frames, cells, resolution) =
            if is_large { ([1920, 1080], 2400, 1024, 16_385) } else { ([32, 18], 4, 32, 65) };
        graph.world_mut().resolution = resolution;
        if is_large {
            graph.set("trees.spacing", SPACING_M)?;
        }
        let (device, queue) = (self.engine.gpu.device.clone(), self.engine.gpu.queue.clone());
        let budget = Budget::new(Limit::new(None, || ENGINE_BYTES));
        let mut engine = Engine::sharing(device.clone(), queue.clone(), Cache::Memory, &budget, 1)?;
        let (program, control, quality) =
            (&crate::build::checked(&graph)?, &Control::default(), Quality::suiting(engine.adapter()));
        let sources = Sources::named(program, "colors").map_err(Fault::new)?.at(quality);
        let mut scenery = Scenery::new(Arc::new(capture::evaluate(&mut engine, program, sources, cells, control)?));
        let dressing = capture::dressing(&mut engine, program, sources, &scenery.subject, &|_| true, control)?;
        let name = format!("walk, {} trees", dressing.props.iter().map(|props| props.count()).sum::<usize>());
        scenery.set_dressing(Arc::new(dressing));

        let (mut renderer, mut look) = (Renderer::new(&device, &queue, quality)?, Look::default());
        let ((ask, asked), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        let evaluate = move |grid| {
            Ok((capture::window(&mut engine, program, sources, grid, control)?, engine.gpu.pool.take_peak()))
        };
        let (mut times, mut bytes, mut first_seconds) = (Vec::new(), 0, None);
        std::thread::scope(|scope| {
            scope.spawn(move || serve(asked, &answer, evaluate));
            let (started, ask, mut windows, mut queued, mut is_waiting) =
                (Instant::now(), ask, Vec::new(), None, false);
            // The run starts once the first windows have all come.
            while times.len() < frames {
                let (begun, fraction) = (Instant::now(), times.len() as f32 / frames as f32);
                (look.camera.bearing, look.camera.pitch, look.seconds) = (720.0 * fraction, 0.0, 60.0 * fraction);
                look.walk(ROUTE[0].lerp(ROUTE[1], fraction) / scenery.subject.span_m(), &scenery);
                let wanted = scenery.windows(&look.camera, size[1], quality, cells);
                if !is_waiting && wanted != windows {
                    (is_waiting, windows) = (ask.send(wanted.clone()).is_ok(), wanted);
                }
                let is_starting = first_seconds.is_none() && is_waiting;
                if let Some(found) = if is_starting { answers.recv().ok() } else { answers.try_recv().ok() } {
                    let (details, is_done, peak) = found?;
                    bytes = bytes.max(peak + scenery.bytes());
                    scenery.set_details(details);
                    is_waiting = !is_done;
                }
                renderer.draw_flat(&mut scenery, None, &look, size)?;
                // As in a game, a frame ends when the GPU has finished the one before.
                gpu::wait_for(&device, queued.replace(queue.submit([])))?;
                bytes = bytes.max(budget.held_bytes() + scenery.bytes());
                times.extend(first_seconds.map(|_| begun.elapsed().as_secs_f64() * 1e3));
                first_seconds = first_seconds.or((!is_waiting).then(|| started.elapsed().as_secs_f64()));
            }
            Ok::<_, crate::Error>(())
        })?;
        self.add(&format!("{name}: the first finer levels"), resolution, first_seconds.unwrap_or_default(), "s", None);
        self.add_frames(&format!("{name}: {}x{}", size[0], size[1]), resolution, times);
        let bytes = bytes + Renderer::bytes(quality, size);
        self.add(&format!("{name}: peak memory"), resolution, bytes as f64 / f64::from(1 << 20), "MiB", None);
        Ok(())
    }
}
