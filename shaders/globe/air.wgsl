// Light that is scattered once by the air: by its molecules, which favour blue, and by a lower layer of haze.
//
//     seen = ∫ sunlight × scattering × exp(-depth to the sun - depth to the eye) ds
//
// Lengths are in radii, so a planet of any size has the Earth's air to scale.

const SUNLIGHT = vec3f(3.1, 3.0, 2.85);
// The heights over which molecules and haze thin by e, and those at which the air is taken to end.
const THINNING = vec2f(1.0 / 800.0, 1.0 / 4000.0);
const TOP = 1.0 + 12.0 / 800.0;
// What a column of molecules from the sea up scatters.
const COLUMN = vec3f(0.036, 0.082, 0.19);

struct Air { glow: vec3f, clear: vec3f }

// The columns of molecules and of haze, in that order.
fn amounts() -> vec2f {
    return vec2f(min(view.haze / 0.3, 1.0), 0.14 * view.haze * view.haze);
}

// The columns of each between a place and space, along a ray whose `rise` is the sine of its elevation. This is
// Chapman's function, by a rational fit. A falling ray passes its lowest place, and crosses the air before that twice.
fn columns(radius: f32, rise: f32) -> vec2f {
    let level = sqrt(1.57 * radius / THINNING);
    let onward = level / (level * abs(rise) + 1.0) * exp(-max(radius - 1.0, 0.0) / THINNING);
    let lowest = radius * sqrt(max(1.0 - rise * rise, 0.0));
    return amounts() * select(2.0 * level * exp(min((1.0 - lowest) / THINNING, vec2f(20.0))) - onward, onward, rise >= 0.0);
}

fn passed(amount: vec2f) -> vec3f {
    return exp(-COLUMN * amount.x - 1.1 * amount.y);
}

fn sunlight_at(place: vec3f) -> vec3f {
    let radius = max(length(place), 1.0);
    return SUNLIGHT * passed(columns(radius, dot(normalize(place), view.sun.xyz)));
}

// The air along a ray from `start`, up to `reach`. Steps are shortest about the ray's lowest place, where it is thickest.
fn air_along(start: vec3f, ray: vec3f, reach: f32, steps: i32) -> Air {
    var air = Air(vec3f(0.0), vec3f(1.0));
    let nearest = -dot(start, ray);
    let closest = start + nearest * ray;
    let half = sqrt(max(TOP * TOP - dot(closest, closest), 0.0));
    let first = max(nearest - half, 0.0);
    let last = min(nearest + half, reach);
    if last <= first || view.haze == 0.0 {
        return air;
    }
    let lowest = clamp(nearest, first, last);
    let roots = vec2f(-sqrt(lowest - first), sqrt(last - lowest));
    let facing = dot(ray, view.sun.xyz);
    // Over π, as the ground's light is; and with a share for light that is scattered again.
    let phases = vec2f(0.1875 * (1.0 + facing * facing) + 0.1, 0.11 / pow(1.56 - 1.5 * facing, 1.5) + 0.08);
    for (var step = 0; step < steps; step++) {
        let ends = mix(roots.xx, roots.yy, vec2f(vec2i(step, step + 1)) / f32(steps));
        let along = ends * abs(ends);
        let place = start + ray * (lowest + 0.5 * (along.x + along.y));
        let amount = amounts() * exp(-max(length(place) - 1.0, 0.0) / THINNING) * (along.y - along.x) / THINNING;
        let scattered = COLUMN * amount.x * phases.x + amount.y * phases.y;
        let depth = max(COLUMN * amount.x + 1.1 * amount.y, vec3f(1e-4));
        air.glow += air.clear * sunlight_at(place) * scattered * (1.0 - exp(-depth)) / depth;
        air.clear *= passed(amount);
    }
    return air;
}

// The light of the whole sky on level ground.
fn skylight(up: vec3f) -> vec3f {
    let day = smoothstep(-0.15, 0.35, dot(up, view.sun.xyz));
    return vec3f(0.02) + vec3f(0.30, 0.41, 0.62) * day * amounts().x;
}
