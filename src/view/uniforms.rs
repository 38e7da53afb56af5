//! The uniforms of the view's shaders, which describe the subject and the look.

use super::camera::direction;
use super::{Camera, Look, Subject, Surface, ramps, round_step};
use crate::catalog::PortType;
use crate::value::Cover;
use crate::value::color::Gradient;

/// The number of colours that a shader gets for each ramp. Every ramp's stops fall exactly on these.
pub const RAMP_COLORS: usize = 21;

/// Declares a struct in Rust and in WGSL at once. List the widest members first, so that both layouts agree.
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
    /// A factor on heights: 1, or 0 when there is no terrain and another plane is bound in its place.
    relief: f32 = "f32",
    top: f32 = "f32",
    /// The height of the sea if there is one, or else of the floor.
    base: f32 = "f32",
    /// 0 for no contours.
    contour_m: f32 = "f32",
    haze: f32 = "f32",
    /// A liquid above this height is added to the terrain's height. For water it is the subject's sea level, even when
    /// the sea is hidden.
    liquid_above: f32 = "f32",
    /// The kind of cover, as one of the constants in `cover.wgsl`.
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
}

impl Uniforms {
    /// `reference` sets the height scales, so that two subjects in one picture share them.
    pub fn new(subject: &Subject, reference: &Subject, look: &Look, size: [u32; 2]) -> Self {
        let pixels = size.map(|side| side as f32);
        let [forward, right, up] = look.camera.axes();
        let (drape, sea) = (subject.drape.as_ref(), reference.sea().filter(|_| look.water));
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
            land_m: look.land_m(reference),
            drape_scale: drape.map_or([0.0, 1.0], |drape| drape.scale.range),
            map_centre: look.map.centre.into(),
            map_pixel: look.map.height / pixels[1],
            drape_exponent: drape.map_or(1.0, |drape| drape.scale.exponent),
            cells: subject.cells(),
            span_m: subject.span_m(),
            relief: subject.land.is_some().into(),
            top: subject.bounds()[1].z,
            base: sea.unwrap_or(reference.floor()),
            contour_m: if look.contours { look.contour_m(reference) } else { 0.0 },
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
