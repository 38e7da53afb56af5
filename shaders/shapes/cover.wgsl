// The fraction of a sample's cell that roads and areas cover.

#import shapes/near

struct Found { cover: f32 }
var<private> found: Found;

fn add_segment(shape: Shape, near: Near) {
    if i32(shape.role) == ROAD {
        let inside = max(near.vertex.half_width, 0.5 * cell_size()) - near.away;
        found.cover = max(found.cover, saturate(inside / cell_size() + 0.5));
    }
}

fn add_shape(shape: Shape, near: Near) {
    if i32(shape.role) != ROAD {
        found.cover = max(found.cover, saturate(select(-near.away, near.away, near.inside) / cell_size() + 0.5));
    }
}

fn node(at: vec2i) -> f32 {
    found = Found(0.0);
    visit_shapes(home_of(at));
    return found.cover;
}
