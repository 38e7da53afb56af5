// Sliding across the face between two samples: flux = 0.2 Δz max(0, 1 - critical / |∇z|).
//
// The whole gradient is estimated on the face. Comparing only the two samples would let a pile
// settle into an octagon; this way it comes out round.
//
// The importing shader declares the planes `surface` and `soil`, and `fn stability_at(at) -> Stability`.

// In each pair, x is for rock and y for loose soil.
struct Stability {
    // The greatest fall over one cell that stands, in quanta.
    critical: vec2f,
    // The share of any fall that creeps down it all the same; at most 0.2.
    creep: vec2f,
    // The most that the sample may lose.
    spare: i32,
}
const UNLIMITED = 0x7fffffff;

// The quanta that `here` gives to `there`. Both samples work this out from the same whole numbers,
// so what one loses the other gains. `sideways` is four times the fall along the face.
fn slide(here: vec2i, there: vec2i, fall: i32, sideways: i32) -> i32 {
    // A cube's corner has three faces to its neighbours' four, so nothing may cross them.
    if cuesta_is_stack && (all(cuesta_room(here) == vec2i(0)) || all(cuesta_room(there) == vec2i(0))) {
        return 0;
    }
    let upper = select(there, here, fall > 0);
    let stability = stability_at(upper);
    let across = f32(abs(fall));
    let along = 0.25 * f32(abs(sideways));
    let excess = 1.0 - stability.critical * inverseSqrt(fma(across, across, fma(along, along, 1.0)));
    let flux = vec2i(across * max(0.2 * excess, stability.creep));
    // A quarter of the soil to each face at most: only failing rock can give more than lies there.
    let amount = min(max(flux.x, min(flux.y, soil[index_of(upper)] >> 2u)), stability.spare >> 2u);
    return select(-amount, amount, fall > 0);
}

fn surface_row(y: i32, columns: vec3i) -> vec3i {
    return vec3i(surface[index_of(vec2i(columns.x, y))], surface[index_of(vec2i(columns.y, y))], surface[index_of(vec2i(columns.z, y))]);
}

// What a sample loses over its four faces. At the world's edge a neighbour is the sample itself,
// so nothing crosses there.
fn sliding_loss(at: vec2i) -> i32 {
    let low = neighbour(at, vec2i(-1));
    let high = neighbour(at, vec2i(1));
    let columns = vec3i(low.x, at.x, high.x);
    let above = surface_row(low.y, columns);
    let middle = surface_row(at.y, columns);
    let below = surface_row(high.y, columns);
    let down = above - below;
    let across = vec3i(above.x - above.z, middle.x - middle.z, below.x - below.z);
    return slide(at, vec2i(low.x, at.y), middle.y - middle.x, down.y + down.x)
        + slide(at, vec2i(high.x, at.y), middle.y - middle.z, down.y + down.z)
        + slide(at, vec2i(at.x, low.y), middle.y - above.y, across.y + across.x)
        + slide(at, vec2i(at.x, high.y), middle.y - below.y, across.y + across.z);
}
