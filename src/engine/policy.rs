//! The ways in which an [`Evaluation`](super::Evaluation) can run. None of them changes a result.

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    /// Whether each batch is waited for. Only then are its steps timed, checked for NaN, reported and cached on disk.
    pub waits: bool,
    pub caching: Caching,
    /// Whether textures may be larger than their grids, so that the pool soon has every size that is asked for.
    pub pads_textures: bool,
    pub sharing: Sharing,
}

/// Which results go into the engine's cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    /// All of them, except that a long build keeps only whole levels.
    All,
    /// Whole levels, and windows that are coarser than the targets. Neighbouring targets share those.
    Coarser,
    /// None, and the cache is not read either, because the results differ from what their keys describe.
    Bypassed,
}

/// How an evaluation works with other processes, through the disk cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Off,
    /// It computes only the coarse levels, which every process needs, and delivers nothing.
    Prepare,
    /// It computes no block that another process has computed or is computing.
    Work,
}

impl Policy {
    /// For previews and builds.
    pub const COMPLETE: Self = Self { waits: true, caching: Caching::All, pads_textures: false, sharing: Sharing::Off };
    /// For many small requests that must never hold up a frame, such as a planet's tiles.
    pub const STREAM: Self = Self { waits: false, caching: Caching::Coarser, pads_textures: true, ..Self::COMPLETE };
    /// For the outputs of a simulation that is stepped or steered by its caller.
    pub const LIVE: Self = Self { waits: false, caching: Caching::Bypassed, ..Self::COMPLETE };
}
