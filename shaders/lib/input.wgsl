// Reads a wired input. This template is repeated for each input, with its name filled in.

var cuesta_in_NAME: texture_2d<f32>;

// A sample on the input's own grid, clamped to the requested window.
fn cuesta_own_NAME(at: vec2i) -> f32 {
    let texel = cuesta_texel(
        at, cuesta_inputs.low_NAME, cuesta_inputs.high_NAME, cuesta_inputs.origin_NAME, cuesta_inputs.period_NAME,
    );
    return textureLoad(cuesta_in_NAME, texel, 0).x;
}

// Catmull-Rom interpolation at a position on the shader's grid. With `bounded`, the result stays within the range of
// the four nearest samples, so that a sharp step does not ring.
fn cuesta_cubic_NAME(at: vec2f, bounded: bool) -> f32 {
    let is_open = vec2(cuesta_wraps || cuesta_is_stack) & (cuesta_inputs.period_NAME != vec2i(0));
    let low = select(cuesta_inputs.low_NAME, vec2i(-1 << 24), is_open);
    let high = select(cuesta_inputs.high_NAME, vec2i(1 << 24), is_open);
    let place = clamp((at + vec2f(cuesta.shift)) * cuesta_inputs.ratio_NAME, vec2f(low), vec2f(high));
    let base = vec2i(floor(place));
    let t = place - floor(place);
    // Interpolating differences keeps level ground exactly level.
    let nearest = cuesta_own_NAME(base);
    var rows: vec4f;
    var bounds = vec2f(0.0);
    for (var y = 0; y < 4; y++) {
        let row = vec4f(
            cuesta_own_NAME(base + vec2i(-1, y - 1)),
            cuesta_own_NAME(base + vec2i(0, y - 1)),
            cuesta_own_NAME(base + vec2i(1, y - 1)),
            cuesta_own_NAME(base + vec2i(2, y - 1)),
        ) - nearest;
        let across = cuesta_spline(row, t.x, base.x == low.x, base.x + 2 > high.x);
        // FXC, a compiler for DX12, rejects a store to `rows[y]`.
        rows = select(rows, vec4f(across), vec4i(0, 1, 2, 3) == vec4i(y));
        if y == 1 || y == 2 {
            bounds = vec2f(min(bounds.x, min(row.y, row.z)), max(bounds.y, max(row.y, row.z)));
        }
    }
    let rise = cuesta_spline(rows, t.y, base.y == low.y, base.y + 2 > high.y);
    return nearest + select(rise, clamp(rise, bounds.x, bounds.y), bounded);
}

// The largest absolute value of the sixteen samples around a position on the shader's grid.
fn cuesta_greatest_NAME(at: vec2i) -> f32 {
    let corner = vec2i(floor(vec2f(at + cuesta.shift) * cuesta_inputs.ratio_NAME)) - 1;
    var greatest = 0.0;
    for (var tap = 0; tap < 16; tap++) {
        greatest = max(greatest, abs(cuesta_own_NAME(corner + vec2i(tap % 4, tap / 4))));
    }
    return greatest;
}

// Downsamples an input that is up to twice as fine, with a tent filter whose radius is one of the shader's cells.
fn cuesta_filtered_NAME(at: vec2i) -> f32 {
    let ratio = cuesta_inputs.ratio_NAME;
    let centre = vec2f(at + cuesta.shift) * ratio;
    var sum = vec2f(0.0);
    for (var y = -1; y <= 2; y++) {
        for (var x = -1; x <= 2; x++) {
            let tap = vec2i(floor(centre)) + vec2i(x, y);
            let tent = max(1.0 - abs(vec2f(tap) - centre) / ratio, vec2f(0.0));
            sum += tent.x * tent.y * vec2f(cuesta_own_NAME(tap), 1.0);
        }
    }
    return sum.x / sum.y;
}
