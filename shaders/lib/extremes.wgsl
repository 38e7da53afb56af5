// The minimum and maximum of the input that has `extremes: true`, measured on the overview that all windows share.

var extremes: texture_2d<f32>;

fn min_and_max() -> vec2f {
    return vec2f(textureLoad(extremes, vec2i(0, 0), 0).x, textureLoad(extremes, vec2i(1, 0), 0).x);
}
