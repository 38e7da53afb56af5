//! Watching and stopping an evaluation from outside it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

type Listener = Arc<dyn Fn(&Progress<'_>) + Send + Sync>;

/// Follows and stops an evaluation. Clones share one cancellation, so one can go to another thread.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    listener: Option<Listener>,
}

/// How far an evaluation has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The node that is running.
    pub node: &'a str,
    /// The resolution that it is running at.
    pub resolution: u32,
    /// The fraction of the whole evaluation that is done, from 0 to 1.
    pub fraction: f32,
}

impl Control {
    /// Calls `listener`, on the evaluating thread, as the work advances.
    pub fn on_progress(mut self, listener: impl Fn(&Progress<'_>) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Makes all work under this control stop with [`Error::Cancelled`] after its current batch.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn report(&self, progress: &Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
