//! One channel of a picture, and the filters that reading a sketch needs.

use glam::Vec2;
use rayon::prelude::*;

#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn from_fn(width: usize, height: usize, value: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        Self {
            width,
            values: (0..width * height).into_par_iter().map(|index| value(index % width, index / width)).collect(),
        }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// The same size, with a new value for each index.
    pub fn like(&self, value: impl Fn(usize) -> f32 + Sync) -> Self {
        Self::from_fn(self.width, self.height(), |x, y| value(y * self.width + x))
    }

    /// The bilinear value at a column and row, which are held to the plane.
    pub fn at(&self, place: Vec2) -> f32 {
        let place = place.max(Vec2::ZERO).min(Vec2::new((self.width - 1) as f32, (self.height() - 1) as f32));
        let (x, y, share) = (place.x as usize, place.y as usize, place.fract());
        let pixel = |x: usize, y: usize| self.values[y.min(self.height() - 1) * self.width + x.min(self.width - 1)];
        let row = |y| pixel(x, y) * (1.0 - share.x) + pixel(x + 1, y) * share.x;
        row(y) * (1.0 - share.y) + row(y + 1) * share.y
    }

    /// Reduces the pixels within `radius` along the rows, and then along the columns.
    fn filtered(&self, radius: usize, reduce: impl Fn(&[f32]) -> f32 + Sync) -> Self {
        // Each pass also transposes, so that both read along rows.
        let pass = |plane: &Self| {
            Self::from_fn(plane.height(), plane.width, |y, x| {
                reduce(&plane.values[y * plane.width..][x.saturating_sub(radius)..(x + radius + 1).min(plane.width)])
            })
        };
        pass(&pass(self))
    }

    pub fn blurred(&self, radius: usize) -> Self {
        self.filtered(radius, |run| run.iter().sum::<f32>() / run.len() as f32)
    }

    pub fn greatest_within(&self, radius: usize) -> Self {
        self.filtered(radius, |run| run.iter().copied().fold(f32::MIN, f32::max))
    }

    pub fn least_within(&self, radius: usize) -> Self {
        self.filtered(radius, |run| run.iter().copied().fold(f32::MAX, f32::min))
    }

    /// The value that `share` of the pixels lie below.
    pub fn quantile(&self, share: f32) -> f32 {
        let mut values: Vec<_> = self.values.iter().copied().step_by(7).collect();
        let rank = ((values.len() - 1) as f32 * share) as usize;
        *values.select_nth_unstable_by(rank, f32::total_cmp).1
    }
}
