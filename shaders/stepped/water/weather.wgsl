// The slow parts of the pipe model, done for several steps at once: soil flow and slip (steps 3 and 6,
// after Jákó and Tóth 2011), evaporation (7) and rain (1).

#import talus

// A shower lasts while the fastest water crosses this many of its radii.
const SHOWER_RADII = 12.0;

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(max(sea_level(), -to_metres(1 << 27)));
}

fn stability_at(at: vec2i) -> Stability {
    let loose = tan(radians(params.talus_angle)) * cell_quanta();
    let rock = loose * 1.6 / max(1.0 - in_hardness(at), 1e-3);
    return Stability(vec2f(max(rock, loose), loose), vec2f(0.0), UNLIMITED);
}

// 1 on average. Each square of a shifting lattice holds one shower, somewhere within it.
fn shower(at: vec2i) -> f32 {
    // Wider or longer showers might all miss the world.
    let radius = max(min(select(params.shower_radius, longer_side() / 25.0, SHOWER_RADIUS_IS_AUTO), longer_side() / 4.0) / cell_size(), 1.0);
    let spell = hash(params.seed + u32(f32(clock.step) / max(min(SHOWER_RADII * radius, clock.length / 12.0), 1.0)));
    let place = vec2f(at) / (4.0 * radius) + random3(spell).xy;
    let centre = 0.25 + 0.5 * random3(hash_sample(vec2i(place), spell)).xy;
    let offset = 4.0 * (fract(place) - centre);
    let bell = max(1.0 - dot(offset, offset), 0.0);
    return bell * bell * 48.0 / radians(180.0);
}

fn rainfall(at: vec2i) -> i32 {
    let steps = select(f32(SLOW_STEPS), clock.length * f32(clock.step == 0u), TIMING_START);
    var metres = params.rain / 3.6e6 * pace.seconds * steps * clamp(in_rain(at), 0.0, 100.0);
    if PATTERN_SHOWERS {
        metres *= shower(at);
    }
    return dithered(metres * quanta_per_metre());
}

@compute @workgroup_size(32, 8)
fn weather(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rained = 0;
    var dried = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        var loss = 0;
        if SLIP {
            loss = sliding_loss(at);
        }
        if in_mask(at) <= 0.0 {
            account_for(-loss);
            loss = 0;
        }
        let ground = surface[here] - loss;
        next_surface[here] = ground;
        next_soil[here] = max(soil[here] - loss, 0);

        let share = min(params.evaporation / 3600.0 * pace.seconds * f32(SLOW_STEPS), 1.0);
        dried = min(dithered(share * f32(depth[here])), depth[here]);
        rained = min(rainfall(at), CEILING - depth[here]);
        // The sea takes in every river and stays level.
        if ground < sea_quanta() {
            let excess = ground + depth[here] - sea_quanta();
            dried = max(excess, 0);
            rained = max(-excess, 0);
        }
        depth[here] += rained - dried;
    }
    tally(cuesta_water + cuesta_added, lane, rained);
    tally(cuesta_water + cuesta_left, lane, dried);
}
