// Thermal erosion on one level: ground slides wherever it is steeper than its stable angle.
//
//     start = input + the change that the coarser level made
//
// Material that has slid is soil, which rests at the talus angle. Rock may stand steeper.

#import soil, noise
#input coarse_height, coarse_change, coarse_soil
#output change, soil_change

// ---- Tuning ----

// The steepest stable angle of rock with hardness 1.
const HARD_ROCK_DEGREES = 89.0;
// The fraction of the coarser level's change that a level inherits if it has enough sweeps to settle the rest.
const INHERITED_FRACTION = 0.9;
// Other levels remove the input's finer detail, up to this multiple of the coarser level's change nearby.
const DETAIL_LOSS = 2.0;
// Over this range of hardness, rock stops inheriting the coarser level's lowering.
const HARD_ROCK_RANGE = vec2f(0.8, 1.0);
// The noise that varies the rock's angle has this many features along the world's longer side.
const VARIATION_FEATURES = 40.0;
// The number of octaves of that noise.
const VARIATION_OCTAVES = 5;

// ---- State ----

struct Level { settles: u32 }
var<uniform> level: Level;

// The steepest stable drop of bare rock over one cell, in quanta. FIXED on masked ground.
var<storage, read_write> rock_drop: array<f32>;

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(inherited(at)) + abs(in_soil(at)), cell_size());
}

fn drop_at(angle: f32) -> f32 {
    return tan(radians(angle)) * cell_quanta();
}

// The change that this level starts with.
fn inherited(at: vec2i) -> f32 {
    let change = in_coarse_change_at(vec2f(at));
    // Nothing slides back uphill, so a coarse level's blocky piles could never be corrected. A level with enough sweeps
    // to finish the work therefore inherits only most of the change.
    if level.settles == 1u {
        return INHERITED_FRACTION * change;
    }
    // Where the ground has slid away or been buried, the input's finer detail has gone with it.
    // Left in, it would show a ghost of every collapsed cliff.
    let lost_detail = DETAIL_LOSS * cuesta_greatest_coarse_change(at);
    return change - clamp(in_height(at) - in_coarse_height_at(vec2f(at)), -lost_detail, lost_detail);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let is_unmasked = in_mask(at) > 0.0;
    let hardness = saturate(select(params.hardness, in_hardness(at), HAS_HARDNESS));
    let unevenness = params.variation
        * fbm(position(at), cuesta_longer_side() / VARIATION_FEATURES, VARIATION_OCTAVES, params.seed);
    let rock = drop_at(mix(params.angle, HARD_ROCK_DEGREES, hardness)) * exp(unevenness);
    // The hardest rock stays in place, whatever a coarser level did to it and to its softer surroundings.
    let resists = smoothstep(HARD_ROCK_RANGE.x, HARD_ROCK_RANGE.y, hardness);
    let change = max(inherited(at), mix(inherited(at), -max(in_soil(at), 0.0), resists));
    let soil_change = mix(select(1.0, INHERITED_FRACTION, level.settles == 1u) * in_coarse_soil(at), change, resists);
    next_surface[index_of(at)] = to_quanta(in_height(at)) + to_quanta(f32(is_unmasked) * change);
    next_soil[index_of(at)] = select(0, max(to_quanta(in_soil(at)) + to_quanta(soil_change), 0), is_unmasked);
    rock_drop[index_of(at)] = select(FIXED, rock, is_unmasked);
}

fn stability_at(at: vec2i) -> Stability {
    return Stability(vec2f(rock_drop[index_of(at)], drop_at(params.angle)), vec2f(0.0), UNLIMITED);
}

@compute @workgroup_size(32, 8)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        apply_sliding(at, sliding_loss(at), rock_drop[index_of(at)] == FIXED);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        write_ground_changes(at);
    }
}
