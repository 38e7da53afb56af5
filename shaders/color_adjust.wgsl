// Adjusts a colour's hue, warmth, saturation, exposure and contrast in linear light. Only the last two change the
// luminance.

#import light

const MIDDLE_GREY = 0.18;

fn node(at: vec2i) -> vec3f {
    let given = max(in_color(at), vec3f(0.0));
    let grey = vec3f(inverseSqrt(3.0));
    let angle = radians(params.hue);
    var color = given * cos(angle) + cross(grey, given) * sin(angle) + grey * dot(grey, given) * (1.0 - cos(angle));
    color = max(color, vec3f(0.0)) * exp2(params.warmth * vec3f(0.5, 0.0, -0.7));
    color = mix(vec3f(1.0), color / max(luminance(color), 1e-9), params.saturation);
    let light = MIDDLE_GREY * pow(max(luminance(given) * exp2(params.exposure), 1e-9) / MIDDLE_GREY, params.contrast);
    return saturate(color * light);
}
