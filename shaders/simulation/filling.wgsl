// A simulation on a coarser grid does not see the bumps and hollows of this one. Loose material buries them, and does not
// copy them. Otherwise, sand that banks up against a cliff would leave a moat at its foot and a lip on its top.

#input state, coarse_input

// The state's change, made thinner on bumps and thicker in hollows.
fn filled_change(at: vec2i) -> f32 {
    let change = in_state(at);
    if !HAS_COARSE_INPUT {
        return change;
    }
    // A hollow gains at most the depth of the material one coarse cell away, so the fill fades out where that does.
    var beside = 0.0;
    for (var side = 0; side < 4; side++) {
        let offset = vec2f(f32(side == 0) - f32(side == 1), f32(side == 2) - f32(side == 3));
        beside = max(beside, in_state_at(vec2f(at) + offset / cuesta_inputs.ratio_state));
    }
    return change - clamp(in_height(at) - in_coarse_input(at), -beside, max(change, 0.0));
}
