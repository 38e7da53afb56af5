//! Runs long work on a thread of its own. The calling thread lets other Python threads run, passes progress on, and
//! handles Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use cuesta::Control;
use pyo3::prelude::*;

use crate::errors::Raise;

const POLL: Duration = Duration::from_millis(50);
/// As much as a main thread has. The shader compiler recurses deeply.
const STACK_BYTES: usize = 8 << 20;

/// Called with the fraction that is done and the name of the running node.
pub type Listener<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An exception from a signal handler or from `listener` cancels the work, and is raised once the work has stopped.
pub fn run<T: Send>(
    py: Python<'_>,
    listener: Listener<'_, '_>,
    work: impl FnOnce(&Control) -> cuesta::Result<T> + Send,
) -> PyResult<T> {
    let latest = Arc::new(Mutex::new((0.0, String::new())));
    let shared = latest.clone();
    let control = &Control::default().on_progress(move |now| *lock(&shared) = (now.fraction, now.node.to_owned()));
    let report = |fraction: Option<f32>| {
        let (done, node) = lock(&latest).clone();
        listener.map_or(Ok(()), |listener| listener.call1((fraction.unwrap_or(done), node)).map(drop))
    };
    let result = thread::scope(|scope| {
        // Nothing is sent. The channel closes when the work ends, even by a panic.
        let (running, ended) = mpsc::channel::<()>();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let _running = running;
            work(control)
        })?;
        let (ended, mut watched) = (Mutex::new(ended), Ok(()));
        while watched.is_ok() && py.detach(|| lock(&ended).recv_timeout(POLL)) == Err(RecvTimeoutError::Timeout) {
            watched = py.check_signals().and_then(|()| report(None));
        }
        if watched.is_err() {
            control.cancel();
        }
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        watched.and_then(|()| result.raise())
    })?;
    report(Some(1.0)).map(|()| result)
}
