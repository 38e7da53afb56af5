// The state of every solver that moves ground: its height and its loose top layer, both in quanta.

#import material

var<storage, read_write> surface: array<i32>;
var<storage, read_write> next_surface: array<i32>;
// The depth of the loose part of the surface: soil, sand or snow.
var<storage, read_write> soil: array<i32>;
var<storage, read_write> next_soil: array<i32>;

// How far the surface has risen above the input `height`, in metres.
fn height_change(at: vec2i) -> f32 {
    return to_metres(surface[index_of(at)] - to_quanta(in_height(at)));
}
