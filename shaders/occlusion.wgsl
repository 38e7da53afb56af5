// hidden share of the sky = the mean, over all bearings, of the sine of the horizon's angle

#import horizon

const BEARINGS = 12;

fn node(at: vec2i) -> f32 {
    var hidden = 0.0;
    for (var number = 0; number < BEARINGS; number++) {
        let angle = radians(360.0) * (f32(number) + 0.3) / f32(BEARINGS);
        hidden += sin(atan(horizon(at, vec2f(cos(angle), sin(angle)), params.radius, 10))) / f32(BEARINGS);
    }
    return select(saturate(params.strength * hidden), 1.0 - saturate(params.strength * hidden), INVERT);
}
