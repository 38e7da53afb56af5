// What the passes of `erode` share: its planes, its maps, and how each level is tuned.
//
// Depth 0 is the coarsest level. It lays out the main valleys; depths 1 and 2 bend and branch them;
// and every later one only adds gullies of its own size.

#import material, drainage, inflow

// From the first level: the input's steepness nearby and overall, and its lowest height.
#input steepness, typical_slope, lowest
// Made at the start of each level: the readiness of the rock to be cut, the fall over a cell that it
// stands in quanta, the lowest height allowed, and the steepness on this level's samples.
#input softness, rock_drop, floor, local_slope

const FIXED = 3e38;
// The units that one stream may bring into a block, so that a hundred of them still fit a word.
const GREATEST_INFLOW = 16777216.0;

struct Level {
    depth: u32,
    steps: f32,
    // The first level's cell over this one's.
    fineness: f32,
}
var<uniform> level: Level;

var<storage, read_write> surface: array<i32>;
var<storage, read_write> next_surface: array<i32>;
var<storage, read_write> soil: array<i32>;
var<storage, read_write> next_soil: array<i32>;
// Sediment on the move, and the water that carries it in the units of a catchment.
var<storage, read_write> load: array<atomic<i32>>;
var<storage, read_write> next_load: array<atomic<i32>>;
var<storage, read_write> water: array<atomic<i32>>;
var<storage, read_write> next_water: array<atomic<i32>>;
var<storage, read_write> catchment: array<i32>;

// One of five values by depth; the last holds from there on.
fn by_depth(first: vec4f, later: f32) -> f32 {
    return select(first[min(level.depth, 3u)], later, level.depth > 3u);
}

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(in_soil(at)) + select(0.0, 2.0 * params.uplift, HAS_UPLIFT), 1.0);
}

// A cell's width, as a height in quanta.
fn cell_quanta() -> f32 {
    return cell_size() * quanta_per_metre();
}

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(clamp(sea_level(), -4.0 * to_metres(1 << 26), 4.0 * to_metres(1 << 26)));
}

// Slopes are measured against this, so that gentle and steep worlds, small and vast, all erode.
fn typical() -> f32 {
    return cuesta_own_typical_slope(vec2i(0));
}

// The rain on a sample, in the units of a catchment. The border also gets streams from the land
// beyond it, or it would be a watershed all round and stand up as a rim.
fn rain_at(at: vec2i) -> i32 {
    let stream = 1.0 / (0.02 + random(hash_sample(cuesta_global(at), ~params.seed)));
    let beyond = min(0.5, 0.03 * f32(min(cuesta.size.x, cuesta.size.y))) * stream;
    let is_edge = on_border(at) && !cuesta_on_inner_border(at);
    let entering = min(0.5 * inflow_at(at) * f32(units_per_cell()), GREATEST_INFLOW);
    return i32(f32(rain_units(0.5 * min(in_rain(at), 2.0))) * (1.0 + select(0.0, beyond, is_edge))) + i32(entering);
}

// A catchment in cells. Rain is counted at half its weight, which leaves room for those streams.
fn cells_of(units: i32) -> f32 {
    return 2.0 * in_cells(select(units, 0x7fffffff, units < 0));
}

// The surface one way from a sample. Past the world's edge it runs on as it came.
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

// 1 on bare rock, falling as soil gets thicker than `thickness` of a cell's typical fall.
fn bareness(here: i32, thickness: f32) -> f32 {
    return exp(-f32(soil[here]) / (thickness * typical() * cell_quanta()));
}

// The lowest that a sample may be cut to: land stays land, and masked ground gets no trench.
fn floor_at(at: vec2i) -> i32 {
    return min(surface[index_of(at)], max(to_quanta(in_floor(at)), sea_quanta() + 16));
}

// The share of what is cut that travels as sediment. The rest is fine enough to wash out of the world.
fn sediment_yield() -> f32 {
    return saturate(4.0 * params.sediment * params.sediment * by_depth(vec4f(0.06, 0.12, 0.3, 0.5), 0.5));
}

// Lowers a sample, soil first.
fn lower(here: i32, amount: i32) {
    surface[here] -= amount;
    soil[here] = max(soil[here] - amount, 0);
}

// Sets loosened ground moving, and gives the part that washes away.
fn loosen(here: i32, amount: i32) -> i32 {
    let carried = min(i32(f32(amount) * sediment_yield()), amount);
    if carried > 0 {
        atomicAdd(&load[here], carried);
    }
    return amount - carried;
}
