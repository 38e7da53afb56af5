// A mask for texturing: a weighted sum of slope, flow, deposits, curvature, altitude and noise. Each term is about 0 on
// ordinary land, and the sum is softly clamped to 0 to 1.

#import extremes, noise, surround

fn node(at: vec2i) -> f32 {
    let shape = surroundings(at, params.scale);
    let ends = min_and_max();
    let slope = atan(0.5 * (length(shape.xy) + length(in_height_slope(at))));
    let bend = 0.6 * shape.z + 0.6 * surroundings(at, 0.3 * params.scale).z;
    var sum = params.slope * (slope / radians(25.0) - 0.8);
    sum -= params.flow * 3.0 * (saturate(in_flow(at)) - 0.22);
    sum -= params.deposits * (1.0 - exp(-max(in_deposits(at), 0.0) / 2.0));
    sum -= params.curvature * clamp(9.0 * bend, -1.5, 1.5);
    sum += params.altitude * 2.5 * (saturate((in_height(at) - ends.x) / max(ends.y - ends.x, 1e-6)) - 0.4);
    sum += params.patches * 2.0 * fbm(position(at), 14.0 * params.scale, 8, params.seed);
    return 0.5 + 0.5 * sum * inverseSqrt(1.0 + sum * sum);
}
