// Three-dimensional noise, with features about one unit apart. Each basis returns its gradient in xyz, and its value,
// from about -1 to 1, in w.
//
// Flat terrain samples a tilted plane through this space. The plane contains no row of lattice points, so no lattice
// shows. It also never lines up with the lattice's period of 256, so the noise does not repeat. On a planet, a position
// is an integer cell plus a fraction, because one float is not precise enough.

#import hash

// The noise crate's permutation table for the node's seed, four entries to a word.
struct CuestaNoise { permutation: array<vec4u, 16> }
var<uniform> cuesta_noise: CuestaNoise;
var<workgroup> cuesta_permutation: array<u32, 256>;
// The gradient that each entry selects. A component is the top two bits of the float 0, 2 or -2:
// x in bits 30-31, y in bits 2-3 and z in bits 0-1, so that unpacking takes only shifts.
var<workgroup> cuesta_gradients: array<u32, 256>;

// Every thread of a workgroup of 256 calls this once, before any noise.
fn cuesta_load_noise(lane: u32) {
    let entry = extractBits(cuesta_noise.permutation[lane / 16u][lane / 4u % 4u], lane % 4u * 8u, 8u);
    // The twelve edges of a cube, in the noise crate's order. Each mask has one bit for each of the crate's sixteen
    // cases.
    let present = (vec3u(0x30ffu, 0xff0fu, 0xcff0u) >> vec3u(entry % 16u)) & vec3u(1u);
    let negative = (vec3u(0xaaaau, 0xca0cu, 0x8cc0u) >> vec3u(entry % 16u)) & vec3u(1u);
    let fields = (negative * 2u + present) << vec3u(30u, 2u, 0u);
    cuesta_permutation[lane] = entry;
    cuesta_gradients[lane] = fields.x | fields.y | fields.z;
    workgroupBarrier();
}

// Twice the gradient at an entry of the table.
fn cuesta_gradient(entry: u32) -> vec3f {
    let bits = cuesta_gradients[entry & 255u];
    return bitcast<vec3f>(vec3u(bits, (bits << 28u) & 0xc0000000u, bits << 30u));
}

fn cuesta_permute(entry: u32) -> u32 {
    return cuesta_permutation[entry & 255u];
}

fn cuesta_ramp(entry: u32, offset: vec3f) -> vec4f {
    let gradient = cuesta_gradient(entry);
    return vec4f(gradient, dot(gradient, offset));
}

// Blends two ramps. `rate` is the gradient of `share`.
fn cuesta_blend(a: vec4f, b: vec4f, share: f32, rate: vec3f) -> vec4f {
    let gap = b - a;
    let blend = a + share * gap;
    return vec4f(blend.xyz + rate * gap.w, blend.w);
}

// Equal to the noise crate's three-dimensional Perlin.
fn perlin(p: vec3f) -> vec4f {
    return cuesta_perlin(vec3i(0), p);
}

fn simplex(p: vec3f) -> vec4f {
    return cuesta_simplex(vec3i(0), p);
}

fn cellular(p: vec3f) -> vec4f {
    return cuesta_cellular(vec3i(0), p);
}

fn cuesta_perlin(whole: vec3i, p: vec3f) -> vec4f {
    let t = p - floor(p);
    let cell = vec3u(whole + vec3i(floor(p)));
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let rate = 30.0 * t * t * (1.0 - t) * (1.0 - t);
    var faces: array<vec4f, 2>;
    for (var x = 0u; x < 2u; x++) {
        let slab = cuesta_permute(cell.x + x);
        var edges: array<vec4f, 2>;
        for (var y = 0u; y < 2u; y++) {
            let line = cuesta_permute(slab ^ (cell.y + y));
            let offset = t - vec3f(f32(x), f32(y), 0.0);
            let near = cuesta_ramp(line ^ cell.z, offset);
            let far = cuesta_ramp(line ^ (cell.z + 1u), offset - vec3f(0.0, 0.0, 1.0));
            edges[y] = cuesta_blend(near, far, ease.z, vec3f(0.0, 0.0, rate.z));
        }
        faces[x] = cuesta_blend(edges[0], edges[1], ease.y, vec3f(0.0, rate.y, 0.0));
    }
    let noise = cuesta_blend(faces[0], faces[1], ease.x, vec3f(rate.x, 0.0, 0.0)) / sqrt(3.0);
    return vec4f(noise.xyz, clamp(noise.w, -1.0, 1.0));
}

fn cuesta_entry(point: vec3i) -> u32 {
    return cuesta_permute(cuesta_permute(u32(point.x)) ^ u32(point.y)) ^ u32(point.z);
}

// Ramps from the four corners of a tetrahedron, each fading as (1/2 - r²)³.
fn cuesta_simplex(whole: vec3i, place: vec3f) -> vec4f {
    // Scales the features to the size of Perlin's.
    const SCALE = 0.6;
    // Five cells along an axis are a whole number of skewed cells.
    let fives = whole / 5;
    let first = 3 * fives + fives.x + fives.y + fives.z;
    let p = (vec3f(whole - 5 * fives) + place) * SCALE;
    let skewed = p + (p.x + p.y + p.z) / 3.0;
    let t = skewed - floor(skewed);
    // The corners are reached by stepping along the axes in the order of t's components.
    let ahead = vec3i(vec3(t.x >= t.y, t.y >= t.z, t.z > t.x));
    let rank = ahead + 1 - ahead.zxy;
    var sum = vec4f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let steps = vec3i(rank + corner > vec3i(2));
        let along = t - vec3f(steps);
        let offset = along - (along.x + along.y + along.z) / 6.0;
        let ramp = cuesta_ramp(cuesta_entry(first + vec3i(floor(skewed)) + steps), offset);
        let fade = max(0.5 - dot(offset, offset), 0.0);
        sum += fade * fade * (fade * ramp - vec4f(6.0 * ramp.w * offset, 0.0));
    }
    return 16.0 * vec4f(sum.xyz * SCALE, sum.w);
}

// The distance to the nearest of some points, one at random in each cell: bowls with sharp rims.
fn cuesta_cellular(whole: vec3i, p: vec3f) -> vec4f {
    let cell = whole + vec3i(floor(p));
    var nearest = vec4f(9.0);
    for (var index = 0; index < 27; index++) {
        let side = vec3i(index % 3, index / 3 % 3, index / 9) - 1;
        let other = cell + side;
        let jitter = random3(hash_sample(other.xy, hash(u32(other.z)) + cuesta_noise.permutation[0].x));
        let offset = p - floor(p) - vec3f(side) - jitter;
        if dot(offset, offset) < nearest.w {
            nearest = vec4f(offset, dot(offset, offset));
        }
    }
    let span = sqrt(nearest.w);
    return 1.7 * vec4f(nearest.xyz / max(span, 1e-4), span - 0.52);
}

// A rotation chosen so that none of its first powers brings the terrain's plane close to a plane of the lattice.
const cuesta_turn = mat3x3f(
    vec3f(-0.5847726, 0.5200781, 0.6225431),
    vec3f(0.3132658, -0.5631207, 0.7646957),
    vec3f(0.7482684, 0.6421945, 0.1663749),
);

// A position in the noise space of one octave.
struct CuestaOctave {
    cell: vec3i,
    p: vec3f,
    // The directions of east and north there.
    axes: mat2x3f,
    // On a planet: the values from which the next octave is derived.
    place: CuestaPlace,
    wavelength: f32,
    bits: u32,
    // Where the world wraps, an octave is cross-faded with its copy from beyond the nearest seam. The fade is two
    // wavelengths wide and preserves the variance, so the seam looks like any other place. These are the offsets in
    // noise space to the copy east or west, and to the copy north or south.
    across: mat2x3f,
    // In wavelengths: the distance to the seam, and the world's size. The distance is huge if the world does not wrap.
    away: vec2f,
    span: vec2f,
}

// A position on a planet, rotated and in units of about `metres`. `turn` contains integers, and its columns have the
// length `norm`, at most 16. The scale is rounded to eight bits, so that its products with the anchor are exact.
fn cuesta_split(place: CuestaPlace, turn: mat3x3f, norm: f32, metres: f32) -> CuestaOctave {
    let scale = bitcast<f32>((bitcast<u32>(cuesta.radii.x / (4096.0 * norm * metres)) + 0x7b3cu) & 0xffff0000u);
    let whole = turn * place.anchor * scale;
    var octave: CuestaOctave;
    octave.cell = vec3i(floor(whole));
    octave.p = cuesta_rounded(fract(whole)) + turn * place.offset * scale;
    return octave;
}

// Each octave is rotated by a quaternion of small integers.
fn cuesta_on_sphere(place: CuestaPlace, wavelength: f32, bits: u32) -> CuestaOctave {
    let w = f32(1u + (bits & 1u));
    let v = vec3f(((vec3u(bits) >> vec3u(2u, 12u, 22u)) & vec3u(1023u)) % 5u) - 2.0;
    let even = w * w - dot(v, v);
    let turn = 2.0
        * mat3x3f(
            v * v.x + vec3f(0.5 * even, w * v.z, -w * v.y),
            v * v.y + vec3f(-w * v.z, 0.5 * even, w * v.x),
            v * v.z + vec3f(w * v.y, -w * v.x, 0.5 * even),
        );
    let norm = w * w + dot(v, v);
    var octave = cuesta_split(place, turn, norm, wavelength);
    octave.cell += vec3i((vec3u(hash(bits)) >> vec3u(0u, 8u, 16u)) & vec3u(255u));
    octave.p += random3(hash(~bits));
    octave.axes = mat2x3f(turn * cuesta_axes()[0] / norm, turn * cuesta_axes()[1] / norm);
    octave.place = place;
    octave.wavelength = wavelength;
    octave.bits = bits;
    return octave;
}

// The first octave at `metres + moved`.
fn cuesta_first_octave(metres: vec3f, moved: vec3f, wavelength: f32, seed: u32) -> CuestaOctave {
    let place = cuesta_place_of(metres, moved);
    if cuesta_on_planet {
        return cuesta_on_sphere(place, wavelength, hash(seed));
    }
    let turns = select(vec2f(0.0), floor(place.offset.xy / world_size() + 0.5), cuesta.period > vec2i(0));
    let within = select(place.offset, place.offset - vec3f(turns * world_size(), 0.0), cuesta_wraps) / wavelength;
    var octave: CuestaOctave;
    octave.p = cuesta_turn * within + 16.0 * random3(hash(seed));
    octave.axes = mat2x3f(cuesta_turn[0], cuesta_turn[1]);
    octave.span = world_size() / wavelength;
    octave.away = select(vec2f(1e9), 0.5 * octave.span - abs(within.xy), cuesta.period > vec2i(0));
    let step = select(-octave.span, octave.span, within.xy < vec2f(0.0));
    octave.across = mat2x3f(cuesta_turn[0] * step.x, cuesta_turn[1] * step.y);
    return octave;
}

// The next octave, `scale` times finer.
fn cuesta_next_octave(last: CuestaOctave, scale: f32) -> CuestaOctave {
    if cuesta_on_planet {
        return cuesta_on_sphere(last.place, last.wavelength / scale, hash(last.bits + 1u));
    }
    var octave = last;
    octave.p = cuesta_turn * last.p * scale + vec3f(0.37, 0.71, 0.13);
    octave.axes = cuesta_turn * last.axes;
    octave.across = cuesta_turn * last.across * scale;
    octave.away *= scale;
    octave.span *= scale;
    return octave;
}

// One of four copies: its offset in noise space, and its weight.
fn cuesta_copy(octave: CuestaOctave, copy: i32) -> vec4f {
    let side = vec2f(vec2i(copy % 2, copy / 2));
    let far = 1.0 - smoothstep(vec2f(-1.0), vec2f(1.0), octave.away / min(0.5 * octave.span, vec2f(1.0)));
    // In a world that is smaller than the features, the copies are strongly correlated.
    let alike = exp(-min(5.0 * octave.span * octave.span, vec2f(60.0)));
    let weights = mix(1.0 - far, far, side) * inverseSqrt(1.0 - 2.0 * (1.0 - alike) * far * (1.0 - far));
    return vec4f(octave.across * side, weights.x * weights.y);
}

fn cuesta_repeating_perlin(octave: CuestaOctave, push: vec3f) -> vec4f {
    if !cuesta_wraps {
        return cuesta_perlin(octave.cell, octave.p + push);
    }
    var sum = vec4f(0.0);
    for (var number = 0; number < 4; number++) {
        let copy = cuesta_copy(octave, number);
        if copy.w > 0.0 {
            sum += copy.w * perlin(octave.p + push + copy.xyz);
        }
    }
    return sum;
}

fn cuesta_octave(metres: vec3f, wavelength: f32, seed: u32) -> f32 {
    return cuesta_repeating_perlin(cuesta_first_octave(metres, vec3f(0.0), wavelength, seed), vec3f(0.0)).w;
}

// One octave that ignores whether the world wraps.
fn cuesta_plain_octave(metres: vec3f, wavelength: f32, seed: u32) -> vec4f {
    let octave = cuesta_first_octave(metres, vec3f(0.0), wavelength, seed);
    return cuesta_perlin(octave.cell, octave.p);
}

// The weight of an octave on this grid: 0 at 1.5 cells per wavelength, and 1 at 3. This prevents aliasing.
fn cuesta_visible(wavelength: f32) -> f32 {
    return smoothstep(1.5, 3.0, wavelength / cell_size());
}

// Fractal Perlin noise, mostly from -1 to 1. Each octave has half the wavelength and half the amplitude of the last.
fn fbm(metres: vec3f, wavelength: f32, octaves: i32, seed: u32) -> f32 {
    return cuesta_fbm(metres, vec3f(0.0), wavelength, octaves, seed);
}

fn cuesta_fbm(metres: vec3f, moved: vec3f, wavelength: f32, octaves: i32, seed: u32) -> f32 {
    var octave = cuesta_first_octave(metres, moved, wavelength, seed);
    var sum = 0.0;
    var share = 1.0;
    for (var number = 0; number < min(octaves, 24) && cuesta_visible(wavelength * share) > 0.0; number++) {
        sum += share * cuesta_visible(wavelength * share) * cuesta_repeating_perlin(octave, vec3f(0.0)).w;
        share *= 0.5;
        octave = cuesta_next_octave(octave, 2.0);
    }
    return sum;
}
