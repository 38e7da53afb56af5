// The buffers, maps and helper functions that all passes of `erode` share. `tuning.wgsl` has the constants.

#import erode/tuning, soil, drainage, inflow

// Measured on the first level: the input's local and typical slope, and its lowest height.
#input steepness, typical_slope, lowest
// Written at the start of each level: the rock's erodibility, its steepest stable drop over one cell in quanta, the
// lowest height allowed, and the local slope resampled to this level.
#input softness, rock_drop, floor, local_slope

// The most catchment units that one stream may bring into a block, so that a hundred streams still fit in 32 bits.
const MAX_INFLOW = 16777216.0;

struct Level {
    depth: u32,
    steps: f32,
    // The first level's cell size divided by this level's.
    fineness: f32,
}
var<uniform> level: Level;

// Sediment in transport, and the water that carries it, in catchment units.
var<storage, read_write> load: array<atomic<i32>>;
var<storage, read_write> next_load: array<atomic<i32>>;
var<storage, read_write> water: array<atomic<i32>>;
var<storage, read_write> next_water: array<atomic<i32>>;
var<storage, read_write> catchment: array<i32>;

fn by_depth(values: PerDepth) -> f32 {
    return select(values.first[min(level.depth, 3u)], values.later, level.depth > 3u);
}

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(in_soil(at)) + select(0.0, 2.0 * params.uplift, HAS_UPLIFT), 1.0);
}

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(clamp(sea_level(), -4.0 * to_metres(1 << 26), 4.0 * to_metres(1 << 26)));
}

// Slopes are measured against this, so that all worlds erode, whether gentle or steep, small or vast.
fn typical_slope() -> f32 {
    return cuesta_own_typical_slope(vec2i(0));
}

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

// Converts catchment units to cells. Rain is counted at half its weight, which leaves room for the border streams.
fn units_to_cells(units: i32) -> f32 {
    return 2.0 * in_cells(select(units, 0x7fffffff, units < 0));
}

// The surface at an offset from a sample. Past the world's edge it is extrapolated linearly.
fn surface_towards(at: vec2i, offset: vec2i) -> i32 {
    let inside = neighbour(at, offset);
    let over = at + offset - inside;
    if all(over == vec2i(0)) {
        return surface[index_of(inside)];
    }
    return 2 * surface[index_of(inside)] - surface[index_of(inside - over)];
}

fn surface_slope(at: vec2i) -> f32 {
    let east = surface_towards(at, vec2i(1, 0)) - surface_towards(at, vec2i(-1, 0));
    let south = surface_towards(at, vec2i(0, 1)) - surface_towards(at, vec2i(0, -1));
    return length(vec2f(vec2i(east, south)) / (2.0 * cell_quanta()));
}

// 1 on bare rock. It falls by a factor of e for each `thickness` typical drops of soil.
fn bareness(here: i32, thickness: f32) -> f32 {
    return exp(-f32(soil[here]) / (thickness * typical_slope() * cell_quanta()));
}

// The lowest height that a sample may be cut to: land stays above the sea, and no trench forms next to masked ground.
fn floor_at(at: vec2i) -> i32 {
    return min(surface[index_of(at)], max(to_quanta(in_floor(at)), sea_quanta() + SHORE_QUANTA));
}

// The fraction of eroded ground that travels as sediment. The rest is fine enough to wash out of the world.
fn sediment_yield() -> f32 {
    return saturate(4.0 * params.sediment * params.sediment * by_depth(SEDIMENT_YIELD));
}

// Lowers a sample, soil first.
fn lower_surface(here: i32, amount: i32) {
    surface[here] -= amount;
    soil[here] = max(soil[here] - amount, 0);
}

// Adds eroded ground to the sediment load. Returns the part that washes away.
fn add_to_load(here: i32, amount: i32) -> i32 {
    let carried = min(i32(f32(amount) * sediment_yield()), amount);
    if carried > 0 {
        atomicAdd(&load[here], carried);
    }
    return amount - carried;
}
