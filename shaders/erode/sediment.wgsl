// Sediment transport and talus. Water and its load run to all lower neighbours, in proportion to slope. The load
// settles where the ground is flatter than a resting slope, and is picked up where it is steeper:
//
//     resting slope ∝ (discharge per metre of width)^-0.6
//
// Wide rivers therefore build flat floors, and streams that leave the hills spread into fans.

// Any load above this washes away, so that the loads from eight neighbours still fit in 32 bits.
const MAX_LOAD = 1 << 26;

@compute @workgroup_size(32, 8)
fn start_water(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        atomicStore(&water[index_of(at)], catchment[index_of(at)] - rain_at(at));
        bed_of[index_of(at)] = river_catchment(at);
    }
}

@compute @workgroup_size(32, 8)
fn clear_inflows(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        atomicStore(&next_water[index_of(at)], 0);
        atomicStore(&next_load[index_of(at)], 0);
    }
}

fn resting_slope(cells: f32) -> f32 {
    let reference = tan(radians(params.sediment_angle)) * min(typical_slope() / RESTING_FULL_SLOPE, 1.0);
    return reference
        * clamp(
            pow(max(cells, 1e-3) / (RESTING_DISCHARGE * level.fineness), -RESTING_CONCAVITY),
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
    if in_rock_drop(at) != FIXED {
        // A drawn river keeps its channel open. Otherwise it would silt up and wander off.
        let resting = resting_slope(units_to_cells(flow)) * cell_quanta()
            * (1.0 - GUIDE_RESTING_CUT * smoothstep(GUIDE_RESTING_RANGE.x, GUIDE_RESTING_RANGE.y, -in_guide(at)));
        let deposit = EXCHANGE_RATE * (resting - max(steepest, 0.0)) - PIT_FILL_RATE * min(steepest, 0.0);
        let settled = clamp(i32(deposit), max(-soil[here], floor_at(at) - height), carried);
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

// Every sample drains, so sediment that is still moving at the end of a level counts as having left the world.
@compute @workgroup_size(32, 8)
fn wash_out(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var washed = 0;
    if !cuesta_outside(at) {
        washed = atomicLoad(&load[index_of(at)]);
    }
    tally(cuesta_left, lane, washed);
}

fn stability_at(at: vec2i) -> Stability {
    let rock = in_rock_drop(at);
    let debris = tan(radians(params.talus_angle)) * cell_quanta();
    // Creep acts over a fixed distance, so it counts for more on finer levels.
    let rounding = params.rounding * params.rounding * min(ROUNDING_CREEP * level.fineness * level.fineness, MAX_CREEP);
    let creep = vec2f(select(DETAIL_ROCK_CREEP, by_depth(ROCK_CREEP), RESHAPE), SOIL_CREEP);
    let max_loss = select(0, surface[index_of(at)] - floor_at(at), rock != FIXED);
    return Stability(vec2f(rock, debris), max(creep, vec2f(rounding)) * (1.0 - saturate(in_hardness(at))), max_loss);
}

@compute @workgroup_size(32, 8)
fn slide_talus(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    // Material that slides onto masked ground or into the sea is removed.
    apply_sliding(at, sliding_loss(at), in_rock_drop(at) == FIXED || surface[here] <= sea_quanta());
}
