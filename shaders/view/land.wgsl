// The land in 3D. A patch's vertices take their heights from the field, and each pixel takes its
// slope from the baked surface, so a coarse patch is shaded as sharply as a fine one.

const SAND = vec3f(0.32, 0.29, 0.19);

struct Ground {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(perspective, centroid) sample: vec2f,
    @location(1) height: f32,
    // Non-zero on the sides of the terrain block, where it points outwards.
    @location(2) @interpolate(perspective, centroid) outward: vec2f,
}

@vertex
fn patch_vertex(@builtin(vertex_index) index: u32, @location(0) tile: vec3u) -> Ground {
    let corner = vec2i(i32(index) % (QUADS + 3), i32(index) / (QUADS + 3)) - 1;
    let kept = clamp(corner, vec2i(0), vec2i(QUADS));
    let sample = min(vec2i(tile.xy) + kept * i32(tile.z), vec2i(view.last));
    let skirt = corner - kept;
    let on_edge = ((skirt < vec2i(0)) & (sample == vec2i(0))) | ((skirt > vec2i(0)) & (sample == vec2i(view.last)));
    var height = max(height_of(sample), view.base);
    if any(on_edge) {
        height = view.base;
    } else if any(skirt != vec2i(0)) {
        height = max(height - 6.0 * f32(tile.z) / view.cells, view.base);
    }
    let outward = select(vec2f(0.0), vec2f(skirt) * vec2f(1.0, -1.0), on_edge);
    return Ground(view.to_clip * vec4f(place_at(vec2f(sample)), height, 1.0), vec2f(sample), height, outward);
}

// Smooth noise with mean 0, which fades out before it would alias.
fn mottle(point: vec2f) -> f32 {
    let first = floor(point);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), point - first);
    let north = mix(grain(first), grain(first + vec2f(1.0, 0.0)), share.x);
    let value = mix(north, mix(grain(first + vec2f(0.0, 1.0)), grain(first + 1.0), share.x), share.y);
    return (value - 0.5) * (1.0 - smoothstep(0.3, 1.0, length(fwidth(point))));
}

// A temperate landscape: woods in hollows, grass on spurs, rock where it is steep and snow where it is high.
fn natural_color(place: vec2f, metres: f32, shape: vec4f) -> vec3f {
    let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * place;
    let patches = 0.6 * mottle(turned * 23.0) + 0.5 * mottle(place * 90.0) + 0.45 * mottle(turned * 420.0);
    let steep = length(shape.xy);
    let hollow = shape.w;
    let alpine = smoothstep(1500.0, 2500.0, metres + 300.0 * patches);
    let dry = saturate(0.25 + 0.55 * share_of_relief(metres) - 1.3 * hollow + 0.45 * patches);
    var color = mix(vec3f(0.032, 0.060, 0.020), vec3f(0.135, 0.125, 0.050), dry);
    color = mix(color, vec3f(0.072, 0.100, 0.032), 0.6 * (1.0 - smoothstep(0.03, 0.16, steep)));
    color = mix(color, vec3f(0.16, 0.14, 0.10), 0.8 * alpine);
    let beds = mottle(vec2f(metres / view.span_m * 520.0 + 2.0 * patches, dot(place, vec2f(30.0, 19.0))));
    let rock = mix(
        vec3f(0.095, 0.082, 0.066),
        vec3f(0.20, 0.185, 0.155),
        saturate(0.5 + 0.7 * patches + 0.4 * beds - 0.6 * hollow),
    );
    color = mix(color, rock, smoothstep(0.60, 1.05, steep - 0.25 * hollow + 0.3 * patches + 0.25 * alpine));
    let snow_height = metres + 200.0 * patches + 120.0 * hollow - 450.0 * max(steep - 0.8, 0.0);
    color = mix(color, vec3f(0.80, 0.83, 0.88), smoothstep(2150.0, 2400.0, snow_height) * f32(view.cover <= LAVA));
    let shore = 1.0 - smoothstep(1e-4, 5e-4, metres / view.span_m - view.base + 2e-4 * patches);
    return mix(color, SAND, f32(view.has_sea) * shore * (1.0 - smoothstep(0.3, 0.6, steep)));
}

@fragment
fn land(ground: Ground) -> @location(0) vec4f {
    let position = vec3f(place_at(ground.sample), ground.height);
    let height = height_at(ground.sample);
    let metres = height * view.span_m;
    let shape = look_up(surface, ground.sample);
    var sunlit = 1.0;
    if view.shadows != 0u {
        sunlit = look_up(light, ground.sample).r;
    }
    var albedo: vec3f;
    if view.natural != 0u && view.has_drape == 0u {
        albedo = natural_color(position.xy, metres, shape);
    } else {
        // Colours that users pick are brighter than any real ground.
        albedo = 0.62 * plain_color(ground.sample, metres);
    }
    var material = Material(albedo, vec3f(0.0), 0.0);
    if view.cover != 0u {
        material = covered(albedo, ground.sample, shape);
    }
    var color = material.albedo * contour_shade(metres) * lighting(normalize(vec3f(-shape.xy, 1.0)), sunlit, shape.z)
        + material.glow;
    color = mix(color, sky(vec3f(0.0, 0.7, 0.3)), material.gloss);
    let depth = view.base - height;
    let shoreline = saturate(depth / max(fwidth(depth), 1e-12) + 0.5);
    if view.has_sea != 0u {
        let bed = select(SAND, albedo, view.drape_is_color != 0u)
            * lighting(normalize(vec3f(-shape.xy, 1.0)), sunlit, 1.0);
        // A mask or data shows through the sea, because the sea may be its subject.
        let share = shoreline * select(1.0, 0.55, view.has_drape != view.drape_is_color);
        color = mix(color, water(position, max(depth, 0.0), bed + material.glow, sunlit), share);
    }
    if any(ground.outward != vec2f(0.0)) {
        let beds = 0.94 + 0.06 * sin(ground.height * 900.0);
        color = vec3f(0.13, 0.105, 0.085) * beds * lighting(vec3f(normalize(ground.outward), 0.0), 1.0, 1.0);
    }
    return exposed(through_haze(color, position), ground.pixel.xy);
}
