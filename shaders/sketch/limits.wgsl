// The lowest and highest height that drawn land may have.

#import sketch/tuning

struct Limits {
    bottom: f32,
    top: f32,
    // The length that vertical sizes are fractions of: the world's longer side, or less if that is long for the relief.
    height_span: f32,
}
var<uniform> limits: Limits;

// How far the land may rise above a floor.
fn headroom(floor: f32) -> f32 {
    return max(limits.top - floor, select(0.0, MIN_HEADROOM * params.height, HAS_BASE));
}
