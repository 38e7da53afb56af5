// A sample's position in metres to the east or to the north.

fn node(at: vec2i) -> f32 {
    return select(position(at).x, position(at).y, NORTH);
}
