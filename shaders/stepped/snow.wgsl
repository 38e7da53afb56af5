// A winter's snow: it falls more the higher the ground, drifts from ribs into hollows, slides off
// what is steep, and melts as the sun reaches it.

#import stepped/common, stepped/pipes
#input sunshine
#output sunshine, change, depth

const WRAPS = false;
// The share of a run in which it snows. In the rest, the last of it slides and the sun works on.
const WINTER = 0.8;
// Sliding begins this many degrees below `angle`, and leaves nothing as many above it.
const EASING = 9.0;

// The least dry height, negated, and the greatest, as unsigned numbers that order as they do.
var<storage, read_write> extremes: array<atomic<u32>, 2>;

fn magnitude_at(at: vec2i) -> f32 {
    return abs(in_height(at)) + 64.0 * params.snowfall + 1.0;
}

// The share of the sun that a sample gets from one bearing, where level ground gets 1.
fn sun_from(at: vec2i, bearing: f32, elevation: f32) -> f32 {
    let toward = vec2f(sin(bearing), cos(bearing));
    let slope = in_height_slope(at);
    let facing = (sin(elevation) - cos(elevation) * dot(slope, toward)) * inverseSqrt(1.0 + dot(slope, slope));
    var horizon = 0.0;
    for (var reach = 2.0; reach * cell_size() < 0.25 * longer_side(); reach *= 1.35) {
        let there = neighbour(at, vec2i(round(toward * vec2f(1.0, -1.0) * reach)));
        horizon = max(horizon, (in_height(there) - in_height(at)) / (reach * cell_size()));
    }
    return max(facing, 0.0) / max(sin(elevation), 0.3) * (1.0 - smoothstep(-0.08, 0.08, atan(horizon) - elevation));
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    surface[index_of(at)] = to_quanta(in_height(at));
    soil[index_of(at)] = 0;
    let dry = max(in_height(at), cuesta.sea_level);
    for (var end = 0; end < 2; end++) {
        let key = u32(ordered(select(-dry, dry, end == 1))) ^ 0x80000000u;
        if atomicLoad(&extremes[end]) < key {
            atomicMax(&extremes[end], key);
        }
    }
    // At noon, and lower in the morning and the afternoon.
    let noon = vec2f(radians(params.sun_bearing), radians(params.sun_height));
    let flanks = sun_from(at, noon.x - 0.8, 0.7 * noon.y) + sun_from(at, noon.x + 0.8, 0.7 * noon.y);
    put_sunshine(at, 0.5 * sun_from(at, noon.x, noon.y) + 0.25 * flanks);
}

// -1 where no snow falls, 0 at the snow line, and 1 where all does.
fn coldness(metres: f32) -> f32 {
    let low = -unordered(i32(atomicLoad(&extremes[0]) ^ 0x80000000u));
    let high = unordered(i32(atomicLoad(&extremes[1]) ^ 0x80000000u));
    let relief = max(high - low, 1e-3 * cell_size());
    let line = select(params.snow_line, high - 0.55 * relief, SNOW_LINE_IS_AUTO);
    return (metres - line) / select(max(params.fade, 1e-6), 0.25 * relief, FADE_IS_AUTO);
}

// How far the surface lies below that some way around it, as a slope.
fn hollowness(at: vec2i, cells: i32) -> f32 {
    let reach = min(vec2i(cells), min(at, cuesta.last - at));
    let here = index_of(at);
    let rises = surfaces(here + vec4i(reach.x, -reach.x, reach.y * cuesta.size.x, -reach.y * cuesta.size.x)) - surface[here];
    return f32(total(rises)) / (f32(cells) * cell_quanta());
}

@compute @workgroup_size(32, 8)
fn weather(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var fallen = 0;
    var melted = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let cold = coldness(to_metres(surface[here] - soil[here]));
        let season = params.snowfall * quanta_per_metre() * f32(SLOW_STEPS) / clock.length;
        let hollow = hollowness(at, 1) + hollowness(at, max(i32(longer_side() / cell_size() / 200.0), 2));
        let drifted = clamp(1.0 + 4.0 * params.drifting * hollow, 0.0, 4.0);
        let falls = f32(clock.step) < WINTER * clock.length && surface[here] < CEILING;
        fallen = dithered(f32(falls) * season / WINTER * smoothstep(-1.0, 1.0, cold) * drifted * clamp(in_snowfall(at), 0.0, 4.0));
        let warmth = in_sunshine(at) * clamp(1.0 - 0.4 * cold, 0.2, 3.0) + clamp(-cold - 0.5, 0.0, 20.0);
        let is_bare = in_height(at) < cuesta.sea_level || in_mask(at) <= 0.0;
        melted = min(select(dithered(season * params.melt * warmth), 0x7fffffff, is_bare), soil[here] + fallen);
        soil[here] += fallen - melted;
        next_surface[here] = surface[here] + fallen - melted;
    }
    tally(cuesta_added, lane, fallen);
    tally(cuesta_left, lane, melted);
}

@compute @workgroup_size(32, 8)
fn loosen(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let falls = max(vec4f(surface[here] - surfaces(sides_of(at))), vec4f(0.0));
    let steepness = degrees(atan(length(max(falls.xz, falls.yw)) / cell_quanta()));
    let loose = smoothstep(-EASING, EASING, steepness - params.angle);
    // No more than would level a fall, or deep snow would slosh.
    set_outflows(here, loose * loose * falls * min(0.5 / max(length(falls), 1.0), 0.2 / max(f32(soil[here]), 1.0)));
}

@compute @workgroup_size(32, 8)
fn slide(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let pipes = junction(at);
    let around = vec4i(soil[pipes.sides.x], soil[pipes.sides.y], soil[pipes.sides.z], soil[pipes.sides.w]);
    let gained = total(arriving(pipes, around)) - total(leaving(pipes, soil[here]));
    next_soil[here] = soil[here] + gained;
    surface[here] += gained;
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, to_metres(surface[index_of(at)] - to_quanta(in_height(at))));
        put_depth(at, to_metres(soil[index_of(at)]));
    }
}
