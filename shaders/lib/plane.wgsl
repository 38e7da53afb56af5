// Planes: buffers of one word for each sample of a whole lattice, and the eight ways between samples.

fn index_of(at: vec2i) -> i32 {
    let stored = cuesta_stored(at);
    return stored.y * cuesta.size.x + stored.x;
}

fn sample_of(index: i32) -> vec2i {
    return cuesta_unstored(vec2i(index % cuesta.size.x, index / cuesta.size.x));
}

fn in_world(at: vec2i) -> bool {
    return all(at >= vec2i(0)) && all(at <= cuesta.last);
}

fn on_border(at: vec2i) -> bool {
    return any(at == vec2i(0)) || any(at == cuesta.last);
}

// Way 0 is east, and they go clockwise, so the first four lead to later samples.
fn way(number: i32) -> vec2i {
    return vec2i((vec2u(0x901au, 0x01a9u) >> vec2u(2u * u32(number))) & vec2u(3u)) - 1;
}

// One over the way's length in cells.
fn nearness(number: i32) -> f32 {
    return select(1.0, sqrt(0.5), number % 2 == 1);
}

// Whole numbers that order as floats do. Both zeros become 0.
fn ordered(value: f32) -> i32 {
    let bits = bitcast<i32>(value);
    return select(bits, -(bits & 0x7fffffff), bits < 0);
}

fn unordered(key: i32) -> f32 {
    return bitcast<f32>(u32(abs(key)) | (u32(key) & 0x80000000u));
}
