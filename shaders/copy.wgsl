// Plain copies. `cuesta bench` times them as lower bounds for the other passes.

struct Copy { size: vec2u }
var<uniform> copy: Copy;
var<storage> source: array<f32>;
var<storage, read_write> copied: array<f32>;
var source_field: texture_2d<f32>;
var copied_field: texture_storage_2d<r32float, write>;

@compute @workgroup_size(32, 8)
fn copy_buffer(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < copy.size) {
        copied[id.y * copy.size.x + id.x] = source[id.y * copy.size.x + id.x];
    }
}

@compute @workgroup_size(32, 8)
fn copy_texture(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < copy.size) {
        textureStore(copied_field, id.xy, textureLoad(source_field, id.xy, 0));
    }
}
