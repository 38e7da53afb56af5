// Cuts the land into terraces. Within each step, the riser gains the height that the tread loses. The result is
// averaged over the heights that a cell spans, so that a riser's edge is not jagged.

#import ledges, noise

const TAPS = 5;

fn node(at: vec2i) -> Outputs {
    let stray = 0.6 * params.wander * fbm(position(at), 8.0 * params.step, 6, params.seed);
    let level = in_height(at) / params.step;
    let span = min(length(in_height_slope(at)) * cell_size() / params.step, 2.0);
    let cliff = mix(params.riser, 1.0, params.flatness);
    var sum = vec2f(0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        let before = level + stray + span * f32(tap - TAPS / 2) / f32(TAPS);
        let layer = layer_at(before, params.unevenness, params.seed);
        let share = (before - layer.y) / (layer.z - layer.y);
        let after = mix(layer.y, layer.z, ledge(share, cliff, params.riser / cliff));
        sum += vec2f(after - before, f32(share > 1.0 - params.riser)) / f32(TAPS);
    }
    return Outputs(in_height(at) + params.step * (sum.x + params.flatness * stray), sum.y);
}
