// Repeatable randomness from integers.

// Scrambles 32 bits: alternate xor-shifts and odd multipliers, so no two inputs collide.
fn hash(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

fn hash_sample(at: vec2i, seed: u32) -> u32 {
    return hash(hash(seed + u32(at.y)) + u32(at.x) * 0x9e3779b9u);
}

// A number from 0 up to 1, from a hash.
fn random(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

// Three coarser numbers from 0 up to 1, from one hash.
fn random3(bits: u32) -> vec3f {
    return vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 1024.0;
}
