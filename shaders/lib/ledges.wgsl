// Rock layers of uneven thickness, each a bench below a cliff. Heights are measured in mean layer thicknesses.

#import hash

// The index, the bottom and the top of the layer at a height.
fn layer_at(level: f32, unevenness: f32, seed: u32) -> vec3f {
    var number = floor(level);
    number += f32(level >= layer_bottom(number + 1.0, unevenness, seed))
        - f32(level < layer_bottom(number, unevenness, seed));
    return vec3f(number, layer_bottom(number, unevenness, seed), layer_bottom(number + 1.0, unevenness, seed));
}

fn layer_bottom(number: f32, unevenness: f32, seed: u32) -> f32 {
    return number + 0.8 * unevenness * (layer_random(number, seed) - 0.5);
}

// A random number from 0 up to 1 that is constant within a layer.
fn layer_random(number: f32, seed: u32) -> f32 {
    return random(hash(seed + bitcast<u32>(i32(clamp(number, -1e9, 1e9))) * 0x9e3779b9u));
}

// Remaps the fraction `share` of a layer's thickness, so that the top `cliff` of the layer takes only `run` of its
// former width. The bottom and the top stay in place, and the mapping is monotonic.
fn ledge(share: f32, cliff: f32, run: f32) -> f32 {
    let bench = 1.0 - cliff * run;
    return max(share * (1.0 - cliff) / bench, 1.0 - (1.0 - share) / run);
}
