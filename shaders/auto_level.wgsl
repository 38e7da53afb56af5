// The straight line that takes the overview's least and greatest values to the ends of `range`.

#input overview

// The greatest value and the greatest negated one, as bits that order as the floats do.
var<storage> extremes: array<u32, 2>;
var<storage, read_write> rising_extremes: array<atomic<u32>, 2>;

fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn unordered(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

// Threads past the overview's edge read its border again, which changes no extreme.
@compute @workgroup_size(32, 8)
fn find_extremes(@builtin(global_invocation_id) id: vec3u) {
    let value = cuesta_own_overview(vec2i(id.xy) + vec2i(0, cuesta.row));
    atomicMax(&rising_extremes[0], ordered(value));
    atomicMax(&rising_extremes[1], ordered(-value));
}

fn node(at: vec2i) -> f32 {
    let high = unordered(extremes[0]);
    let low = -unordered(extremes[1]);
    var share = 0.0;
    if high > low {
        share = (in_field(at) - low) / (high - low);
    }
    return mix(params.range.x, params.range.y, select(share, saturate(share), CLAMP));
}
