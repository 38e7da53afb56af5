// Grows or shrinks a mask by moving its edge a given distance.

#import edge
#output mask

fn above(at: vec2i) -> f32 {
    return in_field(at) - params.level;
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_mask(at, soft_step(from_edge(at), -params.amount, max(params.softness, cell_size())));
    }
}
