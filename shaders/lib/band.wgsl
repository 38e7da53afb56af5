// The mask of the values within a range.

// 1 inside `range` and 0 outside, with each edge eased over `softness` and one half on the edge.
fn band(value: f32, range: vec2f, softness: f32, invert: bool) -> f32 {
    let inside = soft_step(value, range.x, softness) * soft_step(-value, -range.y, softness);
    return select(inside, 1.0 - inside, invert);
}
