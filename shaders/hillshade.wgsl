// brightness = (1 - ambient) × max(normal · sun, 0) + ambient × the share of the sky in view

fn node(at: vec2i) -> f32 {
    let normal = normalize(vec3f(-params.exaggeration * in_height_slope(at), 1.0));
    let azimuth = radians(params.azimuth);
    let altitude = radians(params.altitude);
    let sun = vec3f(vec2f(sin(azimuth), cos(azimuth)) * cos(altitude), sin(altitude));
    return saturate(mix(max(dot(normal, sun), 0.0), 0.5 + 0.5 * normal.z, params.ambient));
}
