// The least and greatest value of the input that has `extremes: true`, on the overview that every window shares.

#import plane
#input overview

// The greatest value and the greatest negated one, ordered and offset so that 0 is below all.
var<storage> extremes: array<u32, 2>;
var<storage, read_write> rising_extremes: array<atomic<u32>, 2>;
const OFFSET = 0x80000000u;

// Threads past the overview's edge read its border again, which changes no extreme.
@compute @workgroup_size(32, 8)
fn find_extremes(@builtin(global_invocation_id) id: vec3u) {
    let value = cuesta_own_overview(vec2i(id.xy) + vec2i(0, cuesta.row));
    atomicMax(&rising_extremes[0], u32(ordered(value)) ^ OFFSET);
    atomicMax(&rising_extremes[1], u32(ordered(-value)) ^ OFFSET);
}

fn least_and_greatest() -> vec2f {
    return vec2f(-unordered(i32(extremes[1] ^ OFFSET)), unordered(i32(extremes[0] ^ OFFSET)));
}
