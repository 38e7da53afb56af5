//! How an [`Engine`](crate::Engine) is set up.

use std::path::PathBuf;

/// The settings of an [`Engine`](crate::Engine). None of them changes a result, except the adapter.
#[derive(Debug, Clone, Default)]
pub struct EngineOptions {
    pub(super) adapter: Option<String>,
    pub(super) require_gpu: bool,
    pub(super) memory: Option<u64>,
    pub(super) cache: Cache,
}

/// Where an engine keeps results for later evaluations.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cache {
    /// Nowhere: each field is freed after its last use.
    Off,
    /// In GPU memory.
    #[default]
    Memory,
    /// In GPU memory, and up to 8 GiB in this folder, which other processes may share.
    Disk(PathBuf),
}

impl EngineOptions {
    /// Takes the best adapter whose description holds `name`, in any letter case.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.adapter = Some(name.into());
        self
    }

    /// Whether to fail rather than fall back to a software adapter.
    pub fn require_gpu(mut self, required: bool) -> Self {
        self.require_gpu = required;
        self
    }

    /// The most bytes of GPU memory that fields, working buffers and the cache may take together.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Where results are kept.
    pub fn cache(mut self, cache: Cache) -> Self {
        self.cache = cache;
        self
    }
}
