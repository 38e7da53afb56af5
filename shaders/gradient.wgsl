// A ramp from `start` to `end`, either along a direction through the centre or outwards from the centre. On a planet, a
// linear ramp runs straight through the sphere, and by default both shapes reach the far side.

fn node(at: vec2i) -> f32 {
    var share: f32;
    if SHAPE_RADIAL {
        let radius = select(
            params.length, select(0.5, 2.0, cuesta_on_planet) * min(world_size().x, world_size().y), LENGTH_IS_AUTO,
        );
        share = length(cuesta_from(at, params.centre)) / radius;
    } else {
        let heading = cuesta_compass(params.direction);
        let span = select(
            params.length,
            select(dot(abs(heading), world_size()), 2.0 * cuesta.radii.x, cuesta_on_planet),
            LENGTH_IS_AUTO,
        );
        share = dot(cuesta_chord(at, params.centre).xy, heading) / span + 0.5;
    }
    share = select(saturate(share), smoothstep(0.0, 1.0, share), EASED);
    return mix(params.start, params.end, share);
}
