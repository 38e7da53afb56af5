// Fades the field to `level` over the last `width` metres before the world's edge.

fn node(at: vec2i) -> f32 {
    // An export's last row or column may stop up to half a cell short of the world's edge.
    let half = 0.5 * min(world_size(), max(round(world_size() / cell_size()), vec2f(1.0)) * cell_size());
    let offset = position(at).xy + (0.5 * world_size() - half) * vec2f(1.0, -1.0);
    let width = min(select(params.width, 0.4 * min(half.x, half.y), WIDTH_IS_AUTO), min(half.x, half.y));
    var kept: f32;
    if SHAPE_ROUND {
        let inside = (1.0 - length(offset / half)) * min(half.x, half.y);
        kept = smoothstep(0.0, 1.0, inside / width);
    } else {
        let inside = smoothstep(vec2f(0.0), vec2f(1.0), (half - abs(offset)) / width);
        kept = inside.x * inside.y;
    }
    return cuesta_masked(params.level, in_field(at), kept);
}
