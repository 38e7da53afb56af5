//! The worker's preview of a planet. It follows the camera, and sends the surface each time the surface changes.

use std::time::{Duration, Instant};

use super::worker::{Job, LONG_PROTECTION};
use super::{Event, Flight};
use crate::capture::Sources;
use crate::graph::Program;
use crate::{Planet, PlanetOptions, Result, gpu};

/// After an edit, the old planet stays in view until the new one is as detailed, but at most this long.
const LONGEST_WAIT: Duration = Duration::from_millis(400);
/// The time spent on new tiles before checking the camera again, on a real GPU and on a software adapter.
const STEPS: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(300)];

pub struct PlanetPreview {
    planet: Planet,
    /// The revision, the output and the sea setting that the planet was made for.
    made_for: (u64, Option<String>, bool),
    last_step: Instant,
}

impl Job<'_> {
    /// Refines the planet for the request's camera, until it is fine enough or another request comes.
    pub(super) fn fly(&mut self, program: &Program, sources: Sources, Flight { view, water }: Flight) -> Result<()> {
        let (made_for, is_software) = (
            (self.request.revision, self.request.shown.clone(), water),
            gpu::is_software(self.worker.engine.adapter()),
        );
        if self.worker.planet_preview.take_if(|planet_preview| planet_preview.made_for != made_for).is_some()
            || self.worker.planet_preview.is_none()
        {
            self.worker.shared.mailbox().protected_until = Some(Instant::now() + LONG_PROTECTION);
            let mut options = PlanetOptions::default().error(if is_software { 8.0 } else { 2.5 });
            options.water = water;
            let mut planet = Planet::of(&mut self.worker.engine, program.clone(), sources, options, &self.control)?;
            self.add_times(self.ran());
            let started = Instant::now();
            while started.elapsed() < LONGEST_WAIT
                && !planet.advance(&mut self.worker.engine, &view, f64::INFINITY, LONGEST_WAIT / 8, &self.control)?
            {
            }
            self.worker.planet_preview = Some(PlanetPreview { planet, made_for, last_step: Instant::now() });
        }
        let step = STEPS[usize::from(is_software)];
        while let Some(planet_preview) = &mut self.worker.planet_preview {
            let seconds =
                std::mem::replace(&mut planet_preview.last_step, Instant::now()).elapsed().min(2 * step).as_secs_f64();
            let is_settled =
                planet_preview.planet.advance(&mut self.worker.engine, &view, seconds, step, &self.control)?;
            let (scene, spare) =
                (planet_preview.planet.scene().clone(), STEPS[0].saturating_sub(planet_preview.last_step.elapsed()));
            self.send(Event::Planet(scene));
            if is_settled {
                break;
            }
            self.allow_cancel()?;
            std::thread::sleep(spare);
        }
        Ok(())
    }
}
