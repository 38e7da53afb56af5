// Shading detail for the octaves that are too fine for any level. It is 2D noise with triplanar mapping, so nothing is
// stretched on a cliff or anywhere on the sphere.

// The gradient and the value of smooth noise with mean 0, which repeats after `period` cells.
fn bumps(point: vec2f, period: i32, salt: i32) -> vec3f {
    let first = vec2i(floor(point));
    let t = point - floor(point);
    var sum = vec3f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let side = vec2i(corner & 1, corner >> 1u);
        let cell = ((first + side) & vec2i(period - 1)) + salt;
        let angle = 6.283 * grain(vec2f(cell));
        let rise = vec2f(cos(angle), sin(angle));
        let offset = t - vec2f(side);
        let near = 1.0 - abs(offset);
        let eased = near * near * (3.0 - 2.0 * near);
        let rate = -sign(offset) * 6.0 * near * (1.0 - near) * eased.yx;
        sum += vec3f(rise * eased.x * eased.y + rate * dot(rise, offset), dot(rise, offset) * eased.x * eased.y);
    }
    return 2.0 * sum;
}

// The sum of two such patterns, which hides the lattice. One is rotated by a matrix under which it still repeats.
fn pattern(point: vec2f, period: i32, salt: i32) -> vec3f {
    const TURN = mat2x2f(1.0, 0.5, -0.5, 1.0);
    let turned = bumps(TURN * point + 0.37, period / 2, salt + 17);
    return 0.7 * (bumps(point, period, salt) + vec3f(turned.xy * TURN, turned.z));
}

// One octave with a wavelength of `metres`: the gradient in xyz and the value in w.
fn triplanar(position: vec3f, shares: vec3f, metres: f32) -> vec4f {
    let point = position / metres;
    let period = i32(TEXTURE_PERIOD / metres);
    var sum = vec4f(0.0);
    for (var side = 0; side < 3; side++) {
        let share = select(select(shares.z, shares.y, side == 1), shares.x, side == 0);
        if share > 0.0 {
            let found = pattern(
                select(select(point.xy, point.zx, side == 1), point.yz, side == 0), period, 101 * side + period,
            );
            sum += share
                * select(
                    select(vec4f(found.xy, 0.0, found.z), vec4f(found.y, 0.0, found.xz), side == 1),
                    vec4f(0.0, found),
                    side == 0,
                );
        }
    }
    return sum;
}

fn side_shares(normal: vec3f) -> vec3f {
    return normalize(max(abs(normal) - 0.45, vec3f(0.0)));
}

struct Texture { tint: vec3f, slope: vec3f, stone: f32 }

// Turf is patchy and speckled, soil is smooth but for its stones, and rock is cracked and rough at every size.
// `pixel` is in metres.
fn ground_texture(position: vec3f, normal: vec3f, rock: f32, living: f32, pixel: f32) -> Texture {
    let shares = side_shares(normal);
    var found = Texture(vec3f(1.0), vec3f(0.0), 0.0);
    var stony = 0.0;
    for (var metres = 8.0; metres > 2.0 * pixel && metres > 0.003; metres *= 0.5) {
        let octave = triplanar(position, shares, metres) * smoothstep(2.0, 5.0, metres / pixel);
        let fine = 1.0 - smoothstep(0.02, 0.2, metres);
        let sharp = smoothstep(5.0, 14.0, metres / pixel);
        let turf = mix(vec3f(0.11, 0.065, 0.05), vec3f(0.26, 0.25, 0.2), fine);
        let crack = (1.0 - smoothstep(0.0, 0.06, abs(octave.w))) * sharp * step(0.2, metres);
        found.tint *= 1.0 + octave.w * mix(mix(vec3f(0.05 + 0.06 * fine), turf, living), vec3f(0.14), rock)
            - 0.12 * rock * crack;
        found.slope += mix(0.018 + 0.035 * fine, 0.09, rock) * octave.xyz;
        // Stones are the peaks of an octave. They are denser where the larger octaves are high.
        let stone = smoothstep(0.0, 0.05, octave.w - 0.74 - 0.22 * living + 0.1 * stony) * sharp * step(metres, 0.3)
            * step(0.03, metres);
        found.stone = max(found.stone, stone);
        found.slope += 0.6 * stone * octave.xyz;
        stony += octave.w;
    }
    return found;
}

// The slope of the sea's waves.
fn waves(position: vec3f, up: vec3f, pixel: f32) -> vec3f {
    var slope = vec3f(0.0);
    for (var metres = 64.0; metres > 2.0 * pixel && metres > 0.2; metres *= 0.25) {
        slope += 0.04 * triplanar(position, side_shares(up), metres).xyz * smoothstep(2.0, 8.0, metres / pixel);
    }
    return slope;
}
