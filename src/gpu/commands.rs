//! The commands that a solver can give. A [`Recorder`] sends them to the GPU, and a [`DryRun`](super::DryRun) only
//! notes the memory and the kernels that they need.

use std::sync::Arc;

use super::{Args, Buffer, Field, Module, Recorder, Source, is_software};
use crate::{Grid, Result};

/// [`Recorder`] documents the methods that it has under the same names.
pub trait Commands {
    /// Whether only allocations matter. The caller should then skip slow work on the host and cut its loops short,
    /// but must still allocate as much as a real run could.
    fn is_dry_run(&self) -> bool;
    fn is_software(&self) -> bool;
    /// Whether the caller must assemble its shaders and dispatch them. A dry run that only counts memory skips that.
    fn wants_kernels(&self) -> bool {
        true
    }

    fn field(&mut self, grid: Grid) -> Result<Field>;
    fn buffer(&mut self, words: u64) -> Result<Buffer>;
    fn clear(&mut self, buffer: &Buffer, first_word: u32, words: u64);
    fn upload(&mut self, grid: Grid, samples: &[f32]) -> Result<Field>;
    fn upload_words(&mut self, words: &[u32]) -> Result<Buffer>;
    /// A dry run returns no samples.
    fn download(&mut self, field: &Field, grid: Grid) -> Result<Vec<f32>>;
    fn crop(&mut self, field: Field, grid: Grid) -> Result<Field>;
    fn paste(&mut self, source: &Field, window: Grid, target: &Field, at: [u32; 2]);
    fn submit(&mut self) -> Result<()>;

    /// See [`Modules::get`](super::Modules::get).
    fn module(&mut self, source: &Source, variant: &[u8], more: &dyn Fn() -> String) -> Result<Arc<Module>>;
    fn dispatch(
        &mut self,
        module: &Arc<Module>,
        entry: &str,
        args: &mut Args,
        threads: [u32; 2],
        cost: f64,
    ) -> Result<()>;

    /// A buffer of zeros.
    fn zeroed(&mut self, words: u64) -> Result<Buffer> {
        let buffer = self.buffer(words)?;
        self.clear(&buffer, 0, words);
        Ok(buffer)
    }
}

impl Commands for Recorder<'_> {
    fn is_dry_run(&self) -> bool {
        false
    }

    fn is_software(&self) -> bool {
        is_software(&self.gpu.info)
    }

    fn field(&mut self, grid: Grid) -> Result<Field> {
        Recorder::field(self, grid)
    }

    fn buffer(&mut self, words: u64) -> Result<Buffer> {
        Recorder::buffer(self, words)
    }

    fn clear(&mut self, buffer: &Buffer, first_word: u32, words: u64) {
        Recorder::clear(self, buffer, first_word, words);
    }

    fn upload(&mut self, grid: Grid, samples: &[f32]) -> Result<Field> {
        Recorder::upload(self, grid, samples)
    }

    fn upload_words(&mut self, words: &[u32]) -> Result<Buffer> {
        Recorder::upload_words(self, words)
    }

    fn download(&mut self, field: &Field, grid: Grid) -> Result<Vec<f32>> {
        Recorder::download(self, field, grid)
    }

    fn crop(&mut self, field: Field, grid: Grid) -> Result<Field> {
        Recorder::crop(self, field, grid)
    }

    fn paste(&mut self, source: &Field, window: Grid, target: &Field, at: [u32; 2]) {
        Recorder::paste(self, source, window, target, at);
    }

    fn submit(&mut self) -> Result<()> {
        Recorder::submit(self)
    }

    fn module(&mut self, source: &Source, variant: &[u8], more: &dyn Fn() -> String) -> Result<Arc<Module>> {
        self.gpu.modules.get(source, variant, more)
    }

    fn dispatch(
        &mut self,
        module: &Arc<Module>,
        entry: &str,
        args: &mut Args,
        threads: [u32; 2],
        cost: f64,
    ) -> Result<()> {
        Recorder::dispatch(self, module, entry, args, threads, cost)
    }
}
