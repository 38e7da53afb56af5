// Single scattering in the atmosphere, by molecules, which favour blue, and by a lower layer of haze:
//
//     seen = ∫ sunlight × scattering × exp(-depth to the sun - depth to the eye) ds
//
// Lengths are in planet radii, so a planet of any size has the Earth's atmosphere to scale.

const SUNLIGHT = vec3f(3.1, 3.0, 2.85);
// The scale heights of molecules and of haze, and the radius at which the atmosphere ends.
const SCALE_HEIGHTS = vec2f(1.0 / 800.0, 1.0 / 4000.0);
const TOP = 1.0 + 12.0 / 800.0;
// The optical depth of a vertical column of molecules from sea level.
const COLUMN = vec3f(0.036, 0.082, 0.19);
const SKY_GLOW = vec3f(0.03, 0.14, 0.34);

struct Air { glow: vec3f, clear: vec3f }

// The amounts of molecules and of haze in a vertical column. With no haze a planet has no air, but a flat world has.
fn amounts() -> vec2f {
    return vec2f(select(1.0, min(view.haze / 0.3, 1.0), view.on_planet != 0u), 0.14 * view.haze * view.haze);
}

// The amount of each between a position and space, along a ray whose `rise` is the sine of its elevation. This is a
// rational fit of Chapman's function. A descending ray crosses the air before its lowest point twice.
fn columns(radius: f32, rise: f32) -> vec2f {
    let level = sqrt(1.57 * radius / SCALE_HEIGHTS);
    let onward = level / (level * abs(rise) + 1.0) * exp(-max(radius - 1.0, 0.0) / SCALE_HEIGHTS);
    let lowest = radius * sqrt(max(1.0 - rise * rise, 0.0));
    return amounts()
        * select(2.0 * level * exp(min((1.0 - lowest) / SCALE_HEIGHTS, vec2f(20.0))) - onward, onward, rise >= 0.0);
}

fn transmittance(amount: vec2f) -> vec3f {
    return exp(-COLUMN * amount.x - 1.1 * amount.y);
}

fn sunlight_at(place: vec3f) -> vec3f {
    let radius = max(length(place), 1.0);
    return SUNLIGHT * transmittance(columns(radius, dot(normalize(place), view.sun)));
}

// Integrates the air along a ray from `start` up to `reach`. Steps are shortest around the ray's lowest point, where
// the air is densest.
fn air_along(start: vec3f, ray: vec3f, reach: f32, steps: i32) -> Air {
    var air = Air(vec3f(0.0), vec3f(1.0));
    let nearest = -dot(start, ray);
    let closest = start + nearest * ray;
    let half = sqrt(max(TOP * TOP - dot(closest, closest), 0.0));
    let first = max(nearest - half, 0.0);
    let last = min(nearest + half, reach);
    if last <= first || amounts().x == 0.0 {
        return air;
    }
    let lowest = clamp(nearest, first, last);
    let roots = vec2f(-sqrt(lowest - first), sqrt(last - lowest));
    let facing = dot(ray, view.sun);
    // The phase functions, scaled by π to match the ground's light, plus a term for multiple scattering.
    let phases = vec2f(0.1875 * (1.0 + facing * facing) + 0.1, 0.11 / pow(1.56 - 1.5 * facing, 1.5) + 0.08);
    for (var step = 0; step < steps; step++) {
        let ends = mix(roots.xx, roots.yy, vec2f(vec2i(step, step + 1)) / f32(steps));
        let along = ends * abs(ends);
        let place = start + ray * (lowest + 0.5 * (along.x + along.y));
        let amount = amounts() * exp(-max(length(place) - 1.0, 0.0) / SCALE_HEIGHTS) * (along.y - along.x)
            / SCALE_HEIGHTS;
        let scattered = COLUMN * amount.x * phases.x + amount.y * phases.y;
        let depth = max(COLUMN * amount.x + 1.1 * amount.y, vec3f(1e-5));
        // The sky's own light is scattered too. It keeps the horizon blue, where sunlight alone would turn it green.
        let from_sky = SKY_GLOW * smoothstep(-0.15, 0.35, dot(normalize(place), view.sun));
        air.glow += air.clear * (0.85 * sunlight_at(place) * scattered / depth + from_sky) * (1.0 - exp(-depth));
        air.clear *= transmittance(amount);
    }
    return air;
}

// The light of the whole sky on level ground.
fn skylight(up: vec3f) -> vec3f {
    let day = smoothstep(-0.15, 0.35, dot(up, view.sun));
    return vec3f(0.02) + vec3f(0.30, 0.41, 0.62) * day * amounts().x;
}

// The sky along a ray from a place near the ground, with no sun in it. Below the horizon it has the horizon's colour.
fn sky_from(place: vec3f, ray: vec3f, steps: i32) -> vec3f {
    let up = normalize(place);
    return air_along(place, normalize(ray + up * max(0.012 - dot(ray, up), 0.0)), 1e9, steps).glow;
}
