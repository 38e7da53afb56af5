// The slope and curvature of the input `height` at a scale in metres, which do not depend on the resolution.

// The slope to the east and north, and the angle in radians by which the sample lies below a ring around it.
fn surroundings(at: vec2i, metres: f32) -> vec3f {
    let radius = max(metres / cell_size(), 1.0);
    let centre = in_height(at);
    var sum = vec3f(0.0);
    const PAIRS = select(4, 6, cuesta_on_planet);
    for (var pair = 0; pair < cuesta_unknown(PAIRS); pair++) {
        let spoke = cuesta_spoke(pair, radians(45.0) * f32(pair) + 0.39);
        let ahead = height_near(at, radius * spoke) - centre;
        let behind = height_near(at, -radius * spoke) - centre;
        sum += vec3f(spoke * vec2f(1.0, -1.0) * (ahead - behind), (ahead + behind) / 2.0) / f32(PAIRS);
    }
    return sum / (radius * cell_size());
}

// The bilinear height at an offset in cells. Past the world's edge it is extrapolated linearly.
fn height_near(at: vec2i, cells: vec2f) -> f32 {
    let inside = clamp(cells, vec2f(cuesta.first - at), vec2f(cuesta.last - at));
    if cuesta_on_planet || all(inside == cells) {
        return height_between(at, cells);
    }
    return 2.0 * height_between(at, inside) - height_between(at, 2.0 * inside - cells);
}

fn height_between(at: vec2i, cells: vec2f) -> f32 {
    if cuesta_on_planet {
        return cuesta_around_height(cells);
    }
    let first = at + vec2i(floor(cells));
    let share = cells - floor(cells);
    let north = mix(in_height(first), in_height(first + vec2i(1, 0)), share.x);
    return mix(north, mix(in_height(first + vec2i(0, 1)), in_height(first + 1), share.x), share.y);
}
