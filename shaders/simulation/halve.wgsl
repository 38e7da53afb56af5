// The state, filtered down by one level.

#input state

fn node(at: vec2i) -> f32 {
    return in_state(at);
}
