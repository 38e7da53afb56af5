//! Records dispatches and submits them in short batches, within the memory budget.
//!
//! Desktops reset a GPU that stalls for two seconds, and a user wants to cancel sooner than that.
//! Batching decides only when work is sent, never what is computed.

use std::sync::Arc;
use std::time::Instant;

use super::batch::{Batch, Sender};
use super::budget::NoRoom;
use super::kernel::{Kernel, Slot, missing};
use super::pool::{Lease, Shape};
use super::timer::{Dispatch, Timer};
use super::{Arg, Args, Buffer, Commands, Field, Gpu, Module, UNIFORM_BYTES, guarded, is_software};
use crate::base::error::bytes;
use crate::{Control, Error, Fault, FaultKind, Grid, Result};

/// Work is counted in samples of a simple pass. These amounts take about 10 ms on a modest card,
/// and about 50 ms on a software adapter.
const BATCH_WORK: f64 = 1.5e8;
const SOFTWARE_BATCH_WORK: f64 = 2e6;
/// Between the frames of a moving camera, batches are this much of that.
const YIELDING_SHARE: f64 = 0.125;
/// Sending small batches early lets the GPU run while the host records the next.
const BATCH_DISPATCHES: u32 = 128;
/// Idle resources beyond this are freed before a new one is created.
const IDLE_BYTES: u64 = 96 << 20;
/// The same when the work has been done before, so that most idle resources will soon be needed again.
const REPEATING_IDLE_BYTES: u64 = 1536 << 20;

pub struct Recorder<'a> {
    pub gpu: &'a mut Gpu,
    pub control: Control,
    /// Whether this is one of a stream of small requests. Steps are then not timed, and textures are padded to a few
    /// standard sizes, so that the pool can soon serve every request.
    pub is_streaming: bool,
    /// Evicts one cached result, and returns whether there was one.
    evict: &'a dyn Fn() -> bool,
    pass: Option<wgpu::ComputePass<'static>>,
    batch: Batch,
    sender: Sender,
    /// The ids and the offsets of the last dispatch, kept to save allocating them.
    key: Vec<u64>,
    offsets: Vec<u32>,
    /// Created at the first step. If no timer is available, the host waits for each step and times it.
    timer: Option<Timer>,
    step: Option<(usize, Instant)>,
    milliseconds: Vec<f64>,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a mut Gpu, control: &Control, evict: &'a dyn Fn() -> bool) -> Self {
        Self {
            timer: None,
            sender: Sender::new(gpu),
            gpu,
            control: control.clone(),
            is_streaming: false,
            evict,
            pass: None,
            batch: Batch::default(),
            key: Vec::new(),
            offsets: Vec::new(),
            step: None,
            milliseconds: Vec::new(),
        }
    }

    /// Starts timing a new step. Steps are numbered from 0.
    pub fn begin_step(&mut self) -> Result<()> {
        if !self.is_streaming {
            self.end_step()?;
            self.timer = self.timer.take().or_else(|| Timer::new(&self.gpu.device));
            self.step = Some((self.milliseconds.len(), Instant::now()));
        }
        self.milliseconds.push(0.0);
        Ok(())
    }

    fn end_step(&mut self) -> Result<()> {
        self.pass = None;
        if let (Some((step, started)), None) = (self.step.take(), &self.timer) {
            self.wait()?;
            self.milliseconds[step] = started.elapsed().as_secs_f64() * 1e3;
        }
        Ok(())
    }

    /// Waits for all work, and returns the milliseconds that each step took.
    pub fn take_times(&mut self) -> Result<Vec<f64>> {
        self.end_step()?;
        self.read_timer()?;
        self.timer = None;
        Ok(std::mem::take(&mut self.milliseconds))
    }

    /// Waits for the passes so far, and adds their times to their steps.
    fn read_timer(&mut self) -> Result<()> {
        let Some(mut timer) = self.timer.take() else { return Ok(()) };
        // Once the passes have ended, the copy does not rely on the back end to order it after their timestamps.
        self.wait()?;
        let device = self.gpu.device.clone();
        if let Some(resolved) = timer.resolve(&device, self.encoder()) {
            let (words, period) = (self.read_small(&resolved)?, self.gpu.queue.get_timestamp_period());
            for ((step, dispatch), time) in timer.read(&words, period) {
                self.milliseconds[step] += time;
                if let (Some(profile), Some(dispatch)) = (&mut self.gpu.profile, dispatch) {
                    profile.push((dispatch, time));
                }
            }
        }
        self.timer = Some(timer);
        Ok(())
    }

    /// A field with unknown contents.
    pub fn field(&mut self, grid: Grid) -> Result<Field> {
        let is_rounded = self.is_streaming && grid.size.iter().all(|side| (3..=1024).contains(side));
        let size = grid
            .size
            .map(|side| if is_rounded { side.next_multiple_of(if side > 256 { 64 } else { 128 }) } else { side });
        Ok(Field { grid, ..self.exact_field(Grid { size, ..grid })? })
    }

    /// A field with unknown contents, whose texture is never padded.
    pub fn exact_field(&mut self, grid: Grid) -> Result<Field> {
        Ok(Field::new(self.allocate(Shape::Texture(grid.size))?, grid))
    }

    /// A buffer of 4-byte words with unknown contents.
    pub fn buffer(&mut self, words: u64) -> Result<Buffer> {
        let limit = self.gpu.limits.max_storage_buffer_binding_size.min(self.gpu.limits.max_buffer_size);
        if words * 4 > limit {
            let message = format!(
                "it needs a buffer of {}, more than this adapter's limit of {}; lower the resolution",
                bytes(words * 4),
                bytes(limit)
            );
            return Err(Error::Gpu(message));
        }
        self.allocate(Shape::Storage(words * 4)).map(Buffer)
    }

    pub fn zeroed(&mut self, words: u64) -> Result<Buffer> {
        Commands::zeroed(self, words)
    }

    pub fn clear(&mut self, buffer: &Buffer, first_word: u32, words: u64) {
        self.encoder().clear_buffer(buffer.raw(), u64::from(first_word) * 4, Some(words * 4));
    }

    pub(super) fn allocate(&mut self, shape: Shape) -> Result<Arc<Lease>> {
        let most_idle = if self.gpu.repeats_itself { REPEATING_IDLE_BYTES } else { IDLE_BYTES };
        loop {
            let Gpu { pool, share, device, .. } = &*self.gpu;
            if let Some(lease) = pool.reuse(shape) {
                return Ok(lease);
            }
            let (idle, is_past_share) = (pool.idle_bytes(), pool.bytes() + shape.bytes() > share.bytes());
            if idle > most_idle || (is_past_share && idle > 0) {
                self.release_idle()?;
                continue;
            }
            if is_past_share && (self.evict)() {
                continue;
            }
            match share.with_room(shape.bytes(), || pool.create(device, shape)) {
                Ok(Ok(lease)) => return Ok(lease),
                // The card may have less memory free than the budget allows, or other engines may hold the rest.
                _ if idle > 0 || (self.evict)() => self.release_idle()?,
                Ok(Err(error)) => return Err(error),
                Err(NoRoom::OthersAreBusy) => {
                    self.control.check()?;
                    share.wait(shape.bytes());
                }
                Err(NoRoom::OverLimit(needed)) => {
                    let Some(limit) = share.strict_limit() else { return pool.create(device, shape) };
                    let message = format!(
                        "it needs at least {} of GPU memory, but the budget is {}",
                        bytes(needed),
                        bytes(limit)
                    );
                    return Err(Fault::new(message).with_kind(FaultKind::OverBudget { needed_bytes: needed }).into());
                }
            }
        }
    }

    /// Memory is only free once no work in flight refers to it. A stream does not wait for that, so it may
    /// exceed the budget by as much as one frame frees.
    fn release_idle(&mut self) -> Result<()> {
        if !self.is_streaming {
            self.wait()?;
        }
        self.gpu.pool.release_oldest();
        Ok(())
    }

    /// Runs `entry` with `threads` columns and rows, each costing `cost` samples of a simple pass.
    /// Long work is cut into bands of rows, whose first row the shader finds in `cuesta.row`.
    pub fn dispatch(
        &mut self,
        module: &Module,
        entry: &str,
        args: &mut Args,
        threads: [u32; 2],
        cost: f64,
    ) -> Result<()> {
        args.set("cuesta.row", 0);
        args.check_names(module)?;
        let kernel = module.kernel(&self.gpu.device, module.entry(entry)?)?;
        let row_work = f64::from(threads[0]) * cost;
        let band =
            ((self.batch_work() / row_work) as u32).clamp(1, threads[1].max(1)).next_multiple_of(kernel.workgroup[1]);
        for row in (0..threads[1]).step_by(band as usize) {
            let rows = band.min(threads[1] - row);
            if row > 0 {
                args.set("cuesta.row", row);
            }
            self.bind(kernel, args, u64::from(threads[0]) * u64::from(rows))?.dispatch_workgroups(
                threads[0].div_ceil(kernel.workgroup[0]),
                rows.div_ceil(kernel.workgroup[1]),
                1,
            );
            self.count(row_work * f64::from(rows))?;
        }
        Ok(())
    }

    fn batch_work(&self) -> f64 {
        self.batch_share() * if is_software(&self.gpu.info) { SOFTWARE_BATCH_WORK } else { BATCH_WORK }
    }

    fn batch_share(&self) -> f64 {
        if self.gpu.yields { YIELDING_SHARE } else { 1.0 }
    }

    /// Adds a dispatch or a copy to the batch, and submits the batch if it is then full.
    pub(super) fn count(&mut self, work: f64) -> Result<()> {
        self.batch.work += work;
        self.batch.dispatches += 1;
        let uniforms_full = self.batch.uniforms.len() as u64 * 4 > UNIFORM_BYTES / 2;
        if self.batch.work >= self.batch_work()
            || self.batch.dispatches >= (f64::from(BATCH_DISPATCHES) * self.batch_share()) as u32
            || uniforms_full
        {
            self.pass = None;
            let full_work = self.batch_work();
            self.sender.send_in_background(std::mem::take(&mut self.batch), full_work)?;
            self.control.check()?;
        }
        Ok(())
    }

    /// Returns the compute pass, ready to dispatch `kernel` with at least `threads` threads.
    fn bind(&mut self, kernel: &Kernel, args: &Args, threads: u64) -> Result<&mut wgpu::ComputePass<'static>> {
        if self.timer.as_ref().is_some_and(Timer::is_full) {
            self.read_timer()?;
        }
        let alignment = self.gpu.limits.min_uniform_buffer_offset_alignment as usize / 4;
        let (key, offsets, uniforms, mut bytes) = (&mut self.key, &mut self.offsets, &mut self.batch.uniforms, 0);
        let lease_of = |slot: &Slot| match args.numbered(slot.number) {
            Some(Arg::Resource(lease)) => Ok(lease),
            _ => Err(missing(&slot.name)),
        };
        key.clear();
        key.push(kernel.id);
        offsets.clear();
        for slot in &kernel.slots {
            if let Some(uniform) = &slot.uniform {
                let start = uniforms.len().next_multiple_of(alignment);
                uniforms.resize(start + uniform.bytes as usize / 4, 0);
                uniform.write_numbered(args, &mut uniforms[start..])?;
                offsets.push(start as u32 * 4);
            } else {
                let lease = lease_of(slot)?;
                key.push(lease.id());
                bytes += lease.bytes().min(4 * threads);
            }
        }
        let device = &self.gpu.device;
        let group = self.gpu.pool.bind_group(key, || {
            let entry = |slot: &Slot| {
                let resource = match &slot.uniform {
                    Some(uniform) => {
                        let size = wgpu::BufferSize::new(uniform.bytes.into());
                        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                            buffer: &self.gpu.uniforms,
                            offset: 0,
                            size,
                        })
                    }
                    None => lease_of(slot)?.binding(),
                };
                Ok(wgpu::BindGroupEntry { binding: slot.binding, resource })
            };
            let entries = &kernel.slots.iter().map(entry).collect::<Result<Vec<_>>>()?;
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries };
            guarded(device, || Ok(device.create_bind_group(&descriptor)))
        })?;
        // A profile times each dispatch in a pass of its own.
        let dispatch = self.gpu.profile.is_some().then(|| Dispatch { kernel: kernel.name.clone(), bytes });
        let pass = self.pass.take().filter(|_| dispatch.is_none()).unwrap_or_else(|| {
            let timestamp_writes =
                self.timer.as_mut().zip(self.step).map(|(timer, (step, _))| timer.next_pass((step, dispatch)));
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
            let encoder = self.batch.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()));
            encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        let pass = self.pass.insert(pass);
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &group, offsets);
        Ok(pass)
    }

    /// The open encoder, for work outside a compute pass.
    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.batch.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// Submits the recorded work.
    pub fn submit(&mut self) -> Result<()> {
        self.pass = None;
        self.sender.send(std::mem::take(&mut self.batch))
    }

    /// Submits the recorded work and waits until the GPU has finished it.
    pub(super) fn wait(&mut self) -> Result<()> {
        self.submit()?;
        self.sender.wait()
    }
}
