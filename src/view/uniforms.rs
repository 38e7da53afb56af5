//! What the view's shaders know of the subject and the look.

use super::camera::direction;
use super::{Camera, Look, Subject, Surface, ramps, round_step};
use crate::catalog::PortType;
use crate::value::Cover;
use crate::value::color::Gradient;

/// The colours in a scale as a shader gets it; the scales' own stops fall on them.
pub const RAMP_COLORS: usize = 21;

/// Declares a struct in Rust and in WGSL at once. With the widest members first, both lay it out alike.
macro_rules! shared_struct {
    ($($(#[$doc:meta])* $name:ident: $rust:ty = $wgsl:literal,)+) => {
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct Uniforms { $($(#[$doc])* $name: $rust,)+ }

        pub const WGSL: &str = concat!("struct View { ", $(stringify!($name), ": ", $wgsl, ", ",)+ "}\n");
    };
}
pub(crate) use shared_struct;

shared_struct! {
    to_clip: [f32; 16] = "mat4x4f",
    height_ramp: [[f32; 4]; RAMP_COLORS] = "array<vec4f, RAMP_COLORS>",
    drape_ramp: [[f32; 4]; RAMP_COLORS] = "array<vec4f, RAMP_COLORS>",
    eye: [f32; 4] = "vec4f",
    /// The ray through the picture's centre, and how it changes with each pixel right and down.
    ray: [f32; 4] = "vec4f",
    ray_right: [f32; 4] = "vec4f",
    ray_down: [f32; 4] = "vec4f",
    sun: [f32; 4] = "vec4f",
    pixels: [f32; 2] = "vec2f",
    north_west: [f32; 2] = "vec2f",
    /// The last column and row.
    last: [f32; 2] = "vec2f",
    /// The lowest dry ground and the highest, in metres.
    land_m: [f32; 2] = "vec2f",
    drape_scale: [f32; 2] = "vec2f",
    map_centre: [f32; 2] = "vec2f",
    map_pixel: f32 = "f32",
    drape_exponent: f32 = "f32",
    cells: f32 = "f32",
    span_m: f32 = "f32",
    /// 1, or 0 to level the plane that stands in for missing land.
    relief: f32 = "f32",
    top: f32 = "f32",
    /// The height of the sea if there is one, and else of the table.
    base: f32 = "f32",
    /// 0 for no contours.
    contour_m: f32 = "f32",
    haze: f32 = "f32",
    /// The subject's own sea, drawn or not. A liquid above it adds to the land's height.
    liquid_above: f32 = "f32",
    /// One of the constants in `cover.wgsl`.
    cover: u32 = "u32",
    has_sea: u32 = "u32",
    has_drape: u32 = "u32",
    drape_is_color: u32 = "u32",
    shadows: u32 = "u32",
    natural: u32 = "u32",
    tinted: u32 = "u32",
}

pub fn ramp_colors(ramp: &Gradient) -> [[f32; 4]; RAMP_COLORS] {
    std::array::from_fn(|index| {
        let [red, green, blue] = ramp.light_at(index as f64 / (RAMP_COLORS - 1) as f64);
        [red, green, blue, 1.0]
    })
}

impl Look {
    /// The heights that the ends of the height scale stand for.
    pub fn land_m(&self, subject: &Subject) -> [f32; 2] {
        let [low, high] = subject.heights_m();
        let shore = subject.sea().filter(|_| self.water).map_or(low, |sea| low.max(sea * subject.span_m()));
        [shore, high.max(shore + shore.abs().max(1.0) * 1e-3)]
    }

    /// Metres between contours: closer as the map is enlarged.
    pub fn contour_m(&self, subject: &Subject) -> f32 {
        let [low, high] = self.land_m(subject);
        round_step((high - low) / 10.0 * if self.flat { self.map.height.clamp(0.1, 1.0) } else { 1.0 })
    }
}

impl Uniforms {
    /// `measure` gives the scales of height, so that two subjects in one picture share them.
    pub fn new(subject: &Subject, measure: &Subject, look: &Look, size: [u32; 2]) -> Self {
        let pixels = size.map(|side| side as f32);
        let [forward, right, up] = look.camera.axes();
        let (drape, sea) = (subject.drape.as_ref(), measure.sea().filter(|_| look.water));
        let cover = subject.cover.as_ref().map(|(cover, _)| *cover);
        Self {
            to_clip: look.camera.matrix(pixels[0] / pixels[1]).to_cols_array(),
            height_ramp: ramp_colors(&ramps::HEIGHTS),
            drape_ramp: ramp_colors(ramps::of(drape.map_or(PortType::Data, |drape| drape.port_type))),
            eye: look.camera.eye().extend(1.0).into(),
            ray: (forward * Camera::focal_length()).extend(0.0).into(),
            ray_right: (right / pixels[1]).extend(0.0).into(),
            ray_down: (-up / pixels[1]).extend(0.0).into(),
            sun: direction(look.sun.bearing, look.sun.elevation).extend(0.0).into(),
            pixels,
            north_west: subject.north_west().into(),
            last: subject.shown().field.grid().last().map(|last| last as f32),
            land_m: look.land_m(measure),
            drape_scale: drape.map_or([0.0, 1.0], |drape| drape.scale.range),
            map_centre: look.map.centre.into(),
            map_pixel: look.map.height / pixels[1],
            drape_exponent: drape.map_or(1.0, |drape| drape.scale.exponent),
            cells: subject.cells(),
            span_m: subject.span_m(),
            relief: subject.land.is_some().into(),
            top: subject.bounds()[1].z,
            base: sea.unwrap_or(measure.floor()),
            contour_m: if look.contours { look.contour_m(measure) } else { 0.0 },
            haze: look.haze,
            liquid_above: match cover {
                Some(Cover::Water) => subject.sea().unwrap_or(f32::MIN),
                Some(Cover::Lava) => f32::MIN,
                _ => f32::MAX,
            },
            cover: cover.map_or(0, |cover| cover as u32 + 1),
            has_sea: sea.is_some().into(),
            has_drape: drape.is_some().into(),
            drape_is_color: drape.is_some_and(|drape| drape.port_type == PortType::Color).into(),
            shadows: look.shadows.into(),
            natural: (look.surface == Surface::Natural).into(),
            tinted: (look.surface == Surface::Heights || look.flat).into(),
        }
    }
}
