//! What the worker adds to a finished picture of a flat world: trees and roads, and finer levels around the camera.

use std::sync::Arc;

use super::Event;
use super::worker::{Job, outermost};
use crate::Result;
use crate::capture::{self, Sources};
use crate::graph::{Program, Resolved};
use crate::view::{Dressing, Subject};

pub struct Surroundings {
    /// The revision and the output that they were made for.
    made_for: (u64, Option<String>),
    dressing: Arc<Dressing>,
    details: Vec<Arc<Subject>>,
}

impl Job<'_> {
    /// Sends what stands on `subject`, and any finer windows that are already known.
    pub(super) fn dress(&mut self, program: &Program, sources: Sources, subject: &Subject) -> Result<()> {
        let made_for = (self.request.revision, self.request.shown.clone());
        self.worker.surroundings.take_if(|known| known.made_for != made_for);
        if self.worker.surroundings.is_none() {
            let may_use = |node: &Resolved| self.health.can_run(outermost(&node.name));
            let dressing =
                capture::dressing(&mut self.worker.engine, program, sources, subject, &may_use, &self.control);
            let dressing = Arc::new(self.record_faults(dressing)?.unwrap_or_default());
            self.worker.surroundings = Some(Surroundings { made_for, dressing, details: Vec::new() });
        }
        self.send_surroundings();
        Ok(())
    }

    fn send_surroundings(&self) {
        if let Some(known) = &self.worker.surroundings {
            self.send(Event::Surroundings(known.dressing.clone(), known.details.clone()));
        }
    }

    /// Evaluates the windows that the camera needs, from coarse to fine, and sends each as it comes.
    pub(super) fn refine_around(&mut self, program: &Program, sources: Sources) -> Result<()> {
        let windows = &self.request.windows;
        let Some(known) = &mut self.worker.surroundings else { return Ok(()) };
        if known.details.len() > windows.len() {
            known.details.truncate(windows.len());
            self.send_surroundings();
        }
        for (index, grid) in windows.iter().enumerate() {
            let known = self.worker.surroundings.as_ref().and_then(|known| known.details.get(index));
            if known.is_some_and(|detail| detail.grid() == *grid) {
                continue;
            }
            self.allow_cancel()?;
            let detail = capture::window(&mut self.worker.engine, program, sources, *grid, &self.control);
            let (Some(detail), Some(known)) = (self.record_faults(detail)?, &mut self.worker.surroundings) else {
                break;
            };
            known.details.splice(index..known.details.len().min(index + 1), [Arc::new(detail)]);
            self.send_surroundings();
        }
        Ok(())
    }
}
