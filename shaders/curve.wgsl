// Maps the field through a Hermite spline. Each point also stores the slope of the chord after it, and its tangent.

fn node(at: vec2i) -> f32 {
    let span = params.range.y - params.range.x;
    let x = (in_field(at) - params.range.x) / span;
    var start = params.points[0];
    var end = params.points[1];
    for (var next = 2; next < params.points_count && x > end.x; next++) {
        start = end;
        end = params.points[next];
    }
    // Beyond the end points the curve continues straight, so that peaks above the range are not cut flat.
    var slope = start.z;
    if SMOOTH {
        let t = saturate((x - start.x) / (end.x - start.x));
        slope += (1.0 - t) * mix(start.w - start.z, start.z - end.w, t);
    }
    return params.range.x + (start.y + slope * (x - start.x)) * span;
}
