//! Batches of commands, and how they are sent to the queue.
//!
//! wgpu checks and translates commands when their encoder is finished, which takes about as long as recording them. In
//! a run of small dispatches the two together take longer than the GPU does, so full batches are sent by another
//! thread.

use std::sync::mpsc;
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

/// The thread that sends full batches.
struct Background {
    /// Each batch goes with its number of places, which comes back through `freed` when the thread takes it.
    batches: mpsc::Sender<(Batch, usize)>,
    freed: mpsc::Receiver<usize>,
    taken_places: usize,
    thread: JoinHandle<Result<Submitter>>,
}

impl Background {
    fn start(mut submitter: Submitter) -> Result<Self> {
        let ((batches, waiting), (free, freed)) = (mpsc::channel(), mpsc::channel());
        let work = move || {
            // An error scope covers only its own thread.
            let device = submitter.device.clone();
            for (batch, places) in waiting {
                let _ = free.send(places);
                guarded(&device, || submitter.send(batch))?;
            }
            Ok(submitter)
        };
        Ok(Self { batches, freed, taken_places: 0, thread: std::thread::Builder::new().spawn(work).map_err(failed)? })
    }

    /// Queues a batch, and waits while the queue is overfull. Gives `None` if the thread has ended.
    fn queue(&mut self, batch: Batch, places: usize) -> Option<()> {
        self.batches.send((batch, places)).ok()?;
        self.taken_places += places;
        while self.taken_places > QUEUE_PLACES {
            self.taken_places -= self.freed.recv().ok()?;
        }
        Some(())
    }
}

/// Sends batches to the queue, in order.
pub struct Sender {
    submitter: Submitter,
    has_one_context: bool,
    /// The background thread. While it runs, only it may submit.
    background: Option<Background>,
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
        let background = match &mut self.background {
            Some(background) => background,
            None => self.background.insert(Background::start(self.submitter.clone())?),
        };
        let places = 1 + ((batch.work / full_work).min(1.0) * QUEUE_PLACES as f64) as usize;
        background.queue(batch, places).map_or_else(|| self.join_background(), Ok)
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
        if let Some(Background { batches, thread, .. }) = self.background.take() {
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
