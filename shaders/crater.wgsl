// A crater: a bowl inside the rim, and ejecta outside it that thin with the cube of the distance. Smaller craters lie
// on lattices, each half the size of the last, so their numbers follow a power law.

#import lattice

const SIZES = select(8, 24, cuesta_on_planet);

// The height at `away` radii from the centre, with the rim at 0.25 and the floor at -0.75. `blunt` rounds the rim.
fn profile(away: f32, floor_share: f32, blunt: f32) -> f32 {
    let up = saturate((away - floor_share) / (1.0 - floor_share));
    let bowl = select(pow(up, 1.9), 1.0 + 1.9 * (away - 1.0) / (1.0 - floor_share), away > 1.0) - 0.75;
    let apron = 0.25 / pow(max(away, 0.7), 3.0) * (1.0 - smoothstep(1.3, 2.6, away));
    let overlap = max(blunt - abs(bowl - apron), 0.0);
    return min(bowl, apron) - overlap * overlap / (4.0 * blunt);
}

// A crater's depth in metres. Craters that are large relative to their planet have slumped, and are shallower.
fn depth_of(radius: f32) -> f32 {
    return params.depth * radius * select(1.0, pow(1.0 + radius / (0.006 * cuesta.radii.x), -0.7), cuesta_on_planet);
}

// A domain warp that keeps craters from being perfectly round.
fn bend(place: vec3f, wavelength: f32) -> vec3f {
    if cuesta_on_planet {
        return 0.4 * cuesta_plain_octave(place, wavelength, params.seed + 7u).xyz * cuesta_visible(wavelength);
    }
    return vec3f(fbm(place, wavelength, 3, params.seed + 7u), fbm(place, wavelength, 3, params.seed + 8u), 0.0);
}

// The height of the small craters, and how fresh their ground is.
fn small_craters(place: vec3f, spared: f32) -> vec2f {
    var sum = vec2f(0.0);
    var spacing = 1.7 * params.radius;
    for (var size = 0; size < SIZES && cuesta_visible(0.3 * spacing) > 0.0; size++) {
        let cell = lattice(place, 0.035 * spacing * bend(place, 0.3 * spacing), spacing);
        for (var index = 0; index < cuesta_unknown(CELLS_AROUND); index++) {
            let bits = cell_bits(cell, index, params.seed + u32(size));
            let traits = random3(hash(bits));
            let offset = from_feature(cell, index, random3(bits));
            // On a planet, a crater whose lattice point lies well above or below the ground shrinks to nothing.
            let radius = spacing * (0.13 + 0.2 * traits.x * traits.x) * (1.0 - smoothstep(0.3, 0.5, abs(offset.z)));
            let away = length(offset.xy) * spacing / max(radius, 1e-9);
            if traits.y < params.others && away < 2.6 {
                let fresh = pow(traits.z, 3.0);
                let shown = cuesta_visible(0.3 * spacing) * select(spared, 1.0, size > 3);
                sum += shown
                    * vec2f(
                        depth_of(radius) * (0.5 + 0.9 * fresh) * profile(away, 0.0, mix(0.6, 0.1, fresh)),
                        fresh * fresh * (1.0 - smoothstep(0.6, 2.2, away)),
                    );
            }
        }
        spacing *= 0.5;
    }
    return sum;
}

fn node(at: vec2i) -> Outputs {
    let place = vec3f(cuesta_from(at, params.centre), 0.0);
    // The position for features that cover a whole planet.
    let anywhere = select(place, position(at), cuesta_on_planet);
    let plain = length(place) / params.radius;
    // Noise that changes slowly outwards gives ribs and rays, and noise that changes slowly around gives slumps.
    let around = place / max(plain, 1e-3);
    let ribs = fbm(around + 0.2 * place, 0.22 * params.radius, 6, params.seed);
    let rough = fbm(anywhere, 0.45 * params.radius, 9, params.seed + 1u);
    let away = plain
        * (1.0 + params.roughness * (0.11 * fbm(place, 0.9 * params.radius, 3, params.seed + 2u) + 0.035 * ribs));
    let wall = smoothstep(params.floor, params.floor + 0.15, away) * (1.0 - smoothstep(0.8, 0.97, away));
    let slumps = cuesta_plain_octave(
        vec3f(0.25 * around.xy, (away + 0.05 * rough) * params.radius), 0.11 * params.radius, params.seed + 3u,
    ).w;
    let outside = smoothstep(0.85, 1.15, away) * (1.0 - smoothstep(1.1, 2.8, away));
    var shape = profile(away, params.floor, 0.05);
    shape += params.roughness
        * (0.02 * rough + wall * (0.2 * slumps + 0.1 * rough) + outside * (0.06 * ribs + 0.1 * rough));
    shape += params.peak * pow(saturate(1.0 - plain / 0.3 + 0.5 * rough - 0.1), 1.6)
        * (1.0 - 0.6 * abs(ribs) * saturate(8.0 * plain)) * (1.0 - smoothstep(0.3, 0.45, plain));
    let small = small_craters(anywhere, smoothstep(0.9, 1.7, plain));
    let ground = select(
        0.035 * params.radius * fbm(anywhere, 1.6 * params.radius, select(10, 24, cuesta_on_planet), params.seed + 4u),
        in_ground(at),
        HAS_GROUND,
    );
    let rays = saturate(1.25 - 0.5 * away + 1.1 * fbm(around + 0.04 * place, 0.3 * params.radius, 5, params.seed + 5u))
        * smoothstep(params.floor, 1.0, away);
    return Outputs(ground + depth_of(params.radius) * shape + small.x, saturate(0.7 * rays + small.y));
}
