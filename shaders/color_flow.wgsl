// Smears colours downhill. Each sample follows the slope uphill and averages the colours along that path. Noise is
// averaged along the same path, which stretches it into streaks along the fall lines.

#import noise, surround

const STEPS = 20;

fn node(at: vec2i) -> vec3f {
    let stride = params.distance / cell_size() / f32(STEPS);
    let arm = max(0.5 * stride, 0.7);
    var offset = vec2f(0.0);
    var sum = vec4f(0.0);
    var streak = 0.0;
    for (var step = 0; step < STEPS; step++) {
        let east = height_between(at, offset + vec2f(arm, 0.0)) - height_between(at, offset - vec2f(arm, 0.0));
        let south = height_between(at, offset + vec2f(0.0, arm)) - height_between(at, offset - vec2f(0.0, arm));
        let rise = vec2f(east, south) / (2.0 * arm * cell_size());
        // Little is carried over level ground.
        let carried = saturate(length(rise) / 0.08);
        offset += stride * rise / max(length(rise), 0.08);
        let weight = carried * (1.0 - f32(step) / f32(STEPS));
        sum += weight * vec4f(in_color(neighbour(at, vec2i(round(offset)))), 1.0);
        let passed = position(at) + cuesta_axes() * vec3f(offset * vec2f(1.0, -1.0) * cell_size(), 0.0);
        streak += weight * cuesta_octave(passed, max(0.1 * params.distance, 2.0 * cell_size()), params.seed);
    }
    let share = params.amount * saturate(sum.w / 4.0)
        * saturate(1.0 + params.streaks * (7.0 * streak / max(sum.w, 1e-6) - 0.4));
    return mix(in_color(at), sum.rgb / max(sum.w, 1e-6), share);
}
