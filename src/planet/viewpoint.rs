//! A camera near a planet, and what it can see.

use glam::{DVec2, DVec3};

use super::tile::Bounds;
use crate::graph::Shot;
use crate::world::sphere::Ellipsoid;
use crate::{Result, Viewpoint};

/// The vertical field of view of [`Pose::viewpoint`], in degrees.
const FIELD_OF_VIEW: f64 = 50.0;

/// A camera in geographic terms. Angles are in degrees, and `pitch` is how far the camera looks down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub latitude: f64,
    pub longitude: f64,
    /// Metres above the ellipsoid.
    pub height: f64,
    pub bearing: f64,
    pub pitch: f64,
}

impl Pose {
    /// The unit vector from this place along a compass bearing, at an angle above the horizon.
    pub fn towards(&self, bearing: f64, elevation: f64) -> DVec3 {
        let ((east, north), (up, level)) = (bearing.to_radians().sin_cos(), elevation.to_radians().sin_cos());
        Ellipsoid::axes_at(self.latitude, self.longitude) * DVec3::new(east * level, north * level, up)
    }

    /// The latitude and longitude that are `metres` ahead and to the left.
    pub fn beside(&self, planet: &Ellipsoid, metres: DVec2) -> [f64; 2] {
        let ahead = DVec2::from_angle((90.0 - self.bearing).to_radians());
        planet.degrees(planet.beside(self.latitude, self.longitude, ahead.rotate(metres)))
    }

    pub fn viewpoint(&self, planet: &Ellipsoid, size: [u32; 2]) -> Viewpoint {
        let eye = planet.position(planet.direction(self.latitude, self.longitude), self.height);
        let [forward, up] = [0.0, 90.0].map(|rise| self.towards(self.bearing, rise - self.pitch));
        Viewpoint::new(eye.into(), forward.into(), up.into(), FIELD_OF_VIEW, size)
    }

    /// The pose that `shot` asks for. By default it is far enough away to see the whole planet. `surface` returns the
    /// height at a latitude and longitude.
    pub fn of(shot: &Shot, planet: &Ellipsoid, surface: impl FnOnce(f64, f64) -> Result<f64>) -> Result<Self> {
        let (latitude, longitude) = (shot.latitude.unwrap_or(20.0), shot.longitude.unwrap_or(0.0));
        let altitude = shot.altitude.unwrap_or(1.7 * planet.radius);
        let [bearing, pitch] = shot.camera.unwrap_or([0.0, Self::usual_pitch(planet, altitude)]);
        Ok(Self { latitude, longitude, height: surface(latitude, longitude)? + altitude, bearing, pitch })
    }

    /// The pitch that keeps the horizon near the top of the picture or, from far away, centres the planet.
    pub fn usual_pitch(planet: &Ellipsoid, altitude: f64) -> f64 {
        let dip = (planet.radius / (planet.radius + altitude.max(0.0))).acos().to_degrees();
        (dip + 0.2 * FIELD_OF_VIEW + 0.8 * (dip - 45.0).max(0.0)).min(90.0)
    }
}

/// Frustum and horizon culling. The horizon is that of an occluder: a sphere that lies wholly below the ground.
pub struct Culler {
    pub view: Viewpoint,
    sides: [DVec3; 4],
    planet: Ellipsoid,
    /// With the planet scaled to the unit sphere: the occluder's radius, the eye's direction from the centre, and the
    /// angle between that direction and the horizon.
    occluder_radius: f64,
    below: DVec3,
    horizon: f64,
}

impl Culler {
    /// `lowest` is a lower bound on the ground's height.
    pub fn new(view: &Viewpoint, planet: &Ellipsoid, lowest: f64) -> Self {
        let ([forward, right, up], slopes) = (view.axes, view.half() / view.focal_length);
        let sides = [(right, slopes.x), (-right, slopes.x), (up, slopes.y), (-up, slopes.y)];
        let (eye, radii) = (view.eye / planet.radii(), planet.radii());
        let occluder_radius = (1.0 + (lowest / radii.x).min(lowest / radii.z)).max(0.0);
        Self {
            view: *view,
            sides: sides.map(|(out, slope)| (out - forward * slope).normalize()),
            planet: *planet,
            occluder_radius,
            below: eye.normalize_or(DVec3::X),
            horizon: if eye.length() > occluder_radius {
                (occluder_radius / eye.length()).acos()
            } else {
                std::f64::consts::PI
            },
        }
    }

    /// Whether any part of `bounds` may be visible, after scaling it by `padding`.
    pub fn is_visible(&self, bounds: &Bounds, padding: f64) -> bool {
        let offset = bounds.centre - self.view.eye;
        if self.sides.iter().any(|side| side.dot(offset) > padding * bounds.radius) {
            return false;
        }
        let top = 1.0 + (bounds.heights[1] / self.planet.radius).max(bounds.heights[1] / self.planet.radii().z);
        let apart = 2.0 * (self.below.distance(bounds.direction) / 2.0).min(1.0).asin();
        // On a flattened planet, high ground leans away from its direction.
        let lean = self.planet.flattening * 2.0 * (top - self.occluder_radius).abs();
        apart - padding * bounds.angle - lean <= self.horizon + (self.occluder_radius / top).min(1.0).acos()
    }

    /// How many pixels a length of `metres` spans at the distance of `bounds`.
    pub fn pixels(&self, bounds: &Bounds, metres: f64) -> f64 {
        let distance = bounds.centre.distance(self.view.eye) - 0.6 * bounds.radius;
        metres * self.view.focal_length / distance.max(0.05 * bounds.radius)
    }
}
