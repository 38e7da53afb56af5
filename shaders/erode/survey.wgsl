// Measures the input once, on the first level. All levels use these measurements:
//
//     steepness        the input's slope, blurred over a few cells
//     typical_slope    the mean slope of the whole input, as a constant field
//     lowest           the lowest height, as a constant field
//     top              the highest ground within a few cells
//     summit           1 at and around the input's summits, and 0 elsewhere

#output steepness, typical_slope, lowest, top, summit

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
        let slope = select(0.0, expected_slope(at), raised_input(at) > sea_level());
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

@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var sum = vec2f(0.0);
    var top = -3e38;
    for (var tap = 0; tap < square_taps(SUMMIT_CELLS); tap++) {
        let offset = square_tap(tap, SUMMIT_CELLS);
        let slope = expected_slope(neighbour(at, 2 * offset));
        sum += exp(-f32(4 * dot(offset, offset)) / STEEPNESS_BLUR) * vec2f(slope * slope, 1.0);
        top = max(top, raised_input(neighbour(at, offset)));
    }
    put_steepness(at, sqrt(sum.x / sum.y));
    put_typical_slope(at, summary[0]);
    put_lowest(at, summary[1]);
    put_top(at, top);
}

fn is_summit(at: vec2i) -> bool {
    if raised_input(at) < in_top(at) {
        return false;
    }
    var above = 0.0;
    for (var number = 0; number < cuesta_unknown(8); number++) {
        above += (raised_input(at) - raised_input(neighbour(at, SUMMIT_CELLS * direction_offset(number)))) / 8.0;
    }
    return above > SUMMIT_PROMINENCE_DROPS * typical_slope() * cell_size();
}

@compute @workgroup_size(32, 8)
fn mark_summits(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var nearness = 0.0;
    for (var tap = 0; tap < square_taps(SUMMIT_CELLS); tap++) {
        let offset = square_tap(tap, SUMMIT_CELLS);
        if is_summit(neighbour(at, offset)) {
            nearness = max(nearness, 1.0 - smoothstep(1.0, f32(SUMMIT_CELLS) + 0.5, length(vec2f(offset))));
        }
    }
    put_summit(at, nearness);
}
