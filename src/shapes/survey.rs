//! The terrain on one fixed level, from which shapes are made. Every resolution of a build sees the same survey.

use glam::{IVec2, Vec2};

use super::Shape;
use crate::World;
use crate::drawing::geometry::{self, Rect};

/// The offsets to the eight neighbours of a sample, in columns and rows.
pub const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

/// Samples in rows from north to south. Along an axis that wraps, the last sample is left out: it repeats the first.
#[derive(Clone)]
pub struct Survey {
    pub heights: Vec<f32>,
    pub size: IVec2,
    /// The distance between samples.
    pub cell: f32,
    /// Ground at or below this height is sea.
    pub sea: f32,
    pub world: Rect,
    pub wraps: [bool; 2],
}

impl Survey {
    /// `samples` are those of the whole lattice with `cells`.
    pub fn new(world: &World, cells: u32, mut samples: Vec<f32>, sea: Option<f64>) -> Self {
        let (whole, period) = (world.whole(cells).size, world.period(cells));
        let size = [0, 1].map(|axis| if period[axis] > 0 { period[axis] } else { whole[axis] } as usize);
        if world.wraps() {
            samples =
                samples.chunks(whole[0] as usize).take(size[1]).flat_map(|row| &row[..size[0]]).copied().collect();
        }
        let half = Vec2::from(world.size.map(|side| side as f32 / 2.0));
        Self {
            heights: samples,
            size: size.map(|side| side as i32).into(),
            cell: world.cell_m(cells) as f32,
            sea: sea.map_or(f32::MIN, |level| level as f32),
            world: Rect { min: -half, max: half },
            wraps: period.map(|period| period > 0),
        }
    }

    /// A map with the survey's samples, on the whole lattice of this `size`.
    pub fn whole(&self, map: Vec<f32>, size: [u32; 2]) -> Vec<f32> {
        if self.wraps == [false; 2] {
            return map;
        }
        let map = &map;
        let row = |y: u32| (0..size[0]).map(move |x| map[self.clamped_index(IVec2::new(x as i32, y as i32))]);
        (0..size[1]).flat_map(row).collect()
    }

    /// The world's longer side.
    pub fn span(&self) -> f32 {
        self.world.size().max_element()
    }

    pub fn extremes(&self) -> [f32; 2] {
        crate::formats::extremes(&self.heights)
    }

    pub fn sample(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    /// The index of the sample in a column and row, unless that is past an edge that does not wrap.
    pub fn index(&self, mut at: IVec2) -> Option<usize> {
        for axis in 0..2 {
            if at[axis] < 0 || at[axis] >= self.size[axis] {
                at[axis] = self.wraps[axis].then(|| at[axis].rem_euclid(self.size[axis]))?;
            }
        }
        Some((at.y * self.size.x + at.x) as usize)
    }

    /// The same, or the nearest sample's.
    #[inline]
    fn clamped_index(&self, at: IVec2) -> usize {
        if at.as_uvec2().cmplt(self.size.as_uvec2()).all() {
            return (at.y * self.size.x + at.x) as usize;
        }
        let inside = |axis: usize| if self.wraps[axis] { at[axis] } else { at[axis].clamp(0, self.size[axis] - 1) };
        self.index(IVec2::new(inside(0), inside(1))).unwrap_or(0)
    }

    /// The shortest offset from one sample to another, which may cross a seam.
    pub fn offset(&self, from: usize, to: usize) -> IVec2 {
        let offset = self.sample(to) - self.sample(from);
        let shortest = |axis: usize| {
            let (length, half) = (self.size[axis], self.size[axis] / 2);
            if self.wraps[axis] { (offset[axis] + half).rem_euclid(length) - half } else { offset[axis] }
        };
        IVec2::new(shortest(0), shortest(1))
    }

    /// Calls `visit` with the index of each neighbour, and the number of its step in [`STEPS`].
    #[inline]
    pub fn for_each_neighbour(&self, index: usize, mut visit: impl FnMut(usize, usize)) {
        let at = self.sample(index);
        let is_inner = at.x > 0 && at.y > 0 && at.x + 1 < self.size.x && at.y + 1 < self.size.y;
        for (number, step) in STEPS.iter().enumerate() {
            if is_inner {
                visit((index as i32 + step.y * self.size.x + step.x) as usize, number);
            } else if let Some(other) = self.index(at + step).filter(|other| *other != index) {
                visit(other, number);
            }
        }
    }

    /// Whether water leaves the world at this sample.
    pub fn is_on_border(&self, index: usize) -> bool {
        let at = self.sample(index);
        (0..2).any(|axis| !self.wraps[axis] && (at[axis] == 0 || at[axis] + 1 == self.size[axis]))
    }

    /// The position of a column and row, which may be fractional.
    pub fn place(&self, at: Vec2) -> Vec2 {
        Vec2::new(self.world.min.x + at.x * self.cell, self.world.max.y - at.y * self.cell)
    }

    /// The fractional column and row of a position.
    pub fn located(&self, place: Vec2) -> Vec2 {
        const FARTHEST: f32 = 1e8;
        let at = Vec2::new(place.x - self.world.min.x, self.world.max.y - place.y) / self.cell;
        at.clamp(Vec2::splat(-FARTHEST), Vec2::splat(FARTHEST))
    }

    #[inline]
    pub fn nearest(&self, place: Vec2) -> usize {
        // This rounds halves away from zero. Without SSE4, `round` would be a call into the C library.
        let at = self.located(place);
        self.clamped_index(at.as_ivec2() + (2.0 * (at - at.as_ivec2().as_vec2())).as_ivec2())
    }

    pub fn contains(&self, place: Vec2) -> bool {
        (0..2).all(|axis| self.wraps[axis] || place[axis].abs() <= self.world.max[axis])
    }

    /// The bilinear value at a position, of any map with the survey's samples.
    #[inline]
    pub fn read(&self, map: &[f32], place: Vec2) -> f32 {
        let at = self.located(place);
        // Without SSE4, `floor` is a call into the C library.
        let first = at.as_ivec2() - IVec2::from(at.cmplt(at.as_ivec2().as_vec2()));
        let share = at - first.as_vec2();
        let is_inner = first.as_uvec2().cmplt((self.size - 1).as_uvec2()).all();
        let index = |at: IVec2| if is_inner { (at.y * self.size.x + at.x) as usize } else { self.clamped_index(at) };
        let row = |y: i32| {
            let (west, east) = (map[index(first + IVec2::new(0, y))], map[index(first + IVec2::new(1, y))]);
            west + (east - west) * share.x
        };
        let [north, south] = [row(0), row(1)];
        north + (south - north) * share.y
    }

    pub fn height(&self, place: Vec2) -> f32 {
        self.read(&self.heights, place)
    }

    /// The columns or rows from `low` to `high` along an axis. Where the world wraps, they may lie past its edge.
    fn range(&self, axis: usize, low: f32, high: f32) -> std::ops::RangeInclusive<i32> {
        let beyond = if self.wraps[axis] { self.size[axis] } else { 0 };
        (low.ceil() as i32).max(-beyond)..=(high.floor() as i32).min(self.size[axis] - 1 + beyond)
    }

    /// The samples within an outline, and not on its islands.
    pub fn inside(&self, shape: &Shape) -> Vec<usize> {
        let rings = std::iter::once(shape.line()).chain(shape.holes.iter().cloned());
        let rings: Vec<Vec<_>> =
            rings.map(|ring| ring.into_iter().map(|place| self.located(place)).collect()).collect();
        let (bounds, mut found) = (Rect::around(rings[0].iter().copied()), Vec::new());
        for row in self.range(1, bounds.min.y, bounds.max.y) {
            let y = row as f32;
            let crossing = rings.iter().flat_map(|ring| geometry::pieces(ring)).filter(|(a, b)| (a.y > y) != (b.y > y));
            let mut columns: Vec<_> = crossing.map(|(a, b)| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)).collect();
            columns.sort_by(f32::total_cmp);
            let columns = columns.as_chunks().0.iter().flat_map(|&[west, east]| self.range(0, west, east));
            found.extend(columns.filter_map(|column| self.index(IVec2::new(column, row))));
        }
        found
    }

    /// The samples within `reach` of a segment.
    pub fn near(&self, (from, to): (Vec2, Vec2), reach: f32) -> impl Iterator<Item = usize> {
        let (ends, reach) = ((self.located(from), self.located(to)), reach / self.cell);
        let Rect { min, max } = Rect::around([ends.0, ends.1]).grown(reach);
        let row = move |y| self.range(0, min.x, max.x).map(move |x| IVec2::new(x, y));
        let near = self.range(1, min.y, max.y).flat_map(row);
        near.filter(move |at| geometry::distance_to_segment(ends, at.as_vec2()) <= reach)
            .filter_map(|at| self.index(at))
    }
}
