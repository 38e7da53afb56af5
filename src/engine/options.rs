//! How an [`Engine`](crate::Engine) is set up.

use std::path::PathBuf;

use crate::base::files::user_folder;
use crate::gpu::Choice;

/// The settings of an [`Engine`](crate::Engine). None of them changes a result, except the adapter.
#[derive(Debug, Clone, Default)]
pub struct EngineOptions {
    pub(super) choice: Choice,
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

impl Cache {
    /// The user's cache folder, which the command line and the editor share. Without one, GPU memory only.
    pub fn of_user() -> Self {
        user_folder("XDG_CACHE_HOME", directories::ProjectDirs::cache_dir).map_or(Self::Memory, Self::Disk)
    }
}

impl EngineOptions {
    /// Takes the best adapter whose description holds `name`, in any letter case.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.choice.name = Some(name.into());
        self
    }

    /// Whether to fail rather than fall back to a software adapter.
    pub fn require_gpu(mut self, required: bool) -> Self {
        self.choice.require_gpu = required;
        self
    }

    /// Takes one of the `assigned_cards`, a value of `CUDA_VISIBLE_DEVICES`, and a software adapter only by its name.
    pub(crate) fn farm_job(mut self, assigned_cards: Option<String>) -> Self {
        self.choice = Choice { is_farm_job: true, assigned_cards, ..self.choice };
        self
    }

    /// The most bytes of GPU memory that fields, working buffers and the cache may take together.
    /// Work that cannot fit is refused.
    ///
    /// The default follows the card's memory, such as 2.5 GiB of 4 GiB. Work that cannot fit the default passes it.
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
