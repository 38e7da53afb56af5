// Rivers cut rock by the stream power law, down to a graded slope (after Braun and Willett 2013):
//
//     ∂z/∂t = -K √A max(S - graded, 0),    graded ∝ A^-0.4
//
// A step is implicit: z' = (z + F (z'_receiver + graded fall)) / (1 + F), with F = K dt √A / distance.
//
// Most of the rock that is cut rebounds: it is spread over the ground nearby, as unloaded crust
// rises. So rivers can work long enough to reach a balance with their slopes, which is what makes
// land look real, while its height and outline stay. Nothing is added in this way.

#import brush

// A step looks this far downstream, which bounds how fast a waterfall can retreat.
const REACH = 8;
// On refining levels no stream counts for more cells than this, so each cuts only its own scale.
const GREATEST_CATCHMENT = 400.0;
// Half a valley floor's width, over the square root of its catchment.
const FLOOR_WIDTH = 0.06;
// How much longer uplifted ground is eroded, to come into balance.
const UPLIFT_TIME = 6.0;

// F, and the graded fall in quanta. An outlet has no F, and its fall is how far it is lowered.
var<storage, read_write> power: array<f32>;
var<storage, read_write> graded: array<f32>;
var<storage, read_write> cut: array<i32>;
var<storage, read_write> rebounding: array<i32>;
var<storage, read_write> breached: array<i32>;
// `river_at` of each sample, worked out once for each routing.
var<storage, read_write> bed_of: array<f32>;

// A lower neighbour, drawn in proportion to its slope. The draw is the same at every step: the
// irregularity then grows into branching valleys, where a fresh one would average out to the grid.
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
    var leaves = surface[here] <= sea_quanta();
    for (var number = 0; number < 8; number++) {
        let fall = surface[here] - surface_towards(at, way(number));
        let inside = in_world(at + way(number));
        leaves |= !inside && fall > 0 && number % 2 == 0;
        weights[number] = select(0.0, f32(max(fall, 0)) * nearness(number), inside);
        total += weights[number];
        if inside && fall == 0 && drains_level_to(select(chosen, here, chosen == PIT), index_of(at + way(number))) {
            chosen = index_of(at + way(number));
        }
    }
    var draw = total * random(hash_sample(cuesta_global(at), params.seed + level.depth));
    for (var number = 0; number < 8; number++) {
        if weights[number] > 0.0 && draw >= 0.0 {
            chosen = index_of(at + way(number));
            draw -= weights[number];
        }
    }
    // A planet has no border, and may have no sea. Its deepest hollows then take the water.
    let is_sink = cuesta_is_stack && to_metres(surface[here]) <= cuesta_own_lowest(vec2i(0)) + 0.5 * typical() * cell_size() * level.fineness;
    receiver[here] = select(chosen, OUTLET, leaves || (chosen == PIT && (on_border(at) || is_sink)));
    catchment[here] = rain_at(at);
}

fn uplift_at(at: vec2i) -> f32 {
    return select(0.0, saturate(in_uplift(at)), level.fineness == 1.0);
}

// K dt, in cells.
fn erosion_per_step(at: vec2i) -> f32 {
    let time = by_depth(vec4f(2.8, 1.0, 0.5, 0.38), 0.4) * select(1.0, params.detail, level.depth > 2u);
    return params.strength * time * mix(1.0, UPLIFT_TIME, sqrt(uplift_at(at))) / level.steps;
}

// The catchment of the river in whose bed a sample lies. Large rivers wander over a floor wider
// than a cell, and cut all of it down alike.
fn river_at(at: vec2i) -> f32 {
    var river = 0.0;
    for (var tap = 0; tap < 25 && RESHAPE && level.depth < 4u; tap++) {
        let offset = vec2i(tap % 5, tap / 5) - 2;
        let cells = cells_of(catchment[index_of(neighbour(at, offset))]);
        let half_width = min(FLOOR_WIDTH * sqrt(cells), 2.3);
        river = max(river, cells * smoothstep(0.0, 1.0, half_width - length(vec2f(offset)) + 0.2) * f32(tap != 12));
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
    // Between the single thread of the river network and the water spread over its bed.
    let stream = max(sqrt(cells_of(catchment[here]) * cells_of(atomicLoad(&water[here]) + rain_at(at))), bed_of[here]);
    let slope = surface_slope(at);
    var strength = erosion_per_step(at) * in_softness(at) * mix(0.2, 1.0, bareness(here, 0.055));
    if level.depth == 0u {
        strength *= sqrt(stream);
    } else {
        // Plains stay smooth.
        strength *= sqrt(min(stream, GREATEST_CATCHMENT)) * min(slope / (0.6 * in_local_slope(at)), 1.0);
    }
    if level.depth > 3u {
        // Larger streams were cut by coarser levels. Deepening them again would move the preview.
        strength /= sqrt(1.0 + 3.0 * stream / GREATEST_CATCHMENT);
    }
    let first_cells = max(stream, 1e-3) / (level.fineness * level.fineness);
    // The finest levels may cut a little below the grade, or upper slopes would get no rills of their own.
    let relaxed = exp2(-0.25 * max(f32(level.depth) - 3.0, 0.0));
    let grade = 0.53 * relaxed * exp2(3.0 * (0.5 - params.downcutting)) * in_local_slope(at) * pow(first_cells, -0.4);
    let next = receiver[here];
    if next < 0 {
        // The border sinks as if the land ran on beyond it, down to the input's lowest height some cells out.
        let beyond = 6.4;
        let room = f32(surface[here] - to_quanta(cuesta_own_lowest(vec2i(0)))) / (beyond * cell_quanta());
        let excess = max(min(slope, room) - grade, 0.0) * f32(surface[here] > sea_quanta());
        power[here] = 0.0;
        graded[here] = excess * cell_quanta() * strength / (1.0 + 2.0 * strength / beyond);
        return;
    }
    let span = select(sqrt(2.0), 1.0, abs(next - here) == 1 || abs(next - here) == cuesta.size.x);
    // The way to the receiver is seldom straight downhill. Going by the true slope instead keeps
    // valleys from following the grid (Tzathas et al. 2024).
    let along = f32(surface[here] - surface[next]) / (span * cell_quanta());
    let correction = clamp(slope / max(along, 1e-4 * typical()), 0.5, 2.0);
    power[here] = strength * correction / span;
    graded[here] = grade * span * cell_quanta() / correction;
}

// The share of the cut rock that rebounds.
fn rebound_share(at: vec2i) -> f32 {
    let kept = 1.0 - 0.4 * (1.0 - params.keep) * (1.0 - params.keep);
    return select(1.0, kept * (1.0 - sqrt(uplift_at(at))), level.depth == 0u);
}

@compute @workgroup_size(32, 8)
fn incise(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    // The new height is min(least, offset + share × that of the sample reached), relative to the old.
    let start = index_of(at);
    var here = start;
    var least = 0.0;
    var offset = 0.0;
    var share = 1.0;
    for (var step = 0; step <= REACH; step++) {
        let height = f32(max(surface[here], sea_quanta()) - surface[start]);
        let next = receiver[here];
        least = min(least, offset + share * (height - select(0.0, graded[here], next < 0)));
        if next < 0 || share < 0.01 {
            break;
        }
        let pull = power[here];
        offset += share * (height + pull * graded[here]) / (1.0 + pull);
        share *= pull / (1.0 + pull);
        here = next;
    }
    let amount = min(i32(-least), surface[start] - floor_at(at));
    cut[start] = amount;
    let rock = max(amount - soil[start], 0);
    rebounding[start] = min(i32(f32(rock) * rebound_share(at)), rock);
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
    // The surface is about to change, so the share that each sample takes is worked out now.
    var taken = bareness(index_of(at), 0.2) * f32(surface[index_of(at)] > sea_quanta()) * saturate(4.0 * in_softness(at) + in_hardness(at));
    // A guiding river's bed rises less than its banks, so that no fan from the side can dam it.
    taken *= 1.0 - 0.6 * smoothstep(0.45, 0.9, -in_guide(at));
    if !RESHAPE {
        taken *= saturate(surface_slope(at) / (0.3 * typical()));
    }
    power[index_of(at)] = select(0.0, taken, in_rock_drop(at) != FIXED);
}

@compute @workgroup_size(32, 8)
fn apply_cuts(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var washed = 0;
    var raised = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        lower(here, cut[here]);
        let arriving = brushed_down(at);
        var taken = min(i32(f32(arriving) * power[here]), arriving);
        if level.depth == 0u {
            taken = clamp(to_quanta(in_height(at)) - surface[here], 0, taken);
        }
        // In balance, a range stands about this many times the uplift of one unit of K dt.
        const RELIEF = 4.5;
        let rate = uplift_at(at) * params.uplift / RELIEF * 2.0 * UPLIFT_TIME / level.steps;
        raised = select(0, to_quanta(rate), in_rock_drop(at) != FIXED);
        surface[here] += taken + raised;
        washed = loosen(here, cut[here] - unspread[here] + arriving - taken);
        // Around a cube's corners the brush does not give out just what it takes.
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

// Cuts each river down to the lowest ground upstream of it, which opens every hollow.
@compute @workgroup_size(32, 8)
fn breach(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var washed = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let amount = surface[here] - max(breached[here], floor_at(at));
        lower(here, amount);
        washed = loosen(here, amount);
    }
    tally(cuesta_left, lane, washed);
}
