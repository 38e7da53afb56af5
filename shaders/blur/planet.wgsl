// A Gaussian blur on a planet: a weighted mean of taps, on a level whose cells are about as wide as the taps' spacing.

const SIDE = 15;
// The spacing of the taps, in standard deviations. One standard deviation is half the radius.
const SPACING = 0.4;

fn node(at: vec2i) -> f32 {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < cuesta_unknown(SIDE * SIDE); tap++) {
        let offset = SPACING * vec2f(vec2i(tap % SIDE, tap / SIDE) - SIDE / 2);
        let cells = offset * 0.5 * params.radius / cell_size();
        sum += exp(-0.5 * dot(offset, offset)) * vec2f(cuesta_around_field(cells) - in_field(at), 1.0);
    }
    return in_field(at) - cuesta_detail_field + sum.x / sum.y;
}
