//! Binary images: morphology, connected components, distances and boundaries.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::{Plane, geometry};

pub type Mask = Plane<bool>;

impl Mask {
    pub fn empty(size: Vec2) -> Self {
        Self { width: size.x as usize, values: vec![false; size.x as usize * size.y as usize] }
    }

    pub fn draw(&mut self, line: &[Vec2]) {
        for point in geometry::pieces(line).flat_map(|(from, to)| geometry::resampled(&[from, to], 0.7)) {
            let index = self.index(point);
            self.values[index] = true;
        }
    }

    /// Dilated by a square.
    pub fn grown(&self, radius: usize) -> Self {
        let grown = self.like(|at| f32::from(self.values[at])).greatest_within(radius);
        grown.like(|at| grown.values[at] > 0.5)
    }

    /// Eroded by a square.
    pub fn shrunk(&self, radius: usize) -> Self {
        self.inverted().grown(radius).inverted()
    }

    pub fn inverted(&self) -> Self {
        self.like(|at| !self.values[at])
    }

    /// The indices of a pixel's four neighbours, or of all eight with `diagonal`.
    pub fn neighbours(&self, at: usize, diagonal: bool) -> impl Iterator<Item = usize> + use<> {
        const STEPS: [(isize, isize); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let (width, count, x) = (self.width, self.values.len(), at % self.width);
        STEPS[..if diagonal { 8 } else { 4 }].iter().filter_map(move |&(right, down)| {
            let next = at.wrapping_add_signed(down * width as isize + right);
            (x.wrapping_add_signed(right) < width && next < count).then_some(next)
        })
    }

    /// The pixels of each connected component.
    pub fn components(&self, diagonal: bool) -> Vec<Vec<usize>> {
        let (mut left, mut components) = (self.values.clone(), Vec::new());
        for start in 0..left.len() {
            if !std::mem::take(&mut left[start]) {
                continue;
            }
            let (mut pixels, mut done) = (vec![start], 0);
            while let Some(&at) = pixels.get(done) {
                pixels.extend(self.neighbours(at, diagonal).filter(|next| std::mem::take(&mut left[*next])));
                done += 1;
            }
            components.push(pixels);
        }
        components
    }

    /// For each pixel, the offset to the nearest set pixel (Danielsson 1980). The offsets are huge if no pixel is set.
    pub fn offsets_to_nearest(&self) -> Plane<Vec2> {
        let mut ways = self.like(|at| if self.values[at] { Vec2::ZERO } else { Vec2::splat(1e6) });
        let (width, height) = (self.width as isize, self.height() as isize);
        for sign in [1, -1] {
            for step in 0..width * height {
                let at = if sign > 0 { step } else { width * height - 1 - step };
                let (x, y, mut best) = (at % width, at / width, ways.values[at as usize]);
                for (right, down) in [(-sign, 0), (-sign, -sign), (0, -sign), (sign, -sign)] {
                    if x + right >= 0 && x + right < width && y + down >= 0 && y + down < height {
                        let way =
                            ways.values[(at + down * width + right) as usize] + Vec2::new(right as f32, down as f32);
                        best = if way.length_squared() < best.length_squared() { way } else { best };
                    }
                }
                ways.values[at as usize] = best;
            }
        }
        ways
    }

    /// The lines between set and clear pixels, each with the set ones on its [`geometry::Side::Left`].
    /// Each is a ring, or runs from edge to edge.
    pub fn boundaries(&self) -> Vec<Vec<Vec2>> {
        let mut steps = BTreeMap::<[i32; 2], Vec<IVec2>>::new();
        for at in (0..self.values.len()).filter(|at| self.values[*at]) {
            for clear in self.neighbours(at, false).filter(|next| !self.values[*next]) {
                let out = self.centre(clear) - self.centre(at);
                let from = (self.centre(at) + (out - out.perp()) / 2.0).as_ivec2();
                steps.entry(from.to_array()).or_default().push(out.perp().as_ivec2());
            }
        }
        let size = self.size().as_ivec2();
        let mut starts: Vec<_> = steps.keys().copied().map(IVec2::from).collect();
        starts.sort_by_key(|start| start.min(size - start).min_element() > 0);
        let follow = |start: IVec2| {
            let next = |at: &IVec2| Some(at + steps.get_mut(&at.to_array())?.pop()?);
            std::iter::successors(Some(start), next).map(|corner| corner.as_vec2()).collect::<Vec<_>>()
        };
        starts.into_iter().map(follow).filter(|line| line.len() > 1).collect()
    }
}
