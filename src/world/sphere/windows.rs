//! Grids on a planet. The six faces lie side by side in one lattice, with room for margins between them, so that the
//! planner and the caches need not know about faces. To their right is the *stack*: all six faces in one grid, which
//! solvers work on.

use glam::I64Vec2;

use super::cube;
use crate::Grid;

/// Limits on the cells along a face's side. The minimum leaves room for a margin, and the maximum keeps the columns of
/// all faces within an `i32`.
pub const LEAST_CELLS: u32 = 8;
pub const MOST_CELLS: u32 = 1 << 26;

impl Grid {
    /// The window from `first` to `last`, as columns and rows of a face. It may extend past the face's edges by less
    /// than one face.
    pub(crate) fn on_face(cells: u32, face: u8, first: I64Vec2, last: I64Vec2) -> Self {
        let side = i64::from(cells);
        let in_lattice = |at: I64Vec2| {
            let clamped = at.clamp(I64Vec2::splat(1 - side), I64Vec2::splat(2 * side - 1));
            (clamped + side + I64Vec2::X * 4 * side * i64::from(face)).as_uvec2().to_array()
        };
        Self::between(cells, in_lattice(first), in_lattice(last))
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

    /// The first and last samples, as columns and rows of the window's face.
    pub(crate) fn ends_on_face(&self) -> [I64Vec2; 2] {
        let side = i64::from(self.cells);
        [self.origin, self.last()].map(|[x, y]| I64Vec2::new(i64::from(x) % (4 * side), y.into()) - side)
    }

    /// Splits the window by owner: for each face that owns some of its samples, a window of that face containing them.
    pub(crate) fn pieces(&self) -> Vec<Self> {
        let (side, [first, last]) = (i64::from(self.cells), self.ends_on_face());
        // Each rectangle between these lines maps to a rectangle on one face, so only the crossings need testing.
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

    /// Merges this window into the entry of `windows` on the same face, or appends it if there is none.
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
