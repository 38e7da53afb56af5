// Looks the field up in a colour gradient that spans the range. Stops are interpolated in linear light.

fn node(at: vec2i) -> vec3f {
    let range = select(params.range, vec2f(0.0, select(1000.0, 1.0, cuesta.takes_mask != 0u)), RANGE_IS_AUTO);
    let place = (in_field(at) - range.x) / (range.y - range.x);
    var next = 1;
    while next < params.gradient_count - 1 && place >= params.gradient[next].w {
        next++;
    }
    let before = params.gradient[next - 1];
    let after = params.gradient[next];
    return mix(before.rgb, after.rgb, saturate((place - before.w) / max(after.w - before.w, 1e-12)));
}
