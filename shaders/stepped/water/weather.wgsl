// The slow parts of the pipe model, run once for several steps: soil flow and slippage (steps 3 and 6, after Jákó and
// Tóth 2011), evaporation (step 7) and rain (step 1).

#import soil

fn sea_level() -> f32 {
    return select(params.sea_level, cuesta.sea_level, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(max(sea_level(), -to_metres(1 << 27)));
}

fn stability_at(at: vec2i) -> Stability {
    let loose = tan(radians(params.talus_angle)) * cell_quanta();
    let rock = loose * ROCK_SLOPE / max(1.0 - in_hardness(at), 1e-3);
    return Stability(vec2f(max(rock, loose), loose), vec2f(0.0), UNLIMITED);
}

// The pattern of showers, with a mean of 1. Each cell of a shifting lattice contains one shower at a random position.
fn shower(at: vec2i) -> f32 {
    let radius = max(
        min(
            select(params.shower_radius, cuesta_longer_side() / AUTO_SHOWERS_PER_SIDE, SHOWER_RADIUS_IS_AUTO),
            cuesta_longer_side() / MIN_SHOWERS_PER_SIDE,
        ) / cell_size(),
        1.0,
    );
    let shower_seed = hash(
        params.seed
            + u32(f32(clock.step) / max(min(SHOWER_STEPS_PER_CELL * radius, clock.length / MIN_SHOWERS_PER_RUN), 1.0)),
    );
    let place = vec2f(at) / (4.0 * radius) + random3(shower_seed).xy;
    let centre = 0.25 + 0.5 * random3(hash_sample(vec2i(place), shower_seed)).xy;
    let offset = 4.0 * (fract(place) - centre);
    let bell = max(1.0 - dot(offset, offset), 0.0);
    return bell * bell * 48.0 / radians(180.0);
}

fn rainfall(at: vec2i) -> i32 {
    let steps = select(f32(SLOW_STEPS), clock.length * f32(clock.step == 0u), TIMING_START);
    var metres = params.rain / 3.6e6 * pace.seconds * steps * clamp(in_rain(at), 0.0, MAX_RAIN_MAP);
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
        let ground = apply_sliding(at, loss, in_mask(at) <= 0.0);

        let share = min(params.evaporation / 3600.0 * pace.seconds * f32(SLOW_STEPS), 1.0);
        dried = min(dithered(share * f32(depth[here])), depth[here]);
        rained = min(rainfall(at), MAX_QUANTA - depth[here]);
        // The sea absorbs every river and stays level.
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
