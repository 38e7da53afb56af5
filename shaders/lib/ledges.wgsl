// Layers of uneven thickness, each a bench below a cliff. Heights are in mean thicknesses.

#import hash

// A layer's number, its foot and its top.
fn layer_at(level: f32, unevenness: f32, seed: u32) -> vec3f {
    var number = floor(level);
    number += f32(level >= foot_of(number + 1.0, unevenness, seed)) - f32(level < foot_of(number, unevenness, seed));
    return vec3f(number, foot_of(number, unevenness, seed), foot_of(number + 1.0, unevenness, seed));
}

fn foot_of(number: f32, unevenness: f32, seed: u32) -> f32 {
    return number + 0.8 * unevenness * (chance_of(number, seed) - 0.5);
}

// From 0 up to 1, and the same throughout a layer.
fn chance_of(number: f32, seed: u32) -> f32 {
    return random(hash(seed + bitcast<u32>(i32(clamp(number, -1e9, 1e9))) * 0x9e3779b9u));
}

// Where ground at `share` of a layer's thickness goes, if the top `cliff` of the layer takes only `run` of the
// width that it had. The foot and the top stay, and nothing overtakes what was above it.
fn ledge(share: f32, cliff: f32, run: f32) -> f32 {
    let bench = 1.0 - cliff * run;
    return max(share * (1.0 - cliff) / bench, 1.0 - (1.0 - share) / run);
}
