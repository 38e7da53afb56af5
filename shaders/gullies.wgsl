// Gullies as phasor noise. Each octave is a wave whose crests run down the slope. Every cell of a jittered lattice
// gives the wave its own phase, and blending the cells makes gullies fork and end. Each octave's slope steers the next,
// so small gullies run down the sides of large ones. Only the local slope is read, so every sample can be computed
// independently.

#import lattice, surround

const TURN = 6.2831853;

// The cosine and sine of a wave of wavelength `size`. The vector is shorter than 1 where the cells' phases disagree.
fn wave(at: vec2i, size: f32, across: vec2f, seed: u32) -> vec2f {
    const CELL = 1.3;
    let place = lattice(position(at), vec3f(0.0), CELL * size);
    var sum = vec3f(0.0);
    for (var index = 0; index < cuesta_unknown(CELLS_AROUND); index++) {
        let chance = random3(cell_bits(place, index, seed));
        let offset = from_feature(place, index, 0.25 + 0.5 * vec3f(chance.xy, fract(32.0 * chance.x)));
        let weight = pow(max(1.0 - dot(offset, offset) / 1.5, 0.0), 3.0);
        let phase = TURN * (CELL * dot(offset.xy, across) * (0.8 + 0.4 * chance.z) + 3.0 * chance.z);
        sum += weight * vec3f(cos(phase), sin(phase), 1.0);
    }
    return sum.xy / max(length(sum.xy), 0.55 * sum.z);
}

fn node(at: vec2i) -> Outputs {
    var slope = surroundings(at, 0.4 * params.size).xy;
    let steep = min(length(slope), 1.0);
    var share = select(smoothstep(0.4, 1.6, steep / tan(radians(params.angle))), 1.0, params.angle <= 0.0);
    share *= saturate(0.85 + 0.8 * fbm(position(at), 4.0 * params.size, 2, params.seed));
    var size = params.size;
    var cut = 0.0;
    var channels = 0.0;
    for (var octave = 0; octave < params.octaves && cuesta_visible(0.6 * size) > 0.0; octave++) {
        let across = vec2f(slope.y, -slope.x) / max(length(slope), 1e-6);
        let phasor = wave(at, size, across, params.seed + u32(octave));
        let strength = length(phasor);
        let side = params.depth * steep * share * cuesta_visible(0.6 * size);
        // A triangle wave: straight sides, with a sharp crest and bottom.
        let profile = strength * asin(0.97 * phasor.x / max(strength, 1e-6)) / 1.33;
        cut += 0.25 * size * side * profile;
        channels = max(channels, min(2.0 * side, 1.0) * smoothstep(0.4, 1.0, -profile));
        slope -= 1.3 * side * across * clamp(3.0 * phasor.y, -1.0, 1.0);
        // Finer octaves fade out on crests and bottoms, which keeps those intact.
        share *= mix(1.0, 0.3 + 0.7 * smoothstep(0.0, 0.55, abs(phasor.y)), strength);
        size *= 0.5;
    }
    return Outputs(in_height(at) + cut, channels);
}
