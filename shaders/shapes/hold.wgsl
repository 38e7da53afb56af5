// Puts back the heights that shapes fix: summits, passes, sites, lakes and roads. Carved channels are left as they are.
//
// A summit or a pass is a segment of no length. Its `cut` is how far the ground missed its height on the survey, and
// its `depth` is how far the ground may differ from that height one cell away.

#import shapes/bounds
#input unheld

// ---- Tuning ----

// Ground near a point is within a cone of this slope, up to this many cells of the survey away.
const POINT_SLOPE = 0.8;
const POINT_CELLS = 4.0;
// The ground falls from a summit at least this steeply, up to this fraction of its reach.
const CAP_SLOPE = 0.08;
const CAP_REACH = 0.45;
// Beside a channel, the ground changes by at most this much per metre from its bank.
const CHANNEL_ROOM = 1.5;

struct Found {
    // The sum of the lifts that the points ask for, and the sum of their weights.
    lift: vec2f,
    // The highest that summits allow, and the lowest and highest that points allow right next to them.
    cap: f32,
    tip: vec2f,
    // The most that the ground may change.
    room: f32,
    is_first_visit: bool,
}
var<private> found: Found;

fn add_point(shape: Shape, near: Near) {
    let point = near.vertex;
    let share = near.away / point.reach;
    if share >= 1.0 {
        return;
    }
    let weight = (1.0 - share * share) * (1.0 - share * share);
    found.lift += weight / (share * share + 1e-6) * vec2f(-weight * point.cut, 1.0);
    let cells = near.away / cell_size();
    let slack = min(point.depth * cells * cells, bank_height(near.away, POINT_SLOPE, 0.0, POINT_CELLS * shape.blur));
    found.tip = vec2f(max(found.tip.x, point.height - slack), min(found.tip.y, point.height + slack));
    if i32(shape.role) == SUMMIT && share < CAP_REACH {
        let lifted = bank_height(max(share - 0.6 * CAP_REACH, 0.0), point.reach, 0.1, 0.4 * CAP_REACH);
        found.cap = min(found.cap, point.height - CAP_SLOPE * near.away + lifted);
    }
}

fn add_segment(shape: Shape, near: Near) {
    let role = i32(shape.role);
    if found.is_first_visit {
        if role == SUMMIT || role == PASS {
            add_point(shape, near);
        }
    } else if role == ROAD {
        bound_road(shape, near);
    } else if is_channel(shape) {
        let beyond = max(near.away - wet_half_width(near.vertex) - RIM_CELLS * cell_size(), 0.0);
        if beyond < near.vertex.reach {
            found.room = min(found.room, bank_height(beyond, CHANNEL_ROOM, 0.0, near.vertex.reach));
        }
    }
}

fn add_shape(shape: Shape, near: Near) {
    if !found.is_first_visit {
        bound_area(shape, near);
    }
}

fn node(at: vec2i) -> f32 {
    let before = in_unheld(at);
    bounds = no_bounds(before);
    found = Found(vec2f(0.0), 3e38, vec2f(-3e38, 3e38), 3e38, true);
    // The banks act on the ground as the points have left it, so the shapes are visited twice.
    for (var visit = 0; visit < 2; visit++) {
        visit_shapes(home_of(at));
        if found.is_first_visit {
            let lifted = before + found.lift.x / max(found.lift.y, 1e-20);
            bounds = no_bounds(min(max(min(lifted, found.cap), found.tip.x), found.tip.y));
            found.is_first_visit = false;
        }
    }
    if bounds.lake > DRY_LEVEL {
        return min(before, bounds.bed);
    }
    return clamp(bounded(), before - found.room, before + found.room);
}
