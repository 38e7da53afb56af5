// A mask of the values within a range.

// 1 inside `range` and 0 outside. Each edge fades over `softness`, and is 0.5 exactly on the edge.
fn band(value: f32, range: vec2f, softness: f32, invert: bool) -> f32 {
    let inside = soft_step(value, range.x, softness) * soft_step(-value, -range.y, softness);
    return select(inside, 1.0 - inside, invert);
}
