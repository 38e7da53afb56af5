// Local coordinates for a node with the parameters `centre` and `angle`.

// Metres to the right of the centre and ahead of it, after rotating by the angle.
fn on_site(at: vec2i) -> vec2f {
    let offset = position(at).xy - params.centre;
    let turn = radians(params.angle);
    return vec2f(offset.x * cos(turn) - offset.y * sin(turn), offset.x * sin(turn) + offset.y * cos(turn));
}

// The column and row of a position.
fn sample_at(metres: vec2f) -> vec2f {
    return cuesta.centre + metres * vec2f(1.0, -1.0) / cell_size();
}
