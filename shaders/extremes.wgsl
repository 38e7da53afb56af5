// Finds the minimum and maximum of some fields, and writes them as the two texels of a texture.

#import plane

var surveyed: texture_2d<f32>;
struct Survey { first: vec2i, size: vec2i }
var<uniform> survey: Survey;
// The maximum of the values and the maximum of the negated values, as unsigned sort keys.
var<storage, read_write> greatest: array<atomic<u32>, 2>;
var extremes: texture_storage_2d<r32float, write>;

@compute @workgroup_size(32, 8)
fn widen(@builtin(global_invocation_id) id: vec3u) {
    let value = textureLoad(surveyed, survey.first + min(cuesta_thread(id), survey.size - 1), 0).x;
    atomicMax(&greatest[0], to_unsigned_key(value));
    atomicMax(&greatest[1], to_unsigned_key(-value));
}

@compute @workgroup_size(1, 1)
fn finish() {
    textureStore(extremes, vec2i(0, 0), vec4f(-from_unsigned_key(atomicLoad(&greatest[1]))));
    textureStore(extremes, vec2i(1, 0), vec4f(from_unsigned_key(atomicLoad(&greatest[0]))));
}
