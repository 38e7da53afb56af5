//! A uniform grid for finding the items near a point.

use glam::{UVec2, Vec2};

use super::geometry::{self, Rect};

pub struct Bins<T> {
    pub area: Rect,
    /// The side of one bin.
    pub side: f32,
    count: UVec2,
    items: Vec<Vec<T>>,
}

impl<T: Copy> Bins<T> {
    /// Makes `across` bins along the longer side of `area`. An item outside `area` goes into the nearest bin.
    pub fn new(area: Rect, across: usize) -> Self {
        let side = (area.size().max_element() / across as f32).max(1e-6);
        let count = (area.size() / side).as_uvec2() + 1;
        Self { area, side, count, items: vec![Vec::new(); count.element_product() as usize] }
    }

    fn covering(&self, area: Rect) -> impl Iterator<Item = usize> + use<T> {
        let [low, high] =
            [area.min, area.max].map(|at| ((at - self.area.min) / self.side).as_uvec2().min(self.count - 1));
        let width = self.count.x;
        (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| (y * width + x) as usize))
    }

    pub fn insert(&mut self, area: Rect, item: T) {
        self.covering(area).for_each(|bin| self.items[bin].push(item));
    }

    /// Every item that overlaps `area`, and some that are near it. An item is repeated for each bin that it is in.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = T> {
        self.covering(area).flat_map(|bin| self.items[bin].iter().copied())
    }
}

/// One straight segment, and the index of the polyline that it belongs to.
#[derive(Clone, Copy)]
pub struct Segment {
    pub line: usize,
    pub ends: (Vec2, Vec2),
}

impl Bins<Segment> {
    pub fn of_lines(lines: &[&[Vec2]]) -> Self {
        let area = Rect::around(lines.iter().flat_map(|line| line.iter().copied()));
        let mut bins = Self::new(area, lines.iter().map(|line| line.len()).sum::<usize>().isqrt().clamp(2, 1024) / 2);
        for (line, points) in lines.iter().enumerate() {
            geometry::pieces(points)
                .for_each(|ends| bins.insert(Rect::around([ends.0, ends.1]), Segment { line, ends }));
        }
        bins
    }

    /// The distance to the nearest segment of an eligible line, and that segment.
    pub fn nearest(&self, point: Vec2, is_eligible: impl Fn(usize) -> bool) -> Option<(f32, Segment)> {
        let mut reach = self.side;
        loop {
            let searched = Rect::around([point]).grown(reach);
            let near = self.near(searched).filter(|piece| is_eligible(piece.line));
            let found = near
                .map(|piece| (geometry::distance_to_segment(piece.ends, point), piece))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let is_all =
                searched.margin(self.area.min).min(searched.margin(self.area.max)) >= 0.0 || !reach.is_finite();
            if is_all || found.is_some_and(|(far, _)| far <= reach) {
                return found;
            }
            reach *= 2.0;
        }
    }
}
