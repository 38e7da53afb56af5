// Forms valleys. In a steady landscape, slopes stand at one steepness until they have gathered enough water to become
// streams, and streams get gentler as their catchment A grows:
//
//     graded slope = wall × (1 + (A / onset)²)^(-θ/2)
//
// `wall` comes from the steepness of the land that the level starts with, so gentle land stays gentle. `onset` is an
// area in square metres, set by `hillslope`, so valleys stop forming below that size.
//
// Each round moves every sample part of the way to its graded slope above the ground below it. That gives plane faces
// with sharp crests. `slopes.wgsl` writes the two maps, and `hold.wgsl` keeps the land from wearing away.

// The surface at the start of the round.
var<storage, read_write> before: array<i32>;
// The graded drop over one cell in quanta, and the fraction of the way to it that a sweep moves.
var<storage, read_write> graded: array<f32>;
var<storage, read_write> pace: array<f32>;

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
    // On a level with large cells, streams start at a large catchment, and such rivers build gentler beds.
    let onset = in_onset(at) / (hillslope_cells() * hillslope_cells());
    let fill_grade = FILL_GRADE * (1.0 - PLATEAU_FILL_LOSS * params.plateaus) / max(params.strength, 1.0)
        * min(pow(onset / FILL_ONSET_SIZE, -FILL_ONSET_POWER), 1.0)
        * mix(1.0, SMALL_WORLD_FILL, small_world_share());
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
        if next < 0 || surface[next] > surface[here]
            || (weight < LEAST_WEIGHT && height < -steepest_fill * FILL_SEARCH_CELLS) {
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
        rise = mix(rise, filled, FILL_PACE * in_mobility(at) * active_share(at) * (1.0 - drawn_river(at)) * off_plain);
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
    let height = surface[index_of(at)];
    for (var number = 0; number < 8; number++) {
        falls[number] = f32(height - max(surface_towards(at, direction_offset(number)), sea_quanta()));
        shape.headroom = max(shape.headroom, -falls[number]);
    }
    for (var number = 0; number < 8; number += 2) {
        let ahead = falls[number];
        let corner = max(falls[number + 1], falls[(number + 7) % 8]);
        let aside = max(corner - ahead, 0.0);
        let fall = select(length(vec2f(ahead, aside)), max(ahead, sqrt(0.5) * corner), aside >= ahead);
        let diagonal = smoothstep(0.0, max(ahead, 1.0), aside);
        let gain = DIAGONAL_GAIN * (diagonal - 0.5) + OBLIQUE_GAIN * (4.0 * diagonal * (1.0 - diagonal) - 0.5);
        shape.fall = max(shape.fall, fall * (1.0 + gain));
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
        let cliff = max(
            max(steepest, in_wall(at)) + COLLAPSE_WALLS * in_wall(at),
            hardness * hardness * HARD_CLIFF_SLOPE * cell_quanta(),
        );
        let collapse = COLLAPSE_PACE * (cliff - shape.fall) * select(1.0, active_share(at), shape.fall > cliff);
        rise = min(rise, above_lowest(at, collapse));
        // Sediment at the foot of a slope is levelled, which keeps the foot sharp.
        let cover = 1.0 - bareness(to_metres(soil[here]));
        let floor_drop = FLOOR_WALLS * in_wall(at);
        rise += FLOOR_PACE * cover * cover * min(floor_drop - shape.fall, 0.0) * saturate(shape.hollow / floor_drop)
            * in_mobility(at) * valley_activity() * min(params.strength, 1.0);
        let creep = mix(by_depth(CREEP), SEDIMENT_CREEP, cover) * shape.hollow
            + CREST_CREEP * (1.0 - sharpness) * min(shape.hollow, 0.0);
        rise += creep * in_mobility(at) * (1.0 - trunk_share(at)) * min(params.strength, 1.0);
    }
    next_surface[here] = changed(at, rise);
}
