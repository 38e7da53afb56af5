// Ambient occlusion: the hidden fraction of the sky is the mean, over all bearings, of the sine of the horizon's angle.

#import horizon

const BEARINGS = 12;

fn node(at: vec2i) -> f32 {
    var hidden = 0.0;
    for (var number = 0; number < BEARINGS; number++) {
        var heading = cuesta_spoke(number / 2, radians(360.0) * (f32(number) + 0.3) / f32(BEARINGS));
        var weight = 1.0;
        if cuesta_on_planet {
            weight = dot(heading, heading);
            heading *= vec2f(1.0, -1.0) * f32(1 - 2 * (number % 2)) * inverseSqrt(max(weight, 1e-12));
        }
        hidden += weight * sin(atan(horizon(at, heading, params.radius, 10))) / f32(BEARINGS);
    }
    return select(saturate(params.strength * hidden), 1.0 - saturate(params.strength * hidden), INVERT);
}
