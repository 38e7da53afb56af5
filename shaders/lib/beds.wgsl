// Tilted, folded beds of rock, in pairs of a soft bed under a hard one. `strata` and `erode` share them.
//
//     level = (height + tan(dip) × distance down the dip + folds) / thickness of a pair

#import ledges, noise

struct Beds {
    // The average thickness of a pair, in metres.
    pair: f32,
    unevenness: f32,
    // The direction of the dip, east and north, and the fall per metre in that direction.
    down: vec2f,
    fall: f32,
    folding: f32,
    fold_size: f32,
    seed: u32,
}

// One bed, as seen at a level.
struct Bed {
    // The level to which the ground moves when the hard bed stands out as a ledge.
    level: f32,
    // Counted upwards. Odd beds are hard.
    number: f32,
    // 0 in a soft bed, and up to 1 in a hard one.
    hardness: f32,
    // The same, but easing to 0 at the bed's top and bottom.
    core: f32,
    tone: f32,
}

// The metres to add to a height before dividing by `beds.pair`.
fn beds_offset(beds: Beds, place: vec3f) -> f32 {
    // Folds run along the strike, and beds pinch and swell a little.
    let across = select(vec3f(place.xy + 1.2 * beds.down * dot(place.xy, beds.down), 0.0), place, cuesta_on_planet);
    let folds = beds.folding * 1.7 * fbm(across, beds.fold_size, 2, beds.seed)
        + 0.14 * beds.pair * fbm(place, 5.0 * beds.pair, 4, beds.seed + 1u);
    if cuesta_on_planet {
        // No bed can dip in one direction all round a planet, so there the beds form wide domes and basins.
        return folds + beds.fall * 200.0 * beds.pair * fbm(place, 200.0 * beds.pair, 1, beds.seed + 7u);
    }
    return folds + beds.fall * dot(place.xy, beds.down);
}

// The levels that one cell spans, on ground that rises by `slope` to the east and north.
fn beds_span(beds: Beds, slope: vec2f) -> f32 {
    return length(slope + select(beds.fall * beds.down, vec2f(0.0), cuesta_on_planet)) * cell_size() / beds.pair;
}

// The bed at `level`. Ledges have a steepness from 0 to 1, and the weakest hard bed has a hardness of 1 - `variety`.
fn bed_at(beds: Beds, level: f32, ledges: f32, variety: f32) -> Bed {
    let layer = layer_at(level, beds.unevenness, beds.seed);
    let cliff = 0.5 + 0.5 * beds.unevenness * (layer_random(layer.x, beds.seed + 3u) - 0.5);
    let firm = 1.0 - variety * layer_random(layer.x, beds.seed + 4u);
    let share = ledge((level - layer.y) / (layer.z - layer.y), cliff, 1.0 - 0.9 * sqrt(ledges * firm));
    let after = mix(layer.y, layer.z, share);
    let is_hard = share > 1.0 - cliff;
    let number = 2.0 * layer.x + f32(is_hard);
    let tone = 0.7 * layer_random(number, beds.seed + 5u) + 0.3 * layer_random(floor(9.0 * after), beds.seed + 6u);
    let inside = saturate((1.0 - share) / cliff);
    return Bed(after, number, f32(is_hard) * firm, firm * min(8.0 * inside * (1.0 - inside), 1.0), tone);
}

// The mean of `taps` beds across `span` levels, so that thin beds fade out and do not alias. Its level is the distance
// that the ground moves, and its number is that of the middle bed.
fn mean_bed(beds: Beds, level: f32, span: f32, taps: i32, ledges: f32, variety: f32) -> Bed {
    var sum = vec4f(0.0);
    var number = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let before = level + min(span, 2.0) * f32(tap - taps / 2) / f32(taps);
        let bed = bed_at(beds, before, ledges, variety);
        sum += vec4f(bed.level - before, bed.hardness, bed.core, bed.tone) / f32(taps);
        number = select(number, bed.number, tap == taps / 2);
    }
    return Bed(sum.x, number, sum.y, sum.z, sum.w);
}
