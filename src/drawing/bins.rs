//! A uniform grid that finds the items near a place.

use glam::UVec2;

use super::geometry::Rect;

pub struct Bins<T> {
    pub area: Rect,
    /// The side of one bin.
    pub side: f32,
    count: UVec2,
    items: Vec<Vec<T>>,
}

impl<T: Copy> Bins<T> {
    /// `across` bins along the longer side of `area`. What lies outside goes into the nearest.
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

    /// Every item that overlaps `area`, and some that are near it. An item in several bins comes several times.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = T> {
        self.covering(area).flat_map(|bin| self.items[bin].iter().copied())
    }
}
