// The height of the horizon, as seen from a sample.

#import surround

// The steepest slope up to any ground along `heading` (east and north), within `reach` metres and within the world. The
// steps grow with the distance.
fn horizon(at: vec2i, heading: vec2f, reach: f32, steps: i32) -> f32 {
    let farthest = max(reach / cell_size(), 1.0);
    let nearest = max(farthest / 96.0, 1.0);
    var steepest = 0.0;
    for (var step = 0; step < steps; step++) {
        let cells = nearest * pow(farthest / nearest, f32(step) / f32(steps - 1));
        let offset = heading * vec2f(1.0, -1.0) * cells;
        if all(offset >= vec2f(cuesta.first - at)) && all(offset <= vec2f(cuesta.last - at)) {
            steepest = max(steepest, (height_between(at, offset) - in_height(at)) / (cells * cell_size()));
        }
    }
    return steepest;
}
