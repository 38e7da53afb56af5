//! The 3D camera and the map camera, and conversions between points in the picture and in the world.
//!
//! A point in the picture is measured from its centre, with x right and y up, in units of the picture's height.

use glam::{Vec2, Vec3};

use super::{Scenery, Subject, Viewpoint};

const FIELD_OF_VIEW_DEGREES: f32 = 40.0;
pub const EYE_HEIGHT_M: f32 = 1.7;
/// A walker's camera has its target this far ahead.
const GAZE_M: f32 = 10.0;
/// The eye stays this far from a cliff beside it.
const ELBOW_ROOM_M: f32 = 0.3;
/// The camera rises until it sees a point this fraction of its distance above its target.
const TARGET_HEADROOM: f32 = 0.02;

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

    /// The same camera in metres, for a picture of `size` pixels.
    pub fn viewpoint(&self, span_m: f32, size: [u32; 2]) -> Viewpoint {
        let (eye, axes) = (self.eye().as_dvec3() * f64::from(span_m), self.axes().map(|axis| axis.as_dvec3()));
        Viewpoint { eye, axes, focal_length: f64::from(Self::focal_length() * size[1] as f32), size }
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

    /// Lifts the eye out of the ground and the water.
    pub fn keep_above(&mut self, scenery: &Scenery) {
        let eye = self.eye();
        self.target.z += (scenery.lowest_eye(eye.truncate()) - eye.z).max(0.0);
    }

    /// Swings the eye up around the target until no ground is between them.
    pub fn rise_to_see(&mut self, scenery: &Scenery) {
        const SAMPLES: u32 = 96;
        let is_clear = |pitch: f32| {
            let (from, eye) = (self.target + Vec3::Z * TARGET_HEADROOM * self.distance, Self { pitch, ..*self }.eye());
            let line = (0..SAMPLES).map(|step| from.lerp(eye, step as f32 / SAMPLES as f32));
            let is_buried = |point: &Vec3| point.z < scenery.surface(point.truncate());
            // A target that is inside the ground is seen where the line leaves the ground.
            !line.skip_while(is_buried).any(|point| is_buried(&point)) && eye.z >= scenery.surface(eye.truncate())
        };
        let mut steps = (0..).map(|step| self.pitch + step as f32).take_while(|pitch| *pitch < 90.0);
        let clear = steps.find(|pitch| is_clear(*pitch)).unwrap_or(self.pitch);
        let refined =
            (0..8).map(|step| clear - 0.875 + step as f32 / 8.0).find(|pitch| *pitch >= self.pitch && is_clear(*pitch));
        self.pitch = refined.unwrap_or(clear);
        self.keep_above(scenery);
    }

    /// Puts the eye where that of a person at `place` is, or at the nearest place in the world.
    pub fn stand(&mut self, place: Vec2, scenery: &Scenery) {
        let ([low, high], span_m) = (scenery.subject.bounds().map(Vec3::truncate), scenery.subject.span_m());
        let place = place.clamp(low, high);
        let height = (scenery.surface(place) + EYE_HEIGHT_M / span_m).max(scenery.lowest_eye(place));
        self.distance = GAZE_M / span_m;
        self.target = place.extend(height) + self.axes()[0] * self.distance;
    }
}

impl Scenery {
    /// The height of whatever is on top at a place: the ground, water, or beyond the world the floor.
    pub fn surface(&self, place: Vec2) -> f32 {
        let base = self.subject.sea().filter(|_| self.has_water).unwrap_or(self.subject.floor());
        if self.subject.covers(place) { self.height(place).max(base) } else { base }
    }

    /// Whether a place is in the world, and has no water that is drawn.
    pub fn is_dry(&self, place: Vec2) -> bool {
        let subject = self.finest_at(place);
        let is_wet = subject.drawn_height(place, true) > subject.drawn_height(place, false)
            || self.subject.sea().is_some_and(|sea| self.height(place) < sea);
        self.subject.covers(place) && !(is_wet && self.has_water)
    }

    /// In a model of a landscape that is only metres wide, the eye may be lower than a person's.
    fn lowest_eye(&self, place: Vec2) -> f32 {
        let metre = self.subject.span_m().recip().min(1e-3);
        let beside =
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| self.surface(place + way * ELBOW_ROOM_M * metre));
        beside.into_iter().fold(self.surface(place) + EYE_HEIGHT_M * metre, |lowest, ground| {
            lowest.max(ground + ELBOW_ROOM_M * metre)
        })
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
