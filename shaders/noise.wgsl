// height = base + height × shape(Σ gain^i × octave(lacunarity^i × position / wavelength))
//
// An octave that is too fine for the grid fades to its mean, and the sum is still scaled as if it were present. A finer
// grid therefore adds detail and moves nothing.

#import noise

// The standard deviation of one octave, and the mean of its absolute value.
const DEVIATION = 0.29;
const MEAN_SIZE = 0.235;

fn basis(cell: vec3i, p: vec3f) -> vec4f {
    if BASIS_SIMPLEX {
        return cuesta_simplex(cell, p);
    }
    if BASIS_CELLULAR {
        return cuesta_cellular(cell, p);
    }
    return cuesta_perlin(cell, p);
}

fn repeating_basis(octave: CuestaOctave, push: vec3f) -> vec4f {
    if !cuesta_wraps {
        return basis(octave.cell, octave.p + push);
    }
    var sum = vec4f(0.0);
    for (var number = 0; number < 4; number++) {
        let copy = cuesta_copy(octave, number);
        if copy.w > 0.0 {
            sum += copy.w * basis(octave.cell, octave.p + push + copy.xyz);
        }
    }
    return sum;
}

// The domain warp, as an offset in noise space. Every octave moves by the same fraction of its own wavelength, which
// bends the large forms without smearing the small ones.
fn warp_at(place: vec3f, moved: vec3f) -> vec3f {
    if params.warp == 0.0 {
        return vec3f(0.0);
    }
    let east = cuesta_fbm(place, moved, params.wavelength * 0.6, 4, params.seed + 1u);
    let north = cuesta_fbm(place, moved, params.wavelength * 0.6, 4, params.seed + 2u);
    return params.warp * (cuesta_turn * vec3f(east, north, 0.0));
}

fn node(at: vec2i) -> f32 {
    // On a planet, the offset is east and north as seen where the equator meets longitude 0.
    let moved = select(-vec3f(params.offset, 0.0), -vec3f(0.0, params.offset), cuesta_on_planet);
    let push = warp_at(position(at), moved);
    var octave = cuesta_first_octave(position(at), moved, params.wavelength, params.seed);
    var wavelength = params.wavelength;
    var amplitude = 1.0;
    var sum = 0.0;
    var variance = 0.0;
    // Ridged: how much of the next octave shows, so that crests are rough and valleys smooth.
    var exposure = 1.0;
    // Damped: the slope of the octaves so far.
    var slope = vec2f(0.0);
    for (var number = 0; number < params.octaves; number++) {
        let visible = cuesta_visible(wavelength);
        if visible > 0.0 {
            let noise = repeating_basis(octave, push);
            var value = noise.w;
            if FRACTAL_BILLOW {
                value = 1.7 * (abs(value) - MEAN_SIZE);
            } else if FRACTAL_RIDGED {
                let crest = max(1.0 - 1.35 * abs(value), 0.0);
                value = (crest * crest - 0.52) * exposure;
                exposure = clamp(0.25 + 1.2 * crest * crest * exposure, 0.0, 1.0);
            } else if FRACTAL_DAMPED {
                value /= 1.0 + 0.35 * dot(slope, slope);
                // The slope of cellular noise jumps at its creases and would tear the land, so Perlin's slope is used
                // instead.
                slope += visible
                    * (select(noise, cuesta_repeating_perlin(octave, push), BASIS_CELLULAR).xyz * octave.axes);
            }
            sum += amplitude * visible * value;
            octave = cuesta_next_octave(octave, params.lacunarity);
        }
        variance += amplitude * amplitude;
        amplitude *= params.gain;
        wavelength /= params.lacunarity;
    }
    // A soft clamp: nearly linear within two standard deviations, and never outside 0 to 1.
    let z = sum * inverseSqrt(variance) / (2.6 * DEVIATION);
    let shape = 0.5 + 0.5 * z * inverseSqrt(sqrt(1.0 + z * z * z * z));
    return params.base + params.height * shape;
}
