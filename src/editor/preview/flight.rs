//! The worker's side of a planet: it follows the camera, and sends the surface each time that changes.

use std::time::{Duration, Instant};

use super::worker::{Job, LONG_SHELTER};
use super::{Event, Flight};
use crate::capture::Sources;
use crate::graph::Program;
use crate::{Planet, PlanetOptions, Result, gpu};

/// After a change, the last planet stays in view until the new one is as fine, or for this long.
const HELD_BACK: Duration = Duration::from_millis(400);
/// The time for new tiles between two looks at the camera, on a real GPU and on a software adapter.
const STEPS: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(300)];

pub struct Flown {
    planet: Planet,
    /// The revision, the output and the sea that it was made for.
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
        if self.worker.flown.take_if(|flown| flown.made_for != made_for).is_some() || self.worker.flown.is_none() {
            self.worker.shared.mailbox().sheltered_until = Some(Instant::now() + LONG_SHELTER);
            let mut options = PlanetOptions::default().error(if is_software { 8.0 } else { 2.5 });
            options.water = water;
            let mut planet = Planet::of(&mut self.worker.engine, program.clone(), sources, options, &self.control)?;
            self.add_times(self.ran());
            let started = Instant::now();
            while started.elapsed() < HELD_BACK
                && !planet.advance(&mut self.worker.engine, &view, f64::INFINITY, HELD_BACK / 8, &self.control)?
            {
            }
            self.worker.flown = Some(Flown { planet, made_for, last_step: Instant::now() });
        }
        let step = STEPS[usize::from(is_software)];
        while let Some(flown) = &mut self.worker.flown {
            let seconds = std::mem::replace(&mut flown.last_step, Instant::now()).elapsed().min(2 * step).as_secs_f64();
            let is_settled = flown.planet.advance(&mut self.worker.engine, &view, seconds, step, &self.control)?;
            let (scene, spare) = (flown.planet.scene().clone(), STEPS[0].saturating_sub(flown.last_step.elapsed()));
            self.send(Event::Planet(scene));
            if is_settled {
                break;
            }
            self.give_way()?;
            std::thread::sleep(spare);
        }
        Ok(())
    }
}
