//! Draws terrain from the engine's textures, in 3D or as a map. It needs no window.
//!
//! Lengths are in *spans*: one span is the world's longer side. That keeps a world of any size within the precision of
//! the GPU's floats. The origin is the world's centre at height 0; x is east, y north and z up.

mod bake;
mod camera;
mod patches;
pub mod ramps;
pub mod renderer;
mod scale;
pub mod shader;
mod subject;
pub mod uniforms;

use glam::DVec2;

use crate::graph::Shot;

pub use bake::Baked;
pub use camera::{Camera, MapCamera};
pub use renderer::{Renderer, read_picture};
pub use scale::Scale;
pub use subject::{Drape, Plane, Subject};
pub use uniforms::{RAMP_COLORS, ramp_colors};

/// Where the light comes from, in degrees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sun {
    /// Clockwise from north.
    pub bearing: f32,
    pub elevation: f32,
}

impl Default for Sun {
    /// From the north-west, as maps are lit. The default camera then sees the terrain lit from the side.
    fn default() -> Self {
        Self { bearing: 290.0, elevation: 28.0 }
    }
}

/// How terrain is coloured when nothing is draped on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Surface {
    /// Grass, rock and snow, by height and slope
    Natural,
    /// One plain colour
    Clay,
    /// A map's tints, by height
    Heights,
}

/// All of a picture's settings except its subject and size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Look {
    /// Whether to draw the map in place of the 3D view.
    pub flat: bool,
    pub camera: Camera,
    pub map: MapCamera,
    pub sun: Sun,
    pub surface: Surface,
    pub shadows: bool,
    pub water: bool,
    pub contours: bool,
    /// 0 is clear air, and 1 a hazy day.
    pub haze: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            flat: false,
            camera: Camera::default(),
            map: MapCamera::default(),
            sun: Sun::default(),
            surface: Surface::Natural,
            shadows: true,
            water: true,
            contours: false,
            haze: 0.3,
        }
    }
}

impl Look {
    /// Aims both cameras as `shot` says. Whatever it leaves unset is chosen to frame the whole terrain.
    pub fn aim(&mut self, shot: &Shot, subject: &Subject, aspect: f32) {
        if let Some([bearing, pitch]) = shot.camera {
            (self.camera.bearing, self.camera.pitch) = (bearing as f32, pitch as f32);
        }
        self.camera.frame(subject, aspect);
        self.map = MapCamera::framing(subject, aspect);
        if let Some(place) = shot.target.map(|metres| DVec2::from(metres).as_vec2() / subject.span_m()) {
            (self.camera.target, self.map.centre) = (place.extend(subject.height(place)), place);
        }
        if let Some(distance) = shot.distance.map(|metres| metres as f32 / subject.span_m()) {
            (self.camera.distance, self.map.height) = (distance, distance);
        }
        self.camera.keep_above(subject);
    }

    /// Takes the sun and the haze of `shot`.
    pub fn light(&mut self, shot: &Shot) {
        self.sun = shot.sun.map_or(Sun::default(), |[bearing, elevation]| Sun {
            bearing: bearing as f32,
            elevation: elevation as f32,
        });
        self.haze = shot.haze.map_or(Self::default().haze, |haze| haze as f32);
    }

    pub fn of(shot: &Shot, subject: &Subject, size: [u32; 2]) -> Self {
        let mut look = Self::default();
        look.aim(shot, subject, size[0] as f32 / size[1] as f32);
        look.light(shot);
        look
    }
}

/// Rounds `length` down to 1, 2 or 5 times a power of ten.
pub fn round_step(length: f32) -> f32 {
    let power = 10f32.powf(length.max(1e-6).log10().floor());
    [5.0, 2.0].into_iter().map(|step| step * power).find(|step| *step <= length).unwrap_or(power)
}
