// The gradient's colour at the field's place in the range, mixed between stops in linear light.

fn node(at: vec2i) -> vec3f {
    let place = (in_field(at) - params.range.x) / (params.range.y - params.range.x);
    var next = 1;
    while next < params.gradient_count - 1 && place >= params.gradient[next].w {
        next++;
    }
    let before = params.gradient[next - 1];
    let after = params.gradient[next];
    return mix(before.rgb, after.rgb, saturate((place - before.w) / max(after.w - before.w, 1e-12)));
}
