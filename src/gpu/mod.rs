//! The device, and what it takes to run compute shaders on it: pooled memory, kernels bound by
//! name, and batched submission. Nothing here knows about graphs.

mod adapter;
mod args;
mod assignment;
mod batch;
mod budget;
mod card;
mod commands;
mod dry_run;
mod kernel;
mod lavapipe;
mod modules;
mod pipelines;
mod pool;
#[cfg(test)]
pub mod portability;
mod readback;
mod recorder;
mod source;
mod specialise;
#[cfg(test)]
mod tests;
mod timer;
mod transfer;
#[cfg(test)]
pub mod translation;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, RwLock};

pub use adapter::{Candidate, Choice, NO_ADAPTER, Started, adapters, describe, is_software};
#[cfg(feature = "editor")]
pub use adapter::{candidates, device_descriptor, instance_descriptor, open_device};
pub use args::{Arg, Args};
pub use budget::{Budget, Evict, Limit, Share};
pub use card::memory_of_device;
pub use commands::Commands;
pub use dry_run::{DryRun, Listed};
pub use kernel::Module;
pub use modules::{Modules, compilers};
pub use pipelines::{Bindings, DEPTH, Drawing, Pipelines, begin_drawing, mip_level};
pub use pool::{Buffer, Field, Lease};
pub use readback::Readback;
pub use recorder::Recorder;
pub use source::{Source, Surface};
pub use transfer::list_words;

use crate::{Error, Fault, FaultKind, Result};

/// Room for the uniforms of one submission.
const UNIFORM_BYTES: u64 = 512 << 10;

/// Each submission takes the read lock. The write lock blocks them all, which wgpu requires while a window is resized.
pub static SUBMISSIONS: RwLock<()> = RwLock::new(());

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    pub pool: pool::Pool,
    /// The pool's part of the memory budget.
    pub share: Share,
    /// Whether the same work is done many times, so that most idle resources will soon be needed again.
    pub repeats_itself: bool,
    /// Whether frames are being drawn on the same queue, so that work must be sent in shorter batches.
    pub yields: bool,
    /// While this is `Some`, each timed dispatch is added to it, with its time in milliseconds.
    pub profile: Option<Vec<(timer::Dispatch, f64)>>,
    pub modules: Arc<Modules>,
    uniforms: wgpu::Buffer,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, share: Share) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = guarded(&device, || Ok(new_buffer(&device, UNIFORM_BYTES, usage)))?;
        let (info, limits) = (device.adapter_info(), device.limits());
        Ok(Self {
            device,
            queue,
            info,
            limits,
            pool: share.pool(),
            share,
            repeats_itself: false,
            yields: false,
            profile: None,
            modules: Arc::default(),
            uniforms,
        })
    }
}

/// The memory budget on a device, if the user sets none.
pub fn default_budget(device: &wgpu::Device) -> u64 {
    budget::default_bytes(device.adapter_info().device_type, memory_of_device(device))
}

/// Whether only one thread at a time may use the device. That is so on OpenGL, where wgpu panics in a thread that has
/// waited for six seconds.
pub fn has_one_context(info: &wgpu::AdapterInfo) -> bool {
    info.backend == wgpu::Backend::Gl
}

/// A number that no other module, kernel or resource has. Later ones are greater.
fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn new_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("cuesta"), size, usage, mapped_at_creation: false })
}

/// Runs `work`. Any error that the device reports meanwhile is returned instead of causing a panic.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match errors.first() {
        Some(wgpu::Error::OutOfMemory { .. }) => {
            Err(Fault::new("the GPU is out of memory").with_kind(FaultKind::OutOfMemory).into())
        }
        Some(error) => Err(failed(error)),
        None => result,
    }
}

/// Waits for all submitted work.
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
