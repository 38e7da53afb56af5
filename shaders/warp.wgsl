// Each sample shows the field from up to `amount` away, in a direction given by noise or by maps.

#import noise

fn node(at: vec2i) -> f32 {
    var push = vec2f(in_east(at), in_north(at));
    if !HAS_EAST && !HAS_NORTH {
        let east = fbm(position(at), params.wavelength, params.octaves, params.seed);
        let north = fbm(position(at), params.wavelength, params.octaves, params.seed + 1u);
        // Bounded smoothly, since a hard limit would crease the land.
        push = 1.6 * vec2f(east, north);
        if cuesta_on_planet {
            // East and north whirl about the poles, so the push is one through space.
            push = (vec3f(push, 1.6 * fbm(position(at), params.wavelength, params.octaves, params.seed + 2u)) * cuesta_axes()).xy;
        }
        push *= inverseSqrt(1.0 + dot(push, push));
    }
    let held = select(clamp(push, vec2f(-1.0), vec2f(1.0)), push / max(length(push), 1.0), cuesta_on_planet);
    return in_field_at(moved(at, -params.amount * held));
}
