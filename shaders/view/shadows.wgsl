// The shadows and the occlusion that are found for each pixel. Those of flat terrain are baked, in `flat/bake.wgsl`.

const TAPS = max(STEPS / 2, 4);

// The trees and rocks as the sun sees them, from near the eye to far from it.
var near_shadows: texture_2d<f32>;
var middle_shadows: texture_2d<f32>;
var far_shadows: texture_2d<f32>;

// One of `count` points that are spread evenly over the unit disc.
fn on_disc(index: i32, count: i32, noise: f32) -> vec2f {
    return heading(2.4 * f32(index) + TURN * noise) * sqrt((f32(index) + 0.5) / f32(count));
}

fn shadow_depth(cascade: i32, point: vec2f) -> f32 {
    let texel = vec2i((0.5 + vec2f(0.5, -0.5) * point) * SHADOW_SIDE);
    if cascade == 0 {
        return textureLoad(near_shadows, texel, 0).r;
    }
    if cascade == 1 {
        return textureLoad(middle_shadows, texel, 0).r;
    }
    return textureLoad(far_shadows, texel, 0).r;
}

// The fraction of the sun that trees and rocks leave visible.
fn past_props(position: vec3f, is_leaf: bool, noise: f32) -> f32 {
    for (var cascade = 0; cascade < CASCADES; cascade++) {
        let to_map = view.to_shadow[cascade];
        let point = (to_map * vec4f(position, 1.0)).xyz;
        if all(abs(point.xy) < vec2f(0.98 - 0.08 * noise)) {
            let per_metre = vec2f(length(transpose(to_map)[0].xyz), length(transpose(to_map)[2].xyz));
            let radius = 1.8 / SHADOW_SIDE + 0.07 * per_metre.x;
            let bias = (select(0.15, 0.7, is_leaf) + 1.5 * radius / per_metre.x) * per_metre.y;
            var visible = 0.0;
            for (var tap = 0; tap < TAPS; tap++) {
                visible += step(shadow_depth(cascade, point.xy + radius * on_disc(tap, TAPS, noise)), point.z + bias);
            }
            // Some light comes through the leaves.
            return mix(0.08, 1.0, visible / f32(TAPS));
        }
    }
    return 1.0;
}

// The fraction of the sun that a planet's terrain leaves visible. Ground outside the picture casts no shadow.
fn past_picture(position: vec3f, normal: vec3f) -> f32 {
    let least = 3.0 * pixel_width(position);
    var light = 1.0;
    for (var step = 0; step < 28; step++) {
        let reach = least * pow(1.2, f32(step));
        let there = projected(position + 1.2 * least * normal + reach * view.sun);
        if !is_in_picture(there) {
            break;
        }
        // Ground that is much nearer to the eye than the ray merely hides the ray, and does not block it.
        let behind = there.z - distance_at(there.xy);
        let blocked = smoothstep(0.0, 0.25, (behind - 0.5 * least) / reach) * (1.0 - smoothstep(1.0, 1.6, behind / reach));
        light = min(light, 1.0 - blocked);
    }
    return light;
}

// The fraction of the sky that is not hidden by what is drawn close by.
fn nearby_sky(pixel: vec2f, position: vec3f, normal: vec3f, noise: f32) -> f32 {
    let pixels = 0.025 * view.pixels.y;
    let reach = pixels * pixel_width(position);
    var hidden = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let there = floor(clamp(pixel + pixels * on_disc(tap, TAPS, noise), vec2f(0.0), view.pixels - 1.0)) + 0.5;
        let offset = ray_through(there) * min(distance_at(there), 1e12) - position;
        let away = length(offset) + 0.01 * reach;
        hidden += saturate(dot(offset, normal) / away - 0.25) * (1.0 - smoothstep(1.0, 4.0, away / reach));
    }
    return saturate(1.0 - 1.5 * hidden / f32(TAPS));
}
