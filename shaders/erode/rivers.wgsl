// Rivers cut rock by the stream power law, down to a graded slope (after Braun and Willett 2013):
//
//     ∂z/∂t = -K √A max(S - graded, 0),    graded ∝ A^-0.4
//
// A step is implicit: z' = (z + F (z'_receiver + graded fall)) / (1 + F), with F = K dt √A / distance.
//
// Most of the cut rock rebounds: it is spread over the ground nearby, like crust that rises when it is unloaded. Rivers
// can then work long enough to reach a balance with their slopes, which makes land look real, while the land keeps its
// height and outline. Rebound only moves material and never adds any.

#import brush

// F, and the graded drop in quanta. At an outlet F is 0, and `graded` is how far the outlet is lowered.
var<storage, read_write> power: array<f32>;
var<storage, read_write> graded: array<f32>;
var<storage, read_write> cut: array<i32>;
var<storage, read_write> rebounding: array<i32>;
var<storage, read_write> breached: array<i32>;
// `river_catchment` of each sample, computed once per routing.
var<storage, read_write> bed_of: array<f32>;

// Picks a lower neighbour at random, weighted by slope. The random number is the same at every step, so that its
// irregularity grows into branching valleys. A new number at each step would average out and show the grid.
@compute @workgroup_size(32, 8)
fn choose_receivers(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    var weights: array<f32, 8>;
    var total = 0.0;
    var chosen = PIT;
    var is_outlet = surface[here] <= sea_quanta();
    for (var number = 0; number < 8; number++) {
        let fall = surface[here] - surface_towards(at, direction_offset(number));
        let inside = in_world(at + direction_offset(number));
        is_outlet |= !inside && fall > 0 && number % 2 == 0;
        weights[number] = select(0.0, f32(max(fall, 0)) * inverse_distance(number), inside);
        total += weights[number];
        let best = select(chosen, here, chosen == PIT);
        if inside && fall == 0 && drains_level_to(best, index_of(at + direction_offset(number))) {
            chosen = index_of(at + direction_offset(number));
        }
    }
    var draw = total * random(hash_sample(cuesta_global(at), params.seed + level.depth));
    for (var number = 0; number < 8; number++) {
        if weights[number] > 0.0 && draw >= 0.0 {
            chosen = index_of(at + direction_offset(number));
            draw -= weights[number];
        }
    }
    // A planet has no border and may have no sea, so its deepest pits are outlets too.
    let sink_height = cuesta_own_lowest(vec2i(0)) + PLANET_SINK_DROPS * typical_slope() * cell_size() * level.fineness;
    let is_sink = cuesta_is_stack && to_metres(surface[here]) <= sink_height;
    receiver[here] = select(chosen, OUTLET, is_outlet || (chosen == PIT && (on_border(at) || is_sink)));
    catchment[here] = rain_at(at);
}

fn uplift_at(at: vec2i) -> f32 {
    return select(0.0, saturate(in_uplift(at)), level.fineness == 1.0);
}

// K dt, in cells.
fn erosion_per_step(at: vec2i) -> f32 {
    let time = by_depth(EROSION_TIME) * select(1.0, params.detail, level.depth >= FIRST_DETAIL_DEPTH);
    return params.strength * time * mix(1.0, UPLIFT_TIME, sqrt(uplift_at(at))) / level.steps;
}

// The catchment of the river whose valley floor contains a sample. Large rivers wander over a floor wider than a cell,
// and lower all of it equally.
fn river_catchment(at: vec2i) -> f32 {
    var river = 0.0;
    for (var tap = 0; tap < 25 && RESHAPE && level.depth < FIRST_RILL_DEPTH; tap++) {
        let offset = vec2i(tap % 5, tap / 5) - 2;
        let cells = units_to_cells(catchment[index_of(neighbour(at, offset))]);
        let half_width = min(FLOOR_HALF_WIDTH * sqrt(cells), MAX_FLOOR_HALF_WIDTH);
        let on_floor = smoothstep(0.0, 1.0, half_width - length(vec2f(offset)) + FLOOR_EDGE_OFFSET);
        river = max(river, cells * on_floor * f32(tap != 12));
    }
    return river;
}

@compute @workgroup_size(32, 8)
fn measure_power(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    // A stream's size is the geometric mean of the single-flow catchment and the multiple-flow discharge.
    let discharge = units_to_cells(atomicLoad(&water[here]) + rain_at(at));
    let stream = max(sqrt(units_to_cells(catchment[here]) * discharge), bed_of[here]);
    let slope = surface_slope(at);
    var strength = erosion_per_step(at) * in_softness(at) * mix(COVERED_EROSION, 1.0, bareness(here, COVER_SOIL_DROPS));
    if level.depth == 0u {
        strength *= sqrt(stream);
    } else {
        // Plains stay smooth.
        strength *= sqrt(min(stream, MAX_CATCHMENT)) * min(slope / (PLAIN_SLOPE * in_local_slope(at)), 1.0);
    }
    if level.depth >= FIRST_RILL_DEPTH {
        // Coarser levels have cut the larger streams. Cutting them again would make the build differ from the preview.
        strength /= sqrt(1.0 + LARGE_STREAM_DAMPING * stream / MAX_CATCHMENT);
    }
    let first_cells = max(stream, 1e-3) / (level.fineness * level.fineness);
    // The finest levels may cut a little below the graded slope, so that upper slopes get rills of their own.
    let relaxed = exp2(-GRADE_RELAXATION_STOPS * max(f32(level.depth) - f32(FIRST_RILL_DEPTH - 1u), 0.0));
    let grade = GRADE * relaxed * exp2(GRADE_DOWNCUTTING_STOPS * (0.5 - params.downcutting)) * in_local_slope(at)
        * pow(first_cells, -GRADE_CONCAVITY);
    let next = receiver[here];
    if next < 0 {
        // The border sinks as if the land went on beyond it, down to the input's lowest height some cells out.
        let room = f32(surface[here] - to_quanta(cuesta_own_lowest(vec2i(0)))) / (OUTLET_RUN_CELLS * cell_quanta());
        let excess = max(min(slope, room) - grade, 0.0) * f32(surface[here] > sea_quanta());
        power[here] = 0.0;
        graded[here] = excess * cell_quanta() * strength / (1.0 + OUTLET_DAMPING * strength / OUTLET_RUN_CELLS);
        return;
    }
    let span = select(sqrt(2.0), 1.0, abs(next - here) == 1 || abs(next - here) == cuesta.size.x);
    // The direction to the receiver is seldom straight downhill. Using the true slope instead keeps valleys from
    // following the grid (Tzathas et al. 2024).
    let along = f32(surface[here] - surface[next]) / (span * cell_quanta());
    let correction = clamp(
        slope / max(along, 1e-4 * typical_slope()), SLOPE_CORRECTION_LIMITS.x, SLOPE_CORRECTION_LIMITS.y,
    );
    power[here] = strength * correction / span;
    graded[here] = grade * span * cell_quanta() / correction;
}

// The fraction of the cut rock that rebounds.
fn rebound_fraction(at: vec2i) -> f32 {
    let kept = 1.0 - REBOUND_LOSS * (1.0 - params.keep) * (1.0 - params.keep);
    return select(1.0, kept * (1.0 - sqrt(uplift_at(at))), level.depth == 0u);
}

@compute @workgroup_size(32, 8)
fn incise(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    // Follows the river downstream. Relative to the old height, the new height is
    //     min(lowest, offset + weight × the height of the sample reached)
    let start = index_of(at);
    var here = start;
    var lowest = 0.0;
    var offset = 0.0;
    var weight = 1.0;
    for (var step = 0; step <= DOWNSTREAM_CELLS; step++) {
        let height = f32(max(surface[here], sea_quanta()) - surface[start]);
        let next = receiver[here];
        lowest = min(lowest, offset + weight * (height - select(0.0, graded[here], next < 0)));
        if next < 0 || weight < MIN_DOWNSTREAM_WEIGHT {
            break;
        }
        let pull = power[here];
        offset += weight * (height + pull * graded[here]) / (1.0 + pull);
        weight *= pull / (1.0 + pull);
        here = next;
    }
    let amount = min(i32(-lowest), surface[start] - floor_at(at));
    cut[start] = amount;
    let rock = max(amount - soil[start], 0);
    rebounding[start] = min(i32(f32(rock) * rebound_fraction(at)), rock);
}

@compute @workgroup_size(32, 8)
fn spread_rebound(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    half_spread[index_of(at)] = brushed_along(at, vec2i(1, 0));
    if cuesta_is_stack {
        half_spread[index_of(at) + cuesta.size.x * cuesta.size.y] = brushed_along(at, vec2i(0, 1));
    }
    // The next pass changes the surface, so each sample's fraction of the rebound is stored in `power` now.
    var accepted = bareness(index_of(at), REBOUND_SOIL_DROPS) * f32(surface[index_of(at)] > sea_quanta())
        * saturate(REBOUND_SOFTNESS_GAIN * in_softness(at) + in_hardness(at));
    // A drawn river's bed rises less than its banks, so that no fan from the side can dam it.
    accepted *= 1.0 - GUIDE_REBOUND_CUT * smoothstep(GUIDE_REBOUND_RANGE.x, GUIDE_REBOUND_RANGE.y, -in_guide(at));
    if !RESHAPE {
        accepted *= saturate(surface_slope(at) / (REBOUND_FLAT_SLOPE * typical_slope()));
    }
    power[index_of(at)] = select(0.0, accepted, in_rock_drop(at) != FIXED);
}

@compute @workgroup_size(32, 8)
fn apply_cuts(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var washed = 0;
    var raised = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        lower_surface(here, cut[here]);
        let arriving = brushed_down(at);
        var accepted = min(i32(f32(arriving) * power[here]), arriving);
        if level.depth == 0u {
            accepted = clamp(to_quanta(in_height(at)) - surface[here], 0, accepted);
        }
        let rate = uplift_at(at) * params.uplift / UPLIFT_RELIEF * UPLIFT_GAIN * UPLIFT_TIME / level.steps;
        raised = select(0, to_quanta(rate), in_rock_drop(at) != FIXED);
        surface[here] += accepted + raised;
        washed = add_to_load(here, cut[here] - unspread[here] + arriving - accepted);
        // At the corners of a planet's cube the brush does not conserve material, so the ledger records the difference.
        raised += select(0, arriving - unspread[here], cuesta_is_stack);
    }
    tally(cuesta_left, lane, washed);
    if HAS_UPLIFT || cuesta_is_stack {
        tally(cuesta_added, lane, raised);
    }
}

@compute @workgroup_size(32, 8)
fn start_breach(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        breached[index_of(at)] = surface[index_of(at)];
    }
}

// Cuts each river down to the lowest ground upstream of it, which drains every depression.
@compute @workgroup_size(32, 8)
fn breach(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var washed = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let amount = surface[here] - max(breached[here], floor_at(at));
        lower_surface(here, amount);
        washed = add_to_load(here, amount);
    }
    tally(cuesta_left, lane, washed);
}
