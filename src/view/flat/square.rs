//! The quadtree over a flat world, and what the eye or the sun sees of it.

use glam::{DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::Scenery;
use crate::view::renderer::Frame;

/// One of the squares that the world's bounding square has after being halved `depth` times.
#[derive(Clone, Copy, Default)]
pub struct Square {
    pub depth: u32,
    pub at: UVec2,
}

impl Square {
    /// In spans.
    pub fn side(self) -> f32 {
        0.5f32.powi(self.depth as i32)
    }

    /// Its first corner, east and south of the world's.
    pub fn corner(self) -> Vec2 {
        self.at.as_vec2() * self.side()
    }

    /// In Morton order.
    pub fn children(self) -> [Self; 4] {
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| Self { depth: self.depth + 1, at: 2 * self.at + step })
    }
}

/// A camera in metres, with or without perspective.
pub struct Sight {
    pub eye: DVec3,
    /// From metres relative to `eye`.
    pub to_clip: Mat4,
    pub right: DVec3,
    pub up: DVec3,
    /// A metre spans `x + y / distance` pixels.
    pub scale: Vec2,
}

impl Sight {
    pub fn of_eye(frame: &Frame) -> Self {
        let (viewpoint, [_, right, up]) = (frame.viewpoint, frame.viewpoint.axes);
        let scale = Vec2::Y * viewpoint.focal_length as f32;
        Self { eye: viewpoint.eye, to_clip: frame.to_clip(), right, up, scale }
    }

    pub fn pixels(&self, metres: f32, distance: f32) -> f32 {
        metres * (self.scale.x + self.scale.y / distance.max(1e-6))
    }

    /// Whether any of a box may be in the picture. Its corners are relative to the eye.
    pub fn sees(&self, [low, high]: [Vec3; 2]) -> bool {
        let [x, y, _, w] = [0, 1, 2, 3].map(|row| self.to_clip.row(row));
        let is_inside =
            |plane: Vec4| plane.dot(Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), high, low).extend(1.0)) >= 0.0;
        [w + x, w - x, w + y, w - y].into_iter().all(is_inside)
    }

    /// The box over a square between two heights in metres, relative to the eye.
    pub fn box_of(&self, scenery: &Scenery, square: Square, [low, high]: [f32; 2]) -> [Vec3; 2] {
        let (span_m, side) = (scenery.subject.span_m(), square.side());
        let south_west = scenery.subject.north_west() + (square.corner() + Vec2::Y * side) * Vec2::new(1.0, -1.0);
        [(south_west, low), (south_west + side, high)]
            .map(|(place, height)| ((place * span_m).extend(height).as_dvec3() - self.eye).as_vec3())
    }

    /// A box that probably holds the ground of a square. It is too tight only around a spike.
    pub fn likely_box(&self, scenery: &Scenery, square: Square) -> [Vec3; 2] {
        let (subject, side) = (&scenery.subject, square.side());
        let centre = subject.north_west() + (square.corner() + side / 2.0) * Vec2::new(1.0, -1.0);
        let level = if side * subject.cells() > 2.0 { subject } else { scenery.finest_at(centre) };
        let offsets = [[0.0, 0.0], [-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
        let heights = offsets.map(|offset| level.height(centre + Vec2::from(offset) * side));
        let [low, high] = crate::formats::extremes(&heights);
        self.box_of(scenery, square, [low - side / 2.0, high + side / 2.0].map(|height| height * subject.span_m()))
    }
}

/// From the eye to the nearest point of a box.
pub fn distance([low, high]: [Vec3; 2]) -> f32 {
    Vec3::ZERO.max(low).min(high).length()
}
