// Spreads integers with a round brush, one axis at a time, and conserves their sum exactly.

// The x components are the running totals of the weights, which add up to 2 to the power `bits`.
struct Brush { totals: array<vec4i, 66>, taps: i32, bits: u32 }
var<uniform> brush: Brush;

// The part of `amount` that the first `count` taps take, rounded down exactly.
fn brushed(amount: i32, count: i32) -> i32 {
    let weight = brush.totals[count].x;
    return (amount >> brush.bits) * weight + (((amount & ((1 << brush.bits) - 1)) * weight) >> brush.bits);
}

// The sample in a row or column that contributes to `place` through `tap`, and the index of the weight that it uses.
// The brush is mirrored at the world's edge, so nothing is lost there.
fn source_of_tap(place: i32, tap: i32, last: i32) -> vec2i {
    let source = place - tap;
    let beyond = source < 0 || source > last;
    let mirrored = select(2 * last + 1 - source, -1 - source, source < 0);
    return select(vec2i(source, brush.taps + tap), vec2i(mirrored, brush.taps - tap), beyond);
}

// Differences of running totals add up to the whole amount, whatever the rounding.
fn portion(amount: i32, tap: i32) -> i32 {
    return brushed(amount, tap + 1) - brushed(amount, tap);
}

// The amount that a sample receives from the plane `unspread`, along its row or its column.
fn brushed_along(at: vec2i, axis: vec2i) -> i32 {
    var sum = 0;
    for (var tap = -brush.taps; tap <= brush.taps; tap++) {
        let source = source_of_tap(dot(at, axis), tap, dot(cuesta.last, axis));
        sum += portion(unspread[index_of(at * axis.yx + source.x * axis)], source.y);
    }
    return sum;
}

// The amount that a sample receives from the plane `half_spread`, which contains the results along rows. On a planet's
// stack the results along columns follow them, for the faces that are rotated.
fn brushed_down(at: vec2i) -> i32 {
    var sum = 0;
    for (var tap = -brush.taps; tap <= brush.taps; tap++) {
        let source = source_of_tap(at.y, tap, cuesta.last.y);
        let other = vec2i(at.x, source.x);
        sum += portion(
            half_spread[index_of(other) + select(0, cuesta.size.x * cuesta.size.y, cuesta_is_turned(at, other))],
            source.y,
        );
    }
    return sum;
}

var<storage> unspread: array<i32>;
var<storage, read_write> half_spread: array<i32>;
