// What every time-stepped simulation has: a clock, ground with a loose layer, and a way to dig.

#import hash, material

struct Clock {
    step: u32,
    // The steps of a whole run.
    length: f32,
    // From 0 to 65,535, evenly over time. Added before rounding down, it makes amounts under one
    // quantum count on average.
    dither: u32,
}
var<uniform> clock: Clock;

struct Digging { centre: vec2f, radius: f32, metres: f32 }
var<uniform> digging: Digging;

// No height or depth may pass this many quanta, so that sums of a few still fit a word.
const CEILING = 1 << 28;

var<storage, read_write> surface: array<i32>;
var<storage, read_write> next_surface: array<i32>;
// The loose part of the surface: soil, sand or snow.
var<storage, read_write> soil: array<i32>;
var<storage, read_write> next_soil: array<i32>;

// A cell's width, as a height in quanta.
fn cell_quanta() -> f32 {
    return cell_size() * quanta_per_metre();
}

fn longer_side() -> f32 {
    return max(world_size().x, world_size().y);
}

fn dithered(quanta: f32) -> i32 {
    return i32(floor(clamp(quanta, -f32(CEILING), f32(CEILING)) + f32(clock.dither) / 65536.0));
}

// The indices of the samples east, west, south and north, or the sample's own past the world's edge.
fn sides_of(at: vec2i) -> vec4i {
    return index_of(at) + select(vec4i(1, -1, cuesta.size.x, -cuesta.size.x), vec4i(0), is_edge(at));
}

fn is_edge(at: vec2i) -> vec4<bool> {
    return at.xxyy == vec4i(cuesta.last.x, 0, cuesta.last.y, 0);
}

fn surfaces(sides: vec4i) -> vec4i {
    return vec4i(surface[sides.x], surface[sides.y], surface[sides.z], surface[sides.w]);
}

fn total(parts: vec4i) -> i32 {
    return parts.x + parts.y + parts.z + parts.w;
}

fn greatest(parts: vec4i) -> i32 {
    return max(max(parts.x, parts.y), max(parts.z, parts.w));
}

// Smooth noise from -1 to 1, with features one unit apart.
fn lumps(place: vec2f, seed: u32) -> f32 {
    let corner = vec2i(floor(place));
    let t = fract(place);
    var sum = 0.0;
    for (var number = 0; number < 4; number++) {
        let side = vec2i(number % 2, number / 2);
        let turn = radians(360.0) * random(hash_sample(corner + side, seed));
        let weight = smoothstep(vec2f(0.0), vec2f(1.0), 1.0 - abs(t - vec2f(side)));
        sum += weight.x * weight.y * dot(vec2f(cos(turn), sin(turn)), t - vec2f(side));
    }
    return 1.5 * sum;
}

// Three octaves of it, each turned so that no lattice shows.
fn rough(at: vec2i, wavelength: f32, seed: u32) -> f32 {
    var place = position(at).xy / wavelength;
    var sum = 0.0;
    for (var octave = 0u; octave < 3u; octave++) {
        let turn = radians(360.0) * random(hash(seed + octave));
        place = mat2x2f(cos(turn), sin(turn), -sin(turn), cos(turn)) * place + 0.37;
        sum += lumps(place, seed + octave) / f32(1u << octave);
        place *= 2.0;
    }
    return sum;
}

// Raises a round hill, or digs a pit, loose ground first.
@compute @workgroup_size(32, 8)
fn dig(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    let away = distance(position(at).xy, digging.centre) / digging.radius;
    if cuesta_outside(at) || away >= 1.0 || in_mask(at) <= 0.0 {
        return;
    }
    let here = index_of(at);
    let wanted = digging.metres * quanta_per_metre() * (1.0 - smoothstep(0.0, 1.0, away));
    let rise = clamp(surface[here] + i32(clamp(wanted, -f32(CEILING), f32(CEILING))), -CEILING, CEILING) - surface[here];
    surface[here] += rise;
    soil[here] = max(soil[here] + min(rise, 0), 0);
    account_for(-rise);
}
