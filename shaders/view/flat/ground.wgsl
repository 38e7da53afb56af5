// Draws the patches of a flat world. Each pixel takes its slope from the baked textures, so a coarse patch is shaded
// as sharply as a fine one.

// The open sea reaches this many times the world's longer side beyond it.
const SEA_REACH = 300.0;
// The tip of the funnel under the world lies this fraction of that side below the sea.
const FUNNEL_DEPTH = 0.05;

struct OnGround {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(perspective, centroid) sample: vec2f,
    // How far the ground as it is drawn lies above the bilinear ground.
    @location(1) smoothing: f32,
    // Non-zero on the sides of the terrain block, where it points outwards.
    @location(2) @interpolate(perspective, centroid) outward: vec2f,
}

fn shows_inland_water() -> bool {
    return level.has_water != 0u && flat_world.shows_water != 0u;
}

// `square` is the place of the patch's first vertex, and the side of its quads. A further ring of vertices hangs down
// as a skirt, which hides the cracks between patches.
@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, @location(0) square: vec3f) -> OnGround {
    let corner = vec2i(i32(index) % (QUADS + 3), i32(index) / (QUADS + 3)) - 1;
    let kept = clamp(corner, vec2i(0), vec2i(QUADS));
    let place = min(square.xy + vec2f(kept) * square.z, flat_world.extent);
    let sample = sample_at(place);
    let bilinear = value_at(heights, sample);
    var ground = bilinear;
    if square.z * level.cells < 0.9 {
        ground = smooth_height(sample);
    }
    var height = max(ground, flat_world.base_m);
    if shows_inland_water() {
        let water = look_up_finest(waters, sample);
        height = select(height, max(height, bilinear + water.x), water.y > 0.0);
    }
    let skirt = corner - kept;
    let on_edge = ((skirt < vec2i(0)) & (place == vec2f(0.0))) | ((skirt > vec2i(0)) & (place == flat_world.extent));
    if any(on_edge) {
        height = flat_world.base_m;
    } else if any(skirt != vec2i(0)) {
        height = max(height - 6.0 * square.z * flat_world.span_m - level.cell_m, flat_world.base_m);
    }
    let outward = select(vec2f(0.0), vec2f(skirt) * vec2f(1.0, -1.0), on_edge);
    return OnGround(view.to_clip * vec4f(position_of(place, height), 1.0), sample, ground - bilinear, outward);
}

// The factor by which contour lines darken a colour. Every fifth line is heavier, and lines that are too dense to tell
// apart fade out.
fn contour_shade(metres: f32) -> f32 {
    let lines = metres / flat_world.contour_m;
    let pixel = max(length(vec2f(dpdx(lines), dpdy(lines))), 1e-9);
    let heavy = abs(fract(round(lines) / 5.0 + 0.5) - 0.5) < 0.1;
    let cover = saturate(select(0.85, 1.25, heavy) - abs(lines - round(lines)) / pixel);
    return 1.0 - 0.62 * cover * (1.0 - smoothstep(0.2, 0.5, pixel)) * step(1e-6, pixel);
}

fn height_tint(metres: f32) -> vec3f {
    let step = ramp_step((metres - view.land_m.x) / (view.land_m.y - view.land_m.x));
    return mix(view.height_ramp[i32(step.x)].rgb, view.height_ramp[i32(step.y)].rgb, step.z);
}

fn with_inland_water(ground: Spot, sample: vec2f, smoothing: f32) -> Spot {
    var spot = ground;
    let water = look_up(waters, sample);
    let depth = water.x - smoothing;
    // From afar a river is narrower than a pixel, and only its share of the pixel is known.
    let is_far = smoothstep(0.3, 1.0, length(fwidth(sample)));
    spot.wet = mix(saturate(depth / max(fwidth(depth), 1e-3)) * f32(water.y > 0.0), water.y, is_far);
    spot.depth = select(depth, max(depth, USUAL_DEPTH * is_far), spot.wet > 0.0);
    spot.inland = max(saturate(2.0 * water.y), spot.wet);
    spot.flow = water.zw;
    if level.water_is_painted == 0u {
        spot.color = mix(spot.color, WATER_COLOR, spot.wet);
    }
    return spot;
}

// The land at a sample, for both the 3D view and the map.
fn ground_spot(sample: vec2f, smoothing: f32) -> Spot {
    let metres = value_at(heights, sample) + smoothing;
    let shape = look_up(slopes, sample);
    var spot = dry_spot(CLAY_COLOR, normalize(vec3f(-shape.xy, 1.0)), PLAIN);
    spot.open = shape.z;
    spot.blur = blur_of(1.0 / length(dpdx(sample)));
    if level.has_drape != 0u || view.surface == NATURAL {
        spot.finish = select(GROUND, VALUES, level.has_drape != level.drape_is_color);
        // On a cliff, one sample's colour would run down the whole face. It is therefore taken from further along.
        var shifted = sample;
        let sheer = smoothstep(1.0, 2.0, length(shape.xy)) * f32(spot.finish == GROUND);
        if sheer > 0.0 {
            let point = vec2f(dot(sample, vec2f(0.011, 0.007)), metres / level.cell_m / 30.0);
            let noise = textureSampleLevel(swatches, tiling, point, MOTTLE, 1.0).z;
            shifted += 2.0 * sheer * noise * normalize(shape.yx);
            spot.normal = normalize(vec3f(-look_up_finest(slopes, shifted).xy - shape.xy, 2.0));
        }
        let color = look_up(colors, shifted);
        spot.color = color.rgb;
        spot.forest = color.a;
        spot.mix = look_up(mixes, shifted);
    } else if view.surface == HEIGHTS {
        spot.color = height_tint(metres);
    }
    if shows_inland_water() {
        spot = with_inland_water(spot, sample, smoothing);
    }
    if level.cover != 0u {
        spot = covered(spot, sample);
    }
    if flat_world.contour_m > 0.0 {
        spot.color *= contour_shade(metres);
    }
    if view.has_sea != 0u {
        let depth = flat_world.base_m - metres;
        let wet = saturate(depth / max(fwidth(depth), 1e-6) + 0.5);
        spot.inland *= 1.0 - smoothstep(0.0, 2.0, depth);
        spot.depth = max(spot.depth, depth);
        spot.wet = max(spot.wet, wet);
    }
    return spot;
}

@fragment
fn ground_fragment(ground: OnGround) -> Stored {
    var spot = ground_spot(ground.sample, ground.smoothing);
    if view.shadows != 0u {
        spot.sunlit = look_up(sunlight_map, ground.sample).r;
    }
    if any(ground.outward != vec2f(0.0)) {
        spot = dry_spot(vec3f(0.21, 0.17, 0.137), vec3f(normalize(ground.outward), 0.0), PLAIN);
    }
    return stored(spot, ground.pixel);
}

// The open sea is a ring of four quads around the world. Four more form a funnel under the world. That shows only
// through the cracks between patches at sea, whose skirts have no height.
@vertex
fn sea_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let step = (vec2u(0x16u, 0x34u) >> vec2u(index % 6u)) & vec2u(1u);
    let number = (index / 6u + step.x) % 4u;
    let corner = vec2f(f32(number == 1u || number == 2u), f32(number >= 2u));
    var place = corner * flat_world.extent + (2.0 * corner - 1.0) * SEA_REACH * f32(step.y);
    var height = flat_world.base_m;
    if index >= 24u && step.y == 1u {
        place = 0.5 * flat_world.extent;
        height -= FUNNEL_DEPTH * flat_world.span_m;
    }
    return view.to_clip * vec4f(position_of(place, height), 1.0);
}

// The sea bed continues from the world's edge, and gets deeper. Where land is cut off, the sea is deep at once.
@fragment
fn sea_fragment(@builtin(position) pixel: vec4f) -> Stored {
    let ray = ray_through(pixel.xy);
    let place = place_of(ray * (flat_world.base_m - flat_world.eye_m) / min(ray.z, -1e-6));
    let nearest = clamp(place, vec2f(0.0), flat_world.extent);
    let beyond = distance(place, nearest);
    var spot = dry_spot(look_up_finest(colors, sample_at(nearest)).rgb, vec3f(0.0, 0.0, 1.0), PLAIN);
    let depth = flat_world.base_m - value_at(heights, sample_at(nearest));
    spot.depth = max(depth, min(-4.0 * depth, 30.0)) + beyond * (0.05 + 2.0 * beyond) * flat_world.span_m;
    spot.wet = 1.0;
    return stored(spot, pixel);
}
