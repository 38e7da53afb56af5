// Each step is level for half its width, and eases up to the next over the other half.

fn node(at: vec2i) -> f32 {
    let steps = in_height(at) / params.rise;
    return (floor(steps) + smoothstep(0.25, 0.75, fract(steps))) * params.rise;
}
