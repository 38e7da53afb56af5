// height = floor + relief × exp(roughness × noise), eased into the limits.
//
// Noise multiplies the relief, so it creates no new islands and dams no river.

#import noise, sketch/limits, sketch/tuning
#input floor, relief, roughness, drawn, rivers, protected

// A smooth minimum of `size` and `room`: a p-norm with p = 1 / softness. It keeps rising with `size`, so bumps near a
// limit shrink and are not cut flat.
fn eased(size: f32, room: f32, softness: f32) -> f32 {
    let lesser = min(size, room);
    let ratio = max(lesser / max(max(size, room), 1e-20), 1e-20);
    return lesser * pow(1.0 + exp(max(log(ratio) / softness, -80.0)), -softness);
}

fn node(at: vec2i) -> f32 {
    let span = cuesta_longer_side();
    let wavelength = select(params.wavelength, span / NOISE_FEATURES, WAVELENGTH_IS_AUTO);
    let strength = NOISE_GAIN * params.roughness * in_roughness(at);
    var relief = in_relief(at) * exp(strength * fbm(position(at), wavelength, NOISE_OCTAVES, params.seed));
    // The shore gets a little additive noise too, which moves it by a few thousandths of the world.
    let shore = saturate(1.0 - abs(in_relief(at)) / (SHORE_HEIGHT * limits.height_span)) * (1.0 - in_rivers(at))
        * in_roughness(at);
    if shore > 0.0 {
        relief += SHORE_NOISE_HEIGHT * limits.height_span * min(params.roughness, MAX_SHORE_ROUGHNESS) * shore
            * fbm(position(at), span / SHORE_NOISE_FEATURES, SHORE_NOISE_OCTAVES, params.seed + 1u);
    }
    let level = in_floor(at);
    let room = select(max(level - limits.bottom, 0.0), headroom(level), relief > 0.0);
    let land = level + sign(relief) * eased(abs(relief), room, max(LIMIT_EASING * strength, 1e-5));
    if HAS_BASE {
        return cuesta_masked(in_base(at), land, in_drawn(at) * (1.0 - in_protected(at)));
    }
    // Only rounding errors and the interpolation of the floor can still exceed a limit.
    return clamp(land, limits.bottom, limits.top);
}
