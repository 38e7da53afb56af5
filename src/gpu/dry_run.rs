//! Counts the GPU memory that commands would take, without a GPU.

use std::sync::Arc;

use super::pool::{Pool, Shape};
use super::transfer::{BAND_BYTES, list_words, staging_band};
use super::{Args, Buffer, Commands, Field, Indirect, Lease, Module, Source};
use crate::{Grid, Result};

/// Hands out fields and buffers that have a size but no memory, and ignores every other command.
#[derive(Default)]
pub struct DryRun {
    pool: Pool,
}

impl DryRun {
    /// The most bytes that were in use at one time.
    pub fn peak_bytes(self) -> u64 {
        self.pool.take_peak()
    }

    /// Idle resources do not count, because a recorder frees them when memory is short.
    fn allocate(&mut self, shape: Shape) -> Arc<Lease> {
        while self.pool.release_oldest() {}
        self.pool.create_placeholder(shape)
    }
}

impl Commands for DryRun {
    fn is_dry_run(&self) -> bool {
        true
    }

    fn is_software(&self) -> bool {
        false
    }

    fn field(&mut self, grid: Grid) -> Result<Field> {
        Ok(Field::new(self.allocate(Shape::Texture(grid.size)), grid))
    }

    fn buffer(&mut self, words: u64) -> Result<Buffer> {
        Ok(Buffer(self.allocate(Shape::Storage(words * 4))))
    }

    fn clear(&mut self, _: &Buffer, _: u32, _: u64) {}

    fn upload(&mut self, grid: Grid, _: &[f32]) -> Result<Field> {
        self.field(grid)
    }

    fn upload_words(&mut self, words: &[u32]) -> Result<Buffer> {
        self.buffer(list_words(words.len()))
    }

    fn download(&mut self, _: &Field, grid: Grid) -> Result<Vec<f32>> {
        drop(self.allocate(staging_band(grid, BAND_BYTES).1));
        Ok(Vec::new())
    }

    fn crop(&mut self, _: Field, grid: Grid) -> Result<Field> {
        self.field(grid)
    }

    fn paste(&mut self, _: &Field, _: Grid, _: &Field, _: [u32; 2]) {}

    fn submit(&mut self) -> Result<()> {
        Ok(())
    }

    fn module(&mut self, source: &Source, _: &[u8], more: &dyn Fn() -> String) -> Result<Arc<Module>> {
        Module::new(source, &more()).map(Arc::new)
    }

    fn dispatch(&mut self, _: &Module, _: &str, _: &mut Args, _: [u32; 2], _: f64) -> Result<()> {
        Ok(())
    }

    fn dispatch_indirect(&mut self, _: &Module, _: &str, _: &mut Args, _: Indirect<'_>) -> Result<()> {
        Ok(())
    }
}
