// The G-buffer: what is known of the surface at each pixel before it is lit.

// How a surface is finished. A mask or data has no texture, and shows through water.
const PLAIN = 0u;
const VALUES = 1u;
const GROUND = 2u;
const LEAF = 3u;

// The fastest current that is stored, in metres a second.
const FASTEST = 4.0;

struct Spot {
    color: vec3f,
    normal: vec3f,
    finish: u32,
    // The fractions of the sky and of the sun that the terrain leaves visible.
    open: f32,
    sunlit: f32,
    // The shares of snow, sand, rock and soil. The rest is plants, of which `forest` is under trees.
    mix: vec4f,
    forest: f32,
    // 1 where the terrain's samples are many pixels apart, so that its colours are a blur.
    blur: f32,
    glow: f32,
    // The metres of water, and the fraction of the pixel that it covers. The position is that of the water's surface.
    depth: f32,
    wet: f32,
    // 1 in and beside a river or a lake, whose colour `color` then is. Under the sea, `color` is that of the bed.
    inland: f32,
    // The current, to the east and north.
    flow: vec2f,
}

var spot_colors: texture_2d<f32>;
var spot_shapes: texture_2d<f32>;
var spot_mixes: texture_2d<f32>;
var spot_extras: texture_2d<u32>;
// Not a texture_depth_2d, which GLSL cannot load from.
var depths: texture_2d<f32>;

fn dry_spot(color: vec3f, normal: vec3f, finish: u32) -> Spot {
    return Spot(color, normal, finish, 1.0, 1.0, vec4f(0.0), 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, vec2f(0.0));
}

// `pixel` is the fragment's built-in position.
fn stored(spot: Spot, pixel: vec4f) -> Stored {
    let last = (f32(spot.finish) * 64.0 + round(63.0 * saturate(spot.blur))) / 255.0;
    let extras = vec2u(
        pack4x8unorm(vec4f((127.0 + 127.0 * spot.flow / FASTEST) / 255.0, spot.sunlit, spot.forest)),
        pack4x8unorm(vec4f(spot.glow, spot.wet, spot.inland, last)),
    );
    let shape = vec4f(spot.normal, clamp(spot.depth, -6e4, 6e4));
    return with_depth(vec4f(spot.color, spot.open), shape, spot.mix, extras, view.near * pixel.w);
}

fn spot_at(pixel: vec2u) -> Spot {
    let color = textureLoad(spot_colors, pixel, 0);
    let shape = textureLoad(spot_shapes, pixel, 0);
    let extras = textureLoad(spot_extras, pixel, 0).xy;
    let first = unpack4x8unorm(extras.x);
    let second = unpack4x8unorm(extras.y);
    return Spot(
        color.rgb, normalize(shape.xyz), extras.y >> 30u, color.a, first.z, textureLoad(spot_mixes, pixel, 0), first.w,
        f32((extras.y >> 24u) & 63u) / 63.0, second.x, shape.w, second.y, second.z,
        FASTEST * (255.0 * first.xy - 127.0) / 127.0,
    );
}

// The metres ahead of the eye of what is drawn at a pixel.
fn distance_at(pixel: vec2f) -> f32 {
    return view.near / max(textureLoad(depths, vec2i(pixel), 0).r, 1e-25);
}

fn is_sky(pixel: vec2u) -> bool {
    return textureLoad(depths, pixel, 0).r == 0.0;
}

// The `blur` of terrain whose samples are `pixels` apart.
fn blur_of(pixels: f32) -> f32 {
    return smoothstep(1.5, 7.0, pixels);
}

// The colour of lava that has this `glow`.
fn glow_color(glow: f32) -> vec3f {
    let heat = glow * glow;
    return heat * vec3f(1.8, 0.09, 0.008) + heat * heat * heat * vec3f(1.2, 0.33, 0.012);
}
