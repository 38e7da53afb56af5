// Adds water, the sky and the air to the lit picture, and exposes it.

// Thin clouds lie this high, in planet radii.
const CLOUD_HEIGHT = 1.0 / 1600.0;

fn with_clouds(sky: vec3f, ray: vec3f) -> vec3f {
    let rise = dot(ray, normalize(view.eye_in_air));
    let is_below = 1.0 - smoothstep(0.7, 1.0, (length(view.eye_in_air) - 1.0) / CLOUD_HEIGHT);
    let overhead = ray / (max(rise, 0.0) + 0.08);
    let point = vec2f(dot(overhead, vec3f(0.05, 0.035, 0.02)), dot(overhead, vec3f(-0.06, 0.09, 0.05)));
    let noise = textureSampleLevel(swatches, tiling, point, MOTTLE, 0.0).z
        + textureSampleLevel(swatches, tiling, 0.23 * point.yx, MOTTLE, 0.0).w;
    let cover = smoothstep(0.05, 1.3, noise) * smoothstep(0.0, 0.15, rise) * is_below * min(view.haze / 0.2, 1.0);
    return mix(sky, 0.42 * sunlight_at(view.eye_in_air) + 0.5 * sky, 0.8 * cover);
}

// Beyond a flat world with no sea is the table that it stands on. From among the hills, that is lost in mist.
fn behind_flat(ray: vec3f) -> vec3f {
    // There the sky begins about where the land ends, and not at eye level.
    let dip = flat_world.mist * min((flat_world.eye_m - flat_world.base_m) / flat_world.span_m, 0.25) * f32(view.has_sea == 0u);
    let lifted = normalize(ray + vec3f(0.0, 0.0, dip));
    let sky = with_clouds(sky_from(view.eye_in_air, lifted, STEPS), lifted);
    if ray.z >= 0.0 {
        return sky;
    }
    // Straight down, every bearing must have the same colour.
    let mist = mix(sky, sky_from(view.eye_in_air, vec3f(1.0, 0.0, 0.0), 4), smoothstep(0.4, 0.9, -ray.z));
    let place = place_of(ray * (flat_world.base_m - flat_world.eye_m) / ray.z);
    let beyond = distance(place, clamp(place, vec2f(0.0), flat_world.extent));
    let table = vec3f(0.035, 0.042, 0.052) * (1.0 - 0.7 * exp(-beyond * 30.0));
    return mix(table, mist, max(1.0 - smoothstep(-0.05, 0.3, -ray.z), max(flat_world.mist, f32(view.has_sea))));
}

fn backdrop(ray: vec3f) -> vec3f {
    let sun = 40.0 * SUNLIGHT * smoothstep(0.99995, 0.99998, dot(ray, view.sun));
    if view.on_planet == 0u {
        return behind_flat(ray) + sun * sunlight_at(view.eye_in_air) / SUNLIGHT;
    }
    let air = air_along(view.eye_in_air, normalize(ray * view.radii.x / view.radii), 1e9, 14);
    return with_clouds((view.space + sun) * air.clear + air.glow, ray);
}

// A colour at a position, as the eye sees it.
fn through_air(color: vec3f, position: vec3f) -> vec3f {
    let start = view.eye_in_air;
    let way = normalize(position * view.radii.x / view.radii);
    var reach = length(position * view.radii.x / view.radii) / view.radii.x;
    // A coarse mesh sags kilometres below sea level. From orbit, the extra air in that gap would reveal its quads.
    let under = 1.0 - dot(cross(start, way), cross(start, way));
    if view.has_sea != 0u && under > 0.0 && length(start) > TOP {
        reach = min(reach, -dot(start, way) - sqrt(under));
    }
    // A flat world has its sky even with no haze, but then nothing veils the land.
    let clarity = select(min(view.haze / 0.3, 1.0), 1.0, view.on_planet != 0u);
    let air = air_along(start, way, reach * clarity, select(4, 14, view.on_planet != 0u));
    // The glow in front of the ground is reduced, so that distant land keeps its form.
    return color * air.clear + mix(0.4, 1.0, 1.0 - air.clear.g) * air.glow;
}

@compute @workgroup_size(8, 8)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2f(id.xy) + 0.5;
    if pixel.x < view.columns.x || pixel.x > view.columns.y || pixel.y > view.pixels.y {
        return;
    }
    let ray = ray_through(pixel);
    var color: vec3f;
    if is_sky(id.xy) {
        color = backdrop(normalize(ray));
    } else {
        let position = ray * distance_at(pixel);
        let spot = spot_at(id.xy);
        let ground = textureLoad(lit, id.xy, 0);
        color = ground.rgb;
        if spot.wet > 0.0 {
            color = with_water(ground, position, spot, dither(pixel));
        }
        color = through_air(color, position);
        if view.on_planet == 0u && spot.finish != LEAF && spot.normal.z > 0.0 {
            // Ground that is seen at a slant needs a wider line, or it would break up.
            let slant = clamp(-dot(normalize(position), spot.normal), 0.1, 1.0);
            let line = line_at(place_of(position), pixel_width(position) * pow(slant, -0.6));
            color = mix(color, 1.5 * line.rgb, line.a);
        }
    }
    textureStore(written, id.xy, vec4f(exposed(color), 1.0));
}
