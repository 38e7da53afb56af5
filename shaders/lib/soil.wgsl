// The steps shared by solvers that take an input `soil` and let ground slide.
//
// The importing shader declares the outputs `change` and `soil_change`, and the function that `talus.wgsl` needs.

#import ground, talus

// The input soil in quanta. Masked ground has none.
fn input_soil(at: vec2i) -> i32 {
    return select(0, max(to_quanta(in_soil(at)), 0), in_mask(at) > 0.0);
}

// Copies the inputs `height` and `soil` into the state.
fn start_ground(at: vec2i) {
    surface[index_of(at)] = to_quanta(in_height(at));
    soil[index_of(at)] = input_soil(at);
}

// Writes the next state of a sample that loses `loss` quanta by sliding, soil first. Returns its new surface.
// A fixed sample keeps its height, and the ledger records the difference. Material that slides onto it is therefore
// removed, and does not pile up into a wall.
fn apply_sliding(at: vec2i, loss: i32, is_fixed: bool) -> i32 {
    let here = index_of(at);
    if is_fixed {
        account_for(-loss);
    }
    let applied = select(loss, 0, is_fixed);
    let height = surface[here] - applied;
    next_surface[here] = height;
    next_soil[here] = max(soil[here] - applied, 0);
    return height;
}

// Writes how the surface and the soil differ from the inputs, in metres.
fn write_ground_changes(at: vec2i) {
    put_change(at, height_change(at));
    put_soil_change(at, to_metres(soil[index_of(at)] - to_quanta(in_soil(at))));
}
