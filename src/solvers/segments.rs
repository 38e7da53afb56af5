//! Sends curves to `lib/segments.wgsl`, sorted into bins so that each sample tests only the segments near it.

use glam::{IVec2, Vec2};

use super::pass::Pass;
use crate::gpu::{Commands, list_words};
use crate::{Fault, Result, World};

/// The bins along the world's longer side.
const BINS: f32 = 48.0;
/// The most entries in all bins together. With more, one dispatch would stall a GPU.
const MAX_ENTRIES: usize = 10_000_000;
/// A segment is listed in about six bins, so drawings reach the limit on entries before this one.
const MAX_SEGMENTS: usize = 1 << 21;
pub const MAX_CURVES: usize = u16::MAX as usize;
/// The size of a segment in the shader.
const SEGMENT_WORDS: usize = 8;

pub struct Segments {
    half: Vec2,
    side: f32,
    count: IVec2,
    segments: Vec<[f32; SEGMENT_WORDS]>,
    bins: Vec<Vec<u32>>,
    curves: u16,
}

impl Segments {
    pub fn new(world: &World) -> Self {
        let size = Vec2::from(world.size.map(|side| side as f32));
        let side = size.max_element() / BINS;
        let count = (size / side).floor().as_ivec2() + 1;
        Self {
            half: size / 2.0,
            side,
            count,
            segments: Vec::new(),
            bins: vec![Vec::new(); count.element_product() as usize],
            curves: 0,
        }
    }

    /// Adds a curve that affects samples up to `reach` away, with a value at each point. If it is `filled`, it also
    /// affects every sample inside it.
    pub fn add(&mut self, line: &[Vec2], values: &[f32], reach: f32, filled: bool) -> Result<()> {
        let bin = |place: Vec2| ((place + self.half) / self.side).floor().as_ivec2().clamp(IVec2::ZERO, self.count - 1);
        let east = line.iter().map(|point| point.x).fold(f32::MIN, f32::max);
        for (ends, values) in line.windows(2).zip(values.windows(2)) {
            let far = ends[0].max(ends[1]);
            let (low, high) =
                (bin(ends[0].min(ends[1]) - reach), bin(if filled { far.with_x(east) } else { far } + reach));
            for row in low.y..=high.y {
                (low.x..=high.x).for_each(|column| {
                    self.bins[(row * self.count.x + column) as usize].push(self.segments.len() as u32)
                });
            }
            self.segments.push([
                ends[0].x,
                ends[0].y,
                ends[1].x,
                ends[1].y,
                values[0],
                values[1],
                self.curves.into(),
                0.0,
            ]);
        }
        let entries: usize = self.bins.iter().map(Vec::len).sum();
        if entries > MAX_ENTRIES || self.segments.len() > MAX_SEGMENTS || usize::from(self.curves) == MAX_CURVES {
            return Err(Fault::new(
                "too many long, wide curves overlap; make them narrower, or split them among several nodes",
            )
            .into());
        }
        self.curves += 1;
        Ok(())
    }

    /// For a dry run that cannot read the curves: binds buffers as large as any curves could need.
    pub fn bind_largest(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        pass.args.set("segments", &gpu.buffer(list_words(MAX_SEGMENTS * SEGMENT_WORDS))?);
        pass.args.set("binned", &gpu.buffer(list_words(self.bins.len() + 1 + MAX_ENTRIES))?);
        Ok(())
    }

    pub fn bind(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut binned = vec![self.bins.len() as u32 + 1];
        self.bins.iter().for_each(|bin| binned.push(binned[binned.len() - 1] + bin.len() as u32));
        binned.extend(self.bins.iter().flatten());
        pass.args.set("segments", &gpu.upload_words(bytemuck::cast_slice(&self.segments))?);
        pass.args.set("binned", &gpu.upload_words(&binned)?);
        pass.args.set("bins.count", self.count.to_array());
        pass.args.set("bins.side", f64::from(self.side));
        Ok(())
    }
}
