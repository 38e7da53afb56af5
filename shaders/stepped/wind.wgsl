// Wind-blown sand, moved as expected amounts in place of random slabs (after Nilles et al. 2024).
//
// The air's load tends towards a capacity. That is 0 in the wind shadow behind a crest, and elsewhere
//
//     CAPACITY × (1 + SPEED_UP × the ground's convexity + CLIMB × its slope into the wind)
//
// Sand therefore climbs the windward side and settles in the lee, and the dune migrates. The wind is strongest a little
// before a crest, which makes dunes grow. Lengths are in cells, and a dune is some tens of cells long.

#import stepped/common, stepped/pipes, stepped/load, soil
#output change, soil_change

// Sand that blows out of the world blows in at the opposite side, so the upwind edge is never swept bare.
const WRAPS = true;

// ---- Tuning: transport ----

// The speed of the load, in cells per step.
const SPEED = 0.44;
// The load over level ground at `strength` 1, in cell heights.
const CAPACITY = 0.22;
// How strongly convex ground raises the capacity.
const SPEED_UP = 0.95;
// The distances along the wind over which convexity is measured.
const CONVEXITY_CELLS = vec4f(2.0, 5.0, 13.0, 32.0);
// How strongly a slope into the wind raises the capacity.
const CLIMB = 3.2;
// The bounds of that slope. Only a gentle rise counts, or windward sides would grow as steep as lee faces.
const CLIMB_LIMITS = vec2f(-0.25, 0.12);
// The most that convexity and slope multiply the capacity by.
const MAX_CAPACITY_GAIN = 4.0;
// The distance over which the load approaches its capacity. Dunes form about twenty times as far apart.
const SATURATION_CELLS = 2.2;
// How far a slope across the wind turns the wind. More gives straighter ridges and shorter horns.
const DEFLECTION = 0.45;
// The tangent of the largest such turn.
const MAX_DEFLECTION = 0.8;

// ---- Tuning: wind shadow and avalanches ----

// The slope of the top of the wind shadow (13°).
const SHADOW_SLOPE = 0.23;
// Ground this many cell heights below the top of the shadow is fully sheltered.
const FULL_SHADOW_DEPTH = 0.1;
// The fraction of the load that settles in one step in full shelter.
const SHADOW_SETTLING = 0.6;
// Sand that settles in one step fills at most this fraction of the gap to the slope of repose.
const LEE_FILL_RATE = 0.5;
// The slope of sand at rest (33°).
const REPOSE_SLOPE = 0.65;
// The slope of sand that plants hold in place (45°).
const VEGETATED_SLOPE = 1.0;
// The fraction of the drop to a neighbour that sand creeps down in one sweep.
const SAND_CREEP = 0.001;

// ---- Tuning: the sand at the start ----

// Sand starts in heaps this many cells apart, which saves the long wait for ripples to grow.
const HEAP_SPACING = 24.0;
// At `supply` 1 the heaps' frequency across the wind is scaled by this, which draws them out into ridges.
const HEAP_STRETCH = 0.4;
// The amplitude of the heaps' second octave, relative to the first.
const HEAP_DETAIL_GAIN = 0.35;
// The frequency of that octave, relative to the first.
const HEAP_DETAIL_FREQUENCY = 2.3;
// The amplitude of the heaps in cell heights, at supply 0 and 1.
const HEAP_HEIGHT = vec2f(16.0, 5.0);
// Added to the heap noise at supply 0 and 1. It sets how much of the ground is covered.
const HEAP_BIAS = vec2f(-0.62, 0.9);
// The bias follows this power of the supply.
const HEAP_BIAS_EXPONENT = 0.8;
// The most sand, in cell heights per unit of supply.
const MAX_HEAP_HEIGHT = 40.0;
// The largest value of the input `supply` that counts.
const MAX_SUPPLY_MAP = 2.0;
// A grid with fewer cells than this is too coarse for a dune, and gets no deeper sand than a grid of this size.
const MIN_DUNE_GRID = 64.0;

// ---- State ----

// The top of the wind shadow: the height up to which a sample is sheltered.
var<storage, read_write> shelter: array<i32>;
var<storage, read_write> next_shelter: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    return abs(in_height(at)) + abs(in_soil(at)) + 64.0 * cell_size();
}

// The wind's direction, in columns and rows.
fn downwind() -> vec2f {
    return vec2f(sin(radians(params.direction)), -cos(radians(params.direction)));
}

fn plant_cover(at: vec2i) -> f32 {
    return saturate(in_vegetation(at));
}

// The depth of sand at the start, in cell heights.
fn starting_sand(at: vec2i) -> f32 {
    let supply = params.supply * clamp(in_supply(at), 0.0, MAX_SUPPLY_MAP);
    let along = vec2f(dot(vec2f(at), downwind()), dot(vec2f(at), downwind().yx * vec2f(1.0, -1.0))) / HEAP_SPACING;
    let stretch = vec2f(1.0, mix(1.0, HEAP_STRETCH, saturate(params.supply)));
    let heap = gradient_noise(along * stretch, params.seed)
        + HEAP_DETAIL_GAIN * gradient_noise(along * HEAP_DETAIL_FREQUENCY + 0.5, ~params.seed);
    let thick = mix(HEAP_HEIGHT.x, HEAP_HEIGHT.y, saturate(supply))
        * (heap + mix(HEAP_BIAS.x, HEAP_BIAS.y, pow(supply, HEAP_BIAS_EXPONENT)));
    return min(max(thick, 0.0), MAX_HEAP_HEIGHT * supply) * min(cuesta_longer_side() / cell_size() / MIN_DUNE_GRID, 1.0)
        * f32(in_height(at) > cuesta.sea_level);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let sand = select(0, i32(starting_sand(at) * cell_quanta()), in_mask(at) > 0.0);
    surface[here] = to_quanta(in_height(at)) + sand;
    soil[here] = input_soil(at) + sand;
    shelter[here] = surface[here];
    load[here] = 0;
}

// How far the ground stands above the ground upwind and downwind of it, as a sum of slopes. The air passes over a wind
// shadow as if the shadow were ground.
fn convexity(at: vec2i) -> f32 {
    let own = shelter[index_of(at)];
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let cells = CONVEXITY_CELLS[tap];
        let reach = clamp(vec2i(round(downwind() * cells)), -min(at, cuesta.last - at), min(at, cuesta.last - at));
        sum += f32(2 * own - shelter[index_of(at + reach)] - shelter[index_of(at - reach)]) / cells;
    }
    return sum / cell_quanta();
}

// Sets the pipes along the wind, and picks sand up or drops it.
@compute @workgroup_size(32, 8)
fn lift(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let falls = vec4f(surface[here] - surfaces(sides_of(at))) / cell_quanta();
    let wind = downwind();
    let across = wind.yx * vec2f(1.0, -1.0);
    // The wind turns aside from rising ground.
    let heading = normalize(
        wind + across * clamp(DEFLECTION * dot(0.5 * (falls.xz - falls.yw), across), -MAX_DEFLECTION, MAX_DEFLECTION),
    );
    // Spreading equally along both axes makes every wind direction behave alike.
    set_outflows(here, 0.5 * SPEED * (1.0 + heading.xxyy * vec4f(1.0, -1.0, 1.0, -1.0)));

    let sheltered = saturate(f32(shelter[here] - surface[here]) / (FULL_SHADOW_DEPTH * cell_quanta()));
    let climb = clamp(dot(0.5 * (falls.yw - falls.xz), wind), CLIMB_LIMITS.x, CLIMB_LIMITS.y);
    let capacity_gain = clamp(1.0 + SPEED_UP * convexity(at) + CLIMB * climb, 0.0, MAX_CAPACITY_GAIN);
    let capacity = params.strength * CAPACITY * capacity_gain * (1.0 - sheltered) * (1.0 - plant_cover(at))
        * cell_quanta();
    let rate = mix(SPEED / SATURATION_CELLS, SHADOW_SETTLING, sheltered) * mask_rate(at);
    var taken = (capacity - f32(load[here])) * rate;
    // Sand that would oversteepen the lee face rolls on to its foot.
    let steepness = length(max(max(falls.xz, falls.yw), vec2f(0.0)));
    taken = max(taken, -LEE_FILL_RATE * max(REPOSE_SLOPE - steepness, 0.0) * cell_quanta());
    let amount = clamp(dithered(taken), -load[here], soil[here]);
    next_surface[here] = surface[here] - amount;
    soil[here] -= amount;
    load[here] += amount;
}

// Moves the load, and extends the wind shadow.
@compute @workgroup_size(32, 8)
fn blow(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    carry_load(at, junction(at));

    // The shadow grows by one cell per step, which is far faster than any dune moves.
    let back = -vec2i(sign(downwind()));
    let t = abs(downwind());
    let corners = vec4f(vec4i(
        shelter[here], shelter[index_of(neighbour(at, vec2i(back.x, 0)))],
        shelter[index_of(neighbour(at, vec2i(0, back.y)))], shelter[index_of(neighbour(at, back))],
    ) - surface[here]);
    let rows = mix(corners.xz, corners.yw, t.x);
    next_shelter[here] = surface[here] + i32(max(mix(rows.x, rows.y, t.y) - SHADOW_SLOPE * cell_quanta(), 0.0));
}

fn stability_at(at: vec2i) -> Stability {
    return Stability(
        vec2f(FIXED, mix(REPOSE_SLOPE, VEGETATED_SLOPE, plant_cover(at)) * cell_quanta()),
        vec2f(0.0, SAND_CREEP),
        UNLIMITED,
    );
}

@compute @workgroup_size(32, 8)
fn avalanche(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        apply_sliding(at, sliding_loss(at), in_mask(at) <= 0.0);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        write_ground_changes(at);
    }
}
