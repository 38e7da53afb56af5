// Raises the hard beds of `lib/beds.wgsl` as ledges, and maps the beds at the surface.

#import beds

const TAPS = 5;

fn node(at: vec2i) -> Outputs {
    let place = position(at);
    let beds = Beds(
        2.0 * params.thickness, params.unevenness, cuesta_compass(params.direction), tan(radians(params.dip)),
        params.folding, params.fold_size, params.seed,
    );
    let level = (in_height(at) + beds_offset(beds, place)) / beds.pair;
    let ledges = params.ledges * saturate(0.9 + 0.9 * fbm(place, 7.0 * beds.pair, 4, params.seed + 2u));
    let bed = mean_bed(beds, level, beds_span(beds, in_height_slope(at)), TAPS, ledges, 0.5 * params.unevenness);
    let height = in_height(at) + select(0.0, beds.pair * bed.level, params.ledges > 0.0);
    return Outputs(height, params.hardness * bed.hardness, bed.number, bed.tone);
}
