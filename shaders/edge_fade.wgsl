// Eases the field to `level` over the last `width` metres before the world's edge.

fn node(at: vec2i) -> f32 {
    let half = 0.5 * world_size();
    let width = min(select(params.width, 0.4 * min(half.x, half.y), WIDTH_IS_AUTO), min(half.x, half.y));
    var kept: f32;
    if SHAPE_ROUND {
        let inside = (1.0 - length(position(at).xy / half)) * min(half.x, half.y);
        kept = smoothstep(0.0, 1.0, inside / width);
    } else {
        let inside = smoothstep(vec2f(0.0), vec2f(1.0), (half - abs(position(at).xy)) / width);
        kept = inside.x * inside.y;
    }
    return cuesta_masked(params.level, in_field(at), kept);
}
