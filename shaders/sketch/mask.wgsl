// A mask of the state, or its opposite.

#input state

struct Choice { inverted: f32 }
var<uniform> choice: Choice;

fn node(at: vec2i) -> f32 {
    return abs(choice.inverted - saturate(in_state(at)));
}
