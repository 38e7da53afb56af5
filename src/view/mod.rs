//! Draws terrain from the engine's textures, in 3D or as a map. It needs no window.
//!
//! On a flat world, lengths are in *spans*: one span is the world's longer side. That keeps a world of any size within the precision of
//! the GPU's floats. The origin is the world's centre at height 0; x is east, y north and z up.

mod camera;
mod flat;
mod quality;
pub mod ramps;
pub mod renderer;
mod scale;
mod subject;
mod target;
mod viewpoint;

use glam::{DVec2, Vec2};

use crate::graph::Shot;

pub use camera::{Camera, EYE_HEIGHT_M, MapCamera};
pub use flat::{Dressing, Model, Prop, Props, Scenery};
pub use quality::Quality;
pub use renderer::Renderer;
pub use scale::Scale;
pub use subject::{Drape, Maps, Plane, Subject};
pub use target::read_picture;
pub use viewpoint::Viewpoint;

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
    /// Whether to draw trees and rocks.
    pub props: bool,
    /// Where a figure stands, for scale.
    pub figure: Option<Vec2>,
    /// The time, which moves the water.
    pub seconds: f32,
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
            props: true,
            figure: None,
            seconds: 0.0,
        }
    }
}

impl Look {
    /// Aims both cameras as `shot` says. Whatever it leaves unset is chosen to frame the whole terrain.
    pub fn aim(&mut self, shot: &Shot, scenery: &Scenery, aspect: f32) {
        let subject = &scenery.subject;
        if let Some([bearing, pitch]) = shot.camera {
            (self.camera.bearing, self.camera.pitch) = (bearing as f32, pitch as f32);
        }
        self.camera.frame(subject, aspect);
        self.map = MapCamera::framing(subject, aspect);
        if let Some(place) = shot.target.map(|metres| DVec2::from(metres).as_vec2() / subject.span_m()) {
            (self.camera.target, self.map.centre) = (place.extend(scenery.surface(place)), place);
        }
        if let Some(distance) = shot.distance.map(|metres| metres as f32 / subject.span_m()) {
            (self.camera.distance, self.map.height) = (distance, distance);
        }
        self.camera.rise_to_see(scenery);
    }

    /// Stands the camera at a place, with a figure ahead of it unless one is already in view.
    pub fn walk(&mut self, place: Vec2, scenery: &Scenery) {
        self.camera.stand(place, scenery);
        let (span_m, ahead) = (scenery.subject.span_m(), camera::direction(self.camera.bearing, 0.0).truncate());
        let from = self.camera.eye().truncate();
        let in_view = |figure: &Vec2| Vec2::new(ahead.x, -ahead.y).rotate((*figure - from) * span_m);
        let stays = self.figure.filter(|figure| figure_is_in_view(in_view(figure)));
        let figure = stays.unwrap_or(from + ahead.rotate(FIGURE_OFFSET_M) / span_m);
        self.figure = Some(figure).filter(|figure| scenery.is_dry(*figure));
    }

    /// The heights at the two ends of the height ramp.
    pub fn land_m(&self, subject: &Subject) -> [f32; 2] {
        let [low, high] = subject.heights_m();
        let shore = subject.sea().filter(|_| self.water).map_or(low, |sea| low.max(sea * subject.span_m()));
        [shore, high.max(shore + shore.abs().max(1.0) * 1e-3)]
    }

    /// The contour interval in metres. It shrinks as the map zooms in.
    pub fn contour_m(&self, subject: &Subject) -> f32 {
        let [low, high] = self.land_m(subject);
        round_step((high - low) / 10.0 * if self.flat { self.map.height.clamp(0.1, 1.0) } else { 1.0 })
    }

    /// Takes the sun and the haze of `shot`.
    pub fn light(&mut self, shot: &Shot) {
        self.sun = shot.sun.map_or(Sun::default(), |[bearing, elevation]| Sun {
            bearing: bearing as f32,
            elevation: elevation as f32,
        });
        self.haze = shot.haze.map_or(Self::default().haze, |haze| haze as f32);
    }
}

/// The figure is put this far ahead of a walker and to the left.
pub const FIGURE_OFFSET_M: Vec2 = Vec2::new(11.0, -2.6);

/// Whether a figure that is this far ahead and to the left still shows the scale.
pub fn figure_is_in_view(offset_m: Vec2) -> bool {
    (1.0..80.0).contains(&offset_m.x) && offset_m.y.abs() < offset_m.x
}

/// Rounds `length` down to 1, 2 or 5 times a power of ten.
pub fn round_step(length: f32) -> f32 {
    let power = 10f32.powf(length.max(1e-6).log10().floor());
    [5.0, 2.0].into_iter().map(|step| step * power).find(|step| *step <= length).unwrap_or(power)
}
