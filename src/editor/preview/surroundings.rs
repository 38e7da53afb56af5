//! What the worker adds to a finished picture of a flat world: trees and roads, and finer levels around the camera.

use std::sync::Arc;

use super::Event;
use super::worker::{Job, outermost};
use crate::capture::{self, Sources};
use crate::editor::faults;
use crate::graph::{Program, Resolved};
use crate::view::{Dressing, Subject};
use crate::{Error, Result};

pub struct Surroundings {
    /// The revision and the output that they were made for.
    made_for: (u64, Option<String>),
    dressing: Arc<Dressing>,
    details: Vec<Arc<Subject>>,
}

impl Job<'_> {
    /// Sends what stands on `subject`, unless that is known.
    pub(super) fn dress(&mut self, program: &Program, sources: Sources, subject: &Subject) -> Result<()> {
        if self.worker.surroundings.is_none() {
            let may_use = |node: &Resolved| self.health.can_run(outermost(&node.name));
            let dressing =
                capture::dressing(&mut self.worker.engine, program, sources, subject, &may_use, &self.control);
            let dressing = Arc::new(self.record_faults(dressing)?.unwrap_or_default());
            let made_for = (self.request.revision, self.request.shown.clone());
            self.worker.surroundings = Some(Surroundings { made_for, dressing, details: Vec::new() });
            self.send_surroundings();
        }
        Ok(())
    }

    /// Follows a full picture with its surroundings if they are known, and otherwise drops those of the last picture.
    pub(super) fn resend_surroundings(&mut self) {
        self.worker.surroundings.take_if(|known| known.made_for != (self.request.revision, self.request.shown.clone()));
        self.send_surroundings();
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
            let detail = match capture::window(&mut self.worker.engine, program, sources, *grid, &self.control) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // The preview itself is sound, so no node is stopped.
                Err(error) => {
                    self.send(Event::DetailFault(faults::describe_error(&error)));
                    break;
                }
                Ok(detail) => detail,
            };
            let Some(known) = &mut self.worker.surroundings else { break };
            known.details.splice(index..known.details.len().min(index + 1), [Arc::new(detail)]);
            self.send_surroundings();
        }
        Ok(())
    }
}
