//! The parsed shaders of one device, which several threads may ask for at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use once_cell::sync::OnceCell;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Module, Source};
use crate::Result;

/// Editing a shader leaves old variants behind, so the cache is emptied when it has this many.
const MAX_MODULES: usize = 512;

/// New threads to compile shaders before they are needed. A driver can take a second over one shader, and in a shared
/// pool that would hold up other work.
pub fn compilers() -> Option<ThreadPool> {
    ThreadPoolBuilder::new().build().ok()
}

#[derive(Default)]
pub struct Modules(Mutex<HashMap<blake3::Hash, Arc<OnceCell<Arc<Module>>>>>);

impl Modules {
    /// Parses `source` with the code from `more` appended, and caches the result. `variant` must identify that code,
    /// since `more` is called only on a cache miss.
    pub fn get(
        &self,
        source: &Source,
        variant: impl AsRef<[u8]>,
        more: impl FnOnce() -> String,
    ) -> Result<Arc<Module>> {
        let key = source.key(variant.as_ref());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MAX_MODULES && !known.contains_key(&key) {
            known.clear();
        }
        let cell = known.entry(key).or_default().clone();
        drop(known);
        cell.get_or_try_init(|| Module::new(source, &more()).map(Arc::new)).cloned()
    }
}
