// Tone mapping and sRGB encoding.

// White noise from 0 to 1.
fn grain(point: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(point));
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return f32((bits ^ (bits >> 16u)) & 0xffffu) / 65535.0;
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(
        1.055 * pow(max(color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color < vec3f(0.0031308),
    );
}

// Rounding to bytes would otherwise show as bands in the sky.
fn dithered(srgb: vec3f, pixel: vec2f) -> vec4f {
    return vec4f(srgb + (grain(pixel) - 0.5) / 255.0, 1.0);
}

// From linear light to sRGB. Bright light is rolled off, as on film.
fn exposed(color: vec3f) -> vec3f {
    return to_srgb(1.0 - exp(-1.25 * color));
}
