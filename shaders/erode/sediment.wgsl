// Sediment transport. Water and its load run to all lower neighbours, in proportion to slope. The load
// settles where the ground is flatter than a resting slope:
//
//     resting slope ∝ (discharge per metre of width)^-0.6
//
// Wide rivers therefore build flat floors, and streams that leave the hills spread into fans.

// Any load above this washes away, so that the loads from eight neighbours still fit in 32 bits.
const MAX_LOAD = 1 << 26;

// Sediment in transport, and the water that carries it, in catchment units.
var<storage, read_write> load: array<atomic<i32>>;
var<storage, read_write> next_load: array<atomic<i32>>;
var<storage, read_write> water: array<atomic<i32>>;
var<storage, read_write> next_water: array<atomic<i32>>;

// How much of a sample lies on the floor of a river that is too wide for `network.wgsl` to carve, and that floor's
// height relative to the sample.
fn wide_floor(at: vec2i) -> vec2f {
    var found = vec2f(0.0);
    let least_size = RIVER_SIZE * pow(
        WIDE_FLOOR_RANGE.x * hillslope() / max(wanted_half_width(RIVER_SIZE), 1e-6), 1.0 / FLOOR_WIDTH_POWER,
    );
    for (var tap = 0; tap < square_taps(2); tap++) {
        let offset = square_tap(tap, 2);
        let river = index_of(neighbour(at, offset));
        let size = stream_size(river);
        if size > least_size {
            let width = wanted_half_width(size);
            let inside = saturate(width / cell_size() + 0.5 - length(vec2f(offset)))
                * saturate(2.0 * width / cell_size())
                * smoothstep(WIDE_FLOOR_RANGE.x, WIDE_FLOOR_RANGE.y, width / hillslope());
            let away = length(vec2f(offset)) * WIDE_FLOOR_SLOPE * ruggedness() * cell_quanta();
            let height = f32(before[river] - before[index_of(at)]) + away;
            found = select(found, vec2f(inside, height), inside > found.x);
        }
    }
    return found;
}

// Adds a part of what the round has cut to the load. The rest is fine enough to wash out of the world.
@compute @workgroup_size(32, 8)
fn gather_load(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let cut = max(before[here] - surface[here], 0);
        let carried = i32(f32(cut) * 4.0 * params.sediment * params.sediment * by_depth(SEDIMENT_YIELD));
        soil[here] = max(soil[here] - cut, 0);
        // A large river wanders across its floor, levels it and covers it in gravel.
        if RESHAPE && !cuesta_is_stack && level.round % 2u == 1u && level.depth < PLANING_DEPTHS {
            let planed = wide_floor(at) * vec2f(in_mobility(at) * min(params.strength, 1.0), 1.0);
            surface[here] = changed(at, PLANING_PACE * planed.x * min(planed.y, 0.0));
            let gravel = planed.x * planed.x * GRAVEL_DROPS * typical_slope() * cell_quanta();
            soil[here] = max(soil[here], i32(gravel));
        }
        atomicAdd(&load[here], carried);
        rise = surface[here] - before[here] + carried;
    }
    book(lane, rise);
}

@compute @workgroup_size(32, 8)
fn start_water(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        atomicStore(&water[index_of(at)], catchment[index_of(at)] - rain_at(at));
        atomicStore(&next_water[index_of(at)], 0);
        atomicStore(&next_load[index_of(at)], 0);
    }
}

fn resting_slope(cells: f32) -> f32 {
    let reference = tan(radians(params.sediment_angle)) * ruggedness();
    return reference
        * clamp(
            pow(max(cells, 1e-3) / (RESTING_DISCHARGE * hillslope_cells()), -RESTING_CONCAVITY),
            RESTING_LIMITS.x,
            RESTING_LIMITS.y,
        );
}

@compute @workgroup_size(32, 8)
fn carry_sediment(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let height = surface[here];
    // Water that is spread from several rivers' totals can add up to more than the world's rain.
    let flow = i32(min(u32(atomicLoad(&water[here])), 1u << 27u)) + rain_at(at);
    var carried = atomicLoad(&load[here]);
    atomicStore(&water[here], 0);
    atomicStore(&load[here], 0);
    next_surface[here] = height;
    if height <= sea_quanta() {
        account_for(carried);
        return;
    }
    var falls: array<f32, 8>;
    var total = 0.0;
    var steepest = -3e38;
    for (var number = 0; number < 8; number++) {
        let fall = f32(height - surface_towards(at, direction_offset(number))) * inverse_distance(number);
        steepest = max(steepest, fall);
        falls[number] = max(fall, 0.0);
        total += falls[number];
    }
    if !is_fixed(at) {
        // A drawn river keeps its channel open. Otherwise it would silt up and wander off.
        // Nothing settles above the heads of streams.
        let is_stream = saturate(units_to_cells(flow) / in_onset(at) - SEDIMENT_ONSETS);
        let resting = resting_slope(units_to_cells(flow)) * cell_quanta() * is_stream
            * (1.0 - GUIDE_RESTING_CUT * drawn_river(at));
        let deposit = EXCHANGE_RATE * (resting - max(steepest, 0.0)) - PIT_FILL_RATE * min(steepest, 0.0);
        let settled = clamp(changed(at, deposit) - height, 0, carried);
        next_surface[here] = height + settled;
        soil[here] += settled;
        carried -= settled;
    }
    var leaving = max(carried - MAX_LOAD, 0);
    carried -= leaving;
    // Each neighbour's part is the difference of two running totals, and the remainder stays here, so nothing is lost.
    var running = 0.0;
    var sent = vec2i(0);
    for (var number = 0; number < 8; number++) {
        if falls[number] > 0.0 {
            running += falls[number];
            let until = clamp(vec2i(vec2f(vec2i(carried, flow)) * (running / total)), sent, vec2i(carried, flow));
            let share = until - sent;
            sent = until;
            if !in_world(at + direction_offset(number)) {
                leaving += share.x;
                continue;
            }
            atomicAdd(&next_water[index_of(at + direction_offset(number))], share.y);
            if share.x != 0 {
                atomicAdd(&next_load[index_of(at + direction_offset(number))], share.x);
            }
        }
    }
    if carried != sent.x || total == 0.0 {
        atomicAdd(&next_load[here], carried - sent.x);
        atomicAdd(&next_water[here], flow - sent.y);
    }
    account_for(leaving);
}
