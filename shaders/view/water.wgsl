// Water over its lit bed:
//
//     seen = mix(mix(body, bed, exp(-absorption × depth)), reflection, Fresnel's term) + glint + foam

// What `light` wrote: the lit colour, and the visible fraction of the sun.
var lit: texture_2d<f32>;

// The fraction of each colour that is lost for each metre of depth, down and up again.
const SEA_ABSORPTION = vec3f(0.45, 0.14, 0.10);
const INLAND_ABSORPTION = vec3f(1.3, 0.85, 0.9);
// Ripples drift with the current for this long, and then fade into a fresh set.
const DRIFT_SECONDS = 2.0;

// The slope of the waves, and a pattern for foam. A current carries the ripples, and stretches them along itself.
fn waves(position: vec3f, up: vec3f, spot: Spot) -> Texel {
    let still = footprint(position, up);
    let speed = length(spot.flow);
    let flow = vec3f(spot.flow, 0.0);
    var sum = Texel();
    for (var step = 0; step < 6; step++) {
        let metres = 3.1 * pow(5.3, f32(step / 2));
        let phase = fract(view.seconds / DRIFT_SECONDS + 0.5 * f32(step % 2));
        let breeze = 0.12 * sqrt(metres) * vec3f(0.8, 0.6, 0.3);
        var foot = still;
        foot.point += 1.7 * f32(step % 2) - (flow + breeze) * (phase - 0.5) * DRIFT_SECONDS;
        foot.right += 0.03 * metres * flow / max(speed, 1.0);
        let found = swatch(foot, WAVES, metres, 0.5 + 0.7 * f32(step / 2));
        // Lakes have no swell.
        let strength = mix(0.42 - 0.1 * f32(step / 2), (0.2 + 0.7 * min(speed, 2.0)) / f32(1 + step / 2 * step / 2), spot.inland);
        let weight = 1.0 - abs(2.0 * phase - 1.0);
        sum.slope += weight * strength * found.slope;
        sum.tone += weight * found.tone;
    }
    return sum;
}

// What the picture shows along a reflected ray, with 1 in w if it shows anything.
fn mirrored_land(position: vec3f, ray: vec3f, noise: f32) -> vec4f {
    const COUNT = 2 * STEPS;
    let growth = pow(3000.0, 1.0 / f32(COUNT));
    // Low quality blends no frames, so there the dither would stay as speckles.
    var reach = 0.01 * length(position) * pow(growth, select(noise, 0.5, STEPS <= 4));
    for (var step = 0; step < COUNT; step++) {
        let there = projected(position + reach * ray);
        if !is_in_picture(there) {
            break;
        }
        let behind = there.z - distance_at(there.xy);
        if behind > 0.0 && behind < 1.5 * reach && spot_at(vec2u(there.xy)).wet < 0.5 {
            return vec4f(textureLoad(lit, vec2i(there.xy), 0).rgb, smoothstep(0.0, 0.05, there.y / view.pixels.y));
        }
        reach *= growth;
    }
    return vec4f(0.0);
}

fn with_water(ground: vec4f, position: vec3f, spot: Spot, noise: f32) -> vec3f {
    let up = up_at(position);
    let ray = normalize(position);
    let found = waves(position, up, spot);
    let facing = normalize(up - found.slope + up * dot(found.slope, up));
    var mirrored = reflect(ray, facing);
    mirrored = normalize(mirrored + up * max(0.01 - dot(mirrored, up), 0.0));
    let depth = max(spot.depth, 0.0);
    let level = lighting(position, up, ground.a, 1.0);

    let sea = mix(vec3f(0.002, 0.013, 0.036), vec3f(0.005, 0.045, 0.066), exp(-depth / 80.0));
    let body = mix(sea, 0.3 * spot.color, spot.inland) * level;
    let below = mix(body, ground.rgb, exp(-depth * mix(SEA_ABSORPTION, INLAND_ABSORPTION, spot.inland)));
    let land = mirrored_land(position, mirrored, noise);
    // Waves too small to draw tilt towards the eye, and spread the glint out.
    let rough = smoothstep(-3.0, 4.0, log2(pixel_width(position)));
    let above = mix(sky_from(normalize(in_air(position)), mirrored + 0.1 * rough * up, 4), land.rgb, land.w * mix(0.6, 1.0, spot.inland));
    let fresnel = 0.02 + mix(0.85, 0.5, rough) * pow(1.0 - saturate(-dot(ray, facing)), 5.0);
    let sharp = mix(1500.0, 70.0, rough);
    let glint = sunlight_on(position) * ground.a * (1.0 - land.w) * 0.0012 * sharp
        * pow(max(dot(mirrored, view.sun), 0.0), sharp);

    let swash = 0.5 + 0.5 * sin(9.0 * depth + 1.3 * view.seconds + found.tone);
    let surf = (1.0 - spot.inland) * exp(-1.6 * depth) * (0.55 + 0.45 * swash) * (1.0 - smoothstep(0.3, 3.0, pixel_width(position)));
    let rapids = 0.6 * smoothstep(1.6, FASTEST, length(spot.flow));
    let froth = max(surf, rapids);
    let foam = smoothstep(0.3, 0.9, froth + 0.5 * found.tone * min(4.0 * froth, 1.0));
    let water = mix(mix(below, above, fresnel) + glint, 0.5 * level, 0.8 * foam);
    // A mask or data shows through the water, because the water may be its subject.
    return mix(ground.rgb, water, spot.wet * select(1.0, 0.55, spot.finish == VALUES));
}
