// What every stage knows of the camera, the light and the world.

struct View {
    to_clip: mat4x4f,
    // To the clip space of the frame before, and of each shadow map.
    to_last_clip: mat4x4f,
    to_shadow: array<mat4x4f, CASCADES>,
    height_ramp: array<vec4f, RAMP_COLORS>,
    // The ray through the picture's centre, scaled to reach one metre ahead, and its change for each pixel right and
    // down.
    ray: vec3f,
    ray_right: vec3f,
    ray_down: vec3f,
    sun: vec3f,
    space: vec3f,
    // The radii of the air's lower edge, and the eye's position in those radii. A flat world lies on top of a sphere.
    radii: vec3f,
    eye_in_air: vec3f,
    // The eye's position, modulo TEXTURE_PERIOD.
    eye_in_textures: vec3f,
    // The position of the figure's feet, with 1 in w if there is a figure, and the way that it faces.
    figure: vec4f,
    figure_ahead: vec3f,
    pixels: vec2f,
    // The first column to draw, and the one after the last.
    columns: vec2f,
    // The lowest dry ground and the highest.
    land_m: vec2f,
    near: f32,
    haze: f32,
    seconds: f32,
    // Counts the frames that are blended. `history` is the weight of the earlier ones.
    frame: u32,
    history: f32,
    is_still: u32,
    on_planet: u32,
    has_sea: u32,
    // One of NATURAL, CLAY and HEIGHTS.
    surface: u32,
    shadows: u32,
}
var<uniform> view: View;
var blend: sampler;
var tiling: sampler;
// What a compute pass writes.
var written: texture_storage_2d<rgba16float, write>;

const NATURAL = 0u;
const CLAY = 1u;
const HEIGHTS = 2u;

const CLAY_COLOR = vec3f(0.42, 0.38, 0.34);
// Colours that users pick are brighter than any real ground.
const ALBEDO = 0.62;
const TURN = 6.2831853;

fn ray_through(pixel: vec2f) -> vec3f {
    let offset = pixel - 0.5 * view.pixels;
    return view.ray + view.ray_right * offset.x + view.ray_down * offset.y;
}

// The pixel at which a position is drawn, and its metres ahead of the eye.
fn projected(position: vec3f) -> vec3f {
    let clip = view.to_clip * vec4f(position, 1.0);
    return vec3f((0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w) * view.pixels, clip.w);
}

fn is_in_picture(point: vec3f) -> bool {
    return point.z > view.near && all(point.xy >= vec2f(0.0)) && all(point.xy < view.pixels);
}

// The width of a pixel at a position, in metres.
fn pixel_width(position: vec3f) -> f32 {
    return length(position) * length(view.ray_right);
}

fn in_air(position: vec3f) -> vec3f {
    return view.eye_in_air + position / view.radii * f32(view.on_planet);
}

fn up_at(position: vec3f) -> vec3f {
    return normalize(in_air(position) * view.radii.x / view.radii);
}

// A number from 0 to 1 that is evenly spread over neighbouring pixels, and over the frames that are blended.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(floor(pixel), vec2f(0.7548777, 0.5698403)) + 0.618034 * f32(view.frame));
}

fn heading(angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}

// The indices of the two ramp colours to mix, and the weight of the second.
fn ramp_step(share: f32) -> vec3f {
    let along = saturate(share) * f32(RAMP_COLORS - 1);
    let first = min(floor(along), f32(RAMP_COLORS - 2));
    return vec3f(first, first + 1.0, along - first);
}

// The tangent of the ground's slope.
fn steepness(normal: vec3f, up: vec3f) -> f32 {
    return length(cross(normal, up)) / max(dot(normal, up), 0.02);
}
