//! GPU time for each step, from timestamps around its compute passes.
//!
//! Metal allows a process 32 query sets, and loses the device at the next. So a timer has one set, which the recorder
//! reads and reuses when it is full, and the number of timers is limited.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Metal allows 4,096 queries in a set, and a pass takes two.
const PASSES_PER_SET: u32 = 1024;
/// Half of Metal's limit. The rest is for a program that embeds the engine, and for sets that wgpu has yet to free.
const MOST_TIMERS: usize = 16;

static TIMERS: AtomicUsize = AtomicUsize::new(0);

/// One dispatch of a profile.
pub struct Dispatch {
    pub kernel: String,
    /// An estimate of the bytes moved: one word of each bound resource for each thread that is certain to run.
    pub bytes: u64,
}

/// The step that a pass belongs to, and, when profiling, the only dispatch in the pass.
type Label = (usize, Option<Dispatch>);

pub struct Timer {
    set: wgpu::QuerySet,
    passes: Vec<Label>,
}

impl Drop for Timer {
    fn drop(&mut self) {
        TIMERS.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Timer {
    /// A timer, unless the device has no timestamps or the process has too many timers.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let one_more = |timers| (timers < MOST_TIMERS).then_some(timers + 1);
        TIMERS.try_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * PASSES_PER_SET };
        Some(Self { set: device.create_query_set(&descriptor), passes: Vec::new() })
    }

    /// Whether the timer must be read before it can time another pass.
    pub fn is_full(&self) -> bool {
        self.passes.len() == PASSES_PER_SET as usize
    }

    /// Where the next pass writes its times.
    pub fn next_pass(&mut self, label: Label) -> wgpu::ComputePassTimestampWrites<'_> {
        let first = self.passes.len() as u32 * 2;
        self.passes.push(label);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    /// Records the copy of all timestamps into a new buffer, if there are any.
    pub fn resolve(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) -> Option<wgpu::Buffer> {
        let queries = Some(self.passes.len() as u32 * 2).filter(|queries| *queries > 0)?;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let buffer = super::new_buffer(device, u64::from(queries) * 8, usage);
        encoder.resolve_query_set(&self.set, 0..queries, &buffer, 0);
        Some(buffer)
    }

    /// Each pass with its milliseconds, given the resolved buffer's words. The timer is then empty.
    pub fn read(&mut self, words: &[u32], nanoseconds_per_tick: f32) -> impl Iterator<Item = (Label, f64)> {
        let ticks = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        self.passes.drain(..).zip(words.as_chunks().0).map(move |(label, &[a, b, c, d])| {
            (label, ticks(c, d).saturating_sub(ticks(a, b)) as f64 * f64::from(nanoseconds_per_tick) / 1e6)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::gpu::{Args, Recorder, Source, Surface};
    use crate::{Control, Engine, EngineOptions, Result};

    /// Times a step for each of `turns`, in which one thread runs that many iterations of a loop.
    fn time_steps(recorder: &mut Recorder<'_>, turns: &[u32]) -> Result<Vec<f64>> {
        let text = "struct Work { turns: u32 }
            var<uniform> work: Work;
            var<storage, read_write> state: array<u32>;
            @compute @workgroup_size(1) fn spin() {
                var value = state[0];
                for (var turn = 0u; turn < work.turns; turn++) { value = (value ^ (value >> 7u)) * 747796405u + turn; }
                state[0] = value;
            }";
        let module = recorder.gpu.modules.get(
            &Source::new("spin.wgsl".as_ref(), text, true, Surface::Flat)?,
            "",
            String::new,
        )?;
        let mut args = Args::default();
        args.set("state", &recorder.zeroed(4)?);
        for &turns in turns {
            recorder.begin_step()?;
            args.set("work.turns", turns);
            (0..if turns > 1 { 20 } else { 1 })
                .try_for_each(|_| recorder.dispatch(&module, "spin", &mut args, [1, 1], 1.0))?;
        }
        recorder.take_times()
    }

    /// The slow steps must stand out from the rest, and all must fit within the time on the host.
    fn check_times(engine: &mut Engine, steps: usize, slow: &[usize]) {
        let turns: Vec<_> = (0..steps).map(|step| if slow.contains(&step) { 60_000 } else { 1 }).collect();
        let started = Instant::now();
        let times = engine.record(&Control::default(), |recorder| time_steps(recorder, &turns)).unwrap();
        assert!(times.len() == steps && times.iter().sum::<f64>() <= started.elapsed().as_secs_f64() * 1e3);
        let mut sorted = times.clone();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[steps / 2];
        assert!(median > 0.0 && slow.iter().all(|step| times[*step] > 3.0 * median), "{median} of {sorted:?}");
    }

    #[test]
    fn times_are_right_past_a_full_set_and_when_no_set_is_left() {
        let mut engine = Engine::new(EngineOptions::default()).unwrap();
        let full = PASSES_PER_SET as usize;
        check_times(&mut engine, 2 * full + 50, &[3, full - 1, full, 2 * full - 1, 2 * full + 49]);

        let device = engine.gpu.device.clone();
        let others: Vec<_> = (0..40).filter_map(|_| Timer::new(&device)).collect();
        assert!(others.len() <= 16);
        check_times(&mut engine, 30, &[7, 29]);
        drop(others);
        assert_eq!(Timer::new(&device).is_some(), device.features().contains(wgpu::Features::TIMESTAMP_QUERY));
    }
}
