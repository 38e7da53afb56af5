//! Keys that identify tiles and their corners in the six quadtrees.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3};

use crate::world::sphere::cube;

pub const QUARTERS: [I64Vec2; 4] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];

/// A quadtree node: one square of a cube face that has been subdivided `depth` times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub face: u8,
    pub depth: u8,
    pub at: I64Vec2,
}

/// A corner of the squares at one depth. A corner on an edge of the cube has the same value from every face.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    depth: u8,
    point: I64Vec3,
}

impl Key {
    pub fn roots() -> [Self; 6] {
        cube::FACES.map(|face| Self { face, depth: 0, at: I64Vec2::ZERO })
    }

    /// The square that contains `direction`, and the position within that square, from 0 to 1 on each axis.
    pub fn under(direction: DVec3, depth: u8) -> (Self, DVec2) {
        let (face, shares) = cube::locate(direction);
        let place = shares * f64::from(1 << depth);
        let at = place.as_i64vec2().min(I64Vec2::splat((1 << depth) - 1));
        (Self { face, depth, at }, place - at.as_dvec2())
    }

    pub fn children(self) -> [Self; 4] {
        QUARTERS.map(|quarter| Self { depth: self.depth + 1, at: 2 * self.at + quarter, ..self })
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, at: self.at / 2, ..self })
    }

    /// This square's column and row within its parent, and its index in the parent's [`children`](Self::children).
    pub fn quarter(self) -> (I64Vec2, usize) {
        (self.at % 2, (self.at.x % 2 + self.at.y % 2 * 2) as usize)
    }

    pub fn direction(self, shares: DVec2) -> DVec3 {
        cube::direction(self.face, (self.at.as_dvec2() + shares) / f64::from(1 << self.depth))
    }

    fn corner(self, offset: I64Vec2) -> Corner {
        Corner { depth: self.depth, point: cube::point(self.face, self.at + offset, 1 << self.depth) }
    }

    pub fn corners(self) -> [Corner; 4] {
        QUARTERS.map(|offset| self.corner(offset))
    }

    /// The nine corners of this square's children, each with the number of squares at this depth that touch it.
    pub fn inner_corners(self) -> [(Corner, u8); 9] {
        std::array::from_fn(|index| {
            let offset = I64Vec2::new(index as i64 % 3, index as i64 / 3);
            let corner = self.children()[0].corner(offset);
            let is_of_cube = corner.point.abs().min_element() == 1 << corner.depth;
            (corner, if is_of_cube { 3 } else { (2 - offset % 2).element_product() as u8 })
        })
    }

    /// This square's parent, and the squares at the parent's depth that touch this square.
    pub fn parent_and_neighbours(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(move |parent| {
            let (side, depth) = (1 << parent.depth, parent.depth);
            let around = move |(face, at): (u8, I64Vec2)| QUARTERS.map(|back| Self { face, depth, at: at - back });
            let keys = cube::faces_of(parent.corner(self.quarter().0).point, side).flat_map(around);
            keys.filter(move |key| key.at.min_element() >= 0 && key.at.max_element() < side)
        })
    }
}
