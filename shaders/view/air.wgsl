// Sun, sky, haze and water. Colours are linear light, with white ground in full sun at about 2.

const ZENITH = vec3f(0.13, 0.27, 0.60);

// A low sun's light has crossed more air, which takes out the blue first.
fn sunlight() -> vec3f {
    return 3.0 * exp(-vec3f(0.035, 0.062, 0.14) / (max(view.sun.z, 0.0) + 0.04));
}

fn sky(ray: vec3f) -> vec3f {
    let day = mix(0.45, 1.0, smoothstep(0.0, 0.35, view.sun.z));
    let near_sun = max(dot(ray, view.sun.xyz), 0.0);
    let glow = sunlight() * (0.10 * pow(near_sun, 6.0) + 0.25 * pow(near_sun, 90.0));
    return mix(ZENITH, vec3f(0.55, 0.66, 0.80), exp(-5.0 * max(ray.z, 0.0))) * day + glow;
}

// The light on a surface that sees the fraction `sunlit` of the sun and the fraction `open` of the sky.
fn lighting(normal: vec3f, sunlit: f32, open: f32) -> vec3f {
    let day = mix(0.55, 1.0, smoothstep(0.0, 0.35, view.sun.z));
    let from_sky = vec3f(0.36, 0.47, 0.68) * day * (0.55 + 0.45 * normal.z);
    // Sunlit slopes light the slopes that face them, which keeps shapes readable in the shade.
    let bounced = sunlight() * vec3f(0.10, 0.09, 0.07) * saturate(0.3 - dot(normal.xy, view.sun.xy));
    return sunlight() * max(dot(normal, view.sun.xyz), 0.0) * sunlit + (from_sky + bounced) * open * open;
}

// The colour of water. `bed` is the lit colour of the ground under it, and `depth` is in spans.
fn water(position: vec3f, depth: f32, bed: vec3f, sunlit: f32) -> vec3f {
    let ray = normalize(position - view.eye.xyz);
    // Visibility in water is a fixed fraction of the world, which looks right at every size.
    let through = exp(-depth * vec3f(1500.0, 520.0, 380.0));
    let body = vec3f(0.006, 0.038, 0.075) * lighting(vec3f(0.0, 0.0, 1.0), sunlit, 1.0);
    let mirrored = vec3f(ray.xy, abs(ray.z));
    let fresnel = 0.02 + 0.7 * pow(1.0 - min(abs(ray.z), 1.0), 5.0);
    let glint = sunlight() * sunlit * 0.35 * pow(max(dot(mirrored, view.sun.xyz), 0.0), 160.0);
    return mix(mix(body, bed, through), sky(mirrored), fresnel) + glint;
}

fn through_haze(color: vec3f, position: vec3f) -> vec3f {
    let line = position - view.eye.xyz;
    let thickness = length(line) * view.haze * 0.45;
    // The second term fades the far distance into the sky even in clear air.
    let clear = exp(-thickness * thickness / (thickness + 0.6) - length(line) * 0.01);
    return mix(sky(normalize(vec3f(line.xy, 0.0) + 1e-9)), color, clear);
}

// Draws everything behind the land: the sky, and the open sea or the table that the terrain block stands on.
@fragment
fn backdrop(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let offset = pixel.xy - view.pixels / 2.0;
    let ray = normalize(view.ray.xyz + view.ray_right.xyz * offset.x + view.ray_down.xyz * offset.y);
    // When the eye is among the hills there is no table, and the sky begins about where the land ends.
    let near = 1.0 - smoothstep(0.95, 1.3, distance(view.eye.xyz, vec3f(0.0, 0.0, view.base)));
    let among = near * saturate(8.0 * view.haze) * f32(view.has_sea == 0u);
    let open = sky(vec3f(ray.xy, ray.z + among * min(0.25, view.eye.z - view.base)));
    if ray.z > -1e-4 || view.eye.z < view.base {
        return exposed(open + sunlight() * 4.0 * smoothstep(0.99990, 0.99996, dot(ray, view.sun.xyz)), pixel.xy);
    }
    let position = view.eye.xyz + ray * (view.base - view.eye.z) / ray.z;
    let sample = sample_at(position.xy);
    let nearest = clamp(sample, vec2f(0.0), view.last);
    let beyond = distance(sample, nearest) / view.cells;
    let flat = lighting(vec3f(0.0, 0.0, 1.0), 1.0, 1.0);
    var color = vec3f(0.018, 0.021, 0.026) * flat * (1.0 - 0.7 * exp(-beyond * 30.0));
    // Seen from low down, the table is lost in mist, so that hills stand against the sky.
    color = mix(color, sky(vec3f(ray.xy, 0.0)), 1.0 - smoothstep(-0.05, 0.3, -ray.z));
    if view.has_sea != 0u {
        // The sea bed continues from the world's edge and gets deeper.
        color = water(
            position, max(view.base - height_at(nearest), 0.0) + beyond * (0.02 + 2.0 * beyond), SAND * flat, 1.0,
        );
    }
    return exposed(mix(through_haze(color, position), open, among), pixel.xy);
}
