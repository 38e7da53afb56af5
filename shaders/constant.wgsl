// The same value everywhere.

fn node(at: vec2i) -> f32 {
    return params.value;
}
