// The buffers, maps and helper functions that all passes of `erode` share. `tuning.wgsl` has the constants.

#import erode/tuning, ground, drainage, inflow, noise, brush

// Measured on the first level. See `survey.wgsl`.
#input steepness, typical_slope, lowest, top, summit
// Written at the start of each level: the lowest and highest height allowed, how freely the ground moves (0 on masked
// or rainless ground and the hardest rock), and how sharp crests may be at this cell size. The last two run from 0 to
// 1.
#input floor, ceiling, mobility, sharpness
// The steepness of the land around a sample, on the last level that formed valleys.
#input local_slope

struct Level {
    depth: u32,
    round: u32,
    // The first level's cell size divided by this level's.
    fineness: f32,
    // This level's cell size divided by that of the river network. It is 1 on a level that forms valleys.
    network_ratio: f32,
    breach_drop: f32,
}
var<uniform> level: Level;

var<storage, read_write> catchment: array<i32>;
// What the brush is to blur.
var<storage, read_write> unblurred: array<i32>;

fn by_depth(values: vec4f) -> f32 {
    return values[min(level.depth, 3u)];
}

fn smooth_min(a: f32, b: f32, power: f32) -> f32 {
    let least = min(a, b);
    return least * pow(1.0 + pow(least / max(max(a, b), 1e-20), power), -1.0 / power);
}

// The offset of a tap in a square that reaches `radius` samples from its middle.
fn square_tap(tap: i32, radius: i32) -> vec2i {
    return vec2i(tap % (2 * radius + 1), tap / (2 * radius + 1)) - radius;
}

fn square_taps(radius: i32) -> i32 {
    return cuesta_unknown((2 * radius + 1) * (2 * radius + 1));
}

// 0 up to the default `keep`, and 1 at its maximum.
fn kept_share() -> f32 {
    let excess = saturate(2.0 * params.keep - 1.0);
    return excess * excess;
}

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(in_soil(at)) + select(0.0, 2.0 * params.uplift, HAS_UPLIFT), 1.0);
}

// The input with its uplift.
fn raised_input(at: vec2i) -> f32 {
    return in_height(at) + saturate(in_uplift(at)) * params.uplift;
}

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(clamp(sea_level(), -unlimited_metres(), unlimited_metres()));
}

// A height that no ground reaches, and that still fits in a word.
fn unlimited_metres() -> f32 {
    return 4.0 * to_metres(1 << 26);
}

// Slopes are measured against this, so that all worlds erode, whether gentle or steep.
fn typical_slope() -> f32 {
    return cuesta_own_typical_slope(vec2i(0));
}

// 1 in a world of mountains, and less in a gentler one. It scales the slopes and depths that sediment forms.
fn ruggedness() -> f32 {
    return min(typical_slope() / MOUNTAIN_SLOPE, 1.0);
}

fn talus_slope() -> f32 {
    return tan(radians(params.talus_angle));
}

// The length that sets the size of everything below the valleys, in metres. It must fit in the world. Real ground
// already has its larger forms, so there it must fit in a few cells.
fn hillslope() -> f32 {
    let room = select(
        DETAIL_HILLSLOPE_CELLS * cell_size() * level.fineness, MAX_HILLSLOPE_SHARE * cuesta_longer_side(), RESHAPE,
    );
    return min(params.hillslope, room);
}

fn hillslope_cells() -> f32 {
    return hillslope() / cell_size();
}

// 1 in a world that is only a few hillslopes wide.
fn small_world_share() -> f32 {
    return smoothstep(SMALL_WORLD_RANGE.x, SMALL_WORLD_RANGE.y, hillslope_cells() / level.fineness);
}

// 1 where the cells are large enough for new valleys to form, and 0 where they are far smaller than a hillslope.
fn valley_activity() -> f32 {
    let cells = hillslope_cells() / ACTIVE_HILLSLOPE_CELLS;
    return select(1.0, LATE_ACTIVITY, level.depth > 3u) / (1.0 + cells * cells);
}

// Converts catchment units to cells. Rain is counted at half its weight, which leaves room for the border streams.
fn units_to_cells(units: i32) -> f32 {
    return 2.0 * in_cells(select(units, 0x7fffffff, units < 0));
}

// The surface at an offset from a sample. Past the world's edge it is extrapolated linearly.
fn surface_towards(at: vec2i, offset: vec2i) -> i32 {
    let inside = neighbour(at, offset);
    let over = at + offset - inside;
    var height = surface[index_of(inside)];
    if any(over != vec2i(0)) {
        height = 2 * height - surface[index_of(inside - over)];
    }
    return height;
}

// The rise per metre to the east and north.
fn surface_gradient(at: vec2i) -> vec2f {
    let east = surface_towards(at, vec2i(1, 0)) - surface_towards(at, vec2i(-1, 0));
    let north = surface_towards(at, vec2i(0, -1)) - surface_towards(at, vec2i(0, 1));
    return vec2f(vec2i(east, north)) / (2.0 * cell_quanta());
}

fn surface_slope(at: vec2i) -> f32 {
    return length(surface_gradient(at));
}

// The distance in cells between two neighbouring samples, given by their indices.
fn step_length(here: i32, next: i32) -> f32 {
    return select(sqrt(2.0), 1.0, abs(next - here) == 1 || abs(next - here) == cuesta.size.x);
}

// 1 on bare rock, and less under `metres` of sediment.
fn bareness(metres: f32) -> f32 {
    return exp(-max(metres, 0.0) / (COVER_DROPS * typical_slope() * cell_size()));
}

fn is_fixed(at: vec2i) -> bool {
    return in_floor(at) == in_ceiling(at);
}

// Only a breach cuts land to less than this many metres above the sea, so rivers have room to fall.
fn shore_margin() -> f32 {
    return SHORE_DROPS * typical_slope() * cell_size();
}

// 1 unless `strength` or the rain is close to 0. It scales the processes that otherwise run at their full pace.
fn active_share(at: vec2i) -> f32 {
    return saturate(2.0 * params.strength) * saturate(4.0 * in_rain(at));
}

// A sample's height after a change of `quanta`, within the limits that the mask and the sea set.
fn changed(at: vec2i, quanta: f32) -> i32 {
    let height = surface[index_of(at)] + i32(clamp(quanta, -f32(1 << 28), f32(1 << 28)));
    let lowest = max(to_quanta(in_floor(at)), min(surface[index_of(at)], sea_quanta() + to_quanta(shore_margin())));
    return clamp(height, lowest, to_quanta(in_ceiling(at)));
}

// Changes a sample in place, and returns how far it rose. A cut takes soil first.
fn change_surface(at: vec2i, quanta: f32) -> i32 {
    let here = index_of(at);
    let rise = changed(at, quanta) - surface[here];
    surface[here] += rise;
    soil[here] = max(soil[here] + min(rise, 0), 0);
    return rise;
}

// Limits a change so that it ends no lower than the input's lowest ground. A pit below that could drain only by dragging
// its river down.
fn above_lowest(at: vec2i, quanta: f32) -> f32 {
    return max(quanta, f32(min(to_quanta(cuesta_own_lowest(vec2i(0))) - surface[index_of(at)], 0)));
}

fn change_above_lowest(at: vec2i, quanta: f32) -> i32 {
    return change_surface(at, above_lowest(at, quanta));
}

// Enters a sample's rise or fall in the ledger. All threads of a workgroup must call this together.
fn book(lane: u32, rise: i32) {
    tally(cuesta_added, lane, max(rise, 0));
    tally(cuesta_left, lane, max(-rise, 0));
}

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

// About 1 / the standard deviation of one octave of Perlin noise.
const PERLIN_SCALE = 3.4;

// Noise with a standard deviation of about 1 in its first octave, whose features are `metres` across. Each further
// octave has half the size and `gain` times the amplitude. Each `salt` gives another pattern.
fn unit_noise(at: vec2i, metres: f32, octaves: i32, gain: f32, salt: u32) -> f32 {
    var sum = 0.0;
    var size = metres;
    var amplitude = PERLIN_SCALE;
    for (var octave = 0; octave < octaves && cuesta_visible(size) > 0.0; octave++) {
        sum += amplitude * cuesta_visible(size)
            * cuesta_octave(position(at), size, params.seed + 8u * salt + u32(octave));
        size *= 0.5;
        amplitude *= gain;
    }
    return sum;
}

// The same with a size in cells, and another pattern on each level.
fn level_noise(at: vec2i, cells: f32, octaves: i32, gain: f32, salt: u32) -> f32 {
    return unit_noise(at, cells * cell_size(), octaves, gain, salt + 32u * (level.depth + 1u));
}
