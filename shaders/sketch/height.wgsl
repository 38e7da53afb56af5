// height = floor + relief × (1 + roughness × noise)
//
// Noise scales the relief, so it makes no new islands and dams no river.

#import noise
#input floor, relief, roughness, drawn, rivers, protected

fn node(at: vec2i) -> f32 {
    let span = max(world_size().x, world_size().y);
    let wavelength = select(params.wavelength, span / 7.0, WAVELENGTH_IS_AUTO);
    let bumps = fbm(position(at), wavelength, 12, params.seed);
    var land = in_floor(at) + in_relief(at) * exp(1.1 * params.roughness * in_roughness(at) * bumps);
    // A shore is roughened by a little of its own: it wanders by a few thousandths of the world.
    let shore = saturate(1.0 - abs(in_relief(at)) / (0.004 * span)) * (1.0 - in_rivers(at)) * in_roughness(at);
    if shore > 0.0 {
        land += 0.0009 * span * min(params.roughness, 0.6) * shore * fbm(position(at), span / 30.0, 8, params.seed + 1u);
    }
    return select(land, cuesta_masked(in_base(at), land, in_drawn(at) * (1.0 - in_protected(at))), HAS_BASE);
}
