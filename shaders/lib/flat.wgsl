// The geometry of a flat world. `planet.wgsl` has the same functions, and documents them.

struct CuestaPlace { anchor: vec3f, offset: vec3f }

// Metres from the world's centre: east, north, up.
fn position(at: vec2i) -> vec3f {
    return vec3f((vec2f(at) - cuesta.centre) * vec2f(cuesta.cell, -cuesta.cell), 0.0);
}

fn cuesta_unknown(count: i32) -> i32 {
    return count;
}

fn cuesta_rounded(value: vec3f) -> vec3f {
    return value;
}

fn cuesta_sample(id: vec3u) -> vec2i {
    return cuesta.origin + cuesta_thread(id);
}

fn cuesta_outside(at: vec2i) -> bool {
    return any(at >= cuesta.origin + cuesta.size);
}

fn cuesta_enter(sample: vec2i) -> vec2i {
    return sample;
}

fn cuesta_stored(at: vec2i) -> vec2i {
    return at;
}

fn cuesta_unstored(stored: vec2i) -> vec2i {
    return stored;
}

fn cuesta_room(at: vec2i) -> vec2i {
    return min(at, cuesta.last - at);
}

fn cuesta_is_turned(at: vec2i, other: vec2i) -> bool {
    return false;
}

// The texel of an input that stores a sample. Where the world wraps, that is the copy of the sample nearest to the
// window. A negative period mirrors the sample instead.
fn cuesta_texel(at: vec2i, low: vec2i, high: vec2i, origin: vec2i, period: vec2i) -> vec2i {
    var nearest = at;
    if cuesta_wraps {
        let length = max(period, vec2i(0));
        let slack = max(length - 1 - (high - low), vec2i(0)) / 2;
        nearest = low + cuesta_modulo(at - low + slack, length) - slack;
        nearest = select(nearest, high - abs(high - abs(at)), period < vec2i(0));
    }
    return clamp(nearest, low, high) - origin;
}

fn cuesta_place_of(metres: vec3f, moved: vec3f) -> CuestaPlace {
    return CuestaPlace(vec3f(0.0), metres + moved);
}

fn cuesta_axes() -> mat3x3f {
    return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

fn cuesta_degrees() -> vec2f {
    return vec2f(0.0);
}

fn cuesta_chord(at: vec2i, centre: vec2f) -> vec3f {
    return position(at) - vec3f(centre, 0.0);
}

fn cuesta_from(at: vec2i, centre: vec2f) -> vec2f {
    return position(at).xy - centre;
}

fn cuesta_spoke(pair: i32, angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}
