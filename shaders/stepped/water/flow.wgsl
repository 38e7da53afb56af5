// Shallow water in virtual pipes, which erodes and deposits ground (after Mei et al. 2007):
//
//     outflow ← (outflow + g dt × the surface's slope × the depth in the pipe), less friction
//     capacity = `capacity` × sin(tilt) × speed × depth
//
// Water below its capacity dissolves ground, and water above it deposits some. Step numbers follow the pipe model.

#import stepped/common, stepped/pipes, stepped/load, stepped/pour
#import stepped/water/tuning, stepped/water/weather
#output change, soil_change, depth, sediment, speed, east, north, level

const WRAPS = false;
const POURED_LEDGER = cuesta_water;

// The simulated time of one step.
struct Pace { seconds: f32 }
var<uniform> pace: Pace;

var<storage, read_write> depth: array<i32>;
var<storage, read_write> next_depth: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    let sea_depth = max(sea_level() - in_height(at), 0.0);
    return max(abs(in_height(at)) + abs(in_soil(at)) + abs(in_depth(at)) + sea_depth, cuesta_longer_side() / 16.0);
}

// In quanta. Deeper water flows as if it were this deep, or its waves would outrun the time step.
fn pipe_depth() -> f32 {
    return cuesta_longer_side() / PIPE_DEPTHS_PER_SIDE * quanta_per_metre();
}

fn depths(sides: vec4i) -> vec4i {
    return vec4i(depth[sides.x], depth[sides.y], depth[sides.z], depth[sides.w]);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    start_ground(at);
    depth[here] = max(max(to_quanta(in_height(at) + in_depth(at)), sea_quanta()) - surface[here], 0);
    load[here] = 0;
    close_pipes(here);
}

fn pour_onto(here: i32, quanta: i32) -> i32 {
    let amount = clamp(MAX_QUANTA - depth[here], 0, quanta);
    depth[here] += amount;
    return amount;
}

// The quanta of ground that the water dissolves in this step. Negative if it deposits.
fn dissolved(at: vec2i, shares: vec4f, heads: vec4f, rises: vec4i) -> i32 {
    let here = index_of(at);
    let deep = f32(depth[here]);
    let speed = length(shares);
    // The lesser of the water's slope and the bed's slope, so that waves on a lake erode nothing.
    let slope = max(min(dot(shares, heads), -dot(shares, vec4f(rises))), 0.0) / max(speed * cell_quanta(), 1e-9);
    let tilt = max(slope * inverseSqrt(1.0 + slope * slope), MIN_TILT);
    // Deep water hardly touches its bed.
    let effective_depth = deep / (1.0 + DEPTH_SHIELDING * deep / pipe_depth());
    let power = CAPACITY * tilt * speed;
    let spare = params.capacity * power / (1.0 + power / MAX_CONCENTRATION) * effective_depth - f32(load[here]);
    let time = cell_quanta() / pipe_depth() * mask_rate(at);
    if spare < 0.0 {
        // Never deposit above the highest neighbour, so that no spike grows.
        let room = MAX_FILL * f32(max(largest(rises), 0)) + MAX_FILL_OF_DEPTH * deep;
        return -min(dithered(min(-spare * min(DEPOSITION_RATE * params.deposition * time, 1.0), room)), load[here]);
    }
    let demand = spare * min(DISSOLVING_RATE * params.dissolving * time, 1.0 / SOIL_ERODIBILITY);
    let taken = max(min(SOIL_ERODIBILITY * demand, f32(soil[here])), (1.0 - saturate(in_hardness(at))) * demand);
    // Never erode below the lowest neighbour, so that no pit forms.
    return min(dithered(taken), max(largest(-rises), 0) / CUT_DIVISOR);
}

// Steps 2 and 4: sets the pipes, then erodes or deposits.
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
    // Past an open edge the ground is dry and keeps its slope.
    let beyond = vec4f(depth[here] + max(rises.yxwz, vec4i(0))) * f32(EDGES_OPEN && surface[here] >= sea_quanta());
    let heads = select(vec4f(depth[here] - depths(sides) - rises), beyond, is_edge(at));
    let in_pipe = vec4f(max(depth[here] - max(rises, vec4i(0)), vec4i(0)));
    let pushed = max(
        DAMPING * outflows(here) + PUSH * heads * min(in_pipe / pipe_depth(), vec4f(1.0)) / deep, vec4f(0.0),
    );
    // Friction is implicit, since a thin film reaches its steady speed within a step.
    let thick = max(in_pipe, vec4f(1.0));
    let drag = FRICTION * cell_quanta() / thick * (deep / thick) * min(pipe_depth() / thick, vec4f(1.0));
    let braked = min(2.0 * pushed / (1.0 + sqrt(1.0 + 4.0 * drag * length(pushed))), MAX_SPEED * in_pipe / deep);
    // Deep water has the fastest waves, and so the least room for a current.
    let shares = braked
        * min(mix(MAX_SPEED, MAX_DEEP_SPEED, saturate(deep / pipe_depth())) / max(length(braked), 1e-9), 1.0);
    set_outflows(here, shares);

    let taken = dissolved(at, shares, heads, rises);
    next_surface[here] = surface[here] - taken;
    if taken != 0 {
        soil[here] = max(soil[here] - taken, 0);
        load[here] += taken;
    }
}

// The velocity to the east and south, in cells per step: the mean flow through a sample divided by its mean depth.
fn velocity(at: vec2i) -> vec2f {
    let pipes = junction(at);
    let deep = f32(depth[index_of(at)]);
    let sent = outflows(index_of(at)) * deep;
    let received = vec4f(pipes.after - pipes.before) / 65536.0 * vec4f(depths(pipes.sides));
    let net = sent - received;
    return (net.xz - net.yw) / max(2.0 * deep + dot(received - sent, vec4f(1.0)), max(deep, 1.0));
}

// The sediment concentration at the position that this sample's water came from (semi-Lagrangian advection).
fn traced_concentration(at: vec2i) -> f32 {
    let place = clamp(vec2f(at) - clamp(velocity(at), vec2f(-1.0), vec2f(1.0)), vec2f(0.0), vec2f(cuesta.last));
    let corner = min(vec2i(place), cuesta.last - 1);
    let t = place - vec2f(corner);
    let corners = index_of(corner) + vec4i(0, 1, cuesta.size.x, cuesta.size.x + 1);
    let weights = mix(1.0 - t.xxxx, t.xxxx, vec4f(0.0, 1.0, 0.0, 1.0))
        * mix(1.0 - t.yyyy, t.yyyy, vec4f(0.0, 0.0, 1.0, 1.0));
    return min(
        dot(weights, vec4f(loads(corners))) / max(dot(weights, vec4f(depths(corners))), 1.0),
        MAX_CONCENTRATION * params.capacity,
    );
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
        next_depth[here] = min(deep, MAX_QUANTA);
        account_in(cuesta_water, lost_over_edge(at, sent) + max(deep - MAX_QUANTA, 0));
        if TRANSPORT_PIPES {
            carry_load(at, pipes);
        } else {
            next_load[here] = dithered(traced_concentration(at) * f32(deep));
            gained = next_load[here] - load[here];
        }
    }
    // Tracing back does not conserve the load or say where it went, so the ledger records the difference.
    if !TRANSPORT_PIPES {
        tally(cuesta_added, lane, gained);
    }
}

// The water level of a lake or the sea. Far below any ground where the water is running or absent.
fn standing_level(at: vec2i) -> f32 {
    let here = index_of(at);
    let sides = sides_of(at);
    let falls = max(depth[here] - depths(sides) + surface[here] - surfaces(sides), vec4i(0));
    let is_still = f32(largest(falls)) < STILL_SLOPE * cell_quanta() && f32(depth[here]) > STILL_DEPTH * pipe_depth();
    return select(-1e30, to_metres(surface[here] + depth[here]), is_still || surface[here] < sea_quanta());
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        write_ground_changes(at);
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
