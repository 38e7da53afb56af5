// Prepares a level that forms valleys: how steep its slopes stand (`wall`), the catchment at which they become streams
// (`onset`), and the noise and faults that seed the valleys.

#input wall, onset, bed_offset
#output wall, onset, bed_offset, local_slope

// A squared slope of one typical slope, as an integer for the brush.
const SQUARED_SLOPE_UNITS = 262144.0;

@compute @workgroup_size(32, 8)
fn square_slopes(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    // Evenly uplifted ground is level until rivers have cut into it.
    let flank = select(
        0.0, saturate(in_uplift(at)) * params.uplift / (UPLIFT_FLANK_CELLS * cell_size()), level.depth == 0u,
    );
    // Central differences would miss ridges and valleys that are one cell wide.
    var squares = 0.0;
    for (var number = 0; number < 8; number += 2) {
        let rise = f32(surface_towards(at, direction_offset(number)) - surface[index_of(at)]) / cell_quanta();
        squares += 0.5 * rise * rise;
    }
    let slope = min(max(sqrt(squares), flank) / typical_slope(), 64.0);
    unblurred[index_of(at)] = i32(slope * slope * SQUARED_SLOPE_UNITS);
}

// 1 on a level whose lumps are smaller than a hillslope, and so are planed off.
fn planing_share() -> f32 {
    return smoothstep(PLANING_RANGE.x, PLANING_RANGE.y, hillslope_cells()) * f32(RESHAPE);
}

// The steepness of the land around a sample. Valley bottoms and crests take it from the slopes beside them, but a
// plain at the foot of a mountain keeps its own.
fn surrounding_slope(at: vec2i) -> f32 {
    var sum = 0.0;
    for (var tap = 0; tap < cuesta_unknown(9); tap++) {
        let offset = square_tap(tap, 1);
        sum += f32(unblurred[index_of(neighbour(at, offset))]) * exp2(-f32(dot(offset, offset))) / 4.0;
    }
    let near = sqrt(sum / SQUARED_SLOPE_UNITS);
    let far = smooth_min(sqrt(f32(brushed_down(at)) / SQUARED_SLOPE_UNITS), PLAIN_SLOPE_GAIN * near, 3.0);
    let blurred = mix(near, far, max(valley_activity(), LEAST_SLOPE_BLUR));
    // A steep face that is larger than a hillslope is a landform, and stays.
    return typical_slope() * max(max(blurred, STEEP_FACE_SHARE * near * (1.0 - planing_share())), 1e-3);
}

// From 0 to 1: how shattered the rock is. Faults are where noise that is drawn out in one direction crosses zero.
fn fault_weakness(at: vec2i) -> f32 {
    var weakness = 0.0;
    for (var family = 0; family < cuesta_unknown(2); family++) {
        let shape = select(STRIKE_FAULTS, CROSS_FAULTS, family == 1);
        let along = vec3f(cuesta_compass(params.dip_direction + shape.x), 0.0);
        let place = position(at) - (1.0 - 1.0 / FAULT_STRETCH) * along * dot(position(at), along);
        let salt = params.seed + 16u * level.depth + u32(family);
        let across = PERLIN_SCALE * cuesta_plain_octave(place, shape.y * cell_size(), salt).w / shape.z;
        let present = smoothstep(shape.w, shape.w + 1.2, level_noise(at, FAULT_PATCH_CELLS, 1, 0.0, 2u + u32(family)));
        weakness = max(weakness, exp(-across * across) * present);
    }
    return params.faults * weakness;
}

// How much stronger than usual the level's new valleys are. The first levels lay out the land whatever `detail` is.
fn detail_gain() -> f32 {
    return mix(1.0, params.detail, by_depth(DETAIL_SHARE));
}

// How far the first level wears its slopes back. It is 0 at the defaults, 1 at `keep` 0, and grows with `strength`.
fn wearing_share() -> f32 {
    return max(saturate(1.0 - 2.0 * params.keep), 1.0 - inverseSqrt(max(params.strength, 1.0)))
        * f32(level.depth == 0u);
}

// Writes the level's maps, and seeds the new valleys with noise and faults.
@compute @workgroup_size(32, 8)
fn prepare_slopes(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let slope = surrounding_slope(at);
        let activity = valley_activity();
        let weakness = fault_weakness(at);
        let hardness = saturate(in_hardness(at));
        let gain = 1.0 + by_depth(WALL_GAIN) * activity * pow(detail_gain(), WALL_DETAIL_POWER)
            * pow(clamp(typical_slope() / slope, GENTLE_GAIN_LIMITS.x, GENTLE_GAIN_LIMITS.y), GENTLE_GAIN_POWER);
        let limit = max(MAX_WALL_TALUS_SLOPES * talus_slope(), MAX_WALL_INPUT_SLOPES * in_steepness(at));
        let rock = params.rock_variation * level_noise(at, ROCK_CELLS, 4, ROCK_OCTAVE_GAIN, 4u);
        // A drawn ridge stands steeper. Otherwise it would slide into the deeper valley and move the divide.
        let ridge = saturate(in_guide(at));
        let strength = activity * (ROCK_WALL_EFFECT * rock - FAULT_WALL_EFFECT * weakness)
            + HARD_WALL_EFFECT * hardness * hardness + GUIDE_RIDGE_STEEPENING * ridge * ridge;
        put_wall(
            at, smooth_min(mix(gain, WORN_WALL, wearing_share()) * slope, limit, 6.0) * exp(strength) * cell_quanta(),
        );
        let onset = ONSET_HILLSLOPES * hillslope_cells() * hillslope_cells()
            + by_depth(ONSET_CELLS) / max(detail_gain(), 0.05);
        // The large patches are the same on every level, so a plain face stays plain at all sizes.
        let large = unit_noise(at, FACE_PATCH_CELLS * cell_size() * level.fineness, 2, 0.7, 29u)
            * f32(level.depth > 0u);
        let patches = params.rock_variation
            * (level_noise(at, ONSET_PATCH_CELLS, 2, 1.0, 5u) + FACE_PATCH_GAIN * large);
        put_onset(
            at,
            onset * exp(ROCK_ONSET_EFFECT * patches - weakness)
                / select(1.0, max(params.strength, 1.0), level.depth == 0u),
        );
        put_bed_offset(at, beds_offset(rock_beds(), position(at)));
        put_local_slope(at, slope);

        held[here] = surface[here] - soil[here];
        atomicStore(&load[here], 0);
        let seeds = (LEAST_SEED_DROPS + SEED_DROPS * params.rock_variation) * level_noise(at, SEED_CELLS, 2, 1.0, 6u);
        let share = activity * in_mobility(at) * bareness(to_metres(soil[here])) * min(params.strength, 1.0)
            * min(detail_gain(), 1.0) * (1.0 - saturate(abs(in_guide(at))))
            * (1.0 - PLATEAU_SMOOTHNESS * params.plateaus);
        rise = change_above_lowest(at, share * slope * cell_quanta() * (seeds - FAULT_DROPS * weakness));
    }
    book(lane, rise);
}

// Leaves knobs and hollows on the graded slopes, most of all on steep ones.
@compute @workgroup_size(32, 8)
fn roughen(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let slope = in_local_slope(at);
        let steep = smoothstep(ROUGH_SLOPE_RANGE.x, ROUGH_SLOPE_RANGE.y, slope / talus_slope());
        let drops = params.rock_variation * ROUGH_DROPS + params.crags * ROUGH_CRAG_DROPS * steep;
        let share = valley_activity() * in_sharpness(at) * in_mobility(at) * (1.0 - stream_share(at))
            * bareness(to_metres(soil[index_of(at)])) * min(params.strength, 1.0)
            * (1.0 - PLATEAU_SMOOTHNESS * params.plateaus);
        rise = change_surface(
            at, drops * share * slope * cell_quanta() * level_noise(at, ROUGH_CELLS, 2, ROUGH_GAIN, 7u),
        );
        // Every sample drains, so sediment that is still moving counts as having left the world.
        account_for(atomicLoad(&load[index_of(at)]));
    }
    book(lane, rise);
}
