//! The device, and what it takes to run compute shaders on it: pooled memory, kernels bound by
//! name, and batched submission. Nothing here knows of graphs.

mod adapter;
mod args;
mod batch;
mod kernel;
mod pool;
mod readback;
mod recorder;
mod source;
mod specialise;
mod timer;
mod transfer;

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

pub use adapter::{NO_ADAPTER, adapters, describe, is_software, open};
#[cfg(feature = "editor")]
pub use adapter::{best_first, device_descriptor, instance_descriptor};
pub use args::{Arg, Args};
pub use kernel::Module;
pub use pool::{Buffer, Field, Lease};
pub use readback::Readback;
pub use recorder::Recorder;
pub use source::{Source, Surface};

use crate::{Error, Result};

/// Room for the uniforms of one submission.
const UNIFORM_BYTES: u64 = 256 << 10;
/// Edited shaders leave old variants behind; past this many, all are compiled afresh.
const MAX_MODULES: usize = 512;

/// Read for each submission. Writing it holds them all back, as wgpu demands while a window is resized.
pub static SUBMISSIONS: RwLock<()> = RwLock::new(());

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    pub pool: pool::Pool,
    /// While this is there, each timed dispatch is added to it, with its milliseconds.
    pub profile: Option<Vec<(timer::Dispatch, f64)>>,
    modules: HashMap<blake3::Hash, Arc<Module>>,
    uniforms: wgpu::Buffer,
}

impl Gpu {
    /// Fields and working buffers together never take more than `budget` bytes.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, budget: Option<u64>) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = guarded(&device, || Ok(new_buffer(&device, UNIFORM_BYTES, usage)))?;
        let (info, limits) = (device.adapter_info(), device.limits());
        let pool = pool::Pool::new(budget);
        Ok(Self { device, queue, info, limits, pool, profile: None, modules: HashMap::new(), uniforms })
    }

    /// The compiled form of `source` with the code that `more` gives, made once for each text and `variant` of that.
    pub fn module(&mut self, source: &Source, variant: &str, more: impl FnOnce() -> String) -> Result<Arc<Module>> {
        let hash = source.key(variant);
        if let Some(module) = self.modules.get(&hash) {
            return Ok(module.clone());
        }
        let mut source = source.clone();
        source.add_generated(&more());
        let module = Arc::new(Module::new(&source)?);
        if self.modules.len() == MAX_MODULES {
            self.modules.clear();
        }
        self.modules.insert(hash, module.clone());
        Ok(module)
    }
}

pub fn new_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("cuesta"), size, usage, mapped_at_creation: false })
}

/// Runs `work`, turning what the device reports meanwhile into an error instead of a panic.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match errors.first() {
        Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::Gpu(
            "the GPU is out of memory; lower the resolution, or set --memory to what is free".to_owned(),
        )),
        Some(error) => Err(failed(error)),
        None => result,
    }
}

/// Waits for all that has been submitted.
pub fn finish(device: &wgpu::Device) -> Result<()> {
    poll(device, wgpu::PollType::wait_indefinitely())
}

/// Waits for a submission, if there is one.
pub fn wait_for(device: &wgpu::Device, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
    submission
        .map_or(Ok(()), |index| poll(device, wgpu::PollType::Wait { submission_index: Some(index), timeout: None }))
}

fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<()> {
    // wgpu panics when a wait finds the device lost.
    let polled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| device.poll(how)));
    polled.map_err(|_| failed("it stopped answering"))?.map(drop).map_err(failed)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    let words: Vec<_> = cause.to_string().split_whitespace().map(str::to_owned).collect();
    Error::Gpu(format!("the GPU failed or was lost: {}", words.join(" ")))
}
