// Domain warp: each sample reads the field from up to `amount` away, in a direction given by noise or by maps.

#import noise

fn node(at: vec2i) -> f32 {
    var push = vec2f(in_east(at), in_north(at));
    if !HAS_EAST && !HAS_NORTH {
        let east = fbm(position(at), params.wavelength, params.octaves, params.seed);
        let north = fbm(position(at), params.wavelength, params.octaves, params.seed + 1u);
        // The offset is limited smoothly below, since a hard limit would crease the land.
        push = 1.6 * vec2f(east, north);
        if cuesta_on_planet {
            // East and north swirl around the poles, so the offset is a 3D vector projected onto the ground.
            push = (
                vec3f(push, 1.6 * fbm(position(at), params.wavelength, params.octaves, params.seed + 2u))
                    * cuesta_axes()
            ).xy;
        }
        push *= inverseSqrt(1.0 + dot(push, push));
    }
    let limited = select(clamp(push, vec2f(-1.0), vec2f(1.0)), push / max(length(push), 1.0), cuesta_on_planet);
    return in_field_at(moved(at, -params.amount * limited));
}
