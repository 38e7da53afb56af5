// Combines two fields. The smooth minimum is min(a, b) - (k - |a - b|)² / 4k where they are within k of each other.

fn node(at: vec2i) -> f32 {
    let a = in_a(at);
    let b = select(params.value, in_b(at), HAS_B);
    let overlap = max(params.smoothness - abs(a - b), 0.0);
    let rounding = overlap * overlap / (4.0 * max(params.smoothness, 1e-20));
    if MODE_SUBTRACT { return a - b; }
    if MODE_MULTIPLY { return a * b; }
    if MODE_MIN { return min(a, b); }
    if MODE_MAX { return max(a, b); }
    if MODE_SMOOTH_MIN { return min(a, b) - rounding; }
    if MODE_SMOOTH_MAX { return max(a, b) + rounding; }
    if MODE_MIX { return cuesta_masked(a, b, params.ratio); }
    return a + b;
}
