//! Batches of commands, and how they are sent to the queue.
//!
//! wgpu checks and translates commands when their encoder is finished, which takes about as long as recording them. In
//! a run of small dispatches the two together take longer than the GPU does, so full batches are sent by another
//! thread.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::{Gpu, SUBMISSIONS, failed, guarded, wait_for};
use crate::Result;

/// The places in the background thread's queue. A batch takes as many as its share of a full batch's work, so the host
/// can record several light batches ahead, and a cancellation still waits for little work.
const QUEUE_PLACES: usize = 6;

#[derive(Default)]
pub struct Batch {
    pub encoder: Option<wgpu::CommandEncoder>,
    pub uniforms: Vec<u32>,
    /// The estimated cost, in samples of a simple pass.
    pub work: f64,
    pub dispatches: u32,
}

#[derive(Clone)]
struct Submitter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    uniforms: wgpu::Buffer,
    in_flight: Option<wgpu::SubmissionIndex>,
}

impl Submitter {
    /// Sends `batch`, and waits for the one before it, so that at most two are queued.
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

/// Sends batches to the queue, in order.
pub struct Sender {
    submitter: Submitter,
    has_one_context: bool,
    /// The background thread. While it runs, only it may submit.
    background: Option<(SyncSender<Batch>, JoinHandle<Result<Submitter>>)>,
}

impl Sender {
    pub fn new(gpu: &Gpu) -> Self {
        let (device, queue, uniforms) = (gpu.device.clone(), gpu.queue.clone(), gpu.uniforms.clone());
        let has_one_context = super::has_one_context(&gpu.info);
        Self { submitter: Submitter { device, queue, uniforms, in_flight: None }, has_one_context, background: None }
    }

    /// Passes `batch` to the background thread. If sending fails, a later call returns the error.
    pub fn send_in_background(&mut self, batch: Batch, full_work: f64) -> Result<()> {
        if self.has_one_context {
            return self.send(batch);
        }
        let (batches, _) = match &self.background {
            Some(background) => background,
            None => {
                let ((batches, waiting), mut submitter) = (sync_channel(QUEUE_PLACES), self.submitter.clone());
                let work = move || {
                    // An error scope covers only its own thread.
                    let device = submitter.device.clone();
                    waiting.iter().try_for_each(|batch| guarded(&device, || submitter.send(batch))).map(|()| submitter)
                };
                self.background.insert((batches, std::thread::Builder::new().spawn(work).map_err(failed)?))
            }
        };
        let empty = (0..((batch.work / full_work).min(1.0) * QUEUE_PLACES as f64) as usize).map(|_| Batch::default());
        std::iter::once(batch)
            .chain(empty)
            .try_for_each(|batch| batches.send(batch).ok())
            .map_or_else(|| self.join_background(), Ok)
    }

    /// Returns once `batch` and all earlier batches are on the queue.
    pub fn send(&mut self, batch: Batch) -> Result<()> {
        self.join_background()?;
        self.submitter.send(batch)
    }

    /// Waits for the GPU to finish every batch that was sent.
    pub fn wait(&mut self) -> Result<()> {
        self.join_background()?;
        wait_for(&self.submitter.device, self.submitter.in_flight.take())
    }

    fn join_background(&mut self) -> Result<()> {
        if let Some((batches, thread)) = self.background.take() {
            drop(batches);
            self.submitter = thread.join().map_err(|_| failed("it stopped answering"))??;
        }
        Ok(())
    }
}

impl Drop for Sender {
    /// Batches on the background thread must reach the queue before anyone else uses their buffers.
    fn drop(&mut self) {
        let _ = self.join_background();
    }
}
