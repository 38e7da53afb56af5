// Holds the land: after each round, what was lost is spread back over the ground nearby, as uplift would. Rivers and
// slopes can then reach a balance while the land keeps its height and outline.

// The rock's height at the start of the level.
var<storage, read_write> held: array<i32>;

@compute @workgroup_size(32, 8)
fn measure_loss(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        unblurred[here] = held[here] - (surface[here] - soil[here]);
    }
}

@compute @workgroup_size(32, 8)
fn hold(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let loss = f32(unblurred[index_of(at)]);
        let free = (1.0 - trunk_share(at)) * (1.0 - drawn_river(at));
        var uplift = f32(brushed_down(at)) * free * bareness(to_metres(soil[index_of(at)])) * in_mobility(at);
        // The fraction of its own loss that the sample gets back.
        let weak = 1.0 - min(params.strength, 1.0);
        let ridge = saturate(in_guide(at));
        var pull = WEAK_PULL * weak * weak + GUIDE_RIDGE_PULL * ridge * ridge * f32(level.depth < GUIDED_DEPTHS);
        pull += HARD_PULL * smoothstep(0.0, HARD_PULL_HARDNESS, in_hardness(at));
        if level.depth == 0u {
            // The first level only cuts into the input, so that ridges stay on it.
            uplift = min(uplift * FIRST_HOLD * min(2.0 * params.keep, 1.0) / max(params.strength, 1.0), max(loss, 0.0));
            pull += KEEP_PULL * kept_share();
        }
        // A plateau's top is neither lifted nor lowered.
        uplift = mix(uplift, clamp(uplift, min(loss, 0.0), max(loss, 0.0)), params.plateaus);
        rise = change_above_lowest(at, mix(uplift, loss, min(pull, 1.0) * free));
    }
    book(lane, rise);
}
