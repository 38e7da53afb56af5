// Maps the overview's minimum and maximum linearly to the ends of `range`.

#import extremes

fn node(at: vec2i) -> f32 {
    let low = min_and_max().x;
    let high = min_and_max().y;
    var share = 0.0;
    if high > low {
        share = (in_field(at) - low) / (high - low);
    }
    return mix(params.range.x, params.range.y, select(share, saturate(share), CLAMP));
}
