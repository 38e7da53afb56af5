// One layer of the result of `remap`. Soil is a depth, so it is scaled by the same factor as the heights.

fn node(at: vec2i) -> f32 {
    let factor = (params.to_range.y - params.to_range.x) / (params.from_range.y - params.from_range.x);
    return in_layer_field(at) * select(1.0, abs(factor), LAYER_SOIL);
}
