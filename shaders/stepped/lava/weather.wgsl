// What happens to lava after it solidifies. Rock weathers to soil, plants grow, and streams erode it:
//
//     ∂z/∂t = -K A^0.75 (S - resting),    resting ∝ A^-0.4
//
// Below the resting slope, streams deposit their load as flats instead. Water and load move one cell per pass.

#import talus

// Stored in `soil` where there is melt, which streams must not erode.
const MELT = -1;

var<storage, read_write> plants: array<f32>;
// The catchment in cells, and the sediment that its water carries.
var<storage, read_write> water: array<atomic<i32>>;
var<storage, read_write> next_water: array<atomic<i32>>;
var<storage, read_write> load: array<atomic<i32>>;
var<storage, read_write> next_load: array<atomic<i32>>;

// The time that one weathering pass takes.
fn pass_time() -> f32 {
    return time_step() * f32(SLOW_STEPS);
}

fn stability_at(at: vec2i) -> Stability {
    let here = index_of(at);
    let creep = min(SOIL_CREEP * params.weathering / time_step() / REFERENCE_CELLS, MAX_CREEP);
    // Melt stands steeper than rock, but the cliff under it can still fall.
    return Stability(
        STABLE_SLOPES * cell_quanta() * select(1.0, MELT_STEEPENING, molten[here] > 0), vec2f(0.0, creep), UNLIMITED,
    );
}

@compute @workgroup_size(32, 8)
fn weather(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    var loss = 0;
    if params.weathering > 0.0 {
        loss = sliding_loss(at);
    }
    if in_mask(at) <= 0.0 {
        let excess = surface[here] - loss - molten[here] - to_quanta(starting_height(at));
        account_for(excess);
        loss += excess;
    }
    next_surface[here] = surface[here] - loss;
    let age = age_at(here);
    let is_land = surface[here] > sea_quanta();
    // Soil shields the rock under it.
    let full_soil = SOIL_DEPTH * TYPICAL_FLOW * shorter_side() * quanta_per_metre();
    let loose = max(select(soil[here], 0, age < COOLING_AGE) - loss, 0);
    let new_soil = min(params.weathering * pass_time(), 1.0) * full_soil * exp(-f32(loose) / full_soil) * f32(is_land);
    next_soil[here] = select(loose + dithered(new_soil), MELT, molten[here] > 0);

    let sides = sides_of(at);
    let is_scorched = age < SCORCHED_AGES * COOLING_AGE || largest(melts(sides)) > 0;
    let growth = f32(SLOW_STEPS) / (clock.length * GREENING_AGE)
        * mix(GROWTH_RATE.x, GROWTH_RATE.y, saturate(f32(loose) / full_soil));
    plants[here] = select(mix(plants[here], 1.0, min(growth, 1.0)), 0.0, is_scorched || !is_land);
}

@compute @workgroup_size(32, 8)
fn wash(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    var gone = 0;
    if !cuesta_outside(cuesta_sample(id)) {
        gone = advance_stream(cuesta_sample(id));
    }
    tally(cuesta_left, lane, gone);
}

// Moves a sample's water and load one cell downstream. Returns the quanta that leave the world.
fn advance_stream(at: vec2i) -> i32 {
    let here = index_of(at);
    let height = surface[here];
    let cells = atomicLoad(&water[here]) + 1;
    var carried = atomicLoad(&load[here]);
    next_surface[here] = height;
    if cells > 1 {
        atomicStore(&water[here], 0);
        atomicStore(&load[here], 0);
    }
    let shore = sea_quanta()
        - to_quanta(
            LOW_SEA * shorter_side() * (1.0 - smoothstep(SEA_RISE.x, SEA_RISE.y, f32(clock.step) / clock.length)),
        );
    let is_land = height > shore;
    if !is_land && carried == 0 {
        return 0;
    }
    if on_border(at) || soil[here] == MELT {
        return carried;
    }
    // Picks a lower neighbour at random, weighted by slope. The random number never changes, so its irregularity grows
    // into valleys.
    var falls: array<f32, 8>;
    var sum = 0.0;
    var steepest = -3e38;
    for (var number = 0; number < 8; number++) {
        let fall = f32(height - surface[here + index_of(direction_offset(number))]) * inverse_distance(number);
        steepest = max(steepest, fall);
        falls[number] = max(fall, 0.0);
        sum += falls[number];
    }
    var draw = sum * random(hash_sample(at, params.seed));
    var there = here;
    for (var number = 0; number < 8; number++) {
        there = select(there, here + index_of(direction_offset(number)), falls[number] > 0.0 && draw >= 0.0);
        draw -= falls[number];
    }
    let stream = sqrt(f32(cells)) * time_step();
    let resting = select(
        SEDIMENT_SEA_SLOPE,
        clamp(
            STREAM_RESTING_SLOPE * pow(stream / REFERENCE_STREAM, -STREAM_CONCAVITY),
            STREAM_RESTING_LIMITS.x,
            STREAM_RESTING_LIMITS.y,
        ),
        is_land,
    ) * cell_quanta();
    var cut = 0;
    if steepest > resting {
        // A stream covers only a part of a coarse cell.
        let erodibility = pow(min(1.0 / (REFERENCE_CELLS * time_step()), 1.0), COARSE_CELL_EXPONENT)
            * select(1.0, SOIL_ERODIBILITY, soil[here] > to_quanta(DEEP_SOIL * TYPICAL_FLOW * shorter_side()));
        let power = params.weathering * STREAM_POWER * f32(SLOW_STEPS) * stream * sqrt(stream) * erodibility;
        cut = min(dithered((steepest - resting) * power / (1.0 + power)), height - shore) * i32(is_land);
    } else {
        cut = -min(dithered(DEPOSITION_RATE * (resting - steepest)), carried);
    }
    next_surface[here] = height - cut;
    soil[here] = max(soil[here] - cut, 0);
    let washed = i32(select(SEA_DISPERSAL * f32(carried), FINES * f32(max(cut, 0)), is_land));
    carried += cut;
    let gone = clamp(max(washed, carried - MAX_QUANTA / 8), 0, carried);
    if carried > gone {
        atomicAdd(&next_load[there], carried - gone);
    }
    atomicAdd(&next_water[there], select(cells, 1, there == here));
    return gone;
}
