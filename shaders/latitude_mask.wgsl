// 1 where a planet's latitude is within a range.

#import band, noise

fn node(at: vec2i) -> f32 {
    let latitude = cuesta_degrees().y + params.wander * fbm(position(at), 0.3 * cuesta.radii.x, 24, params.seed);
    // No latitude lies beyond a pole, or below 0 when mirrored, so those ends of the range get no soft edge.
    let is_open = vec2(params.range.x <= select(-90.0, 0.0, MIRROR), params.range.y >= 90.0);
    return band(
        select(latitude, abs(latitude), MIRROR),
        select(params.range, vec2f(-1e3, 1e3), is_open),
        params.softness,
        INVERT,
    );
}
