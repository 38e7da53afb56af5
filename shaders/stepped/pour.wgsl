// Springs and vents. The host lists the samples that they feed, each once, with its metres.
//
// The importing shader declares `fn pour_onto(here: i32, quanta: i32)`.

struct Pouring { count: u32 }
var<uniform> pouring: Pouring;
var<storage, read_write> poured: array<vec2u>;

@compute @workgroup_size(64, 1)
fn pour(@builtin(global_invocation_id) id: vec3u) {
    let number = (id.y + u32(cuesta.row)) * 64u + id.x;
    if number < pouring.count {
        pour_onto(i32(poured[number].x), dithered(bitcast<f32>(poured[number].y) * quanta_per_metre()));
    }
}
