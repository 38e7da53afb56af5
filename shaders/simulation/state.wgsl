// The state as it is, filtered if it is finer.

#input state

fn node(at: vec2i) -> f32 {
    return in_state(at);
}
