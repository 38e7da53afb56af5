// 1 where the ground is curved, measured as the angle by which a sample stands above or below a ring around it.

#import band

const PAIRS = select(8, 6, cuesta_on_planet);

fn node(at: vec2i) -> f32 {
    let radius = max(params.radius, cell_size());
    let centre = in_height(at);
    var above = 0.0;
    for (var pair = 0; pair < cuesta_unknown(PAIRS); pair++) {
        let spoke = cuesta_spoke(pair, radians(180.0) * f32(pair) / f32(PAIRS));
        var arm = radius * select(spoke, spoke * vec2f(1.0, -1.0), cuesta_on_planet);
        // Near the world's edge both arms are shortened equally, so that a plane still has no curvature.
        let room = vec2f(min(at - cuesta.first, cuesta.last - at)) * cell_size();
        arm = clamp(arm, -room, room);
        above += 2.0 * centre - in_height_at(moved(at, arm)) - in_height_at(moved(at, -arm));
    }
    let bend = degrees(atan(above / (2.0 * f32(PAIRS) * radius)));
    return band(select(bend, -bend, SHAPE_CONCAVE), vec2f(params.angle, 1e3), params.softness, INVERT);
}
