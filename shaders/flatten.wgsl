// Levels the ground within a shape, and joins it to the surrounding land with banks of a given angle.

#import site
#input whole

fn node(at: vec2i) -> f32 {
    let half = 0.5 * params.size * vec2f(1.0, params.aspect);
    let place = on_site(at);
    let outside = select(
        length(max(abs(place) - half, vec2f(0.0))),
        length(place) * max(1.0 - 1.0 / max(length(place / half), 1e-9), 0.0),
        SHAPE_ROUND,
    );
    var level = params.level;
    if LEVEL_IS_AUTO {
        // The mean height of the site, so that about as much is cut as is filled.
        level = 0.0;
        for (var tap = 0; tap < 25; tap++) {
            let spot = (vec2f(vec2i(tap % 5, tap / 5)) - 2.0) * 0.35 * min(half.x, half.y);
            level += in_whole_at(sample_at(params.centre + spot)) / 25.0;
        }
    }
    let before = in_height(at);
    let rise = tan(radians(params.bank_angle)) * outside;
    // A bank would never meet land that is steeper than itself, so it fades into the land with distance.
    let after = mix(clamp(before, level - rise, level + rise), before, smoothstep(0.5, 1.5, outside / params.size));
    return select(after, before, abs(before - level) <= rise || outside >= 1.5 * params.size);
}
