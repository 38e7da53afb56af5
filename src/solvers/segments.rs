//! Sends curves to `lib/segments.wgsl`, sorted into bins so that each sample tests only the segments near it.

use glam::{IVec2, Vec2};

use super::pass::Pass;
use crate::gpu::{Commands, list_words};
use crate::{Fault, Result, World};

pub const MAX_CURVES: usize = u16::MAX as usize;
/// The size of a segment in the shader.
const SEGMENT_WORDS: usize = 8;

/// The most segments, and the most entries in all bins together. With many more, one dispatch would stall a GPU.
#[derive(Clone, Copy)]
pub struct Limits {
    pub segments: usize,
    pub entries: usize,
    /// The bins along the world's longer side.
    pub bins: u32,
}

impl Limits {
    /// A segment is listed in about six bins, so drawings reach the limit on entries first.
    pub const DRAWING: Self = Self { segments: 1 << 21, entries: 10_000_000, bins: 48 };
}

pub struct Segments {
    limits: Limits,
    entries: usize,
    half: Vec2,
    side: f32,
    count: IVec2,
    segments: Vec<[f32; SEGMENT_WORDS]>,
    /// For each segment, the first and the last of the bins that list it, as a column and a row.
    boxes: Vec<[IVec2; 2]>,
    curves: u16,
}

impl Segments {
    pub fn new(world: &World, limits: Limits) -> Self {
        let size = Vec2::from(world.size.map(|side| side as f32));
        let side = size.max_element() / limits.bins as f32;
        let count = (size / side).floor().as_ivec2() + 1;
        Self { limits, entries: 0, half: size / 2.0, side, count, segments: Vec::new(), boxes: Vec::new(), curves: 0 }
    }

    /// Adds a segment to the current curve, with a value at each end and a `scale` for the shader. It affects samples up
    /// to `reach` away. In an outline that is filled, it also affects those east of it as far as `filled_to`.
    pub fn push(&mut self, ends: [Vec2; 2], values: [f32; 2], scale: f32, reach: f32, filled_to: Option<f32>) {
        let last = (self.count - 1).as_vec2();
        let bin = |place: Vec2| ((place + self.half) / self.side).clamp(Vec2::ZERO, last).as_ivec2();
        let far = ends[0].max(ends[1]);
        let (low, high) = (bin(ends[0].min(ends[1]) - reach), bin(far.with_x(filled_to.unwrap_or(far.x)) + reach));
        self.entries += (high - low + 1).element_product() as usize;
        self.boxes.push([low, high]);
        let [from, to] = ends;
        self.segments.push([from.x, from.y, to.x, to.y, values[0], values[1], self.curves.into(), scale]);
    }

    pub fn end_curve(&mut self) -> Result<()> {
        let Limits { segments, entries, .. } = self.limits;
        if self.entries > entries || self.segments.len() > segments || usize::from(self.curves) == MAX_CURVES {
            return Err(Fault::new(
                "too many long, wide curves overlap; make them narrower, or split them among several nodes",
            )
            .into());
        }
        self.curves += 1;
        Ok(())
    }

    /// Adds a whole curve, with a value and a scale at each point. If it is `filled`, it affects every sample inside it.
    pub fn add(
        &mut self,
        line: &[Vec2],
        values: &[f32],
        scale: impl Fn(usize) -> f32,
        reach: f32,
        filled: bool,
    ) -> Result<()> {
        let east = filled.then(|| line.iter().map(|point| point.x).fold(f32::MIN, f32::max));
        for (index, (ends, values)) in line.windows(2).zip(values.windows(2)).enumerate() {
            self.push([ends[0], ends[1]], [values[0], values[1]], scale(index).midpoint(scale(index + 1)), reach, east);
        }
        self.end_curve()
    }

    /// For a dry run that cannot read the curves: binds buffers as large as any curves could need.
    pub fn bind_largest(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        pass.args.set("segments", &gpu.buffer(list_words(self.limits.segments * SEGMENT_WORDS))?);
        pass.args.set("binned", &gpu.buffer(list_words(self.bin_count() + 1 + self.limits.entries))?);
        Ok(())
    }

    fn bin_count(&self) -> usize {
        self.count.element_product() as usize
    }

    /// The position of each bin's first entry and of the end, and then the entries: the numbers of segments, in order.
    fn binned(&self) -> Vec<u32> {
        let runs = |&[low, high]: &[IVec2; 2]| {
            (low.y..=high.y)
                .map(move |row| row * self.count.x)
                .map(move |first| (first + low.x) as usize..(first + high.x + 1) as usize)
        };
        let mut binned = vec![0; self.bin_count() + 1 + self.entries];
        binned[0] = self.bin_count() as u32 + 1;
        self.boxes.iter().flat_map(runs).for_each(|run| binned[1..][run].iter_mut().for_each(|count| *count += 1));
        (0..self.bin_count()).for_each(|bin| binned[bin + 1] += binned[bin]);
        let mut free = binned[..self.bin_count()].to_vec();
        for (bins, segment) in self.boxes.iter().zip(0..) {
            for run in runs(bins) {
                for position in &mut free[run] {
                    binned[*position as usize] = segment;
                    *position += 1;
                }
            }
        }
        binned
    }

    pub fn bind(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        pass.args.set("segments", &gpu.upload_words(bytemuck::cast_slice(&self.segments))?);
        pass.args.set("binned", &gpu.upload_words(&self.binned())?);
        pass.args.set("bins.count", self.count.to_array());
        pass.args.set("bins.side", f64::from(self.side));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drawing::geometry::distance_to_segment;

    #[test]
    fn a_bin_lists_in_order_every_segment_that_reaches_a_place_in_it() {
        let mut segments = Segments::new(&World::new([900.0, 500.0], 65), Limits { bins: 9, ..Limits::DRAWING });
        let place = |number: u32| Vec2::new((number * 7919 % 901) as f32 - 450.0, (number * 4409 % 501) as f32 - 250.0);
        let lines: Vec<_> = (0..60).map(|at| ([place(at), place(at) + 0.2 * place(at + 99)], at as f32)).collect();
        lines.iter().for_each(|(ends, reach)| segments.push(*ends, [0.0; 2], 0.0, *reach, None));
        let binned = segments.binned();
        assert_eq!(binned[segments.bin_count()] as usize, binned.len());
        for place in (200..700).map(place) {
            let [column, row] = ((place + Vec2::new(450.0, 250.0)) / 100.0).to_array().map(|at| at as usize);
            let listed = &binned[binned[row * 10 + column] as usize..binned[row * 10 + column + 1] as usize];
            assert!(listed.is_sorted_by(|a, b| a < b) && listed.len() < lines.len() / 2);
            for (([from, to], reach), number) in lines.iter().zip(0..) {
                assert!(distance_to_segment((*from, *to), place) > *reach || listed.contains(&number));
            }
        }
    }
}
