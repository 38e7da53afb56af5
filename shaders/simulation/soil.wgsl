// soil = input + mask × change, and never below 0

#import simulation/filling

fn node(at: vec2i) -> f32 {
    return cuesta_masked(in_soil(at), max(in_soil(at) + filled_change(at), 0.0), in_mask(at));
}
