// A flow map: the current in red and green, stored as v / 2 + 0.5, and its strength in blue.

fn node(at: vec2i) -> vec3f {
    let given = select(-in_height_slope(at), vec2f(in_east(at), in_north(at)), HAS_EAST || HAS_NORTH);
    let current = given / max(length(given), params.full);
    return vec3f(0.5 + 0.5 * current * vec2f(1.0, select(-1.0, 1.0, GREEN_UP)), length(current));
}
