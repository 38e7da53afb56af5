// soil = input + mask × change, and never below 0

#input state

fn node(at: vec2i) -> f32 {
    return cuesta_masked(in_soil(at), max(in_soil(at) + in_state(at), 0.0), in_mask(at));
}
