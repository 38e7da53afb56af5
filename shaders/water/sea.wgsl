// The depth of the sea, the distance to its shore, and its beaches.

#import edge
#output depth, shore, beach, mask

// A beach starts to fade at this fraction of `beach_width` and of `beach_height`.
const BEACH_FADE_START = 0.5;

fn above(at: vec2i) -> f32 {
    let world = select(cuesta.sea_level, 0.0, cuesta.sea_level < -1e30);
    return in_height(at) - select(params.sea_level, world, SEA_LEVEL_IS_AUTO);
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let inland = from_edge(at);
    let near = 1.0 - smoothstep(BEACH_FADE_START, 1.0, abs(inland) / params.beach_width);
    let low = 1.0 - smoothstep(BEACH_FADE_START, 1.0, abs(above(at)) / params.beach_height);
    put_depth(at, max(-above(at), 0.0));
    put_shore(at, inland);
    put_beach(at, near * low);
    put_mask(at, saturate(0.5 - inland / cell_size()));
}
