// Sliding across the face between two samples: flux = 0.2 Δz max(0, 1 - critical / |∇z|).
//
// The whole gradient is estimated on the face. Comparing only the two samples would let a pile
// settle into an octagon; this way it comes out round.

// The quanta that cross a face from its first sample to its second. Both samples work this out
// from the same whole numbers, so what one loses the other gains.
//
// `fall` is across the face and `sideways` four times the fall along it. The giver has `soil`,
// and the critical falls over one cell for its rock and for loose debris are in `critical`.
fn slide(fall: i32, sideways: i32, soil: i32, critical: vec2f) -> i32 {
    let across = f32(abs(fall));
    let along = 0.25 * f32(abs(sideways));
    let excess = 1.0 - critical * inverseSqrt(fma(across, across, fma(along, along, 1.0)));
    let flux = vec2i(0.2 * across * max(excess, vec2f(0.0)));
    // A quarter of the soil to each face at most: only failing rock can give more than lies there.
    let amount = max(flux.x, min(flux.y, soil >> 2u));
    return select(-amount, amount, fall > 0);
}
