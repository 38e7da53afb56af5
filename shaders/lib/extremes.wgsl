// The least and greatest value of the input that has `extremes: true`, on the overview that every window shares.

var extremes: texture_2d<f32>;

fn least_and_greatest() -> vec2f {
    return vec2f(textureLoad(extremes, vec2i(0, 0), 0).x, textureLoad(extremes, vec2i(1, 0), 0).x);
}
