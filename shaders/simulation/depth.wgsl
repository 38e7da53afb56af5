// The water depth on ground that is finer than the simulation's grid. Running water keeps its depth, and standing water
// keeps its level.

#input state, change, level

fn node(at: vec2i) -> f32 {
    let place = vec2f(at) * cuesta_inputs.ratio_level;
    let low = vec2i(floor(place));
    let high = vec2i(ceil(place));
    let level = max(
        max(cuesta_own_level(low), cuesta_own_level(high)),
        max(cuesta_own_level(vec2i(low.x, high.y)), cuesta_own_level(vec2i(high.x, low.y))),
    );
    let ground = in_height(at) + saturate(in_mask(at)) * in_change(at);
    return max(select(in_state(at), level - ground, level > -1e29), 0.0);
}
