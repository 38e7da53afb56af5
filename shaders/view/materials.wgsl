// The texture of the ground, at sizes that are too fine for the terrain's samples. Swatches are projected along the
// three axes, so nothing is stretched on a cliff or anywhere on a planet. They only vary the terrain's own colour.

// For each of the six materials: the sides in metres at which its swatch is laid, and how much each counts.
const SWATCH_METRES = array(
    vec4f(2.9, 13.0, 67.0, 330.0), vec4f(2.3, 11.0, 59.0, 290.0), vec4f(1.7, 9.0, 71.0, 0.0),
    vec4f(1.5, 7.0, 0.0, 0.0), vec4f(1.3, 11.0, 83.0, 0.0), vec4f(2.9, 19.0, 131.0, 0.0),
);
const SWATCH_GAINS = array(
    vec4f(0.7, 0.85, 0.85, 0.6), vec4f(0.9, 0.55, 0.3, 0.15), vec4f(0.9, 0.4, 0.2, 0.0),
    vec4f(1.0, 0.12, 0.0, 0.0), vec4f(0.8, 0.4, 0.25, 0.0), vec4f(1.0, 0.5, 0.45, 0.0),
);
// Blades of grass stand in rows this far apart, up to this height, and are drawn up to this distance.
const BLADE_SPACING = 0.0625;
const BLADE_HEIGHT = 0.24;
const BLADE_REACH = 45.0;

const USUAL_GRASS = vec3f(0.13, 0.17, 0.055);

// The colour of a mix in which each material has its usual colour.
fn usual_color(shares: vec4f, plants: vec3f) -> vec3f {
    const COLORS = mat4x3f(vec3f(0.9, 0.93, 0.97), vec3f(0.56, 0.48, 0.29), vec3f(0.2, 0.18, 0.155), vec3f(0.25, 0.2, 0.135));
    return COLORS * shares + plants * saturate(1.0 - dot(shares, vec4f(1.0)));
}

// A pixel on a surface: its place in the textures, its two sides, and the share of each projection.
struct Footprint { point: vec3f, right: vec3f, down: vec3f, shares: vec3f }

fn footprint(position: vec3f, normal: vec3f) -> Footprint {
    let ahead = dot(position, view.ray);
    let slant = position / min(dot(position, normal), -0.03 * length(position));
    let shares = max(abs(normal) - 0.8 * max(abs(normal.x), max(abs(normal.y), abs(normal.z))), vec3f(0.0));
    return Footprint(
        view.eye_in_textures + position,
        ahead * (view.ray_right - slant * dot(normal, view.ray_right)),
        ahead * (view.ray_down - slant * dot(normal, view.ray_down)),
        shares / dot(shares, vec3f(1.0)),
    );
}

struct Texel { slope: vec3f, height: f32, tone: f32 }

// A swatch, laid with a side of about `metres` and turned by about `angle`. Both are rounded so that it still repeats
// with the textures' period.
fn swatch(foot: Footprint, layer: i32, metres: f32, angle: f32) -> Texel {
    let turned = round(heading(angle) * TEXTURE_PERIOD / metres) / TEXTURE_PERIOD;
    var sum = Texel();
    // Loops run over the set bits of a mask, here and below, since a software driver runs even the branches not taken.
    for (var sides = dot(vec3u(foot.shares > vec3f(0.0)), vec3u(1u, 2u, 4u)); sides != 0u; sides &= sides - 1u) {
        let side = firstTrailingBit(sides);
        let share = select(select(foot.shares.z, foot.shares.y, side == 1u), foot.shares.x, side == 0u);
        let across = vec3f(f32(side != 0u), f32(side == 0u), 0.0);
        let along = vec3f(0.0, f32(side == 2u), f32(side != 2u));
        let axes = mat2x3f(turned.x * across + turned.y * along, turned.x * along - turned.y * across);
        let found = textureSampleGrad(swatches, tiling, foot.point * axes, layer, foot.right * axes, foot.down * axes);
        sum.slope += share * metres * (axes * found.xy);
        sum.height += share * found.z;
        sum.tone += share * found.w;
    }
    return sum;
}

// Two kinds of noise, with detail from a hundred metres down to centimetres.
fn ragged(foot: Footprint) -> vec2f {
    var sum = vec2f(0.0);
    for (var size = 0; size < 3; size++) {
        let found = swatch(foot, MOTTLE, 310.0 / pow(8.3, f32(size)), 1.0 + f32(size));
        sum += vec2f(found.height, found.tone) * (1.15 - 0.3 * f32(size));
    }
    return sum;
}

// Where the terrain's samples are a blur, gives each point mostly one material, with ragged borders between them.
fn sharpened(given: Spot, steep: f32, noise: vec2f) -> Spot {
    const LIKINGS = mat2x4f(vec4f(1.0, -0.7, -0.8, 0.4), vec4f(0.0, 0.7, -0.6, -0.9));
    var spot = given;
    // Nothing lies on a sheer face, whatever its samples say, and any turf has bare patches.
    let sheer = smoothstep(1.3, 2.2, steep + 0.4 * noise.x);
    let plants = saturate(1.0 - dot(given.mix, vec4f(1.0)));
    var shares = mix(given.mix + vec4f(0.0, 0.0, 0.0, 0.1 * plants), vec4f(0.0, 0.0, 1.0, 0.0), sheer);
    shares = pow(shares * exp(1.3 * (LIKINGS * noise)) + 1e-4, vec4f(5.0));
    shares /= dot(shares, vec4f(1.0)) + pow(plants * (1.0 - sheer) + 1e-4, 5.0);
    spot.mix = mix(given.mix, shares, max(given.blur, sheer));
    let green = USUAL_GRASS * (1.0 - 0.65 * given.forest);
    // The colour changes as the usual colours would. That can give odd hues, so on land of natural colours, a large
    // change tends to the usual hue.
    let usual = usual_color(spot.mix, green);
    let scaled = min(given.color * usual / usual_color(given.mix, green), vec3f(0.97));
    let is_natural = smoothstep(0.82, 0.94, dot(normalize(given.color + 1e-5), normalize(usual_color(given.mix, green))));
    let change = saturate(1.5 * length(spot.mix - given.mix)) * is_natural;
    spot.color = mix(scaled, usual * length(scaled) / length(usual), 0.55 * change);
    return spot;
}

// Follows the ray through rows of upright blades, from where it enters the grass down to the ground. It returns how
// high the blade that it meets stands there (or -1), the blade's tone, and its lean.
fn blade(position: vec3f, normal: vec3f, up: vec3f, lushness: f32) -> vec3f {
    let ray = normalize(position);
    let sinking = max(-dot(ray, normal), 0.02);
    let level = abs(ray) * step(abs(up), vec3f(0.7));
    let axis = step(vec3f(max(level.x, max(level.y, level.z))), level);
    let along = normalize(cross(up, axis));
    let ground = view.eye_in_textures + position;
    let speed = dot(ray, axis);
    let tallest = BLADE_HEIGHT * lushness;
    let first = round(dot(ground - ray * tallest / sinking, axis) / BLADE_SPACING);
    for (var step = 0; step < 2 * STEPS; step++) {
        let row = first + sign(speed) * f32(step);
        let before = (dot(ground, axis) - row * BLADE_SPACING) / speed;
        if before < 0.0 {
            break;
        }
        let height = before * sinking / tallest;
        let bits = hash(u32(i32(row) & 0xff));
        let point = dot(ground - ray * before, along) / BLADE_SPACING + (2.0 * random(bits) - 1.0) * height * (1.0 + height);
        let chance = random3(hash(bits + u32(i32(floor(2.0 * point)) & 0x1ff)));
        let share = height / (0.35 + 0.65 * chance.x * chance.x);
        let lean = 2.0 * chance.y - 1.0;
        if abs(fract(2.0 * point) - 0.5 - 0.45 * lean * (share * share - 0.3)) < 0.17 * (1.0 - share * share) {
            return vec3f(height, chance.z, lean);
        }
    }
    return vec3f(-1.0);
}

fn textured(given: Spot, position: vec3f, foot: Footprint, noise: vec2f) -> Spot {
    let up = up_at(position);
    let steep = steepness(given.normal, up);
    var spot = sharpened(given, steep, noise);
    let plants = saturate(1.0 - dot(spot.mix, vec4f(1.0)));
    let scree = max(smoothstep(0.4, 0.6, steep + 0.15 * noise.y), given.inland);
    var shares = array(spot.mix.z, spot.mix.w * scree, spot.mix.w * (1.0 - scree), spot.mix.y, plants, spot.mix.x);
    var metres = SWATCH_METRES;
    var gains = SWATCH_GAINS;
    var slope = vec3f(0.0);
    var tone = 0.0;
    var needed = 0u;
    for (var layer = 0u; layer < 6u; layer++) {
        let counts = (gains[layer] * shares[layer] > vec4f(0.02)) & (metres[layer] > vec4f(6.0 * pixel_width(position)));
        needed |= dot(vec4u(counts), vec4u(1u, 2u, 4u, 8u)) << (4u * layer);
    }
    for (; needed != 0u; needed &= needed - 1u) {
        let layer = i32(firstTrailingBit(needed) / 4u);
        let size = i32(firstTrailingBit(needed) % 4u);
        let gain = gains[layer][size] * shares[layer];
        // The beds of rock stay nearly level.
        let found = swatch(foot, layer, metres[layer][size], f32(size - 1) * select(1.1, 0.13, layer == ROCK));
        slope += gain * found.slope;
        tone += gain * (found.tone - textureLoad(swatches, vec2i(0), layer, i32(firstTrailingBit(textureDimensions(swatches).x))).w);
    }
    // Ripples in sand come and go.
    slope *= 1.0 - spot.mix.y * smoothstep(-0.6, 0.6, noise.y);
    spot.normal = normalize(spot.normal - slope + spot.normal * dot(slope, spot.normal));
    let dryness = plants * vec3f(0.2, 0.08, 0.06) * noise.x + spot.mix.z * vec3f(0.09, 0.03, -0.04) * noise.y;
    spot.color *= exp(tone + dryness + 0.06 * noise.y * (1.0 - spot.mix.x));
    spot.color *= mix(vec3f(1.0), vec3f(1.9, 1.25, 1.1), plants * spot.forest * spot.blur);

    let near = 1.0 - smoothstep(0.5 * BLADE_REACH, BLADE_REACH, length(position));
    if near * plants > 0.1 && spot.wet == 0.0 {
        let lushness = plants * clamp(0.75 + 0.35 * noise.x - 0.3 * spot.forest, 0.3, 1.2);
        let found = blade(position, given.normal, up, lushness);
        let tint = mix(vec3f(0.85, 1.0, 0.8), vec3f(1.7, 1.35, 1.1), found.y * found.y * found.y) * (0.7 + 0.9 * found.x);
        let facing = normalize(given.normal + 0.5 * found.z * cross(up, normalize(position)));
        spot.color = mix(spot.color, select(0.75 * spot.color, spot.color * exp(-0.8 * tone) * tint, found.x >= 0.0), near * smoothstep(0.1, 0.4, plants));
        spot.normal = select(spot.normal, facing, found.x >= 0.0);
    }
    return spot;
}
