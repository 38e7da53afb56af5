//! Grids on a planet. The lattices of the six faces lie side by side in one, with room for margins between them, so
//! that the planner and the caches need not know of faces. After them comes the *stack*, on which solvers work.

use glam::I64Vec2;

use super::cube;
use crate::Grid;

/// The cells along a face's side: enough for a margin, and few enough for the columns of all faces to fit an `i32`.
pub const LEAST_CELLS: u32 = 8;
pub const MOST_CELLS: u32 = 1 << 26;

impl Grid {
    /// From one column and row of a face to another. It may run on past the face's edges by less than a face.
    pub(crate) fn on_face(cells: u32, face: u8, first: I64Vec2, last: I64Vec2) -> Self {
        let side = i64::from(cells);
        let named = |at: I64Vec2| {
            let held = at.clamp(I64Vec2::splat(1 - side), I64Vec2::splat(2 * side - 1));
            (held + side + I64Vec2::X * 4 * side * i64::from(face)).as_uvec2().to_array()
        };
        Self::between(cells, named(first), named(last))
    }

    pub(crate) fn of_face(cells: u32, face: u8) -> Self {
        Self::on_face(cells, face, I64Vec2::ZERO, I64Vec2::splat(cells.into()))
    }

    /// All six faces, one below the other, as `shaders/lib/planet.wgsl` lays them out.
    pub(crate) fn stack(cells: u32) -> Self {
        Self { cells, origin: [24 * cells, 0], size: [cells + 1, 6 * (cells + 2)] }
    }

    pub(crate) fn is_stack(&self) -> bool {
        self.origin[0] == 24 * self.cells
    }

    pub(crate) fn face(&self) -> u8 {
        (self.origin[0] / (4 * self.cells)) as u8
    }

    /// The columns and rows on its face of its first sample and its last.
    pub(crate) fn ends_on_face(&self) -> [I64Vec2; 2] {
        let side = i64::from(self.cells);
        [self.origin, self.last()].map(|[x, y]| I64Vec2::new(i64::from(x) % (4 * side), y.into()) - side)
    }

    /// For each face that keeps some of its samples, a window of that face which holds them.
    pub(crate) fn pieces(&self) -> Vec<Self> {
        let (side, [first, last]) = (i64::from(self.cells), self.ends_on_face());
        // Between these lines, samples are kept by one face and lie in a box on it.
        let [columns, rows] = [0, 1].map(|axis| {
            let lines = [first[axis], last[axis], -1, 0, 1, side - 1, side, side + 1].into_iter();
            lines.filter(|line| (first[axis]..=last[axis]).contains(line)).collect::<Vec<_>>()
        });
        let mut pieces: Vec<Self> = Vec::new();
        for at in rows.iter().flat_map(|row| columns.iter().map(|column| I64Vec2::new(*column, *row))) {
            let Some((face, at)) = cube::faces_of(cube::point(self.face(), at, side), side).next() else { continue };
            Self::on_face(self.cells, face, at, at).add_to(&mut pieces);
        }
        pieces
    }

    /// Widens the one of `windows` that is on its face until it holds this, or else joins them.
    pub(crate) fn add_to(self, windows: &mut Vec<Self>) {
        match windows.iter_mut().find(|window| window.face() == self.face()) {
            Some(window) => *window = window.union(&self),
            None => windows.push(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pieces_hold_every_sample_of_a_window(face in 0u8..6, x in -7i64..16, y in -7i64..16, wide in 0i64..20, high in 0i64..20) {
            let window = Grid::on_face(8, face, I64Vec2::new(x, y), I64Vec2::new(x + wide, y + high));
            let ([first, last], pieces) = (window.ends_on_face(), window.pieces());
            for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y))) {
                let (owner, at) = cube::faces_of(cube::point(face, at, 8), 8).next().unwrap();
                prop_assert!(pieces.iter().any(|piece| piece.contains(&Grid::on_face(8, owner, at, at))));
            }
        }
    }
}
