//! GPU time for each step, from timestamps around its compute passes.

const QUERIES_PER_SET: u32 = 512;

/// One dispatch of a profile.
pub struct Dispatch {
    pub kernel: String,
    /// A word of each texture and buffer that it binds, for each thread that is sure to run.
    pub bytes: u64,
}

/// The step that a pass belongs to, and in a profile its only dispatch.
type Label = (usize, Option<Dispatch>);

#[derive(Default)]
pub struct Timer {
    sets: Vec<wgpu::QuerySet>,
    passes: Vec<Label>,
}

impl Timer {
    /// Where the next pass writes its times.
    pub fn next_pass(&mut self, device: &wgpu::Device, label: Label) -> wgpu::ComputePassTimestampWrites<'_> {
        let first = self.passes.len() as u32 * 2 % QUERIES_PER_SET;
        if first == 0 {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES_PER_SET };
            self.sets.push(device.create_query_set(&descriptor));
        }
        self.passes.push(label);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.sets[self.sets.len() - 1],
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    /// Records the copy of all timestamps into a new buffer, if there are any.
    pub fn resolve(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) -> Option<wgpu::Buffer> {
        let queries = Some(self.passes.len() as u32 * 2).filter(|queries| *queries > 0)?;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let buffer = super::new_buffer(device, u64::from(queries) * 8, usage);
        for (set, first) in self.sets.iter().zip((0..).step_by(QUERIES_PER_SET as usize)) {
            encoder.resolve_query_set(set, 0..(queries - first).min(QUERIES_PER_SET), &buffer, u64::from(first) * 8);
        }
        Some(buffer)
    }

    /// Each pass with its milliseconds, given the resolved buffer's words.
    pub fn read(self, words: &[u32], nanoseconds_per_tick: f32) -> impl Iterator<Item = (Label, f64)> {
        let ticks = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        self.passes.into_iter().zip(words.as_chunks().0).map(move |(label, &[a, b, c, d])| {
            (label, ticks(c, d).saturating_sub(ticks(a, b)) as f64 * f64::from(nanoseconds_per_tick) / 1e6)
        })
    }
}
