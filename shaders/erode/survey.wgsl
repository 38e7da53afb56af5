// Measures the input's slopes and lowest height once, on the first level. All levels use these measurements.

#output steepness, typical_slope, lowest

// The mean slope, weighted by slope so that plains and the sea floor do not count, and then the lowest height.
var<storage, read_write> summary: array<f32, 2>;
var<workgroup> column_sums: array<vec3f, 64>;

fn expected_slope(at: vec2i) -> f32 {
    return length(in_height_slope(at)) + saturate(in_uplift(at)) * params.uplift / (UPLIFT_FLANK_CELLS * cell_size());
}

// A single workgroup sums 64 × 64 samples in a fixed order, so the result is repeatable.
@compute @workgroup_size(64, 1)
fn summarise(@builtin(local_invocation_index) lane: u32) {
    var sums = vec3f(0.0, 0.0, 3e38);
    for (var row = 0; row < 64; row++) {
        let at = cuesta_unstored(vec2i(i32(lane), row) * (cuesta.size - 1) / 63);
        let slope = select(0.0, expected_slope(at), in_height(at) > sea_level() || in_uplift(at) > 0.0);
        sums = vec3f(sums.xy + vec2f(slope * slope, slope), min(sums.z, in_height(at)));
    }
    column_sums[lane] = sums;
    workgroupBarrier();
    if lane == 0u {
        for (var column = 1; column < 64; column++) {
            sums = vec3f(sums.xy + column_sums[column].xy, min(sums.z, column_sums[column].z));
        }
        summary[0] = clamp(sums.x / max(sums.y, 1e-20), 1e-6, 1e3);
        summary[1] = sums.z;
    }
}

// Writes the local slope, and the two summary values as constant fields.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 49; tap++) {
        let offset = 2 * vec2i(tap % 7 - 3, tap / 7 - 3);
        sum += exp(-f32(dot(offset, offset)) / LOCAL_SLOPE_BLUR) * vec2f(expected_slope(neighbour(at, offset)), 1.0);
    }
    put_steepness(at, sum.x / sum.y + LOCAL_SLOPE_FLOOR * summary[0]);
    put_typical_slope(at, summary[0]);
    put_lowest(at, summary[1]);
}
