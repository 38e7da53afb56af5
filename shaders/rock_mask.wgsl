// 1 where rock is exposed: where the slope exceeds an angle. Convex ground exposes more, and soil hides it.

#import noise, surround

fn node(at: vec2i) -> f32 {
    let shape = surroundings(at, params.scale);
    let slope = atan(0.5 * (length(shape.xy) + length(in_height_slope(at))));
    let patches = 14.0 * params.patchiness * fbm(position(at), 4.0 * params.scale, 6, params.seed);
    let rock = soft_step(degrees(slope - 2.0 * params.ribs * shape.z) + patches, params.angle, 8.0)
        * exp(-max(in_soil(at), 0.0) / 1.5);
    return select(rock, 1.0 - rock, INVERT);
}
