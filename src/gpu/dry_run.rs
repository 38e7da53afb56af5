//! Finds the GPU memory and the kernels that commands would need, without a GPU.

use std::sync::Arc;

use super::pool::{Pool, Shape};
use super::transfer::{BAND_BYTES, list_words, staging_band};
use super::{Args, Buffer, Commands, Field, Lease, Module, Modules, Source};
use crate::{Grid, Result};

/// Hands out fields and buffers that have a size but no memory, and ignores every other command.
#[derive(Default)]
pub struct DryRun {
    pool: Pool,
    /// Where shaders are parsed, if the run lists its kernels.
    modules: Option<Arc<Modules>>,
    kernels: Vec<Listed>,
}

/// A kernel that a dry run has dispatched.
pub struct Listed {
    pub module: Arc<Module>,
    pub entry: usize,
    /// The cost of one of its threads, which also tells how long it takes to compile.
    pub cost: f64,
}

impl DryRun {
    /// A dry run that also parses its shaders into `modules`, and lists its kernels.
    pub fn listing(modules: Arc<Modules>) -> Self {
        Self { modules: Some(modules), ..Self::default() }
    }

    /// Each kernel that was dispatched, in the order of first use.
    pub fn kernels(self) -> Vec<Listed> {
        self.kernels
    }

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

    fn wants_kernels(&self) -> bool {
        self.modules.is_some()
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

    fn module(&mut self, source: &Source, variant: &[u8], more: &dyn Fn() -> String) -> Result<Arc<Module>> {
        self.modules.clone().unwrap_or_default().get(source, variant, more)
    }

    fn dispatch(&mut self, module: &Arc<Module>, entry: &str, _: &mut Args, _: [u32; 2], cost: f64) -> Result<()> {
        let entry = module.entry(entry)?;
        if !self.kernels.iter().any(|known| (known.module.id, known.entry) == (module.id, entry)) {
            self.kernels.push(Listed { module: module.clone(), entry, cost });
        }
        Ok(())
    }
}
