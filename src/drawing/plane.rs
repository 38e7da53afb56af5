//! One channel of a picture, and the filters that reading a sketch needs.

use glam::Vec2;
use rayon::prelude::*;

#[derive(Clone)]
pub struct Plane<T = f32> {
    pub width: usize,
    pub values: Vec<T>,
}

impl<T: Copy + Default + Send + Sync> Plane<T> {
    pub fn from_fn(width: usize, height: usize, value: impl Fn(usize, usize) -> T + Sync) -> Self {
        let mut values = vec![T::default(); width * height];
        values.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            for (x, slot) in row.iter_mut().enumerate() {
                *slot = value(x, y);
            }
        });
        Self { width, values }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height() as f32)
    }

    /// A plane of the same size, with `value(index)` at each index.
    pub fn like<U: Copy + Default + Send + Sync>(&self, value: impl Fn(usize) -> U + Sync) -> Plane<U> {
        Plane::from_fn(self.width, self.height(), |x, y| value(y * self.width + x))
    }

    /// The centre of the pixel at an index.
    pub fn centre(&self, index: usize) -> Vec2 {
        Vec2::new((index % self.width) as f32, (index / self.width) as f32) + 0.5
    }

    /// The index of the pixel that covers `point`, or of the nearest if the point is outside.
    pub fn index(&self, point: Vec2) -> usize {
        (point.y as usize).min(self.height() - 1) * self.width + (point.x as usize).min(self.width - 1)
    }

    pub fn under(&self, point: Vec2) -> T {
        self.values[self.index(point)]
    }
}

impl Plane {
    /// The bilinear value at a column and row, which are clamped to the plane.
    pub fn at(&self, place: Vec2) -> f32 {
        let place = place.max(Vec2::ZERO).min(self.size() - 1.0);
        let (x, y, share) = (place.x as usize, place.y as usize, place.fract());
        let pixel = |x: usize, y: usize| self.values[y.min(self.height() - 1) * self.width + x.min(self.width - 1)];
        let row = |y| pixel(x, y) * (1.0 - share.x) + pixel(x + 1, y) * share.x;
        row(y) * (1.0 - share.y) + row(y + 1) * share.y
    }

    /// Filters each row, and then each column.
    fn filtered(&self, filter: impl Fn(&[f32]) -> Vec<f32> + Sync) -> Self {
        // Each pass also transposes, so that both read along rows.
        let pass = |plane: &Self| {
            let rows: Vec<_> = plane.values.par_chunks(plane.width).map(&filter).collect();
            Self::from_fn(rows.len(), plane.width, |y, x| rows[y][x])
        };
        pass(&pass(self))
    }

    pub fn blurred(&self, radius: usize) -> Self {
        self.filtered(|row| {
            let mut sums = vec![0.0; row.len() + 1];
            for (index, value) in row.iter().enumerate() {
                sums[index + 1] = sums[index] + f64::from(*value);
            }
            let mean = |x: usize| {
                let (from, to) = (x.saturating_sub(radius), (x + radius + 1).min(row.len()));
                (sums[to] - sums[from]) as f32 / (to - from) as f32
            };
            (0..row.len()).map(mean).collect()
        })
    }

    pub fn greatest_within(&self, radius: usize) -> Self {
        self.filtered(|row| running(row, radius, f32::max))
    }

    pub fn least_within(&self, radius: usize) -> Self {
        self.filtered(|row| running(row, radius, f32::min))
    }

    /// The value that the fraction `share` of the pixels lie below, estimated from every seventh pixel.
    pub fn quantile(&self, share: f32) -> f32 {
        quantile(self.values.iter().copied().step_by(7), share).unwrap_or_default()
    }
}

/// A sliding maximum or minimum over `radius` each way. Its cost does not grow with the radius (van Herk 1992).
pub fn running<T: Copy>(row: &[T], radius: usize, pick: impl Fn(T, T) -> T) -> Vec<T> {
    let mut forward = [&vec![row[0]; radius], row, &vec![row[row.len() - 1]; radius]].concat();
    let mut backward = forward.clone();
    for (forward, backward) in forward.chunks_mut(2 * radius + 1).zip(backward.chunks_mut(2 * radius + 1)) {
        let last = forward.len() - 1;
        for step in 0..last {
            forward[step + 1] = pick(forward[step + 1], forward[step]);
            backward[last - step - 1] = pick(backward[last - step - 1], backward[last - step]);
        }
    }
    (0..row.len()).map(|x| pick(backward[x], forward[x + 2 * radius])).collect()
}

/// The value that the fraction `share` of the values lie below, or `None` if there are no values.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}
