// The heights between which drawn land stays.

struct Limits {
    bottom: f32,
    top: f32,
    // The length that vertical sizes are shares of: the world's longer side, or less where that is long for the relief.
    height_span: f32,
}
var<uniform> limits: Limits;

// A base may pass the top. What is drawn on it can still rise by this share of `height`.
const LEAST_HEADROOM = 0.25;

// How far the land may rise above a floor.
fn headroom(floor: f32) -> f32 {
    return max(limits.top - floor, select(0.0, LEAST_HEADROOM * params.height, HAS_BASE));
}
