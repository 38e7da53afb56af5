// Copies a field of a solver's state, and filters it if it is finer than the output.

#input state

fn node(at: vec2i) -> f32 {
    return in_state(at);
}
