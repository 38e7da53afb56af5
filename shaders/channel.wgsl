// One channel of a picture, as a file would store it.

#input plane

struct Channel { is_light: u32, otherwise: f32 }
var<uniform> channel: Channel;

fn node(at: vec2i) -> f32 {
    let value = saturate(in_plane(at));
    let encoded = select(1.055 * pow(value, 1.0 / 2.4) - 0.055, 12.92 * value, value <= 0.0031308);
    return select(channel.otherwise, select(value, encoded, channel.is_light != 0u), HAS_PLANE);
}
