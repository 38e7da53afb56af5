//! The uniforms of the planet's shaders: the terrain, the camera and the sky.

use glam::camera::rh::{proj::directx, view};
use glam::{DVec3, Vec3};

use super::{NEAR_M, Sky};
use crate::planet::{Land, Viewpoint};
use crate::view::Surface;
use crate::view::uniforms::shared_struct;

/// The ground's detail textures repeat after this many metres, so that their coordinates stay precise as `f32`.
pub const TEXTURE_PERIOD_M: f64 = 2048.0;

shared_struct! {
    /// Transforms metres relative to the eye into clip space.
    to_clip: [f32; 16] = "mat4x4f",
    /// The ray through the picture's centre, scaled to reach one metre ahead, and its change for each pixel right and
    /// down.
    ray: [f32; 4] = "vec4f",
    ray_right: [f32; 4] = "vec4f",
    ray_down: [f32; 4] = "vec4f",
    /// The direction of the point below the eye, times 4096, split for precision into whole numbers (`eye_anchor`) and
    /// the remainder (`eye_offset`). `eye_up` is the up vector there, with the eye's height in w.
    eye_anchor: [f32; 4] = "vec4f",
    eye_offset: [f32; 4] = "vec4f",
    eye_up: [f32; 4] = "vec4f",
    /// The eye's position, scaled so that sea level is the unit sphere, and the same position modulo the texture
    /// period.
    eye_in_air: [f32; 4] = "vec4f",
    eye_in_textures: [f32; 4] = "vec4f",
    radii: [f32; 4] = "vec4f",
    sun: [f32; 4] = "vec4f",
    space: [f32; 4] = "vec4f",
    /// The lowest dry ground and the highest, in metres above the sea.
    land_m: [f32; 2] = "vec2f",
    /// The lowest height that is drawn: the sea's, if there is a sea.
    floor: f32 = "f32",
    haze: f32 = "f32",
    /// The quads along a patch's side, and the cells along a quad's side.
    quads: i32 = "i32",
    step: i32 = "i32",
    has_sea: u32 = "u32",
    /// How the ground is coloured, as one of the constants in `shade.wgsl`.
    cover: u32 = "u32",
    shadows: u32 = "u32",
    padding: [u32; 3] = "u32",
}

impl Uniforms {
    pub fn new(land: &Land, viewpoint: &Viewpoint, sky: &Sky) -> Self {
        let (planet, [forward, right, up], half) = (&land.planet, viewpoint.axes, viewpoint.half());
        let ((below, height), sea) = (planet.below(viewpoint.eye), land.program.world.sea_level.unwrap_or(0.0));
        let wide = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
        let angle = 2.0 * (half.y / viewpoint.focal_length).atan();
        let to_clip = directx::perspective_infinite_reverse(angle as f32, (half.x / half.y) as f32, NEAR_M)
            * view::look_to_mat4(Vec3::ZERO, forward.as_vec3(), up.as_vec3());
        let anchor = (below * 4096.0).round();
        Self {
            to_clip: to_clip.to_cols_array(),
            ray: wide(forward),
            ray_right: wide(right / viewpoint.focal_length),
            ray_down: wide(-up / viewpoint.focal_length),
            eye_anchor: wide(anchor),
            eye_offset: wide(below * 4096.0 - anchor),
            eye_up: planet.up(below).extend(height).as_vec4().into(),
            eye_in_air: wide(viewpoint.eye / (planet.radii() + sea)),
            eye_in_textures: wide(viewpoint.eye.rem_euclid(DVec3::splat(TEXTURE_PERIOD_M))),
            radii: wide(planet.radii()),
            sun: wide(sky.sun),
            space: wide(Vec3::from(sky.space).as_dvec3()),
            land_m: land.heights_m.map(|height| (land.surface(height.into()) - sea) as f32),
            floor: land.sea.map_or(f32::MIN, |sea| sea as f32),
            haze: sky.haze,
            quads: land.quads() as i32,
            step: land.vertex_cells() as i32,
            has_sea: land.sea.is_some().into(),
            cover: match (land.drape, sky.surface) {
                (Some(_), _) if land.is_color() => 0,
                (Some(_), _) => 1,
                (_, Surface::Heights) => 2,
                (_, Surface::Clay) => 3,
                (_, Surface::Natural) => 4,
            },
            shadows: sky.shadows.into(),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
