// The start and end of one level of `erode`.
//
//     start = the coarser level's result, bent and sharpened + what survives of the input's finer detail

#import erode/common, erode/survey, erode/rivers, erode/sediment, noise, nearest
#input coarse_height, coarse_change, coarse_soil
#output softness, rock_drop, floor, local_slope, change, soil_change, flow, talus, drainage

// Next to masked ground, erosion may deepen by this much for each metre away from it.
const MASK_SLOPE = 0.35;
const STEEPEST_DEGREES = 80.0;

fn is_seed(at: vec2i) -> bool {
    return in_mask(at) <= 0.0;
}

fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    return length(vec2f(seed - at));
}

// How far a sample may move, in metres.
fn leeway(at: vec2i) -> f32 {
    // Level ground in real elevation data is water.
    if !RESHAPE && length(in_height_slope(at)) <= 1e-3 * typical() {
        return 0.0;
    }
    if cuesta_is_stack {
        return select(4.0 * to_metres(1 << 26), 0.0, is_seed(at));
    }
    if HAS_MASK {
        if nearest[index_of(at)] != NO_SEED {
            return MASK_SLOPE * min(typical(), 1.0) * cell_size() * cost_of(seed_in(nearest[index_of(at)]), at);
        }
    }
    return 4.0 * to_metres(1 << 26);
}

// Noise of deviation about 1 with features `cells` across. Each `salt` gives another pattern.
fn pattern(at: vec2i, cells: f32, salt: u32) -> f32 {
    return 3.4 * cuesta_octave(position(at), cells * cell_size(), params.seed + salt);
}

// Rock varies most at the scale that this level cuts, and the same coarser patterns show through.
fn rock_pattern(at: vec2i) -> f32 {
    let salt = u32(log2(level.fineness) + 8.5);
    return 0.55 * pattern(at, 4.0, salt) + 0.45 * pattern(at, 8.0, salt - 1u) + 0.4 * pattern(at, 16.0, salt - 2u)
        + 0.3 * pattern(at, 32.0, salt - 3u);
}

fn coarse_result(place: vec2f) -> f32 {
    return in_coarse_height_at(place) + in_coarse_change_at(place);
}

// Where in the coarser result a sample looks. Pushing it about makes valleys wind, and breaks up
// the straight reaches that a grid favours.
fn bent(at: vec2i, share: f32) -> vec2f {
    let wave = by_depth(vec4f(0.0, 16.0, 14.0, 10.0), 9.0);
    let salt = 64u + 4u * level.depth;
    let push = vec2f(pattern(at, wave, salt), pattern(at, wave, salt + 1u))
        + 0.4 * vec2f(pattern(at, 0.45 * wave, salt + 2u), pattern(at, 0.45 * wave, salt + 3u));
    let room = saturate(vec2f(cuesta_room(at)) / 8.0);
    // Past a cube's edge the pushes would point another way.
    let held = select(room, vec2f(room.x * room.y), cuesta_is_stack);
    return vec2f(at) + share * by_depth(vec4f(0.0, 1.0, 1.0, 0.6), 0.15) * held * push;
}

// The height and the change of soil that a sample takes over from the coarser level.
fn inherited(at: vec2i) -> vec2f {
    let input = in_height(at);
    let plain = vec2f(input + in_coarse_change(at), in_coarse_soil(at));
    if !HAS_COARSE_CHANGE {
        return plain;
    }
    let fall = typical() * cell_size();
    // Ground that erosion has hardly touched stays exactly where it is, and so does the coast.
    let reworked = saturate(cuesta_greatest_coarse_change(at) / fall) * saturate(abs(plain.x - sea_level()) / fall);
    let unguided = 1.0 - smoothstep(0.0, 0.8, abs(in_guide(at)));
    let place = bent(at, f32(RESHAPE) * unguided * reworked * saturate(2.0 * (1.0 - params.keep)) * saturate(leeway(at) / (4.0 * fall)));
    let soil_change = in_coarse_soil_at(place);
    let bare = exp(-max(in_soil(at) + soil_change, 0.0) / (0.15 * fall));
    let middle = coarse_result(place);
    var around = 0.0;
    for (var number = 0; number < 6; number++) {
        let angle = radians(60.0) * f32(number) + 0.3;
        around += coarse_result(place + 1.7 * vec2f(cos(angle), sin(angle))) / 6.0;
    }
    // Interpolation rounds every crest, so bare ones are drawn up to an edge again.
    let inland = f32(all(min(at, cuesta.last - at) > vec2i(1)));
    let crest = inland * by_depth(vec4f(0.0, 0.4, 0.7, 0.85), 0.62) * (1.0 - params.rounding) * max(middle - around, 0.0);
    let detail = select(1.0, 0.25 * bare, RESHAPE) * (input - in_coarse_height_at(vec2f(at)));
    return mix(plain, vec2f(middle + bare * crest + detail, soil_change), reworked);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let input = in_height(at);
    let leeway = leeway(at);
    let taken = inherited(at);
    var height = clamp(taken.x, input - leeway, input + leeway);
    // Land stays land, and only uplift changes the sea floor.
    if input > sea_level() {
        height = max(height, min(input, sea_level() + to_metres(16)));
    } else if !HAS_UPLIFT {
        height = input;
    }
    surface[here] = to_quanta(height);
    soil[here] = select(0, max(to_quanta(in_soil(at)) + to_quanta(taken.y), 0), leeway > 0.0);
    atomicStore(&load[here], 0);

    let hardness = saturate(in_hardness(at));
    let rock = 2.0 * params.rock_variation * rock_pattern(at);
    let steepness = in_steepness(at);
    // The levels that lay out the valleys spare a guiding ridge, and cut along a guiding river. The ridge also
    // stands steeper, or it would slide into whichever valley is deeper and take the divide along.
    let guide = clamp(in_guide(at), -1.0, 1.0);
    // Slopes stand no steeper than their rock allows, nor much steeper than the land around them.
    let limits = vec2f(tan(radians(min(params.talus_angle + 4.0, 89.0))), by_depth(vec4f(1.5, 1.5, 1.6, 1.9), 2.3) * steepness);
    let inverse = 1.0 / limits;
    let standing = mix(pow(dot(inverse * inverse, inverse), -1.0 / 3.0), tan(radians(STEEPEST_DEGREES)), hardness * hardness);
    // Real ground is known to stand at its own slope, so without reshaping it is left standing.
    let drop = max(standing * exp(0.7 * max(guide, 0.0) * guide - 0.15 * rock), select(2.0 * length(in_height_slope(at)), 0.0, RESHAPE)) * cell_quanta();
    put_rock_drop(at, select(FIXED, drop, leeway > 0.0));
    put_softness(at, (1.0 - hardness) * exp(0.3 * rock - select(1.6, 2.5, guide > 0.0) * guide * abs(guide) * f32(level.depth < 2u)) * saturate(leeway / (typical() * cell_size())));
    put_floor(at, input - leeway);
    put_local_slope(at, steepness);
}

// A stream's inflow is capped while it works, and here counts in full.
fn catchment_cells(here: i32) -> f32 {
    if HAS_WIDE_DRAINAGE {
        return max(cells_of(catchment[here]), from_inflow_units(-greatest_inflow[here]));
    }
    return cells_of(catchment[here]);
}

@compute @workgroup_size(32, 8)
fn describe_drainage(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_drainage(at, drainage_of(at, cells_of(catchment[index_of(at)])));
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    put_change(at, to_metres(surface[here] - to_quanta(in_height(at))));
    // The floor that a large river has levelled is gravel, which keeps it smooth on finer levels.
    let gentle = 1.0 - smoothstep(0.4, 0.8, surface_slope(at) / in_local_slope(at));
    let gravel = 0.5 * typical() * cell_quanta() * gentle * saturate(river_at(at) / 200.0) * saturate(2.0 * params.sediment * in_softness(at));
    let worn = max(to_quanta(in_height(at)) - surface[here], 0);
    put_soil_change(at, to_metres(max(soil[here], min(i32(gravel), worn)) - to_quanta(in_soil(at))));
    put_flow(at, flow_mask(catchment_cells(here)));
    put_talus(at, to_metres(soil[here]) * smoothstep(0.4, 0.7, surface_slope(at) / tan(radians(params.talus_angle))));
}
