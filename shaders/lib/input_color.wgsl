// Reads a colour input from its three planes. This template is repeated for each input, with its name filled in.

const HAS_UPPER = HAS_UPPER_RED;

fn in_NAME(at: vec2i) -> vec3f {
    return vec3f(in_NAME_red(at), in_NAME_green(at), in_NAME_blue(at));
}

fn in_NAME_at(at: vec2f) -> vec3f {
    return vec3f(in_NAME_red_at(at), in_NAME_green_at(at), in_NAME_blue_at(at));
}
