// Writes an output field. This template is repeated for each output, with its name filled in.

var cuesta_out_NAME: texture_storage_2d<r32float, write>;

fn put_NAME(at: vec2i, value: f32) {
    // Tested on the bits, since a compiler may assume that floats are finite.
    if (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u {
        atomicStore(&cuesta_journal[cuesta.record + cuesta_not_finite], 1u);
    }
    textureStore(cuesta_out_NAME, cuesta_stored(at) - cuesta.origin, vec4f(value));
}
