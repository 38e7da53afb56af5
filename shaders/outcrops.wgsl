// Rocks of three sizes, one in each cell of a lattice. Each rock is the minimum of several planes: a tilted top, and
// sides that roughly follow the grain. Where the coverage is low, rocks are sunk until they shrink and vanish.

#import lattice, surround

// The height of the highest rock at `place`, in lattice cells. On a planet, rocks whose cells lie above or below the
// ground are sunk too.
fn rocks(place: Lattice, grain: mat2x2f, sunk: f32, seed: u32) -> f32 {
    var highest = 0.0;
    for (var index = 0; index < cuesta_unknown(CELLS_AROUND); index++) {
        let bits = cell_bits(place, index, seed);
        let own = random3(bits);
        let away = from_feature(place, index, 0.15 + 0.7 * vec3f(own.xy, fract(32.0 * own.x)));
        let offset = away.xy * grain;
        var height = 0.45 + 0.55 * own.z + dot(offset, vec2f(0.55, 0.0) + 0.8 * (random3(hash(bits)).xy - 0.5));
        for (var side = 0u; side < 5u; side++) {
            let chance = random3(hash(bits + side + 1u));
            let angle = radians(72.0) * (f32(side) + 0.6 * chance.x - 0.3);
            height = min(
                height, (2.0 + 2.0 * chance.y) * (0.4 + 0.3 * chance.z - dot(offset, vec2f(cos(angle), sin(angle)))),
            );
        }
        highest = max(
            highest,
            height - sunk - select(0.0, 8.0 * max(length(away * vec3f(1.0, 1.0, 1.5)) - 0.85, 0.0), cuesta_on_planet),
        );
    }
    return highest;
}

fn node(at: vec2i) -> Outputs {
    let shape = surroundings(at, params.size);
    let suitability = select(
        soft_step(degrees(atan(length(shape.xy)) - 1.5 * shape.z), params.angle, 16.0), 1.0, params.angle <= 0.0,
    );
    let patches = fbm(position(at), 5.0 * params.size, 3, params.seed);
    let cover = suitability * saturate(params.coverage * (1.4 + 2.2 * patches * (1.0 - params.coverage)));
    let along = cuesta_compass(params.direction);
    let rough = vec2f(
        fbm(position(at), 0.7 * params.size, 3, params.seed + 1u),
        fbm(position(at), 0.7 * params.size, 3, params.seed + 2u),
    );
    var grain = mat2x2f(vec2f(along.y, -along.x), 0.7 * along);
    var place = position(at);
    // In a flat world, the lattice itself is rotated along the grain.
    if !cuesta_on_planet {
        place = vec3f((place.xy + 0.12 * params.size * rough) * grain, 0.0);
        grain = mat2x2f(1.0, 0.0, 0.0, 1.0);
    }
    let moved = select(vec3f(0.0), 0.12 * params.size * vec3f(rough, rough.x - rough.y), cuesta_on_planet);
    var size = params.size;
    var raised = 0.0;
    for (var octave = 0u; octave < 3u; octave++) {
        let sunk = 1.5 * (1.0 - cover) - 2.0 * min(raised / params.size, 0.2) * cover;
        raised += cuesta_visible(size) * size
            * rocks(lattice(place, moved, size), grain, max(sunk, 0.0) + f32(cover <= 0.0), params.seed + octave);
        size *= 0.42;
    }
    return Outputs(in_height(at) + 0.7 * params.relief * raised, smoothstep(0.0, 0.12, raised / params.size));
}
