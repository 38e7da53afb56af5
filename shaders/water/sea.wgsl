// The sea, and the distance to its shore. The shore lies between samples, where the ground crosses
// the sea's level.

#import nearest
#output depth, shore, beach, mask

fn above(at: vec2i) -> f32 {
    let world = select(cuesta.sea_level, 0.0, cuesta.sea_level < -1e30);
    return in_height(at) - select(params.sea_level, world, SEA_LEVEL_IS_AUTO);
}

// The way from a sample to the nearest point of the shore, in cells, if that passes within a cell.
fn to_shore(at: vec2i) -> vec2f {
    // The line through crossings at x and y along the axes is nearest at (1/x, 1/y) / |(1/x, 1/y)|².
    var inverse = vec2f(0.0);
    for (var number = 0; number < 8; number += 2) {
        let other = above(at + way(number));
        if (other > 0.0) != (above(at) > 0.0) {
            let crossing = vec2f(way(number)) / max(above(at) / (above(at) - other), 1e-4);
            inverse = select(inverse, crossing, abs(crossing) > abs(inverse));
        }
    }
    return inverse / max(dot(inverse, inverse), 1e-9);
}

fn is_seed(at: vec2i) -> bool {
    return any(to_shore(at) != vec2f(0.0));
}

fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    return length(vec2f(seed - at) + to_shore(seed));
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let word = nearest[index_of(at)];
    let away = select(cost_of(seed_in(word), at) * cell_size(), length(world_size()), word == NO_SEED);
    let near = 1.0 - smoothstep(0.5, 1.0, away / params.beach_width);
    let low = 1.0 - smoothstep(0.5, 1.0, abs(above(at)) / params.beach_height);
    put_depth(at, max(-above(at), 0.0));
    put_shore(at, select(-away, away, above(at) > 0.0));
    put_beach(at, near * low);
    put_mask(at, saturate(0.5 + select(away, -away, above(at) > 0.0) / cell_size()));
}
