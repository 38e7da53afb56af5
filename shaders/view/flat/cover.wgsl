// Draws the flood, lava, sand or snow that a simulation puts on the land. The four channels of this cover are:
//
//     flood         depth, velocity east, velocity north, sediment
//     lava          depth, temperature, age, plants
//     sand, snow    depth

const FLOOD = 1u;
const LAVA = 2u;
const DUNES = 3u;
// Water that is thinner than this fraction of the world's longer side is not drawn.
const THINNEST_FLOOD = 1.5e-5;
// The number of flow arrows across the world's longer side.
const ARROWS = 44.0;

var cover_0: texture_2d<f32>;
var cover_1: texture_2d<f32>;
var cover_2: texture_2d<f32>;
var cover_3: texture_2d<f32>;
var covers: texture_2d<f32>;

// Rescales the cover to suit half floats. Lengths become thousandths of a span, and speeds become multiples of the
// speed of waves in water that deep.
@compute @workgroup_size(8, 8)
fn bake_covers(@builtin(global_invocation_id) id: vec3u) {
    if is_past_end(id) {
        return;
    }
    let at = vec2i(id.xy);
    let planes = vec4f(value_of(cover_0, at), value_of(cover_1, at), value_of(cover_2, at), value_of(cover_3, at));
    let unit = level.cells * level.cell_m / 1000.0;
    let units = select(vec4f(unit, 1.0, 1.0, 1.0), vec4f(unit, vec2f(sqrt(9.81 * unit)), unit), level.cover == FLOOD);
    store_faded(id.xy, vec2f(at), clamp(planes / units, vec4f(-6e4), vec4f(6e4)));
}

// Noise that fades out before it would alias.
fn speckle(point: vec2f) -> f32 {
    return mottle(point) * (1.0 - smoothstep(0.3, 1.0, length(fwidth(point))));
}

// 1 on an arrow and -1 on its outline. Each cell of a lattice has one arrow, whose length shows the speed at its
// centre.
fn arrow(sample: vec2f) -> f32 {
    let spacing = max(level.cells / ARROWS, 1.0);
    let centre = (floor(sample / spacing) + 0.5) * spacing;
    let current = textureSampleLevel(
        covers, blend, (centre + 0.5) / (level.last + 1.0), max(log2(spacing) - 1.0, 0.0),
    ).yz;
    let heading = current * vec2f(1.0, -1.0) / max(length(current), 1e-6);
    let reach = 0.44 * saturate(0.35 + 2.0 * sqrt(length(current)) / 1.5);
    let offset = (sample - centre) / spacing;
    let local = vec2f(dot(offset, heading), abs(dot(offset, heading.yx * vec2f(1.0, -1.0))));
    let shaft = max(local.y - 0.025, abs(local.x + 0.05) - reach + 0.05);
    let head = max(0.9 * local.y - 0.45 * (reach - local.x), reach - 0.26 - local.x);
    let away = min(shaft, head) / max(length(fwidth(sample)) / spacing * 0.7, 1e-4);
    return (2.0 * saturate(0.5 - away) - saturate(1.5 - away)) * f32(length(current) > 1e-3);
}

fn with_lava(ground: Spot, channels: vec4f, place: vec2f) -> Spot {
    let grain = speckle(place * 260.0) + 0.7 * speckle(place.yx * 640.0);
    // Basalt is black when it solidifies, and rusts with age.
    let bare = mix(vec3f(0.026, 0.024, 0.026), vec3f(0.12, 0.077, 0.052), smoothstep(0.0, 0.25, channels.z))
        * (1.0 + 0.5 * grain);
    // Old ground without plants is a shore or a sea bed, and keeps the land's own colour.
    let grown = max(
        smoothstep(0.15, 0.9, channels.w + 0.25 * grain * min(4.0 * channels.w, 1.0)), smoothstep(0.1, 0.2, channels.z),
    );
    // A crust hides the melt except at its cracks, and hides more as it cools.
    let bright = saturate((channels.y - 880.0) / 200.0);
    let plate = abs(grain) + 0.16 * smoothstep(0.2, 0.8, length(fwidth(place * 260.0))) + 0.2 * speckle(place * 70.0);
    let open = smoothstep(0.0, 0.7, 0.17 + 0.3 * pow(bright, 16.0) + 0.2 * bright - 1.1 * plate)
        * smoothstep(0.0, 0.05, channels.x);
    var spot = laid_over(ground, bare, vec4f(0.0, 0.0, 1.0, 0.0), 1.0 - grown);
    spot.glow = sqrt((0.5 + 0.5 * bright * bright * open) * (open + 0.025 * smoothstep(500.0, 900.0, channels.y)));
    return spot;
}

fn laid_over(ground: Spot, color: vec3f, shares: vec4f, cover: f32) -> Spot {
    var spot = ground;
    spot.color = mix(ground.color, color, cover);
    spot.mix = mix(ground.mix, shares, cover);
    return spot;
}

fn covered(ground: Spot, sample: vec2f) -> Spot {
    let channels = look_up(covers, sample);
    let place = (sample + level.origin) / level.cells;
    if level.has_drape != 0u {
        let mark = arrow(sample);
        return laid_over(ground, vec3f(max(mark, 0.0)), ground.mix, abs(mark));
    }
    if level.cover == FLOOD {
        let mud = smoothstep(0.3, 6.0, channels.w / max(channels.x, 1e-3));
        return laid_over(ground, vec3f(0.4, 0.38, 0.27), ground.mix, 0.5 * mud * ground.inland);
    }
    if level.cover == LAVA {
        return with_lava(ground, channels, place);
    }
    let grain = speckle(place * 300.0) + speckle(place * 40.0);
    if level.cover == DUNES {
        // In a dune field, the ground between the dunes is desert pavement.
        let pavement = vec3f(0.24, 0.16, 0.105) * (1.0 + 0.25 * grain);
        let between = laid_over(ground, pavement, vec4f(0.0, 0.0, 0.0, 1.0), f32(ground.finish == GROUND));
        return laid_over(between, vec3f(0.71, 0.435, 0.2), vec4f(0.0, 1.0, 0.0, 0.0), smoothstep(0.0, 0.12, channels.x));
    }
    let lying = smoothstep(0.0, 1.0, sqrt(saturate(12.0 * channels.x * (1.0 + 1.2 * grain))));
    return laid_over(ground, vec3f(0.93, 0.95, 0.98), vec4f(1.0, 0.0, 0.0, 0.0), lying);
}
