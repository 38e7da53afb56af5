//! The commands of one submission, and their way to the queue.
//!
//! wgpu checks and translates commands when their encoder is finished, which takes about as long as recording them. In a
//! run of small dispatches the two together take longer than the GPU does, so full batches are sent by another thread.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::{Gpu, SUBMISSIONS, failed, guarded, wait_for};
use crate::Result;

#[derive(Default)]
pub struct Batch {
    pub encoder: Option<wgpu::CommandEncoder>,
    pub uniforms: Vec<u32>,
    /// In samples of a simple pass.
    pub work: f64,
    pub dispatches: u32,
}

#[derive(Clone)]
struct Line {
    device: wgpu::Device,
    queue: wgpu::Queue,
    uniforms: wgpu::Buffer,
    in_flight: Option<wgpu::SubmissionIndex>,
}

impl Line {
    /// Sends `batch`, and waits for the one before it, so that two at most are queued.
    fn send(&mut self, batch: Batch) -> Result<()> {
        let Some(encoder) = batch.encoder else { return Ok(()) };
        if !batch.uniforms.is_empty() {
            self.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&batch.uniforms));
        }
        let (commands, allowed) = (encoder.finish(), SUBMISSIONS.read());
        let before = self.in_flight.replace(self.queue.submit([commands]));
        drop(allowed);
        wait_for(&self.device, before)
    }
}

/// Sends batches in the order in which it gets them.
pub struct Sender {
    line: Line,
    /// OpenGL takes one thread at a time, and wgpu panics in one that has waited for six seconds.
    has_one_context: bool,
    /// While this thread runs, it has the line.
    helper: Option<(SyncSender<Batch>, JoinHandle<Result<Line>>)>,
}

impl Sender {
    pub fn new(gpu: &Gpu) -> Self {
        let (device, queue, uniforms) = (gpu.device.clone(), gpu.queue.clone(), gpu.uniforms.clone());
        let has_one_context = gpu.info.backend == wgpu::Backend::Gl;
        Self { line: Line { device, queue, uniforms, in_flight: None }, has_one_context, helper: None }
    }

    /// Has `batch` sent soon. A failure comes back from a later call.
    pub fn hand_over(&mut self, batch: Batch) -> Result<()> {
        if self.has_one_context {
            return self.send(batch);
        }
        let (batches, _) = match &self.helper {
            Some(helper) => helper,
            None => {
                let ((batches, waiting), mut line) = (sync_channel(0), self.line.clone());
                let work = move || {
                    // An error scope holds for one thread.
                    let device = line.device.clone();
                    waiting.iter().try_for_each(|batch| guarded(&device, || line.send(batch))).map(|()| line)
                };
                self.helper.insert((batches, std::thread::Builder::new().spawn(work).map_err(failed)?))
            }
        };
        batches.send(batch).or_else(|_| self.catch_up())
    }

    /// Returns once `batch` and all before it are on the queue.
    pub fn send(&mut self, batch: Batch) -> Result<()> {
        self.catch_up()?;
        self.line.send(batch)
    }

    /// Waits for the GPU to finish all that was sent.
    pub fn wait(&mut self) -> Result<()> {
        self.catch_up()?;
        wait_for(&self.line.device, self.line.in_flight.take())
    }

    fn catch_up(&mut self) -> Result<()> {
        if let Some((batches, thread)) = self.helper.take() {
            drop(batches);
            self.line = thread.join().map_err(|_| failed("it stopped answering"))??;
        }
        Ok(())
    }
}

impl Drop for Sender {
    /// What was handed over must be queued before anyone else uses its buffers.
    fn drop(&mut self) {
        let _ = self.catch_up();
    }
}
