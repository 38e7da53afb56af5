// The receivers of the water nodes: each sample drains by its steepest descent, and water leaves
// at the world's border and at the sea.

#import drainage

var<storage, read_write> heights: array<i32>;
// The ordered height to which each sample floods.
var<storage> filled: array<i32>;

fn in_sea(at: vec2i) -> bool {
    return in_height(at) <= select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

@compute @workgroup_size(32, 8)
fn choose_receivers(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let height = ordered(in_height(at));
    var chosen = PIT;
    var steepest = -1.0;
    for (var number = 0; number < 8; number++) {
        let there = here + index_of(way(number));
        let other = in_height(at + way(number));
        let fall = (in_height(at) - other) * nearness(number);
        let lower = ordered(other) < height || (ordered(other) == height && drains_level_to(here, there));
        if lower && (fall > steepest || (fall == steepest && drains_level_to(chosen, there))) {
            chosen = there;
            steepest = fall;
        }
    }
    heights[here] = height;
    receiver[here] = select(chosen, OUTLET, on_border(at) || in_sea(at));
}

fn lake_depth(at: vec2i) -> f32 {
    return unordered(filled[index_of(at)]) - in_height(at);
}

// The compass bearing in which a sample drains. The border drains outwards.
fn bearing(at: vec2i) -> f32 {
    var step = vec2i(at == cuesta.last) - vec2i(at == vec2i(0));
    if receiver[index_of(at)] >= 0 {
        step = sample_of(receiver[index_of(at)]) - at;
    }
    var degrees = 0.0;
    for (var number = 0; number < 8; number++) {
        degrees = select(degrees, f32((90 + 45 * number) % 360), all(way(number) == step));
    }
    return degrees;
}
