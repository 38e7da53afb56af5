// Ground slides across the face between two samples:
//
//     flux = SLIDE_RATE × Δz × max(0, 1 - critical / |∇z|)
//
// The whole gradient is estimated on the face, which makes piles round. Comparing only the two samples would let a pile
// settle into an octagon.
//
// The importing shader declares `fn stability_at(at) -> Stability`.

#import ground

// The fraction of the excess drop that crosses a face in one sweep. A sample has four faces, so it must be below 1/4.
const SLIDE_RATE = 0.2;
// The limit of `Stability.creep`, for the same reason.
const MAX_CREEP = SLIDE_RATE;
// A critical drop that no slope reaches: the ground never fails.
const FIXED = 3e38;
// A value of `Stability.max_loss` that sets no limit.
const UNLIMITED = 0x7fffffff;

// In each pair, x is for rock and y for loose soil.
struct Stability {
    // The steepest stable drop over one cell, in quanta.
    critical: vec2f,
    // The fraction of any drop that creeps down even on a stable slope. At most MAX_CREEP.
    creep: vec2f,
    // The most quanta that the sample may lose.
    max_loss: i32,
}

// The quanta that slide from `here` to `there`. Both samples compute this from the same integers, so one gains exactly
// what the other loses. `sideways` is four times the drop along the face.
fn slide(here: vec2i, there: vec2i, fall: i32, sideways: i32) -> i32 {
    // A sample at a corner of a planet's cube has three faces where its neighbours expect four, so nothing may cross
    // them.
    if cuesta_is_stack && (all(cuesta_room(here) == vec2i(0)) || all(cuesta_room(there) == vec2i(0))) {
        return 0;
    }
    let upper = select(there, here, fall > 0);
    let stability = stability_at(upper);
    let across = f32(abs(fall));
    let along = 0.25 * f32(abs(sideways));
    let excess = 1.0 - stability.critical * inverseSqrt(fma(across, across, fma(along, along, 1.0)));
    let flux = vec2i(across * max(SLIDE_RATE * excess, stability.creep));
    // Each face takes at most a quarter of the soil. Only failing rock can supply more than that.
    let amount = min(max(flux.x, min(flux.y, soil[index_of(upper)] >> 2u)), stability.max_loss >> 2u);
    return select(-amount, amount, fall > 0);
}

fn surface_row(y: i32, columns: vec3i) -> vec3i {
    return vec3i(
        surface[index_of(vec2i(columns.x, y))],
        surface[index_of(vec2i(columns.y, y))],
        surface[index_of(vec2i(columns.z, y))],
    );
}

// The quanta that a sample loses across its four faces. At the world's edge the neighbour is the sample itself, so
// nothing crosses there.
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
