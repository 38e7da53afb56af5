// Shades each pixel of a planet from the G-buffer: fine texture, sun and sky light, the sea, and the atmosphere.

@group(0) @binding(8) var bare_colors: texture_2d<f32>;
// The normal, and the metres above the sea.
@group(0) @binding(9) var bare_shapes: texture_2d<f32>;
// Not a texture_depth_2d, which GLSL cannot load from.
@group(0) @binding(10) var depths: texture_2d<f32>;
@group(0) @binding(11) var picture: texture_storage_2d<rgba8unorm, write>;

// The values of `view.cover`: how the ground is coloured.
const COLORS = 0u;
const VALUES = 1u;
const TINTS = 2u;
const CLAY = 3u;
const NATURAL = 4u;

const SAND = vec3f(0.32, 0.29, 0.19);

fn ray_through(pixel: vec2f) -> vec3f {
    let offset = pixel - 0.5 * vec2f(textureDimensions(picture));
    return view.ray.xyz + view.ray_right.xyz * offset.x + view.ray_down.xyz * offset.y;
}

// Land with no colours of its own: green lowland, rock where it is steep or high, and snow.
fn natural_color(height: f32, steep: f32, up: vec3f) -> vec3f {
    let high = saturate((height - view.land_m.x) / max(view.land_m.y - view.land_m.x, 1e-3));
    let cold = 0.75 * high + pow(abs(up.z), 7.0);
    let plants = mix(vec3f(0.040, 0.070, 0.024), vec3f(0.135, 0.125, 0.055), smoothstep(0.05, 0.5, cold));
    let rock = max(smoothstep(0.6, 1.0, steep), max(smoothstep(0.45, 0.7, cold), f32(view.has_sea == 0u)));
    let snow = smoothstep(0.72, 0.8, cold - 0.2 * max(steep - 0.7, 0.0)) * f32(view.has_sea);
    return mix(mix(plants, vec3f(0.15, 0.135, 0.115), rock), vec3f(0.80, 0.83, 0.88), snow);
}

// Screen-space shadows: the visible fraction of the sun. Ground outside the picture casts no shadow.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    const STEPS = 28;
    let size = vec2f(textureDimensions(picture));
    let ahead = dot(position, view.ray.xyz);
    let least = 3.0 * ahead * length(view.ray_right.xyz);
    var light = 1.0;
    for (var step = 0; step < STEPS; step++) {
        let reach = least * pow(1.2, f32(step));
        let clip = view.to_clip * vec4f(position + 1.2 * least * normal + reach * view.sun.xyz, 1.0);
        let there = (0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w) * size;
        if view.shadows == 0u || clip.w < NEAR || any(there < vec2f(0.0)) || any(there >= size) {
            break;
        }
        // Ground that is much nearer to the eye than the ray merely hides the ray, and does not block it.
        let behind = clip.w - NEAR / max(textureLoad(depths, vec2i(there), 0).r, 1e-20);
        light = min(
            light,
            1.0 - smoothstep(0.0, 0.25, (behind - 0.5 * least) / reach) * (1.0 - smoothstep(1.0, 1.6, behind / reach)),
        );
    }
    return light;
}

fn lit_ground(position: vec3f, place: vec3f, color: vec3f, shape: vec4f) -> vec3f {
    let up = normalize(place * view.radii.x / view.radii.xyz);
    let ray = normalize(position);
    var normal = normalize(shape.xyz);
    let steep = length(cross(normal, up)) / max(dot(normal, up), 0.05);
    let width = length(position) * length(view.ray_right.xyz);
    let in_textures = view.eye_in_textures.xyz + position;
    // Colours that users pick are brighter than any real ground.
    var albedo = 0.55 * select(color, vec3f(0.42, 0.38, 0.34), view.cover == CLAY);
    albedo = select(albedo, natural_color(shape.w, steep, up), view.cover == NATURAL);
    let shadow = sunlit(position, normal);
    let snow = smoothstep(0.3, 0.45, albedo.b);
    let finest = select(
        1e9, width / sqrt(max(abs(dot(ray, normal)), 0.1)), view.cover == NATURAL || view.cover == COLORS,
    );
    let living = saturate(3.0 * (1.0 - albedo.b / max(albedo.g, 1e-4)) - 0.4);
    let found = ground_texture(in_textures, normal, smoothstep(0.55, 0.95, steep), living, finest);
    albedo = mix(albedo, mix(albedo, vec3f(0.15, 0.14, 0.125), living), found.stone)
        * mix(found.tint, vec3f(1.0), 0.85 * snow);
    normal = normalize(normal - (1.0 - 0.85 * snow) * (found.slope - normal * dot(found.slope, normal)));
    // The planet's own shadow, for when there is no atmosphere to dim the sun.
    let sunlight = sunlight_at(place) * smoothstep(-0.08, 0.0, dot(up, view.sun.xyz));
    let bounced = sunlight * albedo * 0.5 * saturate(dot(up, view.sun.xyz)) * (1.0 - dot(normal, up));
    let ground = albedo
        * (
            sunlight * shadow * max(dot(normal, view.sun.xyz), 0.0) + skylight(up) * (0.55 + 0.45 * dot(normal, up))
                + bounced
        );
    if view.has_sea == 0u || shape.w > 0.0 {
        return ground;
    }

    let flat = sunlight * max(dot(up, view.sun.xyz), 0.0) + skylight(up);
    let slope = waves(in_textures, up, width / sqrt(max(abs(dot(ray, up)), 0.02)));
    let facing = normalize(up - slope + up * dot(slope, up));
    var mirrored = reflect(ray, facing);
    mirrored = normalize(mirrored + up * max(0.03 - dot(mirrored, up), 0.0));
    let shelf = exp(shape.w / 120.0);
    let body = mix(vec3f(0.002, 0.011, 0.034), vec3f(0.006, 0.046, 0.066), shelf) * flat;
    let bed = select(SAND * flat, ground, view.cover == COLORS);
    let fresnel = 0.02 + 0.6 * pow(1.0 - saturate(-dot(ray, facing)), 5.0);
    // Waves too small to draw spread the glint out.
    let sharp = mix(900.0, 70.0, smoothstep(-2.0, 5.0, log2(width)));
    let glint = sunlight * shadow * 0.002 * sharp * pow(max(dot(mirrored, view.sun.xyz), 0.0), sharp);
    let sea = mix(
        mix(body, bed, exp(shape.w * vec3f(0.45, 0.14, 0.10))),
        air_along(normalize(place), mirrored, 1e9, 5).glow,
        fresnel,
    ) + glint;
    // A mask or data shows through the sea, because the sea may be its subject.
    return mix(ground, sea, saturate(-shape.w / 0.05) * select(1.0, 0.55, view.cover == VALUES));
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(picture)) {
        return;
    }
    let pixel = vec2f(id.xy) + 0.5;
    let depth = textureLoad(depths, id.xy, 0).r;
    let ray = ray_through(pixel);
    let in_air = ray / view.radii.xyz;
    var reach = 1e9;
    var color = view.space.rgb + 40.0 * SUNLIGHT * smoothstep(0.99995, 0.99998, dot(normalize(ray), view.sun.xyz));
    if depth > 0.0 {
        reach = NEAR / depth * length(in_air * view.radii.x) / view.radii.x;
        let place = view.eye_in_air.xyz + in_air * (NEAR / depth);
        color = lit_ground(
            ray * (NEAR / depth), place, textureLoad(bare_colors, id.xy, 0).rgb, textureLoad(bare_shapes, id.xy, 0),
        );
    }
    // A coarse mesh sags kilometres below sea level. From orbit, the extra air in that gap would reveal its quads.
    let start = view.eye_in_air.xyz;
    let heading = normalize(in_air * view.radii.x);
    let under = 1.0 - dot(cross(start, heading), cross(start, heading));
    let is_over_sea = view.has_sea != 0u && depth > 0.0 && under > 0.0 && length(start) > TOP;
    let air = air_along(
        start, heading, select(reach, min(reach, -dot(start, heading) - sqrt(max(under, 0.0))), is_over_sea), 14,
    );
    // The glow in front of the ground is reduced, so that distant land keeps its form.
    let veil = select(1.0, mix(0.3, 1.0, 1.0 - air.clear.g), depth > 0.0);
    textureStore(picture, id.xy, exposed(color * air.clear + veil * air.glow, pixel));
}
