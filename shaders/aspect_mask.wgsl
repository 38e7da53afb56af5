// 1 where the ground slopes down towards a compass direction. Level ground faces no direction.

fn node(at: vec2i) -> f32 {
    let fall = -in_height_slope(at);
    let heading = cuesta_compass(params.direction);
    var facing = 0.0;
    if length(fall) > 0.0 {
        let away = degrees(acos(clamp(dot(normalize(fall), heading), -1.0, 1.0)));
        let sloping = smoothstep(0.0, 1.0, degrees(atan(length(fall))) / params.least_slope);
        facing = soft_step(-away, -0.5 * params.spread, params.softness) * sloping;
    }
    return select(facing, 1.0 - facing, INVERT);
}
