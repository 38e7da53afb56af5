// The mean of max(normal · sun, 0) from sunrise to sunset. Hours in which the land hides the sun count as 0.

#import horizon

const HOURS = 16;
const AXIS_TILT = 23.44;
// The angle, in radians, over which a shadow's edge fades. It hides the steps between the hours.
const PENUMBRA = 0.12;

fn node(at: vec2i) -> f32 {
    let normal = normalize(vec3f(-in_height_slope(at), 1.0));
    let latitude = radians(clamp(select(params.latitude, cuesta_degrees().y, cuesta_on_planet), -89.9, 89.9));
    let declination = radians(AXIS_TILT) * select(params.season, -params.season, latitude < 0.0 && !cuesta_on_planet);
    let sunset = acos(clamp(-tan(latitude) * tan(declination), -1.0, 1.0));
    var sum = 0.0;
    for (var number = 0; number < HOURS; number++) {
        let hour = sunset * ((2.0 * f32(number) + 1.0) / f32(HOURS) - 1.0);
        let level = cos(declination) * cos(hour);
        let sun = vec3f(
            -cos(declination) * sin(hour),
            sin(declination) * cos(latitude) - level * sin(latitude),
            sin(declination) * sin(latitude) + level * cos(latitude),
        );
        let hidden = atan(horizon(at, sun.xy / max(length(sun.xy), 1e-6), params.reach, 14));
        sum += max(dot(normal, sun), 0.0) * soft_step(asin(saturate(sun.z)), hidden, PENUMBRA) * f32(sun.z > 0.0)
            / f32(HOURS);
    }
    return select(saturate(sum), 1.0 - saturate(sum), INVERT);
}
