// A ramp from `start` to `end`: along a direction through the centre, or outwards from it.

fn node(at: vec2i) -> f32 {
    let offset = position(at).xy - params.centre;
    var share: f32;
    if SHAPE_RADIAL {
        let radius = select(params.length, 0.5 * min(world_size().x, world_size().y), LENGTH_IS_AUTO);
        share = length(offset) / radius;
    } else {
        let heading = vec2f(sin(radians(params.direction)), cos(radians(params.direction)));
        let span = select(params.length, dot(abs(heading), world_size()), LENGTH_IS_AUTO);
        share = dot(offset, heading) / span + 0.5;
    }
    share = select(saturate(share), smoothstep(0.0, 1.0, share), EASED);
    return mix(params.start, params.end, share);
}
