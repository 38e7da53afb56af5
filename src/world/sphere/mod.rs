//! The shape of a planet, and the cube whose faces carry its samples.
//!
//! Positions are metres from the planet's centre, with z north and x through longitude 0. A *direction* is a point on
//! the unit sphere. Scaling it by the radii gives a point on the ellipsoid.

pub mod cube;
mod windows;

use std::ops::RangeInclusive;

use glam::{DMat3, DVec2, DVec3};

pub use windows::{LEAST_CELLS, MOST_CELLS};

/// Above this range the finest cells are metres wide, and positions are wrong by centimetres.
pub const RADII_M: RangeInclusive<f64> = 1.0..=1e8;
/// Flattening is limited because it narrows the cells near the equator, and widens margins, by the same factor.
pub const FLATTENINGS: RangeInclusive<f64> = 0.0..=0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ellipsoid {
    /// The radius at the equator.
    pub radius: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub fn radii(&self) -> DVec3 {
        DVec3::new(1.0, 1.0, 1.0 - self.flattening) * self.radius
    }

    /// The width of a cube face: a quarter of the equator.
    pub fn face_m(&self) -> f64 {
        self.radius * std::f64::consts::FRAC_PI_2
    }

    /// `latitude` is geodetic, as on maps: the angle between the equator's plane and the surface normal.
    pub fn direction(&self, latitude: f64, longitude: f64) -> DVec3 {
        (Self::axes_at(latitude, longitude).z_axis * self.radii()).normalize()
    }

    /// East, north and up.
    pub fn axes_at(latitude: f64, longitude: f64) -> DMat3 {
        let (level, (rise, run)) = (DVec2::from_angle(longitude.to_radians()), latitude.to_radians().sin_cos());
        let (east, up) = (level.perp().extend(0.0), (level * run).extend(rise));
        DMat3::from_cols(east, up.cross(east), up)
    }

    /// Latitude and longitude.
    pub fn degrees(&self, direction: DVec3) -> [f64; 2] {
        let up = self.up(direction);
        [up.z.atan2(up.truncate().length()), up.y.atan2(up.x)].map(f64::to_degrees)
    }

    pub fn up(&self, direction: DVec3) -> DVec3 {
        (direction / self.radii()).normalize()
    }

    pub fn position(&self, direction: DVec3, height: f64) -> DVec3 {
        direction * self.radii() + self.up(direction) * height
    }

    /// The direction of the point straight below `position`, and the position's height above that point.
    pub fn below(&self, position: DVec3) -> (DVec3, f64) {
        let mut direction = (position / self.radii()).normalize_or(DVec3::X);
        let squares = self.radii() * self.radii();
        // position = foot × (1 + reach / radii²), where the foot is on the ellipsoid. Newton's method finds `reach`.
        let mut reach = 0.0;
        for _ in 0..if self.flattening > 0.0 { 60 } else { 0 } {
            let foot = position * self.radii() / (squares + reach);
            let step = (foot.length() - 1.0) * foot.length_squared() / (foot * foot / (squares + reach)).element_sum();
            (reach, direction) = ((reach + step).max(-0.99 * squares.z), foot.normalize_or(DVec3::X));
            if step.is_nan() || step.abs() < 1e-14 * squares.z {
                break;
            }
        }
        (direction, (position - direction * self.radii()).dot(self.up(direction)))
    }

    /// The direction that lies `metres` east and north of a place, in the azimuthal equidistant projection centred
    /// there.
    pub fn beside(&self, latitude: f64, longitude: f64, metres: DVec2) -> DVec3 {
        let centre = self.direction(latitude, longitude);
        let way = Self::axes_at(latitude, longitude) * metres.extend(0.0) / self.radii();
        centre * way.length().cos() + way.normalize_or_zero() * way.length().sin()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_position_gives_back_its_place_and_height(
            latitude in -90.0..90.0, longitude in -180.0..180.0, height in -1e4..3e7, flattening in 0.0..0.5,
        ) {
            let planet = Ellipsoid { radius: 6.4e6, flattening };
            let (direction, found) = planet.below(planet.position(planet.direction(latitude, longitude), height));
            let [north, east] = planet.degrees(direction);
            prop_assert!((found - height).abs() < 1e-5 && (north - latitude).abs() < 1e-9 && (east - longitude).abs() < 1e-9);
        }
    }

    #[test]
    fn it_agrees_with_the_textbook_formula_for_wgs84() {
        let earth = Ellipsoid { radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };
        let (sine, cosine) = 52f64.to_radians().sin_cos();
        let eccentricity = earth.flattening * (2.0 - earth.flattening);
        let normal = earth.radius / (1.0 - eccentricity * sine * sine).sqrt();
        let expected = DVec3::new(0.0, (normal + 300.0) * cosine, (normal * (1.0 - eccentricity) + 300.0) * sine);
        assert!(earth.position(earth.direction(52.0, 90.0), 300.0).distance(expected) < 1e-6);
    }
}
