// Water in virtual pipes, which cuts and lays ground (after Mei et al. 2007):
//
//     outflow ← (outflow + g dt × the surface's slope × the depth in the pipe), less friction
//     capacity = `capacity` × sin(tilt) × speed × depth
//
// Under its capacity the water dissolves ground, and over it leaves some.

#import stepped/common, stepped/pipes, stepped/pour, stepped/water/weather
#output change, soil_change, depth, sediment, speed, east, north, level

const WRAPS = false;
const POURED_LEDGER = cuesta_water;
// Of the speed squared over the depth.
const FRICTION = 0.08;
// What a step leaves of any current, which stills the waves on a lake.
const CALMING = 0.998;
// The load for each depth of water, at unit tilt and a cell a step, and the most that it nears.
const CARRYING = 100.0;
const THICKEST = 6.0;
// Level ground still carries a little.
const LEAST_TILT = 0.02;
// How much more readily soil is taken than soft rock.
const SOIL_EASE = 3.0;

struct Pace { seconds: f32 }
var<uniform> pace: Pace;

var<storage, read_write> depth: array<i32>;
var<storage, read_write> next_depth: array<i32>;
var<storage, read_write> load: array<i32>;
var<storage, read_write> next_load: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    let sea_depth = max(sea_level() - in_height(at), 0.0);
    return max(abs(in_height(at)) + abs(in_soil(at)) + abs(in_depth(at)) + sea_depth, longer_side() / 16.0);
}

// Deeper water flows as if it were this deep, or its waves would outrun the step.
fn pipe_depth() -> f32 {
    return longer_side() / 1024.0 * quanta_per_metre();
}

fn depths(sides: vec4i) -> vec4i {
    return vec4i(depth[sides.x], depth[sides.y], depth[sides.z], depth[sides.w]);
}

fn loads(sides: vec4i) -> vec4i {
    return vec4i(load[sides.x], load[sides.y], load[sides.z], load[sides.w]);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    surface[here] = to_quanta(in_height(at));
    soil[here] = select(0, max(to_quanta(in_soil(at)), 0), in_mask(at) > 0.0);
    depth[here] = max(max(to_quanta(in_height(at) + in_depth(at)), sea_quanta()) - surface[here], 0);
    load[here] = 0;
    close_pipes(here);
}

fn pour_onto(here: i32, quanta: i32) -> i32 {
    let amount = clamp(CEILING - depth[here], 0, quanta);
    depth[here] += amount;
    return amount;
}

// The quanta of ground that the water takes in this step, or leaves if negative.
fn dissolved(at: vec2i, shares: vec4f, heads: vec4f, rises: vec4i) -> i32 {
    let here = index_of(at);
    let deep = f32(depth[here]);
    let speed = length(shares);
    // The lesser of the surface's fall and the bed's, so that waves on a lake cut nothing.
    let slope = max(min(dot(shares, heads), -dot(shares, vec4f(rises))), 0.0) / max(speed * cell_quanta(), 1e-9);
    let tilt = max(slope * inverseSqrt(1.0 + slope * slope), LEAST_TILT);
    // Deep water hardly touches its bed.
    let touching = deep / (1.0 + 4.0 * deep / pipe_depth());
    let power = CARRYING * tilt * speed;
    let spare = params.capacity * power / (1.0 + power / THICKEST) * touching - f32(load[here]);
    let time = cell_quanta() / pipe_depth() * saturate(4.0 * in_mask(at));
    if spare < 0.0 {
        // Never above the highest neighbour, so that no spike grows.
        let room = 0.25 * f32(max(greatest(rises), 0)) + 0.01 * deep;
        return -min(dithered(min(-spare * min(0.2 * params.deposition * time, 1.0), room)), load[here]);
    }
    let wanted = spare * min(0.05 * params.dissolving * time, 1.0 / SOIL_EASE);
    let taken = max(min(SOIL_EASE * wanted, f32(soil[here])), (1.0 - saturate(in_hardness(at))) * wanted);
    // Nor below the lowest, so that no pit does.
    return min(dithered(taken), max(greatest(-rises), 0) / 4);
}

// Steps 2 and 4: the water's flow, and what it takes from the ground or leaves there.
@compute @workgroup_size(32, 8)
fn flow(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let sides = sides_of(at);
    let rises = surfaces(sides) - surface[here];
    let deep = max(f32(depth[here]), 1.0);
    // Past an open edge the ground is dry, and falls on as it came.
    let beyond = vec4f(depth[here] + max(rises.yxwz, vec4i(0))) * f32(EDGES_OPEN && surface[here] >= sea_quanta());
    let heads = select(vec4f(depth[here] - depths(sides) - rises), beyond, is_edge(at));
    let in_pipe = vec4f(max(depth[here] - max(rises, vec4i(0)), vec4i(0)));
    let pushed = max(CALMING * outflows(here) + PUSH * heads * min(in_pipe / pipe_depth(), vec4f(1.0)) / deep, vec4f(0.0));
    // Friction is implicit, since a thin film reaches its steady speed within a step.
    let thick = max(in_pipe, vec4f(1.0));
    let drag = FRICTION * cell_quanta() / thick * (deep / thick) * min(pipe_depth() / thick, vec4f(1.0));
    let braked = min(2.0 * pushed / (1.0 + sqrt(1.0 + 4.0 * drag * length(pushed))), FASTEST * in_pipe / deep);
    // Deep water has the quickest waves, and so the least room for a current.
    let shares = braked * min(mix(FASTEST, 0.34, saturate(deep / pipe_depth())) / max(length(braked), 1e-9), 1.0);
    set_outflows(here, shares);

    let taken = dissolved(at, shares, heads, rises);
    next_surface[here] = surface[here] - taken;
    if taken != 0 {
        soil[here] = max(soil[here] - taken, 0);
        load[here] += taken;
    }
}

// Cells a step to the east and south: the mean flow through a sample over its mean depth.
fn velocity(at: vec2i) -> vec2f {
    let pipes = junction(at);
    let deep = f32(depth[index_of(at)]);
    let sent = outflows(index_of(at)) * deep;
    let come = vec4f(pipes.after - pipes.before) / 65536.0 * vec4f(depths(pipes.sides));
    let net = sent - come;
    return (net.xz - net.yw) / max(2.0 * deep + dot(come - sent, vec4f(1.0)), max(deep, 1.0));
}

// The load for each depth of water, at the place that the water here came from.
fn traced_mud(at: vec2i) -> f32 {
    let place = clamp(vec2f(at) - clamp(velocity(at), vec2f(-1.0), vec2f(1.0)), vec2f(0.0), vec2f(cuesta.last));
    let corner = min(vec2i(place), cuesta.last - 1);
    let t = place - vec2f(corner);
    let corners = index_of(corner) + vec4i(0, 1, cuesta.size.x, cuesta.size.x + 1);
    let weights = mix(1.0 - t.xxxx, t.xxxx, vec4f(0.0, 1.0, 0.0, 1.0)) * mix(1.0 - t.yyyy, t.yyyy, vec4f(0.0, 0.0, 1.0, 1.0));
    return min(dot(weights, vec4f(loads(corners))) / max(dot(weights, vec4f(depths(corners))), 1.0), THICKEST * params.capacity);
}

// The rest of step 2, and step 5: the water moves, and its load with it.
@compute @workgroup_size(32, 8)
fn carry(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var gained = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let pipes = junction(at);
        let sent = leaving(pipes, depth[here]);
        let deep = depth[here] - total(sent) + total(arriving(pipes, depths(pipes.sides)));
        next_depth[here] = min(deep, CEILING);
        account_in(cuesta_water, lost(at, sent) + max(deep - CEILING, 0));
        if TRANSPORT_PIPES {
            let gone = leaving(pipes, load[here]);
            let carried = load[here] - total(gone) + total(arriving(pipes, loads(pipes.sides)));
            next_load[here] = min(carried, CEILING);
            account_for(lost(at, gone) + max(carried - CEILING, 0));
        } else {
            next_load[here] = dithered(traced_mud(at) * f32(deep));
            gained = next_load[here] - load[here];
        }
    }
    // Tracing back neither keeps the load nor says where it went, so the ledger gets the difference.
    if !TRANSPORT_PIPES {
        tally(cuesta_added, lane, gained);
    }
}

// The height of a lake or the sea, and far below any ground where the water runs or there is none.
fn standing_level(at: vec2i) -> f32 {
    let here = index_of(at);
    let sides = sides_of(at);
    let falls = max(depth[here] - depths(sides) + surface[here] - surfaces(sides), vec4i(0));
    let is_still = f32(greatest(falls)) < 0.002 * cell_quanta() && f32(depth[here]) > 0.05 * pipe_depth();
    return select(-1e30, to_metres(surface[here] + depth[here]), is_still || surface[here] < sea_quanta());
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, to_metres(surface[index_of(at)] - to_quanta(in_height(at))));
        put_soil_change(at, to_metres(soil[index_of(at)] - to_quanta(in_soil(at))));
        put_depth(at, to_metres(depth[index_of(at)]));
        put_sediment(at, to_metres(load[index_of(at)]));
    }
}

@compute @workgroup_size(32, 8)
fn finish_more(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let moving = velocity(at) * vec2f(1.0, -1.0) * cell_size() / pace.seconds * f32(depth[index_of(at)] > 0);
        put_speed(at, length(moving));
        put_east(at, moving.x);
        put_north(at, moving.y);
        put_level(at, standing_level(at));
    }
}
