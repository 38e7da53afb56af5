//! Encodes exports on several threads while more of them arrive.
//!
//! Rayon's threads would not do, since one that waits for its bands could start an export that needs its own lock.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError, mpsc};

use crate::{Error, Result};

/// Queues an item with its number. It waits while the encoders are busy, and fails once one of them has failed.
pub type Submit<'a, I> = dyn Fn(usize, I) -> Result<()> + Sync + 'a;

/// Calls `encode` on each item that `produce` submits, and returns the results in the order of the items' numbers.
pub fn run<I: Send, T: Send>(
    threads: usize,
    encode: impl Fn(usize, I) -> Result<T> + Sync,
    produce: impl FnOnce(&Submit<'_, I>) -> Result<()>,
) -> Result<Vec<T>> {
    // Only one item may queue, which bounds the memory used on the host.
    let (sender, ready) = mpsc::sync_channel(1);
    let ready = Mutex::new(Some(ready));
    let queue = || ready.lock().unwrap_or_else(PoisonError::into_inner);
    let encoder = || {
        let items = std::iter::from_fn(|| queue().as_ref()?.recv().ok());
        let encoded = items
            .map(|(number, item)| encode(number, item).map(|made| (number, made)).map_err(|error| (number, error)));
        // Closing the queue stops the producer.
        encoded.collect::<Result<Vec<_>, _>>().inspect_err(|_| drop(queue().take()))
    };
    std::thread::scope(|scope| {
        let encoders: Vec<_> = (0..threads).map(|_| scope.spawn(encoder)).collect();
        let produced = produce(&|number, item| sender.send((number, item)).map_err(|_| Error::Cancelled));
        drop(sender);
        let (mut results, mut errors) = (BTreeMap::new(), BTreeMap::new());
        for encoder in encoders {
            match encoder.join().unwrap_or_else(|panic| resume_unwind(panic)) {
                Ok(made) => results.extend(made),
                Err((number, error)) => _ = errors.insert(number, error),
            }
        }
        // An encoder's error stops the producer, so it is the root cause. Of several, the earliest item's is reported.
        errors.into_values().next().map_or(produced, Err).map(|()| results.into_values().collect())
    })
}
