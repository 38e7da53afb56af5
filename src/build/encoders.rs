//! Encodes exports on several threads while more of them arrive.
//!
//! Rayon's threads would not do, since one that waits for its bands could start an export that needs its own lock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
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
    let (ready, first_failed) = (Mutex::new(ready), AtomicUsize::new(usize::MAX));
    let encode_one = |(number, item)| {
        let outcome = catch_unwind(AssertUnwindSafe(|| encode(number, item)));
        if !matches!(outcome, Ok(Ok(_))) {
            first_failed.fetch_min(number, Ordering::Relaxed);
        }
        (number, outcome)
    };
    // After a failure the queue is still emptied, so that the producer never waits in vain.
    let encoder = || -> Vec<_> {
        let items = std::iter::from_fn(|| ready.lock().unwrap_or_else(PoisonError::into_inner).recv().ok());
        items.filter(|(number, _)| *number < first_failed.load(Ordering::Relaxed)).map(encode_one).collect()
    };
    std::thread::scope(|scope| {
        let encoders: Vec<_> = (0..threads).map(|_| scope.spawn(encoder)).collect();
        let produced = produce(&|number, item| match first_failed.load(Ordering::Relaxed) {
            usize::MAX => sender.send((number, item)).map_err(|_| Error::Cancelled),
            _ => Err(Error::Cancelled),
        });
        drop(sender);
        let mut outcomes: Vec<_> = encoders.into_iter().flat_map(|encoder| unwrapped(encoder.join())).collect();
        outcomes.sort_by_key(|(number, _)| *number);
        // An encoder's error stops the producer, so it is the root cause and is reported first.
        let results = outcomes.into_iter().map(|(_, outcome)| unwrapped(outcome)).collect::<Result<_>>()?;
        produced.map(|()| results)
    })
}

fn unwrapped<T>(outcome: std::thread::Result<T>) -> T {
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fault;

    fn without_end(submit: &Submit<'_, ()>) -> Result<()> {
        (0..).try_for_each(|number| submit(number, ()))
    }

    #[test]
    fn the_earliest_error_stops_the_producer_and_is_reported() {
        let encode = |number, ()| if number < 5 { Ok(()) } else { Err(Fault::new(format!("item {number}")).into()) };
        for threads in 1..9 {
            assert_eq!(run(threads, encode, without_end).unwrap_err().to_string(), "item 5");
        }
    }

    #[test]
    #[should_panic(expected = "a bug")]
    fn a_panic_reaches_the_caller() {
        let _ = run(1, |_, ()| -> Result<()> { panic!("a bug") }, without_end);
    }
}
