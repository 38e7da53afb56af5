//! All that an engine keeps on the GPU between plans. Other engines on the same budget may evict it while it is unlocked.

use std::cell::RefCell;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::memory::MemoryCache;
use super::spill_store::SpillStore;
use crate::gpu::{Evict, Share};

/// Under a default budget the cache takes a quarter, or this much if that is more. Old results are seldom used again, so they
/// should not fill a large card that other programs need too.
const LEAST_DEFAULT_CACHE_BYTES: u64 = 2 << 30;

#[derive(Default)]
pub struct Caches {
    pub memory: RefCell<MemoryCache>,
    pub spill_store: RefCell<SpillStore>,
    pub keeps_results: bool,
}

impl Caches {
    /// Locks the caches for some work, and sizes them for the engine's present share of the budget.
    pub fn lock<'a>(caches: &'a Mutex<Self>, share: &Share) -> MutexGuard<'a, Self> {
        let mut caches = caches.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = share.bytes();
        caches.memory.get_mut().capacity = match share.strict_limit() {
            _ if !caches.keeps_results => 0,
            Some(_) => bytes,
            None => (bytes / 4).max(LEAST_DEFAULT_CACHE_BYTES).min(bytes),
        };
        caches
    }
}

impl Evict for Caches {
    fn evict(&mut self) -> bool {
        self.memory.get_mut().evict() || self.spill_store.get_mut().clear()
    }
}
