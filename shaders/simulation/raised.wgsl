// mask × how far the state is above 0

#input state

fn node(at: vec2i) -> f32 {
    return saturate(in_mask(at)) * max(in_state(at), 0.0);
}
