// The straight pieces of curves that pass near a sample. The host sorts them into square bins.

// A piece's two ends in metres; then a value at each end, and the number of its curve.
struct Segment { ends: vec4f, values: vec2f, curve: f32, spare: f32 }
struct Bins { count: vec2i, side: f32 }
var<uniform> bins: Bins;
var<storage> segments: array<Segment>;
// For each bin the place in this same array where its list starts, then the lists, each in order of curve.
var<storage> binned: array<u32>;

// The first place in `binned` for a position, and the one after the last.
fn bin_of(place: vec2f) -> vec2u {
    let bin = clamp(vec2i((place + world_size() / 2.0) / bins.side), vec2i(0), bins.count - 1);
    let number = bin.y * bins.count.x + bin.x;
    return vec2u(binned[number], binned[number + 1]);
}

// How far along a piece, from 0 to 1, its point nearest to `place` is.
fn share_along(ends: vec4f, place: vec2f) -> f32 {
    let along = ends.zw - ends.xy;
    return saturate(dot(place - ends.xy, along) / max(dot(along, along), 1e-20));
}
