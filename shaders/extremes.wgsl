// The least and greatest value of some fields, as the two samples of another.

#import plane

var surveyed: texture_2d<f32>;
struct Survey { first: vec2i, size: vec2i }
var<uniform> survey: Survey;
// The greatest value and the greatest negated one, ordered and offset so that 0 is below all.
var<storage, read_write> greatest: array<atomic<u32>, 2>;
var extremes: texture_storage_2d<r32float, write>;
const OFFSET = 0x80000000u;

@compute @workgroup_size(32, 8)
fn widen(@builtin(global_invocation_id) id: vec3u) {
    let value = textureLoad(surveyed, survey.first + min(cuesta_thread(id), survey.size - 1), 0).x;
    atomicMax(&greatest[0], u32(ordered(value)) ^ OFFSET);
    atomicMax(&greatest[1], u32(ordered(-value)) ^ OFFSET);
}

@compute @workgroup_size(1, 1)
fn finish() {
    textureStore(extremes, vec2i(0, 0), vec4f(-unordered(i32(atomicLoad(&greatest[1]) ^ OFFSET))));
    textureStore(extremes, vec2i(1, 0), vec4f(unordered(i32(atomicLoad(&greatest[0]) ^ OFFSET))));
}
