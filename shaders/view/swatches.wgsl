// Makes a square swatch of each material, which repeats. A texel has the slope along both axes, the height and a tone.
// Lengths are fractions of the swatch's side.

const ROCK = 0;
const SCREE = 1;
const SOIL = 2;
const SAND = 3;
const GRASS = 4;
const SNOW = 5;
const WAVES = 6;
// Two kinds of plain noise, as its height and its tone.
const MOTTLE = 7;

var swatches: texture_2d_array<f32>;
var written_swatches: texture_storage_2d_array<rgba16float, write>;

fn lattice_bits(cell: vec2f, counts: vec2f, salt: u32) -> u32 {
    return hash_sample(vec2i(cell - counts * floor((cell + 0.5) / counts)), salt);
}

// Fractal gradient noise. Each octave is `gain` times as strong as the one before.
fn cloudy(point: vec2f, counts: vec2f, octaves: i32, gain: f32, salt: u32) -> f32 {
    var sum = 0.0;
    for (var step = 0; step < 4 * octaves; step++) {
        let octave = f32(step / 4);
        let cells = counts * exp2(octave);
        let at = (point + 0.37 * octave) * cells;
        let corner = floor(at) + vec2f(vec2i(step & 1, (step >> 1u) & 1));
        let near = 1.0 - abs(at - corner);
        let eased = near * near * (3.0 - 2.0 * near);
        let rise = 2.0 * random3(lattice_bits(corner, cells, salt + u32(step / 4))).xy - 1.0;
        sum += pow(gain, octave) * dot(rise, at - corner) * eased.x * eased.y;
    }
    return 2.0 * sum;
}

// How far an offset reaches in the metric of a random pentagon, whose faces are therefore planes.
fn angular(offset: vec2f, bits: u32) -> f32 {
    let chance = random3(hash(bits));
    var reach = 0.0;
    for (var side = 0; side < 5; side++) {
        let wobble = fract(chance.yz * f32(7 + 11 * side));
        reach = max(reach, dot(offset, heading(TURN * (chance.x + 0.2 * f32(side) + 0.12 * wobble.x))) * (0.7 + 0.6 * wobble.y));
    }
    return reach;
}

// Broken blocks. It returns the height in cells, the block's tone, and the distance from its edge.
fn blocks(point: vec2f, counts: vec2f, salt: u32) -> vec3f {
    let at = point * counts;
    var nearest = vec2f(9.0);
    var tone = 0.0;
    for (var index = 0; index < 9; index++) {
        let cell = floor(at) + vec2f(vec2i(index % 3, index / 3) - 1);
        let bits = lattice_bits(cell, counts, salt);
        let chance = random3(bits);
        let offset = at - cell - 0.1 - 0.8 * chance.xy;
        let reach = max(angular(offset, bits), 0.3 * chance.z + 0.1 + 0.3 * dot(offset, chance.yx - 0.5));
        tone = select(tone, chance.z - 0.5, reach < nearest.x);
        nearest = vec2f(min(nearest.x, reach), clamp(reach, nearest.x, nearest.y));
    }
    return vec3f(-nearest.x, tone, nearest.y - nearest.x);
}

// Lays stones on a surface, which is a height and a tone. `share` of the cells have one.
fn with_stones(under: vec2f, point: vec2f, count: f32, share: f32, salt: u32) -> vec2f {
    let at = point * count;
    var top = under;
    for (var index = 0; index < 9; index++) {
        let cell = floor(at) + vec2f(vec2i(index % 3, index / 3) - 1);
        let bits = lattice_bits(cell, vec2f(count), salt);
        let chance = random3(bits);
        let offset = at - cell - chance.xy;
        let radius = 0.5 - 0.3 * chance.z / share;
        let inside = radius - angular(offset, bits);
        let face = min(1.3 * inside, 0.4 * radius + 0.7 * dot(offset, random3(~bits).xy - 0.5)) / count;
        let tone = 0.7 * random3(~bits).z - 0.15 + 0.3 * under.y;
        if chance.z < share && inside > -0.08 {
            top = select(vec2f(top.x, top.y - 0.22), vec2f(max(face, top.x), tone), inside > 0.0 && face + 0.1 / count > top.x);
        }
    }
    return top;
}

fn rock_swatch(point: vec2f, grit: f32) -> vec2f {
    let bent = point + 0.012 * vec2f(cloudy(point, vec2f(5.0), 4, 0.5, 10u), cloudy(point, vec2f(4.0), 4, 0.5, 20u));
    let cracked = smoothstep(0.0, 0.5, cloudy(point, vec2f(6.0), 2, 0.5, 30u));
    var found = vec2f(0.0006 * grit, 0.16 * grit + 0.2 * cloudy(point, vec2f(2.0, 17.0), 4, 0.7, 40u));
    for (var octave = 0; octave < 3; octave++) {
        let counts = round(vec2f(4.0, 6.0) * pow(2.7, f32(octave)));
        let block = blocks(bent, counts, 50u + u32(octave));
        let crack = (1.0 - smoothstep(0.0, 0.035, block.z)) * select(cracked, 1.0 - cracked, octave == 1);
        found += vec2f(block.x * 0.6 / counts.y, 0.22 * block.y + 0.35 * (block.x + 0.4) - 0.28 * crack) * pow(0.8, f32(octave));
    }
    return found;
}

fn grass_swatch(point: vec2f, grit: f32) -> vec2f {
    const COUNT = 70.0;
    let tufts = cloudy(point, vec2f(9.0), 3, 0.6, 60u);
    var found = vec2f(0.0, -0.55 + 0.2 * grit);
    for (var index = 0; index < 25; index++) {
        let cell = floor(point * COUNT) + vec2f(vec2i(index % 5, index / 5) - 2);
        let chance = random3(lattice_bits(cell, vec2f(COUNT), 61u));
        let along = heading(TURN * chance.z);
        let offset = point * COUNT - cell - chance.xy;
        let share = dot(offset, along) / 2.0;
        let height = (0.6 + 0.4 * share) * (0.5 + 0.5 * chance.x);
        if abs(dot(offset, along.yx * vec2f(1.0, -1.0))) < 0.17 * (1.0 - share * share) && height > found.x {
            found = vec2f(height, height - 0.45 + 0.5 * chance.y * chance.y);
        }
    }
    return vec2f(0.0008 * found.x + 0.008 * tufts, found.y + 0.25 * tufts);
}

// Sharp crests in many directions, most of them near one wind.
fn wave_swatch(point: vec2f) -> f32 {
    var height = 0.0;
    for (var wave = 0u; wave < 40u; wave++) {
        let chance = random3(hash(wave + 70u));
        let number = round(3.0 * pow(1.07, f32(wave)) * heading(3.4 * (chance.x - 0.5)));
        height += (exp(sin(TURN * (dot(number, point) + chance.y)) - 1.0) - 0.47) / length(number);
    }
    return 0.03 * height;
}

fn swatch_texel(layer: i32, point: vec2f) -> vec2f {
    let grit = cloudy(point, vec2f(48.0), 4, 0.85, 1u);
    let lumps = cloudy(point, vec2f(4.0), 7, 0.6, 2u);
    if layer == ROCK {
        return rock_swatch(point, grit);
    }
    if layer == SCREE || layer == SOIL {
        let is_scree = layer == SCREE;
        var found = vec2f(0.0005 * grit, 0.15 * grit + select(0.12 * lumps, -0.3, is_scree));
        for (var size = 0; size < 3; size++) {
            let share = select(0.3 + 0.3 * lumps, 1.0, is_scree) * pow(select(0.3, 0.6, is_scree), f32(size));
            found = with_stones(found, point, round(90.0 / pow(2.6, f32(size))), share, u32(80 + size + 3 * layer));
        }
        return found + vec2f(0.005 * lumps, 0.0);
    }
    if layer == SAND {
        let ripple = sin(TURN * (17.0 * point.y + 1.1 * cloudy(point, vec2f(5.0, 4.0), 2, 0.4, 3u)));
        return vec2f(0.0022 * ripple + 0.00012 * grit, 0.07 * grit + 0.04 * lumps + 0.03 * ripple);
    }
    if layer == GRASS {
        return grass_swatch(point, grit);
    }
    if layer == SNOW {
        return vec2f(0.006 * cloudy(point, vec2f(3.0, 4.0), 6, 0.45, 4u) + 0.0001 * grit, 0.02 * grit);
    }
    if layer == WAVES {
        return vec2f(wave_swatch(point), 0.6 * grit + lumps);
    }
    return vec2f(lumps, cloudy(point, vec2f(5.0), 7, 0.6, 5u));
}

@compute @workgroup_size(8, 8)
fn shape_swatches(@builtin(global_invocation_id) id: vec3u) {
    let point = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(written_swatches));
    textureStore(written_swatches, id.xy, id.z, vec4f(0.0, 0.0, swatch_texel(i32(id.z), point)));
}

@compute @workgroup_size(8, 8)
fn slope_swatches(@builtin(global_invocation_id) id: vec3u) {
    let side = textureDimensions(written_swatches).x;
    let here = textureLoad(swatches, id.xy, id.z, 0);
    let ahead = vec2f(
        textureLoad(swatches, (id.xy + vec2u(1u, 0u)) % side, id.z, 0).z,
        textureLoad(swatches, (id.xy + vec2u(0u, 1u)) % side, id.z, 0).z,
    );
    textureStore(written_swatches, id.xy, id.z, vec4f(clamp((ahead - here.z) * f32(side), vec2f(-3.0), vec2f(3.0)), here.zw));
}

@compute @workgroup_size(8, 8)
fn halve_swatches(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(written_swatches);
    if all(id.xy < size) {
        let mean = textureSampleLevel(swatches, tiling, (vec2f(id.xy) + 0.5) / vec2f(size), id.z, 0.0);
        textureStore(written_swatches, id.xy, id.z, mean);
    }
}
