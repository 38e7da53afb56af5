// Gives each pixel of the G-buffer its texture, and lights it. Water comes later, so this is its bed.

const RIVER_BED = vec3f(0.2, 0.175, 0.125);

fn sunlight_on(position: vec3f) -> vec3f {
    // The last factor is a planet's own shadow, for when there is no air to dim the sun.
    return sunlight_at(in_air(position)) * smoothstep(-0.08, 0.0, dot(up_at(position), view.sun));
}

// The light on a surface that sees the fraction `sunlit` of the sun and the fraction `open` of the sky.
fn lighting(position: vec3f, normal: vec3f, sunlit: f32, open: f32) -> vec3f {
    let up = up_at(position);
    let sunlight = sunlight_on(position);
    // Sunlit slopes light the slopes that face them, which keeps shapes readable in the shade.
    let level_sun = view.sun - up * dot(view.sun, up);
    let bounced = sunlight * vec3f(0.09, 0.085, 0.065) * saturate(0.3 - dot(normal, level_sun));
    let from_sky = skylight(up) * (0.55 + 0.45 * dot(normal, up));
    return sunlight * max(dot(normal, view.sun), 0.0) * sunlit + (from_sky + bounced) * open * open;
}

// Under water and on its banks, the ground is gravel, and is darker for being wet.
fn with_shore(given: Spot, noise: vec2f) -> Spot {
    var spot = given;
    let gravel = smoothstep(0.05, 0.35, given.inland * exp(0.8 * noise.x * given.blur));
    spot.color = mix(spot.color, RIVER_BED, gravel);
    spot.mix = mix(spot.mix, vec4f(0.0, 0.0, 0.0, 1.0), gravel);
    spot.color *= 1.0 - 0.3 * smoothstep(-0.3, -0.1, given.depth + 0.06 * noise.y) * given.blur;
    return spot;
}

@compute @workgroup_size(8, 8)
fn light(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2f(id.xy) + 0.5;
    if any(pixel > view.pixels) || is_sky(id.xy) {
        return;
    }
    let position = ray_through(pixel) * distance_at(pixel);
    let bare = spot_at(id.xy);
    let noise = dither(pixel);
    var spot = bare;
    if spot.finish == GROUND {
        // Light bends at the water's surface, so the bed is seen further on and further down.
        let sunk = clamp(spot.depth, 0.0, 6.0) * spot.wet * (0.8 * normalize(position) - 0.4 * up_at(position));
        var foot = footprint(position, spot.normal);
        foot.point += sunk;
        let patches = ragged(foot);
        spot = textured(with_road(with_shore(spot, patches), position, patches), position, foot, patches);
    }
    var sunlit = 1.0;
    if view.shadows != 0u {
        sunlit = bare.sunlit * past_figure(position) * past_props(position, spot.finish == LEAF, noise);
        if view.on_planet != 0u {
            sunlit *= past_picture(position, bare.normal);
        }
    }
    let open = spot.open * sqrt(nearby_sky(pixel, position, bare.normal, noise));
    // Bumps cannot catch the sun on ground that faces away from it.
    let direct = select(sunlit * smoothstep(-0.15, 0.05, dot(bare.normal, view.sun)), sunlit, spot.finish == LEAF);
    var light = lighting(position, spot.normal, direct, open);
    if spot.finish == LEAF {
        light += sunlight_on(position) * vec3f(0.24, 0.27, 0.1) * sunlit * open;
    }
    textureStore(written, id.xy, vec4f(ALBEDO * spot.color * light + glow_color(spot.glow), sunlit));
}
