// Visits the shapes near a sample. `src/solvers/shapes/upload.rs` sends them, each segment to all samples within its
// reach.
//
// The importing shader declares two functions, which it calls:
//
//     fn add_segment(shape: Shape, near: Near)    for each segment
//     fn add_shape(shape: Shape, near: Near)      for each shape's nearest segment

#import segments, roles

// `bend` is the curvature times the width, and is positive in a turn to the left. `reach` is how far beyond its half
// width the shape changes the ground. The other members are those of `Vertex` in `src/shapes/mod.rs`.
struct Vertex { height: f32, half_width: f32, depth: f32, cut: f32, plain: f32, bend: f32, reach: f32 }
// `blur` is the length over which the shape may be out of place, because it was made on a coarser level.
struct Shape { role: f32, slope: f32, blur: f32 }
var<storage> vertices: array<Vertex>;
var<storage> shapes: array<Shape>;

// The point of a segment that is nearest to a sample.
struct Near {
    vertex: Vertex,
    away: f32,
    // 1 if the sample is to the left, and -1 if it is to the right.
    left: f32,
    // The segment's direction, how steeply it falls, and the height at its start.
    way: vec2f,
    fall: f32,
    top: f32,
    inside: bool,
}

fn is_channel(shape: Shape) -> bool {
    return i32(shape.role) == RIVER || i32(shape.role) >= OXBOW;
}

// A channel is at least a cell wide, so that its samples join up.
fn wet_half_width(vertex: Vertex) -> f32 {
    return max(vertex.half_width, 0.55 * cell_size());
}

// A sample's position. Where the world wraps, it is that of the sample's copy within the world.
fn home_of(at: vec2i) -> vec2f {
    return position(cuesta_global(at) - cuesta.shift).xy;
}

fn near_segment(segment: Segment, place: vec2f) -> Near {
    let share = share_along(segment.ends, place);
    let along = segment.ends.zw - segment.ends.xy;
    let offset = place - segment.ends.xy - along * share;
    let a = vertices[i32(segment.values.x)];
    let b = vertices[i32(segment.values.y)];
    let run = max(length(along), 1e-20);
    // Unlike `mix`, this keeps a level exactly level.
    let vertex = Vertex(
        a.height + (b.height - a.height) * share, mix(a.half_width, b.half_width, share), mix(a.depth, b.depth, share),
        mix(a.cut, b.cut, share), mix(a.plain, b.plain, share), mix(a.bend, b.bend, share), mix(a.reach, b.reach, share),
    );
    let left = (along.x * offset.y - along.y * offset.x) / (run * max(length(offset), 1e-10));
    return Near(vertex, length(offset), left, along / run, (a.height - b.height) / run, a.height, false);
}

fn visit_shapes(place: vec2f) {
    var nearest: Near;
    nearest.away = 3e38;
    var inside = false;
    let bin = bin_of(place);
    for (var slot = bin.x; slot < bin.y; slot++) {
        let segment = segments[binned[slot]];
        let shape = shapes[i32(segment.curve)];
        let near = near_segment(segment, place);
        add_segment(shape, near);
        if near.away < nearest.away {
            nearest = near;
        }
        inside = inside != crosses_to_the_west(segment.ends, place);
        if slot + 1u == bin.y || segments[binned[slot + 1u]].curve != segment.curve {
            nearest.inside = inside;
            add_shape(shape, nearest);
            nearest.away = 3e38;
            inside = false;
        }
    }
}
