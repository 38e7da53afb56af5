// The distance to the edge of an area. The edge lies between samples, where the importing shader's `fn above(at) ->
// f32` crosses 0.

#import nearest
// In a block or on a planet's face: the distances on the last level that was solved whole.
#input wide_distances
#output distances

// The vector from a sample to the nearest point of the edge, in cells, if the edge passes within one cell.
fn to_edge(at: vec2i) -> vec2f {
    // The line through crossings at x and y along the axes is nearest at (1/x, 1/y) / |(1/x, 1/y)|².
    var inverse = vec2f(0.0);
    for (var number = 0; number < 8; number += 2) {
        let other = above(at + direction_offset(number));
        if (other > 0.0) != (above(at) > 0.0) {
            let crossing = vec2f(direction_offset(number)) / max(above(at) / (above(at) - other), 1e-4);
            inverse = select(inverse, crossing, abs(crossing) > abs(inverse));
        }
    }
    return inverse / max(dot(inverse, inverse), 1e-9);
}

fn is_seed(at: vec2i) -> bool {
    return any(to_edge(at) != vec2f(0.0));
}

fn cost_of(seed: vec2i, at: vec2i) -> f32 {
    if cuesta_is_stack {
        let offset = to_edge(seed);
        let across = position(seed + vec2i(i32(sign(offset.x)), 0)) - position(seed);
        let down = position(seed + vec2i(0, i32(sign(offset.y)))) - position(seed);
        let chord = distance(position(seed) + abs(offset.x) * across + abs(offset.y) * down, position(at))
            / (2.0 * cuesta.radii.x);
        // Drivers' `asin` is too inaccurate for small angles, so those use its series.
        return select(asin(min(chord, 1.0)), chord + chord * chord * chord / 6.0, chord < 0.1) * 2.0 * cuesta.radii.x
            / cell_size();
    }
    return length(vec2f(seed - at) + to_edge(seed));
}

// The signed distance to the edge in metres, after the jump flood. It is positive where `above` is.
fn from_edge(at: vec2i) -> f32 {
    if cuesta_on_planet && !cuesta_is_stack {
        return in_wide_distances(at);
    }
    let word = nearest[index_of(at)];
    var away = select(
        cost_of(seed_in(word), at) * cell_size(),
        select(length(world_size()), 2.0 * world_size().x, cuesta_is_stack),
        word == NO_SEED,
    );
    if HAS_WIDE_DISTANCES {
        // An edge outside the block is at least as far as the block's border.
        let room = min(at, cuesta.last - at);
        away = min(away, max(abs(in_wide_distances(at)), f32(min(room.x, room.y)) * cell_size()));
    }
    return select(-away, away, above(at) > 0.0);
}

// Writes the field that the blocks of finer levels read.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_distances(at, from_edge(at));
    }
}
