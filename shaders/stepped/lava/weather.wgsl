// What becomes of lava once it has set. Rock weathers to soil, plants take hold, and streams cut it:
//
//     ∂z/∂t = -K A^0.75 (S - resting),    resting ∝ A^-0.4
//
// Below the resting slope they lay their load down instead, as flats. Rain and load move one cell a pass.

#import talus

// Rock has lost most of its heat after this share of a run, and plants cover it after that one.
const COOLING_AGE = 0.006;
const GREENING_AGE = 0.1;
// Slopes that stand, of rock and of soil.
const STANDING = vec2f(0.72, 0.55);
const CREEP = 0.1;
const STREAM_POWER = 7.5;
// The share of what is cut that is fine enough to be carried out to sea.
const FINES = 0.4;
// Until this share of a run, streams cut towards a lower sea. Its rise then makes bays of their mouths.
const RISING = vec2f(0.7, 0.8);
const LOW_SEA = 0.0025;
// Stands in the soil's plane where there is melt, which no stream may touch.
const MELT = -1;

var<storage, read_write> plants: array<f32>;
// Cells of catchment, and the ground that their water carries.
var<storage, read_write> water: array<atomic<i32>>;
var<storage, read_write> next_water: array<atomic<i32>>;
var<storage, read_write> load: array<atomic<i32>>;
var<storage, read_write> next_load: array<atomic<i32>>;

// The time that a pass takes.
fn season() -> f32 {
    return tick() * f32(SLOW_STEPS);
}

fn stability_at(at: vec2i) -> Stability {
    let here = index_of(at);
    let creep = min(CREEP * params.weathering / tick() / 1024.0, 0.2);
    // Melt stands steeper than rock, but the cliff under it can still fall.
    return Stability(STANDING * cell_quanta() * select(1.0, 1.5, molten[here] > 0), vec2f(0.0, creep), UNLIMITED);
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
        let excess = surface[here] - loss - molten[here] - to_quanta(first_height(at));
        account_for(excess);
        loss += excess;
    }
    next_surface[here] = surface[here] - loss;
    let age = age_at(here);
    let is_land = surface[here] > sea_quanta();
    // Soil shields the rock under it.
    let mantle = 0.2 * FLOW * side() * quanta_per_metre();
    let loose = max(select(soil[here], 0, age < COOLING_AGE) - loss, 0);
    let made = min(params.weathering * season(), 1.0) * mantle * exp(-f32(loose) / mantle) * f32(is_land);
    next_soil[here] = select(loose + dithered(made), MELT, molten[here] > 0);

    let sides = sides_of(at);
    let is_scorched = age < 3.0 * COOLING_AGE || greatest(melts(sides)) > 0;
    let growth = f32(SLOW_STEPS) / (clock.length * GREENING_AGE) * mix(0.7, 2.0, saturate(f32(loose) / mantle));
    plants[here] = select(mix(plants[here], 1.0, min(growth, 1.0)), 0.0, is_scorched || !is_land);
}

@compute @workgroup_size(32, 8)
fn wash(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    var gone = 0;
    if !cuesta_outside(cuesta_sample(id)) {
        gone = stream_at(cuesta_sample(id));
    }
    tally(cuesta_left, lane, gone);
}

// Moves a sample's water and load on. Gives the quanta that leave the world.
fn stream_at(at: vec2i) -> i32 {
    let here = index_of(at);
    let height = surface[here];
    let cells = atomicLoad(&water[here]) + 1;
    var carried = atomicLoad(&load[here]);
    next_surface[here] = height;
    if cells > 1 {
        atomicStore(&water[here], 0);
        atomicStore(&load[here], 0);
    }
    let shore = sea_quanta() - to_quanta(LOW_SEA * side() * (1.0 - smoothstep(RISING.x, RISING.y, f32(clock.step) / clock.length)));
    let is_land = height > shore;
    if !is_land && carried == 0 {
        return 0;
    }
    if on_border(at) || soil[here] == MELT {
        return carried;
    }
    // A lower neighbour, drawn by slope. The draw never changes, so its accidents grow into valleys.
    var falls: array<f32, 8>;
    var sum = 0.0;
    var steepest = -3e38;
    for (var number = 0; number < 8; number++) {
        let fall = f32(height - surface[here + index_of(way(number))]) * nearness(number);
        steepest = max(steepest, fall);
        falls[number] = max(fall, 0.0);
        sum += falls[number];
    }
    var draw = sum * random(hash_sample(at, params.seed));
    var there = here;
    for (var number = 0; number < 8; number++) {
        there = select(there, here + index_of(way(number)), falls[number] > 0.0 && draw >= 0.0);
        draw -= falls[number];
    }
    let stream = sqrt(f32(cells)) * tick();
    let resting = select(0.3, clamp(0.06 * pow(stream / 0.02, -0.8), 0.004, 0.22), is_land) * cell_quanta();
    var cut = 0;
    if steepest > resting {
        // A stream covers only a part of a coarse cell.
        let ease = pow(min(1.0 / (1024.0 * tick()), 1.0), 0.85) * select(1.0, 3.0, soil[here] > to_quanta(0.3 * FLOW * side()));
        let power = params.weathering * STREAM_POWER * f32(SLOW_STEPS) * stream * sqrt(stream) * ease;
        cut = min(dithered((steepest - resting) * power / (1.0 + power)), height - shore) * i32(is_land);
    } else {
        cut = -min(dithered(0.3 * (resting - steepest)), carried);
    }
    next_surface[here] = height - cut;
    soil[here] = max(soil[here] - cut, 0);
    let washed = i32(select(0.3 * f32(carried), FINES * f32(max(cut, 0)), is_land));
    carried += cut;
    let gone = clamp(max(washed, carried - CEILING / 8), 0, carried);
    if carried > gone {
        atomicAdd(&next_load[there], carried - gone);
    }
    atomicAdd(&next_water[there], select(cells, 1, there == here));
    return gone;
}
