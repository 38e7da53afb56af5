// Chooses where each sample drains, and fills hollows or cuts outlets from them.

// The most catchment units that one stream may bring into a block, so that a hundred streams still fit in 32 bits.
const MAX_INFLOW = 16777216.0;

// A height in breach units that is above all ground.
const UNCUT = 1 << 30;

var<storage, read_write> breached: array<i32>;
// The height to which each hollow would fill with water.
var<storage, read_write> brim: array<i32>;

// The rain on a sample, in catchment units. The border also gets streams from the land beyond it. Without them it would
// be a drainage divide all round, and would stand up as a rim.
fn rain_at(at: vec2i) -> i32 {
    let stream = 1.0 / (BORDER_STREAM_TAIL + random(hash_sample(cuesta_global(at), ~params.seed)));
    let beyond = min(BORDER_STREAM_GAIN, BORDER_STREAM_GAIN_PER_CELL * f32(min(cuesta.size.x, cuesta.size.y))) * stream;
    let is_edge = on_border(at) && !cuesta_on_inner_border(at);
    let entering = min(0.5 * inflow_at(at) * f32(units_per_cell()), MAX_INFLOW);
    return i32(f32(rain_units(0.5 * min(in_rain(at), MAX_RAIN))) * (1.0 + select(0.0, beyond, is_edge)))
        + i32(entering);
}

// Picks one of the steeper ways down at random. The random number is the same in every round, so that its irregularity
// grows into branching valleys. A new number in each round would average out and show the grid.
fn pick_receiver(at: vec2i, least_share: f32) -> i32 {
    let here = index_of(at);
    var falls: array<f32, 8>;
    var steepest = 0.0;
    var chosen = PIT;
    var is_outlet = surface[here] <= sea_quanta();
    for (var number = 0; number < 8; number++) {
        let fall = surface[here] - surface_towards(at, direction_offset(number));
        let inside = in_world(at + direction_offset(number));
        is_outlet |= !inside && fall > 0 && number % 2 == 0;
        falls[number] = select(0.0, f32(max(fall, 0)) * inverse_distance(number), inside);
        steepest = max(steepest, falls[number]);
        let best = select(chosen, here, chosen == PIT);
        if inside && fall == 0 && drains_level_to(best, index_of(at + direction_offset(number))) {
            chosen = index_of(at + direction_offset(number));
        }
    }
    var total = 0.0;
    for (var number = 0; number < 8; number++) {
        falls[number] = max(falls[number] - least_share * steepest, 0.0);
        total += falls[number];
    }
    var draw = total * random(hash_sample(cuesta_global(at), params.seed + level.depth));
    for (var number = 0; number < 8; number++) {
        if falls[number] > 0.0 && draw >= 0.0 {
            chosen = index_of(at + direction_offset(number));
            draw -= falls[number];
        }
    }
    // A planet has no border and may have no sea, so its deepest pits are outlets too.
    let sink_height = cuesta_own_lowest(vec2i(0)) + PLANET_SINK_DROPS * typical_slope() * cell_size() * level.fineness;
    let is_sink = cuesta_is_stack && to_metres(surface[here]) <= sink_height;
    return select(chosen, OUTLET, is_outlet || (chosen == PIT && (on_border(at) || is_sink)));
}

@compute @workgroup_size(32, 8)
fn choose_receivers(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        receiver[index_of(at)] = pick_receiver(at, RIVER_LEAST_FALL);
        catchment[index_of(at)] = rain_at(at);
    }
}

// Fills the pockets among crags with debris. A breach would drain each of them through a crack.
@compute @workgroup_size(32, 8)
fn fill_pockets(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let deepest = POCKET_HILLSLOPES * hillslope() * max(in_local_slope(at), typical_slope()) * quanta_per_metre();
        rise = change_surface(at, min(f32(brim[here] - surface[here]), deepest));
        soil[here] += rise;
    }
    book(lane, rise);
}

// A breached river falls by `level.breach_drop` per sample, in units of this many quanta. The unit
// therefore sets the least slope of any river.
fn breach_unit() -> i32 {
    let first_cell = cell_size() * level.fineness / hillslope();
    let slope = LEAST_RIVER_SLOPE * ruggedness() * min(STEEP_RIVER_HILLSLOPES / first_cell, 1.0)
        * pow(LEAST_SLOPE_DECAY, f32(level.depth));
    return max(i32(min(slope * cell_quanta(), f32(1 << 19)) / level.breach_drop), 1);
}

// Heights above the shore are counted in those units. Near the shore they are logarithmic instead, so that a long river
// gets gentler there and does not run out of height.
fn to_breach_units(height: i32) -> i32 {
    let above = height - sea_quanta() - SHORE_QUANTA;
    let knee = SHORE_BREACH_UNITS * breach_unit();
    let near_shore = i32(f32(SHORE_BREACH_UNITS) * (1.0 + log(f32(max(above, 1)) / f32(knee))));
    return select(near_shore, above / breach_unit(), above >= knee) + 2;
}

fn from_breach_units(units: i32) -> i32 {
    let knee = f32(SHORE_BREACH_UNITS * breach_unit());
    let near_shore = i32(ceil(knee * exp(f32(min(units, SHORE_BREACH_UNITS)) / f32(SHORE_BREACH_UNITS) - 1.0)));
    return sea_quanta() + SHORE_QUANTA + select(near_shore, units * breach_unit(), units >= SHORE_BREACH_UNITS);
}

@compute @workgroup_size(32, 8)
fn start_breach(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        // A hollow in masked ground, such as a drawn lake, cannot be drained, so nothing is cut for its sake.
        breached[index_of(at)] = select(to_breach_units(surface[index_of(at)]), UNCUT, in_mask(at) <= 0.0);
    }
}

// Cuts each river down to the lowest ground upstream of it, which drains every hollow.
@compute @workgroup_size(32, 8)
fn breach(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var cut = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let lowest = min(from_breach_units(min(breached[here], to_breach_units(surface[here]))), surface[here]);
        cut = surface[here] - max(lowest, to_quanta(in_floor(at)));
        surface[here] -= cut;
        soil[here] = max(soil[here] - cut, 0);
    }
    tally(cuesta_left, lane, cut);
}
