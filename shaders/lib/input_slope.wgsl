// The slope of an input. This template is repeated for each input, with its name filled in.

// The rise per metre to the east and north, by central differences. They are one-sided at the world's edge.
fn in_NAME_slope(at: vec2i) -> vec2f {
    let low = neighbour(at, vec2i(-1));
    let high = neighbour(at, vec2i(1));
    let east = in_NAME(vec2i(high.x, at.y)) - in_NAME(vec2i(low.x, at.y));
    let north = in_NAME(vec2i(at.x, low.y)) - in_NAME(vec2i(at.x, high.y));
    return vec2f(east, north) / (vec2f(high - low) * cell_size());
}
