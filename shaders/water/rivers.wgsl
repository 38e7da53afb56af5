// Carves river beds. With the catchment A in km², width ∝ A^0.5 and depth ∝ A^0.4, as in real rivers.
//
// First the water level is lowered until it descends everywhere. Each sample then takes the lowest height that any
// reach of river requires: a parabola between the banks, and a slope beyond them. A last pass makes the carved beds
// descend too, including at confluences.
//
// A bank at a fixed angle would never meet a steeper hillside. The depth that a bank may cut is therefore limited. The
// limit starts at the depth of the river's own cut, and falls to 0 with the distance from the river.

#import water/catchment, material, nearest
#input wide_height, wide_depth
#output height, depth, mask, direction

// ---- Tuning ----

// A river's depth grows as this power of its catchment.
const DEPTH_EXPONENT = 0.4;
// With `source_area` on auto, a river starts where its catchment is the world's area divided by this.
const AUTO_SOURCES = 400.0;
// How fast the limit of a bank's cut falls, as a fraction of the bank's slope. At 0.5, a bank is at most twice as wide
// as on level ground.
const CUT_FALLOFF = 0.5;
// A river counts as entering a block where more than this fraction of its catchment is inflow.
const ENTERING_FRACTION = 0.5;

// ---- State ----

const UNCUT = 0x7fffffff;

var<storage, read_write> surface: array<i32>;
var<storage> water_level: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    let world_km2 = 2e-6 * world_size().x * world_size().y;
    return max(abs(in_height(at)) + params.depth * pow(world_km2, DEPTH_EXPONENT), 1.0);
}

fn is_seed(at: vec2i) -> bool {
    let least = select(1e6 * params.source_area, world_size().x * world_size().y / AUTO_SOURCES, SOURCE_AREA_IS_AUTO);
    return area_at(at) >= least && !in_sea(at);
}

fn half_width(seed: vec2i) -> f32 {
    return 0.5 * max(params.width * sqrt(1e-6 * area_at(seed)), cell_size());
}

// The height that the river at `seed` requires at a sample.
fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    let away = length(vec2f(seed - at)) * cell_size();
    let share = min(away / half_width(seed), 1.0);
    let bed = params.depth * pow(1e-6 * area_at(seed), DEPTH_EXPONENT) * (1.0 - share * share);
    let level = to_metres(water_level[index_of(seed)]);
    if share < 1.0 {
        return level - bed;
    }
    let slope = tan(radians(params.bank_angle));
    let bank = (away - half_width(seed)) * slope;
    // The depth of the cut at the river's edge, in a valley whose sides are as steep as the bank.
    let edge_cut = in_height(seed) - level + half_width(seed) * slope;
    return max(level + bank, in_height(at) - edge_cut + CUT_FALLOFF * bank);
}

// The river sample that shapes this sample, or the sample itself if there is none.
fn reach_of(at: vec2i) -> vec2i {
    return select(seed_in(nearest[index_of(at)]), at, nearest[index_of(at)] == NO_SEED);
}

fn carved(at: vec2i) -> f32 {
    return select(min(in_height(at), cost_of(reach_of(at), at)), in_height(at), nearest[index_of(at)] == NO_SEED);
}

// The fraction of a sample's cell that the river covers.
fn wet(at: vec2i) -> f32 {
    let inside = half_width(reach_of(at)) / cell_size() - length(vec2f(reach_of(at) - at));
    return select(saturate(inside + 0.5), f32(is_seed(at)), is_seed(at) || nearest[index_of(at)] == NO_SEED);
}

@compute @workgroup_size(32, 8)
fn start_levels(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        var level = in_height(at);
        // A river that enters a block may already have been cut down further up.
        if HAS_WIDE_DRAINAGE && inflow_at(at) > ENTERING_FRACTION * cells_at(at) {
            level = min(level, cuesta_own_wide_height(wide_sample(at)) + cuesta_own_wide_depth(wide_sample(at)));
        }
        surface[index_of(at)] = select(UNCUT, to_quanta(level), is_seed(at));
    }
}

@compute @workgroup_size(32, 8)
fn carve(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        surface[index_of(at)] = select(UNCUT, to_quanta(carved(at)), wet(at) > 0.0);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let height = min(carved(at), to_metres(surface[index_of(at)]));
    let level = to_metres(water_level[index_of(select(reach_of(at), at, is_seed(at)))]);
    put_height(at, height);
    put_depth(at, select(0.0, max(level - height, 0.0), wet(at) > 0.0));
    put_mask(at, wet(at));
    put_direction(at, select(0.0, bearing(at), wet(at) > 0.0));
}
