// 1 where the field is above a level.

fn node(at: vec2i) -> f32 {
    return abs(f32(INVERT) - soft_step(in_field(at), params.level, params.softness));
}
