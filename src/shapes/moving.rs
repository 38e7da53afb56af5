//! Moves shapes with the ground. A node that moves ground is given maps of the coordinates, and what it makes of them
//! says where each sample's ground came from.

use glam::{IVec2, Mat2, Vec2};

use super::{Shapes, Survey};
use crate::drawing::bins::{Bins, Segment};

/// A cell whose sides stretch by more than this factor, or shrink by more, lies on a seam or past the world's edge.
const GREATEST_STRETCH: f32 = 1e3;

pub struct Movement {
    /// For each cell: where its middle is, and the offset there that an offset in its source becomes.
    cells: Vec<(Vec2, Mat2)>,
    /// The source of each cell's middle, as a segment of no length.
    sources: Bins<Segment>,
}

impl Movement {
    /// `east` and `north` have the coordinates from which each sample's ground came.
    pub fn new(east: &Survey, north: &Survey) -> Self {
        let source = |at: IVec2| east.index(at).map(|index| Vec2::new(east.heights[index], north.heights[index]));
        let (mut cells, mut sources) = (Vec::new(), Vec::new());
        for at in (0..east.heights.len()).map(|index| east.sample(index)) {
            let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| source(at + step));
            let [Some(a), Some(b), Some(c), Some(d)] = corners else { continue };
            let stretch = Mat2::from_cols(b - a + d - c, a - c + b - d) / (2.0 * east.cell);
            let is_inside = [a, b, c, d].iter().all(|corner| east.world.margin(*corner) > 2.0 * east.cell);
            let is_smooth = a.distance(d).max(b.distance(c)) < 0.25 * east.span();
            if is_inside && is_smooth && stretch.determinant().abs() > GREATEST_STRETCH.powi(-2) {
                cells.push((east.place(at.as_vec2() + 0.5), stretch.inverse()));
                sources.push([(a + b + c + d) / 4.0; 2]);
            }
        }
        Self { cells, sources: Bins::of_lines(&sources.iter().map(|ends| &ends[..]).collect::<Vec<_>>()) }
    }

    /// Where a place goes, and the factor by which lengths grow there.
    fn of(&self, place: Vec2) -> Option<(Vec2, f32)> {
        let (_, Segment { line, ends: (source, _) }) = self.sources.nearest(place, |_| true)?;
        let (middle, stretch) = self.cells[line];
        Some((middle + stretch * (place - source), stretch.determinant().abs().sqrt()))
    }

    /// There are none left if all the ground has left the world.
    pub fn apply(&self, shapes: &Shapes) -> Shapes {
        if self.cells.is_empty() {
            return Shapes::default();
        }
        let (mut moved, of) = (shapes.clone(), |place| self.of(place).unwrap_or((place, 1.0)));
        for shape in &mut moved.list {
            for vertex in &mut shape.vertices {
                let (place, growth) = of(vertex.place);
                (vertex.place, vertex.width, vertex.plain) = (place, vertex.width * growth, vertex.plain * growth);
            }
            shape.holes.iter_mut().flatten().for_each(|place| *place = of(*place).0);
        }
        moved.conflicts.iter_mut().for_each(|conflict| conflict.place = of(conflict.place).0);
        moved
    }
}
