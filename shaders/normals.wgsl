// The unit normal as east, north and up, stored as n / 2 + 0.5.

fn node(at: vec2i) -> vec3f {
    let normal = normalize(vec3f(-params.strength * in_height_slope(at), 1.0));
    return 0.5 + 0.5 * normal * vec3f(1.0, select(-1.0, 1.0, GREEN_UP), 1.0);
}
