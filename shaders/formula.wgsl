// The template around a formula's expression. The words in capitals are replaced.

#import noise

var<private> cuesta_own_at: vec2i;
var<private> cuesta_own_point: vec2f;

// A point as a position plus an offset. On a planet, `here` maps to the sample itself, so that noise has no seam.
fn cuesta_located(point: vec2f) -> mat2x3f {
    if cuesta_on_planet {
        return mat2x3f(position(cuesta_own_at), cuesta_axes() * vec3f(point - cuesta_own_point, 0.0));
    }
    return mat2x3f(vec3f(point, 0.0), vec3f(0.0));
}

// Fractal noise from about -1 to 1. Each `pattern` gives different noise.
fn noise(point: vec2f, wavelength: f32, octaves: i32, pattern: i32) -> f32 {
    return cuesta_fbm(cuesta_located(point)[0], cuesta_located(point)[1], wavelength, octaves, params.seed + u32(pattern));
}

// Ridged noise, from 0 in valleys to about 1 on crests. The crests are sharp, and rougher than the valleys.
fn ridged(point: vec2f, wavelength: f32, octaves: i32, pattern: i32) -> f32 {
    var place = cuesta_first_octave(cuesta_located(point)[0], cuesta_located(point)[1], wavelength, params.seed + u32(pattern));
    var sum = 0.0;
    var share = 1.0;
    var exposure = 1.0;
    for (var octave = 0; octave < min(octaves, 24); octave++) {
        let crest = mix(0.7, max(1.0 - 1.5 * abs(cuesta_repeating_perlin(place, vec3f(0.0)).w), 0.0), cuesta_visible(wavelength * share));
        sum += 0.55 * share * exposure * crest * crest;
        exposure = saturate(1.5 * crest * crest * exposure);
        share *= 0.5;
        place = cuesta_next_octave(place, 2.0);
    }
    return sum;
}

fn node(at: vec2i) -> RESULT {
    let a = in_a(at);
    let b = in_b(at);
    let c = in_c(at);
    let d = in_d(at);
    let p = params.p;
    let q = params.q;
    let r = params.r;
    let s = params.s;
    let cuesta_along = cuesta_compass(params.bearing);
    let here = cuesta_from(at, params.origin) * mat2x2f(vec2f(cuesta_along.y, -cuesta_along.x), cuesta_along);
    cuesta_own_at = at;
    cuesta_own_point = here;
    let longitude = cuesta_degrees().x;
    let latitude = cuesta_degrees().y;
    let x = here.x;
    let y = here.y;
    let slope = degrees(atan(length(in_a_slope(at))));
    {
    EXPRESSION
    }
}
