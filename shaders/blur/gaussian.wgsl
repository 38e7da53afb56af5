// One axis of a Gaussian blur: the mean weighted by exp(falloff × distance²), within the world.

#input source

struct Gaussian { axis: vec2i, taps: i32, falloff: f32 }
var<uniform> gaussian: Gaussian;

fn node(at: vec2i) -> f32 {
    // Averaging differences keeps level ground exactly level.
    let centre = in_source(at);
    var sum = vec2f(0.0);
    for (var tap = -gaussian.taps; tap <= gaussian.taps; tap++) {
        let other = at + tap * gaussian.axis;
        let inside = all(other == neighbour(other, vec2i(0)));
        sum += f32(inside) * exp(gaussian.falloff * f32(tap * tap)) * vec2f(in_source(other) - centre, 1.0);
    }
    return centre + sum.x / sum.y;
}
