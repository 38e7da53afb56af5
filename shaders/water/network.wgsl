// Flow directions for the water nodes. Each sample drains by steepest descent, and water leaves at the world's border
// and at the sea.

#import drainage, inflow
// In a block: the lake levels and the floors of the cut channels on the wide level, which is the last level that was
// solved whole.
#input wide_levels, wide_cuts
// If the importing shader fills them: the ground to route in place of the input, and the level of any standing water
// that nothing need drain out of.
#input prepared, pool
#output levels

const DRY = -3e38;
const NO_CUT = 3e38;

var<storage, read_write> heights: array<i32>;
// The height to which each sample floods, as a sort key.
var<storage> filled: array<i32>;

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn terrain(at: vec2i) -> f32 {
    if HAS_PREPARED {
        return in_prepared(at);
    }
    return in_height(at);
}

fn in_sea(at: vec2i) -> bool {
    return terrain(at) <= sea_level();
}

fn pool_level(at: vec2i) -> f32 {
    return select(DRY, in_pool(at), HAS_POOL);
}

// The level of any lake that touches the wide level's cell around a sample.
fn wide_level(at: vec2i) -> f32 {
    var level = DRY;
    for (var corner = 0; corner < 4 && HAS_WIDE_LEVELS; corner++) {
        let first = vec2i(floor(vec2f(at + cuesta.shift) * ring.ratio));
        level = max(level, cuesta_own_wide_levels(first + vec2i(corner % 2, corner / 2)));
    }
    return level;
}

// The terrain, lowered by any channel that the wide level cut.
fn land(at: vec2i) -> f32 {
    if HAS_WIDE_CUTS {
        return min(terrain(at), cuesta_own_wide_cuts(wide_sample(at)));
    }
    return max(terrain(at), pool_level(at));
}

// The height that routing uses. A block's border dams the lakes that lie across it.
fn ground(at: vec2i) -> f32 {
    if HAS_WIDE_LEVELS && cuesta_on_inner_border(at) {
        return max(land(at), wide_level(at));
    }
    return land(at);
}

@compute @workgroup_size(32, 8)
fn choose_receivers(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let height = to_sort_key(ground(at));
    var chosen = PIT;
    var steepest = -1.0;
    for (var number = 0; number < 8; number++) {
        let there = here + index_of(direction_offset(number));
        let other = ground(at + direction_offset(number));
        let fall = (ground(at) - other) * inverse_distance(number);
        let lower = to_sort_key(other) < height || (to_sort_key(other) == height && drains_level_to(here, there));
        // Between infinite heights the fall is NaN. Even there, no two pits may be neighbours.
        if lower && (chosen == PIT || fall > steepest || (fall == steepest && drains_level_to(chosen, there))) {
            chosen = there;
            steepest = fall;
        }
    }
    heights[here] = height;
    receiver[here] = select(chosen, OUTLET, on_border(at) || in_sea(at) || pool_level(at) > DRY);
}

fn lake_depth(at: vec2i) -> f32 {
    return from_sort_key(filled[index_of(at)]) - land(at);
}

// The compass bearing in which a sample drains. The border drains outwards.
fn bearing(at: vec2i) -> f32 {
    var step = vec2i(at == cuesta.last) - vec2i(at == vec2i(0));
    if receiver[index_of(at)] >= 0 {
        step = sample_of(receiver[index_of(at)]) - at;
    }
    var degrees = 0.0;
    for (var number = 0; number < 8; number++) {
        degrees = select(degrees, f32((90 + 45 * number) % 360), all(direction_offset(number) == step));
    }
    return degrees;
}
