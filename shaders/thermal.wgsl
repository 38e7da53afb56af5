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
    let change = max(inherited(at), mix(inherited(at), -max(in_soil(at), 0.0), smoothstep(0.8, 1.0, hardness)));
    next_surface[index_of(at)] = to_quanta(in_height(at)) + to_quanta(f32(free) * change);
    next_soil[index_of(at)] = select(0, max(to_quanta(in_soil(at)) + to_quanta(select(1.0, TAKEN_OVER, level.settles == 1u) * in_coarse_soil(at)), 0), free);
    rock_drop[index_of(at)] = select(FIXED, rock, free);
}

// What the sample `here` gives to `there`.
fn given(here: i32, there: i32, fall: i32, sideways: i32, debris: f32) -> i32 {
    let giver = select(there, here, fall > 0);
    return slide(fall, sideways, soil[giver], vec2f(rock_drop[giver], debris));
}

@compute @workgroup_size(32, 8)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    // At the world's edge a neighbour is the sample itself, so nothing crosses there.
    let low = neighbour(at, vec2i(-1)) - at;
    let high = neighbour(at, vec2i(1)) - at;
    let here = index_of(at);
    let north = here + low.y * cuesta.size.x;
    let south = here + high.y * cuesta.size.x;
    let above = vec3i(surface[north + low.x], surface[north], surface[north + high.x]);
    let middle = vec3i(surface[here + low.x], surface[here], surface[here + high.x]);
    let below = vec3i(surface[south + low.x], surface[south], surface[south + high.x]);
    let down = above - below;
    let across = vec3i(above.x - above.z, middle.x - middle.z, below.x - below.z);
    let debris = drop_at(params.angle);
    var loss = given(here, here + low.x, middle.y - middle.x, down.y + down.x, debris)
        + given(here, here + high.x, middle.y - middle.z, down.y + down.z, debris)
        + given(here, north, middle.y - above.y, across.y + across.x, debris)
        + given(here, south, middle.y - below.y, across.y + across.z, debris);
    if rock_drop[here] == FIXED {
        account_for(-loss);
        loss = 0;
    }
    next_surface[here] = middle.y - loss;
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
