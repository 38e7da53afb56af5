// level = (height + tan(dip) × distance down the dip + folds) / thickness of a pair of beds
//
// Each pair is a soft bed under a hard one. All outputs are averaged over the levels that a cell spans, so that thinner
// beds fade out and do not alias.

#import ledges, noise

const TAPS = 5;

fn node(at: vec2i) -> Outputs {
    let place = position(at);
    let down = cuesta_compass(params.direction);
    let pair = 2.0 * params.thickness;
    // Folds run along the strike, and beds pinch and swell a little.
    let across = select(vec3f(place.xy + 1.2 * down * dot(place.xy, down), 0.0), place, cuesta_on_planet);
    let folds = params.folding * 1.7 * fbm(across, params.fold_size, 2, params.seed)
        + 0.14 * pair * fbm(place, 5.0 * pair, 4, params.seed + 1u);
    let tilt = down * tan(radians(params.dip));
    var sunk = dot(place.xy, tilt);
    if cuesta_on_planet {
        // No bed can dip in one direction all round a planet, so there the beds form wide domes and basins.
        sunk = length(tilt) * 200.0 * pair * fbm(place, 200.0 * pair, 1, params.seed + 7u);
    }
    let level = (in_height(at) + sunk + folds) / pair;
    let span = min(length(in_height_slope(at) + select(tilt, vec2f(0.0), cuesta_on_planet)) * cell_size() / pair, 2.0);
    let strength = params.ledges * saturate(0.9 + 0.9 * fbm(place, 7.0 * pair, 4, params.seed + 2u));
    var sum = vec3f(0.0);
    var bed = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let before = level + span * f32(tap - TAPS / 2) / f32(TAPS);
        let layer = layer_at(before, params.unevenness, params.seed);
        let cliff = 0.5 + 0.5 * params.unevenness * (layer_random(layer.x, params.seed + 3u) - 0.5);
        let firm = 1.0 - 0.5 * params.unevenness * layer_random(layer.x, params.seed + 4u);
        let share = ledge((before - layer.y) / (layer.z - layer.y), cliff, 1.0 - 0.9 * sqrt(strength * firm));
        let after = mix(layer.y, layer.z, share);
        let is_hard = share > 1.0 - cliff;
        let number = 2.0 * layer.x + f32(is_hard);
        let tone = 0.7 * layer_random(number, params.seed + 5u)
            + 0.3 * layer_random(floor(9.0 * after), params.seed + 6u);
        sum += vec3f(after - before, f32(is_hard) * firm, tone) / f32(TAPS);
        bed = select(bed, number, tap == TAPS / 2);
    }
    return Outputs(in_height(at) + select(0.0, pair * sum.x, params.ledges > 0.0), params.hardness * sum.y, bed, sum.z);
}
