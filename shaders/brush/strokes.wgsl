// Applies brush strokes to a plane, one at a time. A stroke acts once on each sample, with the strength of its nearest
// point. Its effect therefore depends neither on the resolution nor on how fast it was drawn.

#import plane, noise, brush/erosion
#input start, shape
#output laid

const RAISE = 0;
const LOWER = 1;
const SMOOTH = 2;
const FLATTEN = 3;
const STAMP = 4;
const ERODE = 5;
const PAINT = 6;

// At full strength, a stroke raises the ground by this share of its radius.
const RISE = 0.5;

struct Stroke {
    // The window of samples that the stroke reaches.
    low: vec2i,
    high: vec2i,
    // The offset of this copy of the stroke, in metres, in a world that wraps.
    offset: vec2f,
    first: i32,
    count: i32,
    tool: i32,
    radius: f32,
    strength: f32,
    falloff: f32,
    level: f32,
}
var<uniform> stroke: Stroke;
var<storage> points: array<vec2f>;
var<storage, read_write> canvas: array<f32>;
var<storage, read_write> next_canvas: array<f32>;

@compute @workgroup_size(32, 8)
fn begin(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        canvas[index_of(at)] = in_start(at);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_laid(at, canvas[index_of(at)]);
    }
}

// The bilinear value of the canvas at a position.
fn canvas_at(metres: vec2f) -> f32 {
    let place = clamp(
        cuesta.centre + (metres + stroke.offset) * vec2f(1.0, -1.0) / cell_size(), vec2f(0.0), vec2f(cuesta.last),
    );
    let first = vec2i(place);
    let share = fract(place);
    let north = mix(canvas[index_of(first)], canvas[index_of(neighbour(first, vec2i(1, 0)))], share.x);
    return mix(
        north,
        mix(canvas[index_of(neighbour(first, vec2i(0, 1)))], canvas[index_of(neighbour(first, vec2i(1)))], share.x),
        share.y,
    );
}

// The stroke's coverage: 1 along its path, falling to 0 at its radius.
fn cover(place: vec2f) -> f32 {
    var away = distance(place, points[stroke.first]);
    for (var point = stroke.first + 1; point < stroke.first + stroke.count; point++) {
        let along = points[point] - points[point - 1];
        let offset = place - points[point - 1];
        away = min(away, length(offset - along * saturate(dot(offset, along) / max(dot(along, along), 1e-20))));
    }
    let fade = max(stroke.falloff * stroke.radius, min(cell_size(), stroke.radius));
    return smoothstep(0.0, 1.0, (stroke.radius - away) / fade);
}

// The mean height around a position, sampled on a spiral that favours no direction.
fn surroundings(place: vec2f) -> f32 {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 48; tap++) {
        let out = sqrt((f32(tap / 2) + 0.5) / 24.0);
        let turn = 2.39996 * f32(tap / 2) + 3.14159 * f32(tap % 2);
        sum += (1.1 - out) * vec2f(canvas_at(place + 0.45 * stroke.radius * out * vec2f(cos(turn), sin(turn))), 1.0);
    }
    return sum.x / sum.y;
}

// The metres that a stamp adds at full strength.
fn stamped(at: vec2i) -> f32 {
    let offset = (position(at).xy - stroke.offset - points[stroke.first]) / stroke.radius;
    if HAS_SHAPE {
        let half = 0.5 * min(world_size().x, world_size().y);
        return 2.0 * stroke.radius / half * in_shape_at(cuesta.centre + offset * vec2f(half, -half) / cell_size());
    }
    return RISE * stroke.radius * (1.0 - 1.5 * abs(fbm(position(at), stroke.radius, 6, 1u)));
}

@compute @workgroup_size(32, 8)
fn lay(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = stroke.low + cuesta_thread(id);
    if any(at > stroke.high) {
        return;
    }
    let place = position(at).xy - stroke.offset;
    let before = canvas[index_of(at)];
    let amount = stroke.strength * cover(place);
    var change = 0.0;
    if amount > 0.0 {
        switch stroke.tool {
            case RAISE: { change = RISE * stroke.radius; }
            case LOWER: { change = -RISE * stroke.radius; }
            case SMOOTH: { change = surroundings(place) - before; }
            case FLATTEN: { change = stroke.level - before; }
            case STAMP: { change = stamped(at); }
            case ERODE: { change = eroded(place); }
            case PAINT: { change = 1.0 - before; }
            default: { change = -before; }
        }
    }
    next_canvas[index_of(at)] = select(before + amount * change, before, amount == 0.0);
}

@compute @workgroup_size(32, 8)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    let at = stroke.low + cuesta_thread(id);
    if all(at <= stroke.high) {
        canvas[index_of(at)] = next_canvas[index_of(at)];
    }
}
