// height = input + mask × change

#input state, solved_input

fn node(at: vec2i) -> f32 {
    let input = in_height(at);
    var change = in_state(at);
    if HAS_SOLVED_INPUT {
        // Between levels, the input here differs a little from the one that was solved: at a cliff,
        // by a lot. Where the ground has moved by more, that difference went with it.
        let reach = 4.0 * cuesta_greatest_state(at);
        change -= clamp(input - in_solved_input(at), -reach, reach);
    }
    if cuesta_on_planet {
        // A valley that a coarse level cut nearly to the sea would take all its finer hollows below that.
        change = select(change, max(change, -0.98 * max(input - cuesta.sea_level, 0.0)), cuesta_inputs.ratio_state < 1.0 && cuesta.sea_level > -1e30);
    }
    return cuesta_masked(input, input + change, select(in_mask(at), 0.0, change == 0.0));
}
