// Merges two maps of one layer: at each sample, the value further from the layer's neutral value wins.

fn node(at: vec2i) -> f32 {
    let first = in_first(at);
    let second = in_second(at);
    return select(first, second, abs(second - params.neutral) > abs(first - params.neutral));
}
