// Sets up one level of `erode`, and writes its outputs at the end.
//
//     start = the coarser level's result, warped and sharpened + the part of the input's finer detail that survives

#import erode/common, erode/survey, erode/rivers, erode/sediment, noise, nearest
#input coarse_height, coarse_change, coarse_soil
#output softness, rock_drop, floor, local_slope, change, soil_change, flow, talus, drainage

// The jump flood finds the nearest masked sample.
fn is_seed(at: vec2i) -> bool {
    return in_mask(at) <= 0.0;
}

fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    return length(vec2f(seed - at));
}

// How far a sample's height may change, in metres.
fn max_change(at: vec2i) -> f32 {
    // Level ground in real elevation data is water.
    if !RESHAPE && length(in_height_slope(at)) <= WATER_SLOPE * typical_slope() {
        return 0.0;
    }
    if cuesta_is_stack {
        return select(4.0 * to_metres(1 << 26), 0.0, is_seed(at));
    }
    if HAS_MASK {
        if nearest[index_of(at)] != NO_SEED {
            return MASK_SLOPE * min(typical_slope(), 1.0) * cell_size() * cost_of(seed_in(nearest[index_of(at)]), at);
        }
    }
    return 4.0 * to_metres(1 << 26);
}

// Noise with a standard deviation of about 1 and features `cells` across. Each `salt` gives another pattern.
fn unit_noise(at: vec2i, cells: f32, salt: u32) -> f32 {
    // About 1 / the standard deviation of one octave.
    const PERLIN_SCALE = 3.4;
    return PERLIN_SCALE * cuesta_octave(position(at), cells * cell_size(), params.seed + salt);
}

// The rock's variation. The salts depend on the wavelength in metres, so every level sees the same coarse patterns.
fn rock_noise(at: vec2i) -> f32 {
    let salt = u32(log2(level.fineness) + 8.5);
    return ROCK_OCTAVE_GAINS.x * unit_noise(at, ROCK_OCTAVE_CELLS.x, salt)
        + ROCK_OCTAVE_GAINS.y * unit_noise(at, ROCK_OCTAVE_CELLS.y, salt - 1u)
        + ROCK_OCTAVE_GAINS.z * unit_noise(at, ROCK_OCTAVE_CELLS.z, salt - 2u)
        + ROCK_OCTAVE_GAINS.w * unit_noise(at, ROCK_OCTAVE_CELLS.w, salt - 3u);
}

fn coarse_result(place: vec2f) -> f32 {
    return in_coarse_height_at(place) + in_coarse_change_at(place);
}

// The position at which a sample reads the coarser result. Warping it makes valleys wind, and breaks up the straight
// reaches that a grid favours.
fn warped_position(at: vec2i, share: f32) -> vec2f {
    let wavelength = by_depth(WARP_WAVELENGTH);
    let salt = 64u + 4u * level.depth;
    let fine = WARP_DETAIL_SCALE * wavelength;
    let push = vec2f(unit_noise(at, wavelength, salt), unit_noise(at, wavelength, salt + 1u))
        + WARP_DETAIL_GAIN * vec2f(unit_noise(at, fine, salt + 2u), unit_noise(at, fine, salt + 3u));
    let room = saturate(vec2f(cuesta_room(at)) / WARP_EDGE_CELLS);
    // On a planet, the next face's axes point another way, so both components fade at every edge.
    let edge_fade = select(room, vec2f(room.x * room.y), cuesta_is_stack);
    return vec2f(at) + share * by_depth(WARP_CELLS) * edge_fade * push;
}

// The height and the soil change that a sample inherits from the coarser level.
fn inherited(at: vec2i) -> vec2f {
    let input = in_height(at);
    let unwarped = vec2f(input + in_coarse_change(at), in_coarse_soil(at));
    if !HAS_COARSE_CHANGE {
        return unwarped;
    }
    let typical_drop = typical_slope() * cell_size();
    // Ground that erosion has hardly touched stays exactly where it is, and so does the coast.
    let reworked = saturate(cuesta_greatest_coarse_change(at) / typical_drop)
        * saturate(abs(unwarped.x - sea_level()) / typical_drop);
    let unguided = 1.0 - smoothstep(WARP_GUIDE_RANGE.x, WARP_GUIDE_RANGE.y, abs(in_guide(at)));
    let unmasked = saturate(max_change(at) / (WARP_MASK_DROPS * typical_drop));
    let warp = f32(RESHAPE) * unguided * reworked * saturate(WARP_KEEP_GAIN * (1.0 - params.keep)) * unmasked;
    let place = warped_position(at, warp);
    let soil_change = in_coarse_soil_at(place);
    let bare = exp(-max(in_soil(at) + soil_change, 0.0) / (CREST_SOIL_DROPS * typical_drop));
    let middle = coarse_result(place);
    var around = 0.0;
    for (var number = 0; number < 6; number++) {
        let angle = radians(60.0) * f32(number) + CREST_RING_ANGLE;
        around += coarse_result(place + CREST_RADIUS * vec2f(cos(angle), sin(angle))) / 6.0;
    }
    // Interpolation rounds every crest, so bare crests are sharpened again.
    let inland = f32(all(min(at, cuesta.last - at) > vec2i(1)));
    let crest = inland * by_depth(CREST_SHARPENING) * (1.0 - params.rounding) * max(middle - around, 0.0);
    let detail = select(1.0, INPUT_DETAIL * bare, RESHAPE) * (input - in_coarse_height_at(vec2f(at)));
    return mix(unwarped, vec2f(middle + bare * crest + detail, soil_change), reworked);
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
    let allowed_change = max_change(at);
    let from_coarse = inherited(at);
    var height = clamp(from_coarse.x, input - allowed_change, input + allowed_change);
    // Land stays above the sea, and only uplift changes the sea floor.
    if input > sea_level() {
        height = max(height, min(input, sea_level() + to_metres(SHORE_QUANTA)));
    } else if !HAS_UPLIFT {
        height = input;
    }
    surface[here] = to_quanta(height);
    soil[here] = select(0, max(to_quanta(in_soil(at)) + to_quanta(from_coarse.y), 0), allowed_change > 0.0);
    atomicStore(&load[here], 0);

    let hardness = saturate(in_hardness(at));
    let rock = ROCK_VARIATION_GAIN * params.rock_variation * rock_noise(at);
    let steepness = in_steepness(at);
    // The levels that lay out the valleys spare a drawn ridge, and cut along a drawn river. The ridge also stands
    // steeper. Otherwise it would slide into the deeper valley and move the divide.
    let guide = clamp(in_guide(at), -1.0, 1.0);
    // A smooth minimum of two limits: the angle that the rock allows, and a multiple of the local slope.
    let limits = vec2f(
        tan(radians(min(params.talus_angle + ROCK_EXTRA_DEGREES, MAX_SOFT_ROCK_DEGREES))),
        by_depth(ROCK_LOCAL_SLOPES) * steepness,
    );
    let inverse = 1.0 / limits;
    let stable_slope = mix(
        pow(dot(inverse * inverse, inverse), -1.0 / 3.0), tan(radians(HARD_ROCK_DEGREES)), hardness * hardness,
    );
    // Real ground is known to be stable at its own slope, so it does not slide when `reshape` is off.
    let drop = max(
        stable_slope * exp(GUIDE_RIDGE_STEEPENING * max(guide, 0.0) * guide - ROCK_SLOPE_EFFECT * rock),
        select(ROCK_INPUT_SLOPES * length(in_height_slope(at)), 0.0, RESHAPE),
    ) * cell_quanta();
    put_rock_drop(at, select(FIXED, drop, allowed_change > 0.0));
    let guide_gain = select(GUIDE_RIVER_SOFTENING, GUIDE_RIDGE_RESISTANCE, guide > 0.0);
    let resistance = guide_gain * guide * abs(guide) * f32(level.depth < GUIDED_DEPTHS);
    let unmasked = saturate(allowed_change / (typical_slope() * cell_size()));
    put_softness(at, (1.0 - hardness) * exp(ROCK_SOFTNESS_EFFECT * rock - resistance) * unmasked);
    put_floor(at, input - allowed_change);
    put_local_slope(at, steepness);
}

// The inflow to a block is capped during erosion, but counts in full in the output.
fn catchment_cells(here: i32) -> f32 {
    if HAS_WIDE_DRAINAGE {
        return max(units_to_cells(catchment[here]), from_inflow_units(-greatest_inflow[here]));
    }
    return units_to_cells(catchment[here]);
}

@compute @workgroup_size(32, 8)
fn describe_drainage(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_drainage(at, drainage_of(at, units_to_cells(catchment[index_of(at)])));
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    put_change(at, height_change(at));
    // A valley floor that a large river has levelled is covered in gravel, which keeps it smooth on finer levels.
    let gentle = 1.0 - smoothstep(GRAVEL_SLOPE_RANGE.x, GRAVEL_SLOPE_RANGE.y, surface_slope(at) / in_local_slope(at));
    let gravel = GRAVEL_DROPS * typical_slope() * cell_quanta() * gentle
        * saturate(river_catchment(at) / GRAVEL_CATCHMENT)
        * saturate(GRAVEL_SEDIMENT_GAIN * params.sediment * in_softness(at));
    let worn = max(to_quanta(in_height(at)) - surface[here], 0);
    put_soil_change(at, to_metres(max(soil[here], min(i32(gravel), worn)) - to_quanta(in_soil(at))));
    put_flow(at, flow_mask(catchment_cells(here)));
    let steepness = surface_slope(at) / tan(radians(params.talus_angle));
    put_talus(at, to_metres(soil[here]) * smoothstep(TALUS_SLOPE_RANGE.x, TALUS_SLOPE_RANGE.y, steepness));
}
