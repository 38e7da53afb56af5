// Keeps the ground between the banks that rise and fall from sites, roads and the shores of lakes. Ground that is
// between them already is left as it is.

#import shapes/near

// ---- Tuning ----

// Level ground reaches this many cells past its outline, so that it is level there however it is interpolated.
const SHOULDER_CELLS = 0.75;
// A site's banks reach their slope over this fraction of their reach.
const SITE_EASING = 0.1;
// The fraction of a bank's height over which it blends into the ground, for a site or a lake and for a road.
const NATURAL_SOFTNESS = 0.6;
const ROAD_SOFTNESS = 0.1;
// A lake's rim stands this many metres above its water, and is this many cells wide.
const RIM_HEIGHT = 0.02;
const RIM_CELLS = 1.5;
// The slope of a lake's bed at its shore, and of the outside of its rim.
const LAKE_BED_SLOPE = 0.15;
const RIM_SLOPE = 0.25;

// A limit on the height, how far away the shape is that sets it, and the height to which that shape would move the
// ground.
struct Limit { height: f32, away: f32, eased: f32 }

struct Bounds {
    ground: f32,
    low: Limit,
    high: Limit,
    // If the sample lies on a site or a road: its height, and how far it is from the middle of the road.
    level: vec2f,
    // The level and the bed of the lake that the sample lies in, and the level of one whose rim it lies on.
    lake: f32,
    bed: f32,
    rim: f32,
}
var<private> bounds: Bounds;

const DRY_LEVEL = -3e38;

fn no_bounds(ground: f32) -> Bounds {
    let low = Limit(-3e38, 0.0, ground);
    return Bounds(ground, low, Limit(3e38, 0.0, ground), vec2f(0.0, 3e38), DRY_LEVEL, 3e38, DRY_LEVEL);
}

// The lesser of two heights, blended where they are within `width` of each other.
fn blended_min(a: f32, b: f32, width: f32) -> f32 {
    let overlap = max(width - abs(a - b), 0.0);
    return min(a, b) - 0.25 * overlap * overlap / max(width, 1e-20);
}

// The height of a bank at `away`. It steepens towards the end of its `reach`, so that it meets any ground by then.
fn bank_height(away: f32, slope: f32, easing: f32, reach: f32) -> f32 {
    let share = away / reach;
    return slope * away * away / max(away + easing, 1e-20) / max(1.0 - share * share, 1e-4);
}

fn limit_below(height: f32, away: f32, softness: f32) {
    let low = bounds.low;
    let eased = max(low.eased, -blended_min(-bounds.ground, -height, softness));
    bounds.low = Limit(max(low.height, height), select(low.away, away, height > low.height), eased);
}

fn limit_above(height: f32, away: f32, softness: f32) {
    let high = bounds.high;
    let eased = min(high.eased, blended_min(bounds.ground, height, softness));
    bounds.high = Limit(min(high.height, height), select(high.away, away, height < high.height), eased);
}

// Level ground that ends `away` from the sample. Where two overlap, the one with the lower `rank` wins.
fn bound_level(shape: Shape, vertex: Vertex, away: f32, rank: f32) {
    if away >= vertex.reach {
        return;
    }
    let is_road = i32(shape.role) == ROAD;
    let bank = bank_height(away, shape.slope, select(SITE_EASING * vertex.reach, 0.0, is_road), vertex.reach);
    let softness = select(NATURAL_SOFTNESS, ROAD_SOFTNESS, is_road) * bank;
    limit_below(vertex.height - bank, away, softness);
    limit_above(vertex.height + bank, away, softness);
    if away == 0.0 && rank < bounds.level.y {
        bounds.level = vec2f(vertex.height, rank);
    }
}

fn bound_road(shape: Shape, near: Near) {
    let away = max(near.away - near.vertex.half_width - SHOULDER_CELLS * cell_size(), 0.0);
    bound_level(shape, near.vertex, away, near.away);
}

fn bound_lake(shape: Shape, near: Near) {
    let level = near.vertex.height;
    let reach = near.vertex.reach;
    if near.inside {
        let depth = max(near.vertex.depth, 1e-6);
        bounds.lake = level;
        bounds.bed = level - RIM_HEIGHT - depth * (1.0 - exp(-LAKE_BED_SLOPE * min(near.away, reach) / depth));
        return;
    }
    if near.away < reach {
        let bank = bank_height(near.away, shape.slope, 0.0, reach);
        limit_above(level + RIM_HEIGHT + bank, near.away, NATURAL_SOFTNESS * bank);
    }
    let beyond = max(near.away - RIM_CELLS * cell_size(), 0.0);
    if beyond < reach {
        let bank = bank_height(beyond, RIM_SLOPE, SITE_EASING * reach, reach);
        limit_below(level + RIM_HEIGHT - bank, near.away, 0.0);
    }
    if beyond == 0.0 {
        bounds.rim = max(bounds.rim, level + RIM_HEIGHT);
    }
}

// Adds a site or a lake, and ignores any other shape.
fn bound_area(shape: Shape, near: Near) {
    if i32(shape.role) == SITE {
        let away = select(max(near.away - SHOULDER_CELLS * cell_size(), 0.0), 0.0, near.inside);
        bound_level(shape, near.vertex, away, select(0.0, -1.0, near.inside));
    } else if i32(shape.role) == LAKE {
        bound_lake(shape, near);
    }
}

// The ground within its bounds, apart from the bed of a lake. Where two banks overlap, it slopes from one shape to the
// other.
fn bounded() -> f32 {
    let low = bounds.low;
    let high = bounds.high;
    if bounds.level.y < 3e38 {
        return bounds.level.x;
    }
    if low.height > high.height {
        return mix(low.height, high.height, low.away / max(low.away + high.away, 1e-20));
    }
    let eased = bounds.ground + (low.eased - bounds.ground) + (high.eased - bounds.ground);
    return clamp(eased, low.height, high.height);
}
