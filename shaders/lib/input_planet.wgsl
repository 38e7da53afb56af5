// Reads a wired input on a planet. This template is repeated for each input, with its name filled in.

var cuesta_in_NAME: texture_2d<f32>;

// A sample on the input's own grid, from a stack or from the requested window.
fn cuesta_own_NAME(at: vec2i) -> f32 {
    var texel = clamp(at, cuesta_inputs.low_NAME, cuesta_inputs.high_NAME) - cuesta_inputs.origin_NAME;
    if IS_STACK {
        texel = cuesta_in_stack(at, cuesta_inputs.period_NAME.x);
    }
    return textureLoad(cuesta_in_NAME, texel, 0).x;
}

// Catmull-Rom interpolation, `away` columns and rows from the current sample on the shader's folded grid. No spline
// crosses an edge of the cube, so both faces get the same value there.
fn cuesta_cubic_NAME(away: vec2f) -> f32 {
    let cells = cuesta_inputs.period_NAME.x;
    let finer = vec2u(firstTrailingBit(u32(max(cells / cuesta.cells, 1))));
    let coarser = vec2u(firstTrailingBit(u32(max(cuesta.cells / cells, 1))));
    let corner = cuesta_here.sample >> coarser;
    let place = (vec2f(cuesta_here.sample - (corner << coarser)) + away) * cuesta_inputs.ratio_NAME;
    let base = (corner << finer) + vec2i(floor(place));
    let t = place - floor(place);
    let starts = (base & vec2i(cells - 1)) == vec2i(0);
    let ends = ((base + 1) & vec2i(cells - 1)) == vec2i(0);
    let nearest = cuesta_own_NAME(base);
    var rows = vec4f(0.0);
    for (var y = -1; y < cuesta_unknown(3); y++) {
        var row = vec4f(0.0);
        for (var x = -1; x < cuesta_unknown(3); x++) {
            row = vec4f(row.yzw, cuesta_own_NAME(base + vec2i(x, y)) - nearest);
        }
        rows = vec4f(rows.yzw, cuesta_spline(row, t.x, starts.x, ends.x));
    }
    return nearest + cuesta_spline(rows, t.y, starts.y, ends.y);
}

// The interpolated value at the current sample. For a finer input, the mean of nine positions in the sample's cell.
fn cuesta_mean_NAME() -> f32 {
    let taps = select(1, 9, cuesta_inputs.ratio_NAME > 1.0);
    var sum = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        sum += cuesta_cubic_NAME(vec2f(vec2i(tap + 1, tap / 3 + 1) % 3 - 1) * 0.375);
    }
    return sum / f32(taps);
}
