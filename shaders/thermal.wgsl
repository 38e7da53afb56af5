// Thermal erosion on one level: ground slides wherever it is steeper than it can stand.
//
//     start = input + the change that the coarser level made
//
// What has slid is soil, which rests at the talus angle; rock may stand steeper.

#import material, noise, talus
#input coarse_height, coarse_change, coarse_soil
#output change, soil_change

// Masked ground keeps its height. What slides onto it is lost rather than piled up into a wall.
const FIXED = 3e38;
const STEEPEST_DEGREES = 89.0;
const TAKEN_OVER = 0.9;

struct Level { settles: u32 }
var<uniform> level: Level;

var<storage, read_write> surface: array<i32>;
var<storage, read_write> soil: array<i32>;
// The greatest fall over one cell that bare rock stands, in quanta.
var<storage, read_write> rock_drop: array<f32>;
var<storage, read_write> next_surface: array<i32>;
var<storage, read_write> next_soil: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(inherited(at)) + abs(in_soil(at)), cell_size());
}

fn drop_at(angle: f32) -> f32 {
    return tan(radians(angle)) * cell_size() * quanta_per_metre();
}

// The change that this level starts with.
fn inherited(at: vec2i) -> f32 {
    let change = in_coarse_change_at(vec2f(at));
    // Nothing slides back uphill, so a coarse level's blocky piles could never be mended. A level
    // with the sweeps to finish the work therefore takes over only most of it.
    if level.settles == 1u {
        return TAKEN_OVER * change;
    }
    // Where the ground has slid away or been buried, the input's finer detail has gone with it.
    // Left in, it would show a ghost of every collapsed cliff.
    let gone = 2.0 * cuesta_greatest_coarse_change(at);
    return change - clamp(in_height(at) - in_coarse_height_at(vec2f(at)), -gone, gone);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let free = in_mask(at) > 0.0;
    let hardness = saturate(select(params.hardness, in_hardness(at), HAS_HARDNESS));
    let unevenness = params.variation * fbm(position(at), max(world_size().x, world_size().y) / 40.0, 5, params.seed);
    let rock = drop_at(mix(params.angle, STEEPEST_DEGREES, hardness)) * exp(unevenness);
    // The hardest rock stands, whatever a coarser level made of it and its softer surroundings.
    let stands = smoothstep(0.8, 1.0, hardness);
    let change = max(inherited(at), mix(inherited(at), -max(in_soil(at), 0.0), stands));
    let soil_change = mix(select(1.0, TAKEN_OVER, level.settles == 1u) * in_coarse_soil(at), change, stands);
    next_surface[index_of(at)] = to_quanta(in_height(at)) + to_quanta(f32(free) * change);
    next_soil[index_of(at)] = select(0, max(to_quanta(in_soil(at)) + to_quanta(soil_change), 0), free);
    rock_drop[index_of(at)] = select(FIXED, rock, free);
}

fn stability_at(at: vec2i) -> Stability {
    return Stability(vec2f(rock_drop[index_of(at)], drop_at(params.angle)), vec2f(0.0), UNLIMITED);
}

@compute @workgroup_size(32, 8)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    var loss = sliding_loss(at);
    if rock_drop[here] == FIXED {
        account_for(-loss);
        loss = 0;
    }
    next_surface[here] = surface[here] - loss;
    next_soil[here] = max(soil[here] - loss, 0);
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, to_metres(surface[index_of(at)] - to_quanta(in_height(at))));
        put_soil_change(at, to_metres(soil[index_of(at)] - to_quanta(in_soil(at))));
    }
}
