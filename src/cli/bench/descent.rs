//! A flight from orbit to the ground of `graphs/planet.ron`, frame by frame.

use std::time::Instant;

use glam::DVec2;

use super::{Bench, LARGE};
use crate::base::embedded;
use crate::planet::Pose;
use crate::view::{Look, Quality, Renderer};
use crate::{Control, Engine, EngineOptions, Graph, Planet, PlanetOptions, Result};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// The memory for the engine's fields and cache, the tiles and the picture together. It is a little under 1 GiB, to
/// leave room for allocations that are not counted.
const BUDGET: u64 = 960 << 20;
/// In this last fraction of the frames, the camera stands on the ground and turns a full circle.
const STANDING_FRACTION: f64 = 1.0 / 6.0;

impl Bench {
    pub(super) fn descent(&mut self) -> Result<()> {
        let mut graph = Graph::parse(embedded::examples().find(|(name, _)| *name == "planet").unwrap_or_default().1)?;
        let (size, frames) = if self.large == LARGE { ([1920, 1080], 1800) } else { ([32, 18], 12) };
        if self.large < LARGE {
            graph.world_mut().resolution = 9;
        }
        let (device, queue) = (self.engine.gpu.device.clone(), self.engine.gpu.queue.clone());
        let drawn_bytes = Renderer::bytes(Quality::suiting(self.engine.adapter()), size);
        let mut engine = Engine::with_device(device, queue, EngineOptions::default().memory(BUDGET - drawn_bytes))?;
        let (shot, resolution) = (&graph.shot, graph.world().resolution);
        let mut planet =
            Planet::new(&mut engine, &graph, shot.node.as_deref().unwrap_or_default(), PlanetOptions::default())?;
        let (land, peak) = (planet.scene().land.clone(), engine.gpu.pool.take_peak());
        let [latitude, longitude] = [shot.latitude, shot.longitude].map(Option::unwrap_or_default);
        let (ground, top) = (land.surface(planet.height(&mut engine, latitude, longitude)?), 1.7 * land.planet.radius);
        let pose_at = |fraction: f64| {
            let altitude = top.powf(1.0 - (fraction / (1.0 - STANDING_FRACTION)).min(1.0));
            let [latitude, longitude] =
                land.planet.degrees(land.planet.beside(latitude, longitude, DVec2::new(0.0, -0.3 * (altitude - 1.0))));
            let bearing = 360.0 * (fraction - 1.0 + STANDING_FRACTION).max(0.0) / STANDING_FRACTION;
            Pose {
                latitude,
                longitude,
                height: ground + altitude,
                bearing,
                pitch: Pose::usual_pitch(&land.planet, altitude),
            }
        };
        let mut look = Look::default();
        look.light(shot);
        // Load the first view before timing, as a game would behind a loading screen.
        planet.settle(&mut engine, &pose_at(0.0).viewpoint(&land.planet, size), &Control::default())?;
        planet.draw(&engine, &crate::Sky::of(&look, &pose_at(0.0)))?;
        // As in a game, a frame ends when the GPU has finished the one before.
        let mut queued = None;
        let mut frame = |fraction: f64| {
            let (started, pose) = (Instant::now(), pose_at(fraction));
            let is_settled = planet.update(&mut engine, &pose.viewpoint(&land.planet, size), FRAME_SECONDS)?;
            planet.draw(&engine, &crate::Sky::of(&look, &pose))?;
            crate::gpu::wait_for(&engine.gpu.device, queued.replace(engine.gpu.queue.submit([])))?;
            Ok::<_, crate::Error>((started.elapsed().as_secs_f64() * 1e3, is_settled))
        };
        frame(0.0)?;
        let times = (1..=frames)
            .map(|number| Ok(frame(f64::from(number) / f64::from(frames))?.0))
            .collect::<Result<Vec<_>>>()?;
        let mut behind = 0;
        while self.large == LARGE && !frame(1.0)?.1 {
            behind += 1;
        }
        self.add_frames(&format!("planet: a descent at {}x{}", size[0], size[1]), resolution, times);
        self.add("planet: frames to settle at its end", resolution, behind.into(), "frames", None);
        let bytes = peak.max(engine.gpu.pool.take_peak()) + drawn_bytes;
        self.add("planet: peak memory", resolution, bytes as f64 / f64::from(1 << 20), "MiB", None);
        Ok(())
    }
}
