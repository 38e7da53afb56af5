// Loose material. Water and its load run to all lower neighbours, in proportion to slope. The load
// settles where the ground is flatter than a resting slope, and is picked up where it is steeper:
//
//     resting ∝ (water for each metre of width)^-0.6
//
// So wide rivers lay flat floors, and streams that leave the hills spread into fans.

#import talus

// The share of the difference from the resting slope that one sweep makes up.
const EXCHANGE = 0.15;
// A greater load washes away. Eight of these still fit a word.
const GREATEST_LOAD = 1 << 26;

@compute @workgroup_size(32, 8)
fn start_water(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        atomicStore(&water[index_of(at)], catchment[index_of(at)] - rain_at(at));
        bed_of[index_of(at)] = river_at(at);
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
    let reference = tan(radians(params.sediment_angle)) * min(typical() / 0.55, 1.0);
    return reference * clamp(pow(max(cells, 1e-3) / (6.4 * level.fineness), -0.6), 0.035, 2.4);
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
        let fall = f32(height - surface_towards(at, way(number))) * nearness(number);
        steepest = max(steepest, fall);
        falls[number] = max(fall, 0.0);
        total += falls[number];
    }
    if in_rock_drop(at) != FIXED {
        // A guiding river keeps its channel open, where it would else silt up and wander off.
        let resting = resting_slope(cells_of(flow)) * cell_quanta() * (1.0 - 0.85 * smoothstep(0.1, 1.0, -in_guide(at)));
        let wanted = EXCHANGE * (resting - max(steepest, 0.0)) - 0.7 * min(steepest, 0.0);
        let settled = clamp(i32(wanted), max(-soil[here], floor_at(at) - height), carried);
        next_surface[here] = height + settled;
        soil[here] += settled;
        carried -= settled;
    }
    var leaving = max(carried - GREATEST_LOAD, 0);
    carried -= leaving;
    // Each share is the difference of two running totals, and what is left stays, so none is lost.
    var running = 0.0;
    var sent = vec2i(0);
    for (var number = 0; number < 8; number++) {
        if falls[number] > 0.0 {
            running += falls[number];
            let until = clamp(vec2i(vec2f(vec2i(carried, flow)) * (running / total)), sent, vec2i(carried, flow));
            let share = until - sent;
            sent = until;
            if !in_world(at + way(number)) {
                leaving += share.x;
                continue;
            }
            atomicAdd(&next_water[index_of(at + way(number))], share.y);
            if share.x != 0 {
                atomicAdd(&next_load[index_of(at + way(number))], share.x);
            }
        }
    }
    if carried != sent.x || total == 0.0 {
        atomicAdd(&next_load[here], carried - sent.x);
        atomicAdd(&next_water[here], flow - sent.y);
    }
    account_for(leaving);
}

// Every sample drains, so what is still on the move at the end of a level is on its way out.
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
    let rounding = params.rounding * params.rounding * min(0.03 * level.fineness * level.fineness, 0.2);
    let creep = vec2f(select(0.005, by_depth(vec4f(0.01, 0.003, 0.002, 0.002), 0.002), RESHAPE), 0.03);
    let spare = select(0, surface[index_of(at)] - floor_at(at), rock != FIXED);
    return Stability(vec2f(rock, debris), max(creep, vec2f(rounding)) * (1.0 - saturate(in_hardness(at))), spare);
}

@compute @workgroup_size(32, 8)
fn slide_talus(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    var loss = sliding_loss(at);
    // What slides onto masked ground or into the sea is carried off.
    if in_rock_drop(at) == FIXED || surface[here] <= sea_quanta() {
        account_for(-loss);
        loss = 0;
    }
    next_surface[here] = surface[here] - loss;
    next_soil[here] = max(soil[here] - loss, 0);
}
