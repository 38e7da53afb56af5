// Forms valleys. In a steady landscape, slopes stand at one steepness until they have gathered enough water to become
// streams, and streams get gentler as their catchment A grows:
//
//     graded slope = wall × (1 + (A / onset)²)^(-θ/2)
//
// `wall` comes from the steepness of the land that the level starts with, so gentle land stays gentle. `onset` is an
// area in square metres, set by `hillslope`, so valleys stop forming below that size.
//
// Each round moves every sample part of the way to its graded slope above the ground below it. That gives plane faces
// with sharp crests. The round then *holds* the land: it spreads what was lost back over the ground nearby, as uplift
// would. Rivers and slopes can so reach a balance while the land keeps its height and outline.

#import brush
#input wall, onset, bed_offset
#output wall, onset, bed_offset, local_slope

// A squared slope of one typical slope, as an integer for the brush.
const SQUARED_SLOPE_UNITS = 262144.0;

// The rock's height at the start of the level, to which the land is held.
var<storage, read_write> held: array<i32>;
var<storage, read_write> unblurred: array<i32>;
// The surface at the start of the round.
var<storage, read_write> before: array<i32>;
// The graded drop over one cell in quanta, and the fraction of the way to it that a sweep moves.
var<storage, read_write> graded: array<f32>;
var<storage, read_write> pace: array<f32>;

@compute @workgroup_size(32, 8)
fn blur_rows(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    half_spread[index_of(at)] = brushed_along(at, vec2i(1, 0));
    if cuesta_is_stack {
        half_spread[index_of(at) + cuesta.size.x * cuesta.size.y] = brushed_along(at, vec2i(0, 1));
    }
}

@compute @workgroup_size(32, 8)
fn square_slopes(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    // Evenly uplifted ground is level until rivers have cut into it.
    let flank = select(0.0, saturate(in_uplift(at)) * params.uplift / (UPLIFT_FLANK_CELLS * cell_size()), level.depth == 0u);
    // Central differences would miss ridges and valleys that are one cell wide.
    var squares = 0.0;
    for (var number = 0; number < 8; number += 2) {
        let rise = f32(surface_towards(at, direction_offset(number)) - surface[index_of(at)]) / cell_quanta();
        squares += 0.5 * rise * rise;
    }
    let slope = min(max(sqrt(squares), flank) / typical_slope(), 64.0);
    unblurred[index_of(at)] = i32(slope * slope * SQUARED_SLOPE_UNITS);
}

fn smooth_min(a: f32, b: f32, power: f32) -> f32 {
    let least = min(a, b);
    return least * pow(1.0 + pow(least / max(max(a, b), 1e-20), power), -1.0 / power);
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
    return max(saturate(1.0 - 2.0 * params.keep), 1.0 - inverseSqrt(max(params.strength, 1.0))) * f32(level.depth == 0u);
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
        put_wall(at, smooth_min(mix(gain, WORN_WALL, wearing_share()) * slope, limit, 6.0) * exp(strength) * cell_quanta());
        let onset = ONSET_HILLSLOPES * hillslope_cells() * hillslope_cells() + by_depth(ONSET_CELLS) / max(detail_gain(), 0.05);
        // The large patches are the same on every level, so a plain face stays plain at all sizes.
        let large = unit_noise(at, FACE_PATCH_CELLS * cell_size() * level.fineness, 2, 0.7, 29u) * f32(level.depth > 0u);
        let patches = params.rock_variation * (level_noise(at, ONSET_PATCH_CELLS, 2, 1.0, 5u) + FACE_PATCH_GAIN * large);
        put_onset(at, onset * exp(ROCK_ONSET_EFFECT * patches - weakness) / select(1.0, max(params.strength, 1.0), level.depth == 0u));
        put_bed_offset(at, beds_offset(rock_beds(), position(at)));
        put_local_slope(at, slope);

        held[here] = surface[here] - soil[here];
        atomicStore(&load[here], 0);
        let seeds = (LEAST_SEED_DROPS + SEED_DROPS * params.rock_variation) * level_noise(at, SEED_CELLS, 2, 1.0, 6u);
        let share = activity * in_mobility(at) * bareness(to_metres(soil[here])) * min(params.strength, 1.0)
            * min(detail_gain(), 1.0) * (1.0 - saturate(abs(in_guide(at)))) * (1.0 - PLATEAU_SMOOTHNESS * params.plateaus);
        // A pit below the lowest ground could drain only by dragging its river down with it.
        let deepest = f32(min(to_quanta(cuesta_own_lowest(vec2i(0))) - surface[here], 0));
        rise = change_surface(at, max(share * slope * cell_quanta() * (seeds - FAULT_DROPS * weakness), deepest));
    }
    book(lane, rise);
}

// From 0 on a slope to 1 in a stream.
fn stream_share(at: vec2i) -> f32 {
    let cells = units_to_cells(catchment[index_of(at)]);
    return cells / (cells + 2.0 * in_onset(at));
}

// A catchment as a multiple of that of a trunk river. Coarser levels have graded those, so they are left in place.
fn trunk_multiple(at: vec2i) -> f32 {
    let trunk = by_depth(TRUNK_CELLS) + TRUNK_HILLSLOPES * hillslope_cells() * hillslope_cells();
    return units_to_cells(catchment[index_of(at)]) / trunk;
}

fn trunk_share(at: vec2i) -> f32 {
    return 1.0 - 1.0 / (1.0 + trunk_multiple(at));
}

fn drawn_river(at: vec2i) -> f32 {
    return smoothstep(GUIDE_RIVER_RANGE.x, GUIDE_RIVER_RANGE.y, -in_guide(at));
}

// Lowers trunk rivers to the beds that they had on the coarser level.
@compute @workgroup_size(32, 8)
fn restore_rivers(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let excess = max(surface[index_of(at)] - bottom[index_of(at)], 0);
        rise = change_surface(at, -f32(excess) * smoothstep(1.0, 4.0, trunk_multiple(at)));
    }
    book(lane, rise);
}

@compute @workgroup_size(32, 8)
fn measure_grade(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let beds = rock_beds();
    let span = beds_span(beds, surface_gradient(at));
    let bed = mean_bed(beds, (to_metres(surface[here]) + in_bed_offset(at)) / beds.pair, span, 3, 0.0, BED_VARIETY);
    let onsets = units_to_cells(catchment[here]) / in_onset(at);
    let river_stops = DOWNCUTTING_STOPS * (0.5 - params.downcutting) - STRENGTH_STOPS * log2(max(params.strength, 1.0))
        - GUIDE_RIVER_STOPS * drawn_river(at) * f32(level.depth < GUIDED_DEPTHS);
    graded[here] = in_wall(at) * pow(1.0 + onsets * onsets, -0.5 * CONCAVITY) * exp2(river_stops * stream_share(at))
        * exp(BED_WALL_EFFECT * params.bedding * sqrt(params.bedding) * bed_contrast(bed.hardness, span));
    // Real ground is eroded only at the sizes that its samples miss.
    let wanted = select(valley_activity(), 1.0, RESHAPE) * min(params.strength, 1.0);
    pace[here] = PACE * wanted * in_mobility(at) * mix(COVERED_PACE, 1.0, bareness(to_metres(soil[here])))
        * (1.0 - trunk_share(at) * f32(level.depth > 0u)) * f32(receiver[here] >= 0);
    before[here] = surface[here];
}

// The drop of the walls below a plateau, in quanta.
fn plateau_wall() -> f32 {
    return params.plateaus * PLATEAU_WALL_SLOPES * typical_slope() * cell_quanta();
}

// How many times steeper than graded a sample must be before it is cut. This is what spares gentle uplands.
fn cut_threshold(at: vec2i) -> f32 {
    return pow(max(plateau_wall() / in_wall(at), 1.0), 1.0 - PLATEAU_STREAM_SHARE * stream_share(at));
}

// Uplifted ground at the border sinks as if the land went on beyond it, down to the input's lowest height.
fn outlet_cut(at: vec2i) -> f32 {
    let room = f32(surface[index_of(at)] - to_quanta(cuesta_own_lowest(vec2i(0))));
    let excess = max(room - OUTLET_RUN_CELLS * graded[index_of(at)], 0.0);
    return PACE * excess * stream_share(at) * f32(HAS_UPLIFT && level.depth == 0u && !cuesta_on_inner_border(at));
}

// Grades each stream against the samples downstream of it, which carries a change much farther than a sweep does. A
// stream that is far gentler than graded builds its bed up, so that no river is level.
@compute @workgroup_size(32, 8)
fn grade_rivers(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let start = index_of(at);
    let pull = RIVER_PACE_GAIN * stream_share(at) * f32(level.depth < GRADED_RIVER_DEPTHS);
    let threshold = cut_threshold(at);
    // The graded slope follows the catchment in cells. Where cells are large, real rivers are gentler than that.
    let onset = in_onset(at) / (hillslope_cells() * hillslope_cells());
    let fill_grade = FILL_GRADE * (1.0 - PLATEAU_FILL_LOSS * params.plateaus) / max(params.strength, 1.0) * min(pow(onset / FILL_ONSET_SIZE, -FILL_ONSET_POWER), 1.0);
    let steepest_fill = MAX_FILL_SLOPES * typical_slope() * cell_quanta();
    // All heights are relative to the start.
    var here = start;
    var height = 0.0;
    var relaxed = 0.0;
    var weight = 1.0;
    var fill_rise = 0.0;
    var filled = 0.0;
    for (var step = 0; step < select(DOWNSTREAM_CELLS, FIRST_DOWNSTREAM_CELLS, level.depth == 0u); step++) {
        let next = receiver[here];
        if next < 0 || surface[next] > surface[here] || (weight < LEAST_WEIGHT && height < -steepest_fill * 16.0) {
            break;
        }
        let drop = graded[here] * step_length(here, next);
        let share = pull * pace[here];
        relaxed += weight * mix(height, drop * threshold, share);
        weight *= share;
        fill_rise += min(fill_grade * drop, steepest_fill);
        here = next;
        height = f32(max(surface[here], sea_quanta()) - surface[start]);
        filled = max(filled, height + fill_rise);
    }
    var rise = min(relaxed + weight * height, 0.0);
    let off_plain = max(bareness(to_metres(soil[start])), trunk_share(at));
    if filled > 0.0 && RESHAPE && (level.depth > 0u || level.round >= FIRST_FILLING_ROUND) {
        rise = mix(rise, filled, FILL_PACE * in_mobility(at) * (1.0 - drawn_river(at)) * off_plain);
    }
    next_surface[start] = changed(at, select(rise, -outlet_cut(at), receiver[start] < 0));
}

// The shape of the ground at a sample, in quanta.
struct Shape {
    // The steepest fall per cell, over the eight triangles around the sample (Tarboton's D∞).
    fall: f32,
    // How far the sample lies below the mean of its four nearest neighbours, times four.
    hollow: f32,
    // How far it lies below its highest neighbour.
    headroom: f32,
}

fn shape_at(at: vec2i) -> Shape {
    var falls: array<f32, 8>;
    var shape = Shape(-3e38, 0.0, 0.0);
    for (var number = 0; number < 8; number++) {
        falls[number] = f32(surface[index_of(at)] - max(surface_towards(at, direction_offset(number)), sea_quanta()));
        shape.headroom = max(shape.headroom, -falls[number]);
    }
    for (var number = 0; number < 8; number += 2) {
        let ahead = falls[number];
        let corner = max(falls[number + 1], falls[(number + 7) % 8]);
        let aside = max(corner - ahead, 0.0);
        shape.fall = max(shape.fall, select(length(vec2f(ahead, aside)), max(ahead, sqrt(0.5) * corner), aside >= ahead));
        shape.hollow -= ahead;
    }
    return shape;
}

// How far a convex sample rises towards a slope of `drop`. A ridge rises to a point, and a plateau's rim only to the
// level of its top.
fn crest_rise(shape: Shape, drop: f32) -> f32 {
    let to_point = max(drop - shape.fall, 0.0);
    let to_rim = clamp(max(drop, plateau_wall()) - shape.fall, 0.0, shape.headroom);
    return mix(to_point, to_rim, params.plateaus);
}

@compute @workgroup_size(32, 8)
fn grade_slopes(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    if receiver[here] < 0 {
        next_surface[here] = surface[here];
        return;
    }
    let shape = shape_at(at);
    let sharpness = in_sharpness(at);
    let steepest = graded[here] * cut_threshold(at);
    // Ground that is too steep is cut. Ground that is too gentle rises only on a crest, so valley floors stay flat.
    let crest = saturate(-shape.hollow / (CREST_WALLS * in_wall(at))) * mix(LEAST_CREST_RISE, 1.0, sharpness);
    let wanted = min(steepest - shape.fall, 0.0) + crest * by_depth(RISE_SHARE) * crest_rise(shape, graded[here]);
    let slope_pace = mix(by_depth(SLOPE_PACE), 1.0, max(planing_share(), wearing_share())) * f32(RESHAPE);
    var rise = wanted * pace[here] * mix(slope_pace, 1.0, stream_share(at));
    if RESHAPE {
        // A wall that is much too steep collapses at once, which opens the slot that a breach leaves into a valley.
        let hardness = saturate(in_hardness(at));
        let cliff = max(max(steepest, in_wall(at)) + COLLAPSE_WALLS * in_wall(at), hardness * hardness * HARD_CLIFF_SLOPE * cell_quanta());
        rise = min(rise, COLLAPSE_PACE * (cliff - shape.fall));
        // Sediment at the foot of a slope is levelled, which keeps the foot sharp.
        let cover = 1.0 - bareness(to_metres(soil[here]));
        let floor_drop = FLOOR_WALLS * in_wall(at);
        rise += FLOOR_PACE * cover * cover * min(floor_drop - shape.fall, 0.0) * saturate(shape.hollow / floor_drop)
            * in_mobility(at) * valley_activity() * min(params.strength, 1.0);
        let creep = mix(by_depth(CREEP), SEDIMENT_CREEP, cover) * shape.hollow + CREST_CREEP * (1.0 - sharpness) * min(shape.hollow, 0.0);
        rise += creep * in_mobility(at) * (1.0 - trunk_share(at)) * min(params.strength, 1.0);
    }
    next_surface[here] = changed(at, rise);
}

@compute @workgroup_size(32, 8)
fn measure_loss(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        unblurred[here] = held[here] - (surface[here] - soil[here]);
    }
}

@compute @workgroup_size(32, 8)
fn hold(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let loss = f32(unblurred[index_of(at)]);
        let free = (1.0 - trunk_share(at)) * (1.0 - drawn_river(at));
        var uplift = f32(brushed_down(at)) * free * bareness(to_metres(soil[index_of(at)])) * in_mobility(at);
        // The fraction of its own loss that the sample gets back.
        let weak = 1.0 - min(params.strength, 1.0);
        let ridge = saturate(in_guide(at));
        var pull = WEAK_PULL * weak * weak + GUIDE_RIDGE_PULL * ridge * ridge * f32(level.depth < GUIDED_DEPTHS);
        if level.depth == 0u {
            // The first level only cuts into the input, so that ridges stay on it.
            uplift = min(uplift * FIRST_HOLD * min(2.0 * params.keep, 1.0) / max(params.strength, 1.0), max(loss, 0.0));
            pull += KEEP_PULL * kept_share();
        }
        // A plateau's top is neither lifted nor lowered.
        uplift = mix(uplift, clamp(uplift, min(loss, 0.0), max(loss, 0.0)), params.plateaus);
        rise = change_surface(at, mix(uplift, loss, min(pull, 1.0) * free));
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
            * bareness(to_metres(soil[index_of(at)])) * min(params.strength, 1.0) * (1.0 - PLATEAU_SMOOTHNESS * params.plateaus);
        rise = change_surface(at, drops * share * slope * cell_quanta() * level_noise(at, ROUGH_CELLS, 2, ROUGH_GAIN, 7u));
        // Every sample drains, so sediment that is still moving counts as having left the world.
        account_for(atomicLoad(&load[index_of(at)]));
    }
    book(lane, rise);
}
