// Upsamples a coarser blur with a cubic B-spline. Its curvature is continuous, so the coarse cells do not show.

#input source

fn weights(t: f32) -> vec4f {
    let u = 1.0 - t;
    return vec4f(u * u * u, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + u * u * (3.0 * u - 6.0), t * t * t) / 6.0;
}

fn node(at: vec2i) -> f32 {
    let place = vec2f(at) * cuesta_inputs.ratio_source;
    let across = weights(fract(place.x));
    let down = weights(fract(place.y));
    let nearest = cuesta_own_source(vec2i(floor(place)));
    var sum = 0.0;
    for (var y = 0; y < 4; y++) {
        for (var x = 0; x < 4; x++) {
            sum += across[x] * down[y] * (cuesta_own_source(vec2i(floor(place)) + vec2i(x, y) - 1) - nearest);
        }
    }
    return nearest + sum;
}
