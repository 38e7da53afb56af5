// The field through a curve. Hermite pieces whose tangents are the harmonic mean of the chords on
// either side never overshoot the points (Fritsch and Butland's rule).

fn chord(first: i32) -> f32 {
    let piece = clamp(first, 0, params.points_count - 2);
    let span = params.points[piece + 1].xy - params.points[piece].xy;
    return span.y / span.x;
}

fn tangent(point: i32) -> f32 {
    let before = chord(point - 1);
    let after = chord(point);
    if before * after <= 0.0 {
        return 0.0;
    }
    return 2.0 * before * after / (before + after);
}

fn node(at: vec2i) -> f32 {
    let span = params.range.y - params.range.x;
    let x = (in_field(at) - params.range.x) / span;
    var piece = 0;
    while piece < params.points_count - 2 && x > params.points[piece + 1].x {
        piece++;
    }
    let start = params.points[piece].xy;
    let width = params.points[piece + 1].x - start.x;
    let along = (x - start.x) / width;
    let t = saturate(along);
    // Beyond the points the curve goes on straight, so that peaks above the range are not cut flat.
    var y = start.y + chord(piece) * width * along;
    if SMOOTH {
        let bend = vec2f(tangent(piece), tangent(piece + 1)) - chord(piece);
        y += width * t * (1.0 - t) * ((1.0 - t) * bend.x - t * bend.y);
    }
    return params.range.x + y * span;
}
