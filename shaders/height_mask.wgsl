// 1 where the height is within a range.

#import band

fn node(at: vec2i) -> f32 {
    return band(in_height(at), params.range, params.softness, INVERT);
}
