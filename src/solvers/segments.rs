//! Sends curves to `lib/segments.wgsl`, sorted into bins so that a sample meets only the pieces near it.

use glam::{IVec2, Vec2};

use super::pass::Pass;
use crate::gpu::Recorder;
use crate::{Fault, Result, World};

/// Along the world's longer side.
const BINS: f32 = 48.0;
/// Pieces in all bins together. Past this, one pass would stall a GPU.
const MAX_ENTRIES: usize = 10_000_000;

pub struct Segments {
    half: Vec2,
    side: f32,
    count: IVec2,
    pieces: Vec<[f32; 8]>,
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
            pieces: Vec::new(),
            bins: vec![Vec::new(); count.element_product() as usize],
            curves: 0,
        }
    }

    /// Adds a curve that matters up to `reach` away, with a value at each point. If it is `filled`, it
    /// matters all through its inside too.
    pub fn add(&mut self, line: &[Vec2], values: &[f32], reach: f32, filled: bool) -> Result<()> {
        let bin = |place: Vec2| ((place + self.half) / self.side).floor().as_ivec2().clamp(IVec2::ZERO, self.count - 1);
        let east = line.iter().map(|point| point.x).fold(f32::MIN, f32::max);
        for (ends, values) in line.windows(2).zip(values.windows(2)) {
            let far = ends[0].max(ends[1]);
            let (low, high) =
                (bin(ends[0].min(ends[1]) - reach), bin(if filled { far.with_x(east) } else { far } + reach));
            for row in low.y..=high.y {
                (low.x..=high.x).for_each(|column| {
                    self.bins[(row * self.count.x + column) as usize].push(self.pieces.len() as u32)
                });
            }
            self.pieces.push([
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
        self.curves += 1;
        if self.bins.iter().map(Vec::len).sum::<usize>() > MAX_ENTRIES {
            return Err(Fault::new(
                "too many long, wide curves overlap; make them narrower, or share them among nodes",
            )
            .into());
        }
        Ok(())
    }

    pub fn bind(&self, gpu: &mut Recorder<'_>, pass: &mut Pass) -> Result<()> {
        let mut binned = vec![self.bins.len() as u32 + 1];
        self.bins.iter().for_each(|bin| binned.push(binned[binned.len() - 1] + bin.len() as u32));
        binned.extend(self.bins.iter().flatten());
        pass.args.set("segments", &gpu.upload_words(bytemuck::cast_slice(&self.pieces))?);
        pass.args.set("binned", &gpu.upload_words(&binned)?);
        pass.args.set("bins.count", self.count.to_array());
        pass.args.set("bins.side", f64::from(self.side));
        Ok(())
    }
}
