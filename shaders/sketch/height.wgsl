// height = floor + relief × exp(roughness × noise), eased into the limits.
//
// Noise scales the relief, so it makes no new islands and dams no river.

#import noise, sketch/limits
#input floor, relief, roughness, drawn, rivers, protected

// The share of the way to a limit over which bumps are eased, for each unit of their strength.
const EASING = 0.3;

// A smooth minimum of `size` and `room`, by a p-norm with p = 1 / softness. It keeps rising with `size`,
// so bumps near a limit shrink and are not cut level.
fn eased(size: f32, room: f32, softness: f32) -> f32 {
    let lesser = min(size, room);
    let ratio = max(lesser / max(max(size, room), 1e-20), 1e-20);
    return lesser * pow(1.0 + exp(max(log(ratio) / softness, -80.0)), -softness);
}

fn node(at: vec2i) -> f32 {
    let span = max(world_size().x, world_size().y);
    let wavelength = select(params.wavelength, span / 7.0, WAVELENGTH_IS_AUTO);
    let strength = 1.1 * params.roughness * in_roughness(at);
    var relief = in_relief(at) * exp(strength * fbm(position(at), wavelength, 12, params.seed));
    // A shore is roughened by a little of its own: it wanders by a few thousandths of the world.
    let shore = saturate(1.0 - abs(in_relief(at)) / (0.004 * limits.height_span)) * (1.0 - in_rivers(at)) * in_roughness(at);
    if shore > 0.0 {
        relief += 0.0009 * limits.height_span * min(params.roughness, 0.6) * shore * fbm(position(at), span / 30.0, 8, params.seed + 1u);
    }
    let level = in_floor(at);
    let room = select(max(level - limits.bottom, 0.0), headroom(level), relief > 0.0);
    let land = level + sign(relief) * eased(abs(relief), room, max(EASING * strength, 1e-5));
    if HAS_BASE {
        return cuesta_masked(in_base(at), land, in_drawn(at) * (1.0 - in_protected(at)));
    }
    // Only rounding, and the interpolation of the floor, can still pass a limit.
    return clamp(land, limits.bottom, limits.top);
}
