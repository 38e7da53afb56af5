// Draws the water, lava, sand or snow that a node puts on the land. The four channels of this cover are:
//
//     water         depth, velocity east, velocity north, sediment
//     lava          depth, temperature, age, plants
//     sand, snow    depth

const WATER = 1u;
const LAVA = 2u;
const DUNES = 3u;
// The number of flow arrows across the world's longer side.
const ARROWS = 44.0;

@group(0) @binding(12) var depths: texture_2d<f32>;
@group(0) @binding(13) var cover: texture_2d<f32>;

// Rescales the cover to suit half floats. Lengths become thousandths of a span, and speeds become multiples of the
// speed of waves in water that deep.
@compute @workgroup_size(8, 8)
fn bake_cover(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(baked)) {
        return;
    }
    let planes = vec4f(
        textureLoad(red, id.xy, 0).r, textureLoad(green, id.xy, 0).r,
        textureLoad(blue, id.xy, 0).r, textureLoad(alpha, id.xy, 0).r,
    );
    let unit = view.span_m / 1000.0;
    let units = select(vec4f(unit, 1.0, 1.0, 1.0), vec4f(unit, vec2f(sqrt(9.81 * unit)), unit), view.cover == WATER);
    textureStore(baked, id.xy, clamp(planes / units, vec4f(-6e4), vec4f(6e4)));
}

// A surface's colour, the light that it emits, and the fraction of the sky that it reflects.
struct Material { albedo: vec3f, glow: vec3f, gloss: f32 }

// 1 on an arrow and -1 on its outline. Each cell of a lattice has one arrow, whose length shows the speed at its
// centre.
fn arrow(sample: vec2f) -> f32 {
    let spacing = max(view.cells / ARROWS, 1.0);
    let centre = (floor(sample / spacing) + 0.5) * spacing;
    let current = textureSampleLevel(
        cover, blend, (centre + 0.5) / (view.last + 1.0), max(log2(spacing) - 1.0, 0.0),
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

fn with_water(ground: vec3f, channels: vec4f, place: vec2f) -> Material {
    let wet = smoothstep(0.008, 0.035, channels.x);
    let mud = smoothstep(0.3, 6.0, channels.w / max(channels.x, 1e-3));
    var body = mix(vec3f(0.05, 0.15, 0.20), vec3f(0.008, 0.045, 0.09), 1.0 - exp(-1.5 * channels.x));
    body = mix(body, vec3f(0.13, 0.15, 0.13), 0.5 * mud);
    let foam = smoothstep(0.55, 1.1, length(channels.yz) + 0.3 * mottle(place * 700.0));
    return Material(mix(ground, mix(body, vec3f(0.55, 0.6, 0.62), 0.7 * foam), wet), vec3f(0.0), 0.1 * wet);
}

fn with_lava(ground: vec3f, channels: vec4f, place: vec2f) -> Material {
    let grain = mottle(place * 260.0) + 0.7 * mottle(place.yx * 640.0);
    // Basalt is black when it solidifies, and rusts with age.
    let bare = mix(vec3f(0.016, 0.015, 0.016), vec3f(0.075, 0.048, 0.032), smoothstep(0.0, 0.25, channels.z))
        * (1.0 + 0.5 * grain);
    // Old ground without plants is a shore or a sea bed, and keeps the land's own colour.
    let grown = max(
        smoothstep(0.15, 0.9, channels.w + 0.25 * grain * min(4.0 * channels.w, 1.0)), smoothstep(0.1, 0.2, channels.z),
    );
    // A crust hides the melt except at its cracks, and hides more as it cools.
    let bright = saturate((channels.y - 880.0) / 200.0);
    let plate = abs(grain) + 0.16 * smoothstep(0.2, 0.8, length(fwidth(place * 260.0))) + 0.2 * mottle(place * 70.0);
    let open = smoothstep(0.0, 0.7, 0.17 + 0.3 * pow(bright, 16.0) + 0.2 * bright - 1.1 * plate)
        * smoothstep(0.0, 0.05, channels.x);
    let glow = mix(vec3f(0.9, 0.045, 0.004), vec3f(3.0, 0.42, 0.02), bright * bright * open)
        * (open + 0.025 * smoothstep(500.0, 900.0, channels.y));
    return Material(mix(bare, ground, grown), glow, 0.0);
}

fn covered(ground: vec3f, sample: vec2f, shape: vec4f) -> Material {
    let channels = look_up(cover, sample);
    let place = place_at(sample);
    if view.has_drape != 0u {
        let mark = arrow(sample);
        return Material(mix(ground, vec3f(max(mark, 0.0)), abs(mark)), vec3f(0.0), 0.0);
    }
    if view.cover == WATER {
        return with_water(ground, channels, place);
    }
    if view.cover == LAVA {
        return with_lava(ground, channels, place);
    }
    let grain = mottle(place * 300.0) + mottle(place * 40.0);
    if view.cover == DUNES {
        // In a dune field, the ground between the dunes is desert pavement.
        let pavement = select(
            ground, vec3f(0.15, 0.10, 0.065) * (1.0 + 0.25 * grain - 0.3 * shape.w), view.natural != 0u,
        );
        return Material(mix(pavement, vec3f(0.44, 0.27, 0.125), smoothstep(0.0, 0.12, channels.x)), vec3f(0.0), 0.0);
    }
    return Material(
        mix(
            ground,
            vec3f(0.80, 0.83, 0.88),
            smoothstep(0.0, 1.0, sqrt(saturate(12.0 * channels.x * (1.0 + 1.2 * grain)))),
        ),
        vec3f(0.0),
        0.0,
    );
}
