// Maps `from_range` linearly to `to_range`.

fn node(at: vec2i) -> f32 {
    let share = (in_field(at) - params.from_range.x) / (params.from_range.y - params.from_range.x);
    return params.to_range.x + select(share, saturate(share), CLAMP) * (params.to_range.y - params.to_range.x);
}
