//! The 3D camera and the map camera, and conversions between points in the picture and in the world.
//!
//! A point in the picture is measured from its centre, with x right and y up, in units of the picture's height.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3};

use super::Subject;

const FIELD_OF_VIEW_DEGREES: f32 = 40.0;

/// The unit vector at a compass bearing and an angle above the horizon, both in degrees.
pub fn direction(bearing: f32, elevation: f32) -> Vec3 {
    let ((east, north), (up, level)) = (bearing.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    Vec3::new(east * level, north * level, up)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// The point that the camera looks at and orbits.
    pub target: Vec3,
    pub distance: f32,
    /// The compass bearing that it looks along, in degrees.
    pub bearing: f32,
    /// How far it looks down, in degrees.
    pub pitch: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::ZERO, distance: 1.5, bearing: 20.0, pitch: 30.0 }
    }
}

impl Camera {
    /// The distance from the eye to a picture one unit high.
    pub fn focal_length() -> f32 {
        0.5 / (FIELD_OF_VIEW_DEGREES / 2.0).to_radians().tan()
    }

    /// Forward, right and up.
    pub fn axes(&self) -> [Vec3; 3] {
        let (forward, right) = (direction(self.bearing, -self.pitch), direction(self.bearing + 90.0, 0.0));
        [forward, right, right.cross(forward)]
    }

    pub fn eye(&self) -> Vec3 {
        self.target - self.axes()[0] * self.distance
    }

    /// The view-projection matrix. Depth is reversed, from 1 to 0, for precision.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        let [forward, _, up] = self.axes();
        let near = (self.distance * 1e-3).min(2e-5);
        directx::perspective_infinite_reverse(FIELD_OF_VIEW_DEGREES.to_radians(), aspect, near)
            * view::look_to_mat4(self.eye(), forward, up)
    }

    pub fn ray(&self, point: Vec2) -> Vec3 {
        let [forward, right, up] = self.axes();
        (forward * Self::focal_length() + right * point.x + up * point.y).normalize()
    }

    /// Where `position` is in the picture, unless it is behind the eye.
    pub fn project(&self, position: Vec3) -> Option<Vec2> {
        let [depth, x, y] = self.axes().map(|axis| axis.dot(position - self.eye()));
        (depth > 0.0).then(|| Vec2::new(x, y) * Self::focal_length() / depth)
    }

    /// Moves the camera, without turning it, so that the terrain just fills a picture with this aspect ratio.
    pub fn frame(&mut self, subject: &Subject, aspect: f32) {
        const STEPS: u32 = 40;
        let [low, high] = subject.bounds();
        let share = |index| Vec2::new((index % (STEPS + 1)) as f32, (index / (STEPS + 1)) as f32) / STEPS as f32;
        let places = (0..(STEPS + 1).pow(2)).map(|index| low.truncate() + share(index) * (high - low).truncate());
        let mut points: Vec<_> = places.map(|place| place.extend(subject.height(place))).collect();
        // Frame only the dry land, if there is enough of it.
        if let Some(sea) = subject.sea().filter(|sea| points.iter().filter(|point| point.z > *sea).count() > 40) {
            points.retain(|point| point.z > sea);
        } else {
            points.extend(
                [low, high, low.with_x(high.x), low.with_y(high.y)].map(|corner| corner.with_z(subject.floor())),
            );
        }
        self.target = points.iter().sum::<Vec3>() / points.len() as f32;
        let [forward, right, up] = self.axes();
        // Perspective enlarges the near side, so the centre is found by iteration.
        for _ in 0..8 {
            let needs = |point: &Vec3| {
                let offset = *point - self.target;
                let reach = (offset.dot(right).abs() / aspect).max(offset.dot(up).abs());
                reach * 2.3 * Self::focal_length() - offset.dot(forward)
            };
            self.distance = points.iter().map(needs).fold(0.01, f32::max);
            let seen = points.iter().filter_map(|point| self.project(*point));
            let (least, most) =
                seen.fold((Vec2::ZERO, Vec2::ZERO), |(least, most), point| (least.min(point), most.max(point)));
            let offset = (least + most) * 0.3 * self.distance / Self::focal_length();
            self.target += right * offset.x + up * offset.y;
        }
    }

    /// Lifts the eye out of the ground and the sea.
    pub fn keep_above(&mut self, subject: &Subject) {
        let eye = self.eye();
        let ground = subject.covers(eye.truncate()).then(|| subject.height(eye.truncate()));
        let lowest = ground.unwrap_or(f32::MIN).max(subject.sea().unwrap_or(subject.floor())) + 2e-4;
        self.target.z += (lowest - eye.z).max(0.0);
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MapCamera {
    pub centre: Vec2,
    /// How much of the world the picture's height shows.
    pub height: f32,
}

impl Default for MapCamera {
    fn default() -> Self {
        Self { centre: Vec2::ZERO, height: 1.0 }
    }
}

impl MapCamera {
    pub fn framing(subject: &Subject, aspect: f32) -> Self {
        let [low, high] = subject.bounds().map(Vec3::truncate);
        Self { centre: (low + high) / 2.0, height: (high.y - low.y).max((high.x - low.x) / aspect) }
    }
}
