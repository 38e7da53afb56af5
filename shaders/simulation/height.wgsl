// height = input + mask × change

#import simulation/filling
#input solved_input

fn node(at: vec2i) -> f32 {
    let input = in_height(at);
    var change = filled_change(at);
    if HAS_SOLVED_INPUT {
        // Between levels, this input differs from the one that was solved: usually a little, but a lot at a cliff.
        // Where the ground has moved by more than that difference, the difference is removed too.
        let reach = 4.0 * cuesta_greatest_state(at);
        change -= clamp(input - in_solved_input(at), -reach, reach);
    }
    if cuesta_on_planet {
        // If a coarse level cut a valley nearly to sea level, the finer hollows in that valley would end up below the
        // sea.
        change = select(
            change,
            max(change, -0.98 * max(input - cuesta.sea_level, 0.0)),
            cuesta_inputs.ratio_state < 1.0 && cuesta.sea_level > -1e30,
        );
    }
    return cuesta_masked(input, input + change, select(in_mask(at), 0.0, change == 0.0));
}
