// 1 where atan |∇z| is within a range.

#import band

fn node(at: vec2i) -> f32 {
    // No slope is below 0° or above 90°, so those ends get no soft edge. Level ground is then fully inside the mask.
    let range = select(params.range, vec2f(-1e3, 1e3), vec2(params.range.x <= 0.0, params.range.y >= 90.0));
    return band(degrees(atan(length(in_height_slope(at)))), range, params.softness, INVERT);
}
