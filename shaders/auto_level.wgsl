// The straight line that takes the overview's least and greatest values to the ends of `range`.

#import extremes

fn node(at: vec2i) -> f32 {
    let low = least_and_greatest().x;
    let high = least_and_greatest().y;
    var share = 0.0;
    if high > low {
        share = (in_field(at) - low) / (high - low);
    }
    return mix(params.range.x, params.range.y, select(share, saturate(share), CLAMP));
}
