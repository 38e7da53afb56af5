// Makes one level from the level before, as `refined` in `training/train.py` does:
//
//     fine = the coarse land enlarged + scale × detail
//
// The detail has four values for each coarse sample: one for each of the 2 × 2 fine samples from there east and south.
// It starts as noise, and the network moves it towards real land in a few steps. The level is then drained. The
// output is the change from the input on this level.

#import hash, refine/drainage, refine/keeping, refine/network
#input coarse_height, coarse_change
#output change

const SLOPE_DETAIL = 0.02;
const LEAST_SCALE = 1e-5;
// The network learned from blurred coarse land, and overshoots at anything sharper. Over this range of heights, in
// cells, a bump is therefore blurred. The scale of the detail has a limit too.
const SHARP_BUMPS = vec2f(0.5, 1.0);
const GREATEST_SCALE = 0.3;
// New land may rise this many coarse cells above level ground. That falls to nothing over this range of drops beside it.
const HEADROOM = 0.1;
const SHEER_DROPS = vec2f(0.5, 1.5);
// The buffer of coarse heights goes on for this many samples around the region.
const RIM = 4;

struct Level {
    // The coarse samples that have detail: the first, and how many.
    origin: vec2i,
    size: vec2i,
    // The coarse level's last sample and its period. Along an axis that wraps there is no last sample.
    last: vec2i,
    period: vec2i,
    cells: u32,
    // Whether the coarse land is the input on this level, shrunk.
    shrinks_input: u32,
    // How much of the network's detail is added to the input. From 1 up it replaces the input's own.
    newness: f32,
}
var<uniform> level: Level;
// The samples of the tile whose detail is kept, and the length of this step.
struct Advance { low: vec2i, high: vec2i, time: f32 }
var<uniform> advance: Advance;

var<storage, read_write> coarse: array<f32>;
// The scale of the detail and the RMS slope, with heights measured in coarse cells.
var<storage, read_write> scales: array<vec2f>;
var<storage, read_write> detail: array<vec4f>;
var<storage, read_write> next_detail: array<vec4f>;
// How far the fine land, when shrunk, lies below the coarse land.
var<storage, read_write> defects: array<f32>;

fn region_index(at: vec2i) -> i32 {
    let inside = clamp(at - level.origin, vec2i(0), level.size - 1);
    return inside.y * level.size.x + inside.x;
}

fn coarse_at(at: vec2i) -> f32 {
    let inside = clamp(at - level.origin + RIM, vec2i(0), level.size + 2 * RIM - 1);
    return coarse[inside.y * (level.size.x + 2 * RIM) + inside.x];
}

fn coarse_metres() -> f32 {
    return 2.0 * cell_size();
}

// The nine taps of the filter [1, 2, 1] / 4 along both axes.
fn tent_offset(tap: i32) -> vec2i {
    return vec2i(tap % 3, tap / 3) - 1;
}

fn tent_weight(tap: i32) -> f32 {
    let weights = 0.5 - 0.25 * abs(vec2f(tent_offset(tap)));
    return weights.x * weights.y;
}

fn made_before(at: vec2i) -> f32 {
    return cuesta_own_coarse_height(at) + cuesta_own_coarse_change(at);
}

// The input, reflected through the samples on the world's edge.
fn open_input(at: vec2i) -> f32 {
    let edge = neighbour(at, vec2i(0));
    return in_height(edge) + (in_height(edge) - in_height(2 * edge - at));
}

// 1 along each axis on which a coarse sample has both its neighbours.
fn coarse_reach(at: vec2i) -> vec2i {
    return vec2i((level.period > vec2i(0)) | ((at > vec2i(0)) & (at < level.last)));
}

fn given(at: vec2i) -> f32 {
    let shrinks = level.shrinks_input != 0u;
    let own = select(made_before(at), open_input(2 * at), shrinks);
    var height = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = tent_offset(tap) * coarse_reach(at);
        height += tent_weight(tap) * (own - select(made_before(at + offset), open_input(2 * at + offset), shrinks));
    }
    return own - height * select(smoothstep(SHARP_BUMPS.x, SHARP_BUMPS.y, abs(height) / coarse_metres()), 1.0, shrinks);
}

// Past the world's edge the land is reflected through the edge's samples, which leaves no crease.
@compute @workgroup_size(32, 8)
fn extend(@builtin(global_invocation_id) id: vec3u) {
    let own = cuesta_thread(id);
    if any(own >= level.size + 2 * RIM) {
        return;
    }
    let at = level.origin + own - RIM;
    let edge = select(clamp(at, vec2i(0), level.last), at, level.period > vec2i(0));
    let mirror = 2 * edge - at;
    var height = given(edge);
    if any(mirror != edge) {
        let far = given(vec2i(edge.x, mirror.y));
        height += height - given(vec2i(mirror.x, edge.y));
        height += height - (far + (far - given(mirror)));
    }
    coarse[own.y * (level.size.x + 2 * RIM) + own.x] = height;
}

// The weight of a tap in the filter [1, 2, 1] / 4 applied `passes` times.
fn binomial(passes: i32, offset: i32) -> f32 {
    var weight = exp2(-2.0 * f32(passes));
    for (var factor = 0; factor < passes - abs(offset); factor++) {
        weight = weight * f32(2 * passes - factor) / f32(factor + 1);
    }
    return weight;
}

// How far a sample stands above that filter's result, in coarse cells.
fn bump(at: vec2i, passes: i32) -> f32 {
    var sum = 0.0;
    for (var y = -passes; y <= passes; y++) {
        for (var x = -passes; x <= passes; x++) {
            sum += binomial(passes, x) * binomial(passes, y) * (coarse_at(at) - coarse_at(at + vec2i(x, y)));
        }
    }
    return sum / coarse_metres();
}

// The rise to the east and to the south.
fn gradient(at: vec2i) -> vec2f {
    let ahead = vec2f(coarse_at(at + vec2i(1, 0)), coarse_at(at + vec2i(0, 1)));
    return (ahead - vec2f(coarse_at(at - vec2i(1, 0)), coarse_at(at - vec2i(0, 1)))) / (2.0 * coarse_metres());
}

fn normal_pair(bits: u32) -> vec2f {
    let angle = radians(360.0) * random(hash(bits));
    return sqrt(-2.0 * log(1.0 - random(bits))) * vec2f(cos(angle), sin(angle));
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = level.origin + cuesta_thread(id);
    if any(cuesta_thread(id) >= level.size) {
        return;
    }
    var squares = vec2f(0.0);
    for (var tap = 0; tap < 49; tap++) {
        let offset = vec2i(tap % 7, tap / 7) - 3;
        let rough = bump(at + offset, 1);
        let rise = gradient(at + offset);
        squares += binomial(3, offset.x) * binomial(3, offset.y) * vec2f(rough * rough, dot(rise, rise));
    }
    let slope = squares.y + LEAST_SCALE * LEAST_SCALE;
    scales[region_index(at)] = sqrt(vec2f(squares.x + SLOPE_DETAIL * SLOPE_DETAIL * slope + LEAST_SCALE * LEAST_SCALE, slope));
    let bits = hash_sample(cuesta_modulo(at, level.period), hash(params.seed + level.cells));
    detail[region_index(at)] = vec4f(normal_pair(bits), normal_pair(hash(~bits)));
}

// Fills the network's inputs.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let own = cuesta_thread(id);
    if !in_tile(own) {
        return;
    }
    let at = tile.origin + own;
    let scale = scales[region_index(at)];
    let rise = gradient(at);
    hidden[channel_index(0, own)] = detail[region_index(at)];
    hidden[channel_index(1, own)] = vec4f(rise / scale.y, vec2f(bump(at, 1), 0.3 * bump(at, 4)) / scale.x);
    hidden[channel_index(2, own)] = vec4f(
        0.5 * max(log(scale.y), -6.0) + 0.5, log(scale.x / scale.y) + 2.5, min(length(vec3f(rise, LEAST_SCALE)), 3.0), 1.0,
    );
}

@compute @workgroup_size(32, 8)
fn take_step(@builtin(global_invocation_id) id: vec3u) {
    let at = tile.origin + cuesta_thread(id);
    if all(at >= advance.low) && all(at <= advance.high) {
        let before = detail[region_index(at)];
        next_detail[region_index(at)] = before + advance.time * (head(cuesta_thread(id)) - before);
    }
}

// The coarse land at a fine sample, relative to `base`.
fn enlarged(at: vec2i, base: f32) -> f32 {
    let across = select(vec4f(0.0, 1.0, 0.0, 0.0), vec4f(-1.0, 9.0, 9.0, -1.0) / 16.0, (at.x & 1) == 1);
    let down = select(vec4f(0.0, 1.0, 0.0, 0.0), vec4f(-1.0, 9.0, 9.0, -1.0) / 16.0, (at.y & 1) == 1);
    var sum = 0.0;
    for (var row = 0; row < 4; row++) {
        let first = (at >> vec2u(1u)) + vec2i(-1, row - 1);
        let heights = vec4f(
            coarse_at(first), coarse_at(first + vec2i(1, 0)), coarse_at(first + vec2i(2, 0)), coarse_at(first + vec2i(3, 0)),
        );
        sum += down[row] * dot(across, heights - base);
    }
    return sum;
}

// The network's detail at a fine sample, in metres.
fn added_detail(at: vec2i) -> f32 {
    let here = region_index(at >> vec2u(1u));
    return detail[here][2 * (at.y & 1) + (at.x & 1)] * min(scales[here].x, GREATEST_SCALE) * coarse_metres();
}

@compute @workgroup_size(32, 8)
fn measure_defects(@builtin(global_invocation_id) id: vec3u) {
    let at = level.origin + cuesta_thread(id);
    if any(cuesta_thread(id) >= level.size) {
        return;
    }
    var sum = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let fine = 2 * at + tent_offset(tap) * coarse_reach(at);
        sum -= tent_weight(tap) * (enlarged(fine, coarse_at(at)) + added_detail(fine));
    }
    defects[region_index(at)] = sum;
}

@compute @workgroup_size(32, 8)
fn start_keeping(@builtin(global_invocation_id) id: vec3u) {
    let at = basin_sample(id);
    if in_basin(id) {
        start_keeping_at(at, enlarged(at, in_height(at)));
    }
}

// Writes a level that the input has all the detail for.
@compute @workgroup_size(32, 8)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, bed[basin_index(at)]);
    }
}

// How far a coarse sample stands above the third highest of eight around it. That is much on a ridge or a peak, and
// nothing at the edge of a cliff. A `sign` of -1 turns the land upside down.
fn prominence(at: vec2i, sign: f32) -> f32 {
    var least = vec3f(FAR);
    var greatest = 1e-20;
    for (var side = 0; side < 8; side++) {
        let drop = sign * (coarse_at(at) - coarse_at(at + 2 * ring(side)));
        least = min(least, max(vec3f(-FAR, least.xy), vec3f(drop)));
        greatest = max(greatest, drop);
    }
    // A slight rim would otherwise count as a ridge, and grow on every level.
    return least.z * saturate(3.0 * least.z / greatest);
}

// The network takes a sheer cliff for a blurred crest, and would give it a rim and a moat. This is how far to bring
// back a change at a fine sample that passes the coarse samples around it by more than their prominence allows.
fn overshoot(at: vec2i, change: f32, sign: f32) -> f32 {
    let first = (at >> vec2u(1u)) - 1;
    var top = -FAR;
    var foot = FAR;
    for (var tap = 0; tap < 16; tap++) {
        let height = sign * (coarse_at(first + vec2i(tap % 4, tap / 4)) - in_height(at));
        top = max(top, height);
        foot = min(foot, height);
    }
    if sign * change <= top {
        return 0.0;
    }
    var ceiling = top;
    for (var tap = 0; tap < 16; tap++) {
        let near = first + vec2i(tap % 4, tap / 4);
        ceiling = max(ceiling, sign * (coarse_at(near) - in_height(at)) + prominence(near, sign));
    }
    let gentle = 1.0 - smoothstep(SHEER_DROPS.x, SHEER_DROPS.y, (top - foot) / coarse_metres());
    let half_room = 0.5 * (ceiling - top + (HEADROOM * gentle + LEAST_SCALE) * coarse_metres());
    let excess = max(sign * change - top - half_room, 0.0);
    return sign * excess * excess / (excess + half_room);
}

// Hands the new level to the drainage.
@compute @workgroup_size(32, 8)
fn unfold(@builtin(global_invocation_id) id: vec3u) {
    let at = basin_sample(id);
    if !in_basin(id) {
        return;
    }
    var defect = 0.0;
    var scale = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let near = region_index((at + vec2i(corner % 2, corner / 2)) >> vec2u(1u));
        defect += 0.25 * defects[near];
        scale += 0.25 * scales[near].x;
    }
    let made = added_detail(at) + defect;
    let here = basin_index(at);
    var change = select(bed[here] + level.newness * made, enlarged(at, in_height(at)) + made, level.newness >= 1.0);
    change -= level.newness * (overshoot(at, change, 1.0) + overshoot(at, change, -1.0));
    let share = smoothstep(0.0, keeping.fade, water[here]);
    land[here] = in_height(at) + share * change;
    relief[here] = select(share * level.newness * scale * coarse_metres(), 0.0, in_height(at) <= cuesta.sea_level);
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, bed[basin_index(at)] - in_height(at));
    }
}
