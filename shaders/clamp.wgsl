// Clamps the field to a range. With softness, a parabola rounds each corner.

fn node(at: vec2i) -> f32 {
    let value = in_field(at);
    let width = min(params.softness, 0.5 * (params.range.y - params.range.x));
    let overlap = max(width - abs(value - params.range), vec2f(0.0));
    let rounding = overlap * overlap / (4.0 * max(width, 1e-20));
    return clamp(value, params.range.x, params.range.y) + rounding.x - rounding.y;
}
