// One field of the solver's state, optionally inverted.

#input state

struct Choice { inverted: f32 }
var<uniform> choice: Choice;

fn node(at: vec2i) -> f32 {
    return select(in_state(at), 1.0 - in_state(at), choice.inverted > 0.0);
}
