// A flat world, and one level of it: the whole world at the preview's resolution, or a finer window near the eye.
//
// A *place* is east and south from the world's north-west corner, in multiples of its longer side. A *sample* is a
// column and row of the level.

struct FlatWorld {
    // The eye's place and height, and the place of the south-east corner.
    eye: vec2f,
    extent: vec2f,
    eye_m: f32,
    span_m: f32,
    // The height of the sea if there is one, or else of the floor under the terrain.
    base_m: f32,
    // 0 for no contours.
    contour_m: f32,
    // 1 when the eye is among the hills.
    mist: f32,
    shows_water: u32,
    // The place at the centre of the map, and the side of its pixels.
    map_centre: vec2f,
    map_pixel: f32,
}
var<uniform> flat_world: FlatWorld;

struct Level {
    drape_ramp: array<vec4f, RAMP_COLORS>,
    // Each turns a sample into one of the level before, or of the whole world: xy + z × sample.
    to_parent: vec3f,
    to_whole: vec3f,
    // The samples over which the level fades into its parent: where that ends in the west and north, and begins in
    // the east and south.
    inside: vec4f,
    // The world's column and row of the first sample, and the level's own last sample.
    origin: vec2f,
    last: vec2f,
    drape_scale: vec2f,
    // The lowest dry ground and the highest, and the height of the sea.
    land_m: vec2f,
    sea_m: f32,
    drape_exponent: f32,
    cells: f32,
    cell_m: f32,
    // One of the constants in `cover.wgsl`, or 0.
    cover: u32,
    has_drape: u32,
    drape_is_color: u32,
    // Whether masks give the ground's materials, and whether they are stacked or add up to 1.
    has_masks: u32,
    masks_are_stacked: u32,
    // Whether there are rivers or lakes, whether the terrain is their surface, and whether the drape has their colour.
    has_water: u32,
    water_is_in_land: u32,
    water_is_painted: u32,
}
var<uniform> level: Level;

// The ground in metres, under any water.
var heights: texture_2d<f32>;
// The slope to the east and north, the visible fraction of the sky, and the ground's concavity.
var slopes: texture_2d<f32>;
// The colour, and the share of forest.
var colors: texture_2d<f32>;
var mixes: texture_2d<f32>;
// The depth of rivers and lakes, which is negative on their banks; whether a sample is wet; and the current.
var waters: texture_2d<f32>;
// The visible fraction of the sun.
var sunlight_map: texture_2d<f32>;

fn place_of(position: vec3f) -> vec2f {
    return flat_world.eye + position.xy * vec2f(1.0, -1.0) / flat_world.span_m;
}

fn position_of(place: vec2f, height: f32) -> vec3f {
    return vec3f((place - flat_world.eye) * vec2f(1.0, -1.0) * flat_world.span_m, height - flat_world.eye_m);
}

fn sample_at(place: vec2f) -> vec2f {
    return place * level.cells - level.origin;
}

fn value_of(plane: texture_2d<f32>, sample: vec2i) -> f32 {
    return textureLoad(plane, clamp(sample, vec2i(0), vec2i(textureDimensions(plane)) - 1), 0).r;
}

fn value_at(plane: texture_2d<f32>, sample: vec2f) -> f32 {
    let first = vec2i(floor(sample));
    let share = fract(sample);
    let west = vec2f(value_of(plane, first), value_of(plane, first + vec2i(0, 1)));
    let rows = west + share.x * (vec2f(value_of(plane, first + vec2i(1, 0)), value_of(plane, first + 1)) - west);
    return rows.x + share.y * (rows.y - rows.x);
}

// A cubic between the middle two values, which never passes them. `Plane::smooth_at` is the same.
fn smooth_between(values: vec4f, t: f32) -> f32 {
    let bend = mix(values.x - 2.0 * values.y + values.z, values.y - 2.0 * values.z + values.w, t);
    let straight = values.y + t * (values.z - values.y);
    return clamp(straight - 0.5 * t * (1.0 - t) * bend, min(values.y, values.z), max(values.y, values.z));
}

fn smooth_row(at: vec2i, t: f32) -> f32 {
    let step = vec2i(1, 0);
    let values = vec4f(value_of(heights, at - step), value_of(heights, at), value_of(heights, at + step), value_of(heights, at + 2 * step));
    return smooth_between(values, t);
}

// The ground as it is drawn close up, where its cells would otherwise show as facets.
fn smooth_height(sample: vec2f) -> f32 {
    let at = vec2i(floor(sample));
    let t = fract(sample);
    let step = vec2i(0, 1);
    let rows = vec4f(smooth_row(at - step, t.x), smooth_row(at, t.x), smooth_row(at + step, t.x), smooth_row(at + 2 * step, t.x));
    return smooth_between(rows, t.y);
}

// A baked texture's first and last texels lie on the first and last samples.
fn coordinates(baked: texture_2d<f32>, sample: vec2f) -> vec2f {
    let size = vec2f(textureDimensions(baked));
    return (sample / level.last * (size - 1.0) + 0.5) / size;
}

fn look_up(baked: texture_2d<f32>, sample: vec2f) -> vec4f {
    return textureSample(baked, blend, coordinates(baked, sample));
}

fn look_up_finest(baked: texture_2d<f32>, sample: vec2f) -> vec4f {
    return textureSampleLevel(baked, blend, coordinates(baked, sample), 0.0);
}

// Smooth noise with mean 0.
fn mottle(point: vec2f) -> f32 {
    let first = floor(point);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), point - first);
    let north = mix(grain(first), grain(first + vec2f(1.0, 0.0)), share.x);
    return mix(north, mix(grain(first + vec2f(0.0, 1.0)), grain(first + 1.0), share.x), share.y) - 0.5;
}
