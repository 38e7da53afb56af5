// A mask of soil cover. Soil thins as the slope nears its angle of repose, and is deeper where creep and water
// converge.

#import surround

fn node(at: vec2i) -> f32 {
    let shape = surroundings(at, params.scale);
    let steep = 0.5 * (length(shape.xy) + length(in_height_slope(at))) / tan(radians(params.angle));
    let retained = saturate(1.0 - steep * steep) * saturate(0.5 + 5.0 * shape.z + 0.8 * in_wetness(at));
    let soil = saturate(2.0 * params.amount * max(retained, 1.0 - exp(-max(in_soil(at), 0.0) / 1.5)));
    return select(soil, 1.0 - soil, INVERT);
}
