// River beds. With A the catchment in km², width ∝ A^0.5 and depth ∝ A^0.4, as in real rivers.
//
// The water's level is first cut until it descends. Each sample then takes the lowest ground that
// any reach of river asks of it: a parabola within the banks, and a slope beyond. A last cut makes
// the carved beds descend too, also where they join.
//
// A bank at a fixed angle would never meet a hillside that is steeper. So the depth that a bank may cut
// is limited: it starts at that of the river's own cut, and falls to 0 with the distance from the river.

#import water/catchment, material, nearest
#input wide_height, wide_depth
#output height, depth, mask, direction

const UNCUT = 0x7fffffff;
// How fast that limit falls, as a share of the bank's slope. At a half, a bank is at most twice as wide as on level ground.
const CUT_FALLOFF = 0.5;

var<storage, read_write> surface: array<i32>;
var<storage> water_level: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    let world_km2 = 2e-6 * world_size().x * world_size().y;
    return max(abs(in_height(at)) + params.depth * pow(world_km2, 0.4), 1.0);
}

fn is_seed(at: vec2i) -> bool {
    let least = select(1e6 * params.source_area, world_size().x * world_size().y / 400.0, SOURCE_AREA_IS_AUTO);
    return area_at(at) >= least && !in_sea(at);
}

fn half_width(seed: vec2i) -> f32 {
    return 0.5 * max(params.width * sqrt(1e-6 * area_at(seed)), cell_size());
}

// The ground that the river at `seed` asks for at a sample.
fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    let away = length(vec2f(seed - at)) * cell_size();
    let share = min(away / half_width(seed), 1.0);
    let bed = params.depth * pow(1e-6 * area_at(seed), 0.4) * (1.0 - share * share);
    let level = to_metres(water_level[index_of(seed)]);
    if share < 1.0 {
        return level - bed;
    }
    let slope = tan(radians(params.bank_angle));
    let bank = (away - half_width(seed)) * slope;
    // The river's cut at its edge, in a valley whose sides are as steep as the bank.
    let edge_cut = in_height(seed) - level + half_width(seed) * slope;
    return max(level + bank, in_height(at) - edge_cut + CUT_FALLOFF * bank);
}

// The reach of river that shapes a sample; the sample itself where there is none.
fn reach_of(at: vec2i) -> vec2i {
    return select(seed_in(nearest[index_of(at)]), at, nearest[index_of(at)] == NO_SEED);
}

fn carved(at: vec2i) -> f32 {
    return select(min(in_height(at), cost_of(reach_of(at), at)), in_height(at), nearest[index_of(at)] == NO_SEED);
}

// The share of a sample's cell that is under the river.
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
        if HAS_WIDE_DRAINAGE && inflow_at(at) > 0.5 * cells_at(at) {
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
