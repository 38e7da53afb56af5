// Bakes the textures of a level from the engine's fields. A field that the subject lacks is 0. Occlusion and shadows
// both search for the horizon, which is the steepest rise along a line, in steps that grow with the distance.

var written_heights: texture_storage_2d<r32float, write>;
// The same texture of the level before, or the mip level before.
var parent: texture_2d<f32>;
// The heights of the whole world. Those of the level before are `parent_heights`, as for a planet.
var whole_heights: texture_2d<f32>;

var land: texture_2d<f32>;
var red: texture_2d<f32>;
var green: texture_2d<f32>;
var blue: texture_2d<f32>;
var snow_mask: texture_2d<f32>;
var sand_mask: texture_2d<f32>;
var rock_mask: texture_2d<f32>;
var soil_mask: texture_2d<f32>;
var scree_mask: texture_2d<f32>;
var forest_mask: texture_2d<f32>;
var water_mask: texture_2d<f32>;
var water_depths: texture_2d<f32>;
var water_bearings: texture_2d<f32>;

// Half the angle, in radians, over which a shadow's edge fades.
const PENUMBRA = 0.035;
// The largest slope that is stored, since half floats end at 65,504.
const STEEPEST = 1000.0;
// The depth of water of which only a mask is known.
const USUAL_DEPTH = 1.5;
const WATER_COLOR = vec3f(0.028, 0.09, 0.125);

fn is_past_end(id: vec3u) -> bool {
    return any(id.xy >= textureDimensions(written));
}

// 1 in the middle of a window, and 0 along those sides at which the level before takes over.
fn own_share(sample: vec2f) -> f32 {
    let outside = max(level.inside.xy - sample, sample - level.inside.zw);
    return 1.0 - saturate(max(outside.x, outside.y) / (FADE * max(level.last.x, level.last.y)));
}

fn store_faded(texel: vec2u, sample: vec2f, own: vec4f) {
    var value = own;
    if own_share(sample) < 1.0 {
        let there = (level.to_parent.xy + level.to_parent.z * sample) / vec2f(textureDimensions(parent_heights) - 1u);
        let size = vec2f(textureDimensions(parent));
        value = mix(textureSampleLevel(parent, blend, (there * (size - 1.0) + 0.5) / size, 0.0), own, own_share(sample));
    }
    textureStore(written, texel, value);
}

// The depth of the water at a sample, and how much of that the terrain already includes.
fn water_at(at: vec2i) -> vec2f {
    if level.cover == FLOOD {
        return vec2f(max(value_of(cover_0, at) - THINNEST_FLOOD * level.cells * level.cell_m, 0.0), 0.0);
    }
    let depth = value_of(water_depths, at);
    let guess = USUAL_DEPTH * saturate(2.0 * value_of(water_mask, at) - 1.0);
    return select(vec2f(guess), depth * vec2f(1.0, f32(level.water_is_in_land)), depth > 0.0);
}

@compute @workgroup_size(8, 8)
fn bake_heights(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(written_heights)) {
        return;
    }
    let at = vec2i(id.xy);
    var height = value_of(land, at) + select(0.0, value_of(cover_0, at), level.cover == LAVA) - water_at(at).y;
    if own_share(vec2f(at)) < 1.0 {
        height = mix(value_at(parent_heights, level.to_parent.xy + level.to_parent.z * vec2f(at)), height, own_share(vec2f(at)));
    }
    textureStore(written_heights, at, vec4f(height));
}

// The ground at any sample of the level, in its window or beyond.
fn height_beyond(sample: vec2f) -> f32 {
    if all(sample >= vec2f(0.0)) && all(sample <= level.last) {
        return value_at(heights, sample);
    }
    return value_at(whole_heights, level.to_whole.xy + level.to_whole.z * sample);
}

fn rise_along(at: vec2i, step: vec2i) -> f32 {
    let before = max(at - step, vec2i(0));
    let after = min(at + step, vec2i(level.last));
    return (value_of(heights, after) - value_of(heights, before)) / (level.cell_m * length(vec2f(after - before)));
}

@compute @workgroup_size(8, 8)
fn bake_slopes(@builtin(global_invocation_id) id: vec3u) {
    if is_past_end(id) {
        return;
    }
    let at = vec2i(id.xy);
    let here = value_of(heights, at);
    var hidden = 0.0;
    var hollow = 0.0;
    for (var line = 0; line < 4; line++) {
        let way = round(heading(TURN * f32(line) / 8.0));
        var horizons = vec2f(0.0);
        for (var reach = 1.0; reach <= max(level.cells / 12.0, 1.0); reach *= 2.0) {
            let ends = vec2f(height_beyond(vec2f(at) + way * reach), height_beyond(vec2f(at) - way * reach));
            let rises = (ends - here) / (length(way) * reach * level.cell_m);
            horizons = max(horizons, rises);
            // Only nearby ground decides whether this is a gully or a spur.
            hollow += select(0.0, rises.x + rises.y, reach * level.cell_m < 150.0 || reach == 1.0);
        }
        hidden += dot(horizons * inverseSqrt(1.0 + min(horizons * horizons, vec2f(1e12))), vec2f(1.0 / 8.0));
    }
    let rises = clamp(vec2f(rise_along(at, vec2i(1, 0)), -rise_along(at, vec2i(0, 1))), vec2f(-STEEPEST), vec2f(STEEPEST));
    store_faded(id.xy, vec2f(at), vec4f(rises, saturate(1.0 - hidden), clamp(hollow / 4.0, -1.0, 1.0)));
}

@compute @workgroup_size(8, 8)
fn bake_sunlight(@builtin(global_invocation_id) id: vec3u) {
    if is_past_end(id) {
        return;
    }
    let start = vec2f(id.xy) / vec2f(textureDimensions(written) - 1u) * level.last;
    let across = max(length(view.sun.xy), 1e-6);
    let toward = view.sun.xy / across * vec2f(1.0, -1.0);
    let elevation = atan2(view.sun.z, across);
    let here = max(value_at(heights, start), level.sea_m);
    var horizon = tan(elevation - PENUMBRA);
    // The search stops where the horizon line clears the highest summit, since nothing further can raise it.
    for (var reach = 1.0; here + horizon * reach * level.cell_m < level.land_m.y; reach = max(reach + 1.0, reach * 1.06)) {
        let place = (start + toward * reach + level.origin) / level.cells;
        if any(place < vec2f(0.0)) || any(place > flat_world.extent) {
            break;
        }
        horizon = max(horizon, (height_beyond(start + toward * reach) - here) / (reach * level.cell_m));
    }
    store_faded(id.xy, start, vec4f(1.0 - smoothstep(elevation - PENUMBRA, elevation + PENUMBRA, atan(horizon))));
}

// A temperate landscape: darker plants in hollows, rock where it is steep and snow where it is high.
fn natural_ground(at: vec2i) -> Spot {
    let place = (vec2f(at) + level.origin) / level.cells;
    let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * place;
    let patches = 0.6 * mottle(turned * 23.0) + 0.5 * mottle(place * 90.0) + 0.45 * mottle(turned * 420.0);
    let shape = textureLoad(slopes, at, 0);
    let metres = value_of(heights, at);
    let steep = length(shape.xy);
    let hollow = shape.w;
    let alpine = smoothstep(1500.0, 2500.0, metres + 300.0 * patches);
    let high = (metres - level.land_m.x) / (level.land_m.y - level.land_m.x);
    let dry = saturate(0.25 + 0.55 * high - 1.3 * hollow + 0.45 * patches);
    var plants = mix(vec3f(0.052, 0.097, 0.032), vec3f(0.22, 0.2, 0.08), dry);
    plants = mix(plants, vec3f(0.115, 0.16, 0.052), 0.6 * (1.0 - smoothstep(0.03, 0.16, steep)));
    let snow_height = metres + 200.0 * patches + 120.0 * hollow - 450.0 * max(steep - 0.8, 0.0);
    let ashore = (metres - level.sea_m) / (level.cells * level.cell_m) + 2e-4 * patches;
    let shares = stacked_mix(vec4f(
        smoothstep(2150.0, 2400.0, snow_height) * f32(level.cover <= LAVA),
        (1.0 - smoothstep(1e-4, 5e-4, ashore)) * (1.0 - smoothstep(0.3, 0.6, steep)),
        smoothstep(0.60, 1.05, steep - 0.25 * hollow + 0.3 * patches + 0.25 * alpine),
        0.8 * alpine,
    ));
    var spot = dry_spot(usual_color(shares, plants) * (1.0 + shares.z * (0.45 * patches - 0.4 * hollow + 0.15)), vec3f(0.0), GROUND);
    spot.mix = shares;
    return spot;
}

fn draped_color(at: vec2i) -> vec3f {
    let planes = vec3f(value_of(red, at), value_of(green, at), value_of(blue, at));
    let share = (planes.r - level.drape_scale.x) / (level.drape_scale.y - level.drape_scale.x);
    let step = ramp_step(pow(max(share, 1e-20), level.drape_exponent));
    let scaled = mix(level.drape_ramp[i32(step.x)].rgb, level.drape_ramp[i32(step.y)].rgb, step.z);
    return select(scaled, saturate(planes), level.drape_is_color != 0u);
}

@compute @workgroup_size(8, 8)
fn bake_colors(@builtin(global_invocation_id) id: vec3u) {
    if !is_past_end(id) {
        let at = vec2i(id.xy);
        let color = select(natural_ground(at).color, draped_color(at), level.has_drape != 0u);
        store_faded(id.xy, vec2f(at), vec4f(color, saturate(value_of(forest_mask, at))));
    }
}

@compute @workgroup_size(8, 8)
fn bake_mixes(@builtin(global_invocation_id) id: vec3u) {
    if is_past_end(id) {
        return;
    }
    let at = vec2i(id.xy);
    let loose = value_of(soil_mask, at) + value_of(scree_mask, at);
    let masks = vec4f(value_of(snow_mask, at), value_of(sand_mask, at), value_of(rock_mask, at), loose);
    var shares = select(saturate(masks), stacked_mix(masks), level.masks_are_stacked != 0u);
    if level.has_drape == 0u {
        shares = natural_ground(at).mix;
    } else if level.has_masks == 0u {
        shares = guessed_mix(draped_color(at), length(textureLoad(slopes, at, 0).xy));
    }
    store_faded(id.xy, vec2f(at), shares);
}

fn current_at(at: vec2i) -> vec2f {
    if level.cover == FLOOD {
        return vec2f(value_of(cover_1, at), value_of(cover_2, at));
    }
    // Still water has the bearing 0. A river runs faster where its bed falls.
    let bearing = radians(value_of(water_bearings, at));
    let way = vec2f(sin(bearing), cos(bearing)) * f32(bearing != 0.0);
    let step = 2.0 * way * vec2f(1.0, -1.0);
    let fall = (value_at(heights, vec2f(at) - step) - value_at(heights, vec2f(at) + step)) / (4.0 * level.cell_m);
    return way * (0.7 + 14.0 * max(fall, 0.0));
}

// The water's level goes on for one sample under each bank, so the shore is where the ground passes through it.
@compute @workgroup_size(8, 8)
fn bake_waters(@builtin(global_invocation_id) id: vec3u) {
    if is_past_end(id) {
        return;
    }
    let at = vec2i(id.xy);
    var sums = vec3f(0.0);
    var current = vec2f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let near = clamp(at + vec2i(tap % 3, tap / 3) - 1, vec2i(0), vec2i(level.last));
        let depth = water_at(near).x;
        if depth > 0.0 {
            sums += vec3f(1.0, depth, value_of(heights, near) - value_of(heights, at) + depth);
            current += current_at(near);
        }
    }
    current /= max(sums.x, 1.0);
    let bank = select(-3.0, min(sums.z, -0.25 * sums.y) / sums.x, sums.x > 0.0);
    let depth = water_at(at).x;
    let found = vec2f(clamp(select(bank, depth, depth > 0.0), -6e4, 6e4), f32(depth > 0.0));
    store_faded(id.xy, vec2f(at), vec4f(found, current * min(FASTEST / max(length(current), 1e-6), 1.0)));
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    if !is_past_end(id) {
        textureStore(written, id.xy, textureSampleLevel(parent, blend, (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(written)), 0.0));
    }
}
