// Finds the straight segments of curves that pass near a sample. The CPU sorts them into square bins.

// A segment's two ends in metres, a value at each end, the index of its curve, and the factor on that curve's width.
struct Segment { ends: vec4f, values: vec2f, curve: f32, scale: f32 }
struct Bins { count: vec2i, side: f32 }
var<uniform> bins: Bins;
var<storage> segments: array<Segment>;
// First, for each bin, the index in this array at which its list starts. Then the lists, each sorted by curve.
var<storage> binned: array<u32>;

// The range of indices in `binned` for a position. The end is exclusive.
fn bin_of(place: vec2f) -> vec2u {
    let bin = clamp(vec2i((place + world_size() / 2.0) / bins.side), vec2i(0), bins.count - 1);
    let number = bin.y * bins.count.x + bin.x;
    return vec2u(binned[number], binned[number + 1]);
}

// The fraction along a segment, from 0 to 1, of its point nearest to `place`.
fn share_along(ends: vec4f, place: vec2f) -> f32 {
    let along = ends.zw - ends.xy;
    return saturate(dot(place - ends.xy, along) / max(dot(along, along), 1e-20));
}

// Whether a segment crosses the row of `place` to the west of it. An odd number do if it is inside their outline, and a
// bin lists all of a filled outline's segments that lie to its west.
fn crosses_to_the_west(ends: vec4f, place: vec2f) -> bool {
    let along = ends.zw - ends.xy;
    return (ends.y > place.y) != (ends.w > place.y) && ends.x + (place.y - ends.y) / along.y * along.x < place.x;
}
