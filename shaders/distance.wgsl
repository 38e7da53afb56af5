// The distance to the edge of the area where a field is above a level.

#import edge
#output distance, signed, near

fn above(at: vec2i) -> f32 {
    return in_field(at) - params.level;
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let outside = -from_edge(at);
        put_distance(at, max(outside, 0.0));
        put_signed(at, outside);
        put_near(at, saturate(1.0 - outside / params.reach));
    }
}
