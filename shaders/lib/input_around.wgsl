// Reads an input away from the current sample, on a planet. This template is repeated for each input, with its name
// filled in.
//
// A margin of some kilometres would be millions of samples on the finest level. The surrounding ground therefore comes
// from a level on which the margin is about a dozen cells, and the sample's own finer detail is added to it.

var<private> cuesta_detail_NAME: f32;

fn in_NAME(at: vec2i) -> f32 {
    if all(at == cuesta_here.at) {
        return cuesta_own_NAME(cuesta_here.sample);
    }
    return in_NAME_at(vec2f(at));
}

fn in_NAME_at(at: vec2f) -> f32 {
    return cuesta_around_NAME(at - vec2f(cuesta_here.at));
}

fn cuesta_around_NAME(cells: vec2f) -> f32 {
    return cuesta_cubic_cuesta_far_NAME(cuesta_folded(cells)) + cuesta_detail_NAME;
}

fn cuesta_prepare_NAME() {
    cuesta_detail_NAME = cuesta_own_NAME(cuesta_here.sample) - cuesta_cubic_cuesta_far_NAME(vec2f(0.0));
}

// The rise per metre to the east and north.
fn in_NAME_slope(at: vec2i) -> vec2f {
    if any(at != cuesta_here.at) {
        let east = in_NAME(at + vec2i(1, 0)) - in_NAME(at - vec2i(1, 0));
        return vec2f(east, in_NAME(at - vec2i(0, 1)) - in_NAME(at + vec2i(0, 1))) / (2.0 * cell_size());
    }
    let across = cuesta_own_NAME(cuesta_here.sample + vec2i(1, 0)) - cuesta_own_NAME(cuesta_here.sample - vec2i(1, 0));
    let down = cuesta_own_NAME(cuesta_here.sample + vec2i(0, 1)) - cuesta_own_NAME(cuesta_here.sample - vec2i(0, 1));
    return cuesta_slope(vec2f(across, down));
}
