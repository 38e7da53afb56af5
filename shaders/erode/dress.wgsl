// Dresses a level's landform in what belongs to the size of its cells:
//
//     ground = max(rock with ledges and crags, valley floor with terraces) + small roughness - channels
//
// Every term is a function of the position in metres, so a finer level shows the same features more sharply.
//
// With every input wired, `dress` reads 16 textures, which is the most that a pass may.

// What bare rock adds to a sample's height in metres, and the fraction of the ground that is bare.
struct Outcrop { rise: f32, bare: f32 }

// `clear` is 0 on a valley floor, and 1 well away from it.
fn outcrop_at(at: vec2i, height: f32, gradient: vec2f, clear: f32, sediment: f32, patches: f32) -> Outcrop {
    let beds = rock_beds();
    // A ledge moves the ground a long way, so only smooth maps may fade it out.
    let steep = in_local_slope(at) / talus_slope() + LEDGE_BEDDING_GAIN * params.bedding + LEDGE_PATCH_GAIN * patches;
    let ledges = smoothstep(LEDGE_SLOPE_RANGE.x, LEDGE_SLOPE_RANGE.y, steep) * clear * (1.0 - saturate(in_summit(at)))
        * exp(-sediment / (LEDGE_COVER_PAIRS * beds.pair)) * f32(RESHAPE && params.bedding > 0.0);
    let rocky = rockiness(at) + BARE_PATCH_GAIN * patches + HARD_EXPOSURE * saturate(in_hardness(at));
    if ledges == 0.0 && rocky < -BARE_REACH {
        return Outcrop(0.0, 0.0);
    }
    let span = beds_span(beds, gradient);
    // On a low hill, a crag would change the summit's height by too much.
    let low = saturate(1.0 - (in_top(at) - cuesta_own_lowest(vec2i(0))) / (CRAG_SUMMIT_HILLSLOPES * hillslope()));
    let crags = crag_relief(at) * min(in_local_slope(at), 1.0) * (1.0 - low * saturate(in_summit(at)));
    // Joints break a cliff into buttresses and bays.
    let jointed = LEDGE_JOINT_GAIN * crags * sqrt(params.bedding) * ledges;
    let level = (height + jointed + beds_offset(beds, position(at))) / beds.pair;
    let bed = mean_bed(beds, level, span, 3, params.bedding, BED_VARIETY);
    let ledge = (bed.level + LEDGE_MEAN_LOSS * sqrt(params.bedding)) * bed_visibility(span) * ledges;
    let mottling = BARE_MOTTLING * unit_noise(at, MOTTLING_HILLSLOPES * hillslope(), 4, 0.7, 26u);
    let cliff = BARE_BED_GAIN * sqrt(params.bedding) * ledges * bed_contrast(bed.core, span);
    let bare = smoothstep(0.0, BARE_FADE, rocky + clamp(mottling, -BARE_REACH, BARE_REACH) + cliff) * clear
        * exp(-sediment / (COVER_HILLSLOPES * hillslope()));
    // Bare rock also shows the thinner beds within each bed.
    let thin = mean_bed(beds, THIN_BEDS * (level + ledge), THIN_BEDS * span, 3, THIN_LEDGES, BED_VARIETY);
    let thin_ledge = (thin.level + LEDGE_MEAN_LOSS * sqrt(THIN_LEDGES)) * bed_visibility(THIN_BEDS * span) / THIN_BEDS
        * bare * saturate(params.bedding + THIN_LEDGE_MOTTLING * mottling) * saturate(10.0 * params.bedding)
        * f32(RESHAPE);
    // However thick the beds are, their ledges stay between the input's lowest ground and its top nearby.
    let stepped = beds.pair * (ledge + thin_ledge);
    let room = select(height - cuesta_own_lowest(vec2i(0)), in_top(at) - height, stepped > 0.0);
    let limited = sign(stepped) * smooth_min(abs(stepped), max(room, 0.0), 3.0);
    return Outcrop(jointed + limited + CRAG_RELIEF * bare * crags, bare);
}

// A sample's rise, and its depth of soil, in metres.
fn dressed(at: vec2i) -> vec2f {
    // Heights below are relative to the landform.
    let landform = to_metres(surface[index_of(at)]);
    let sediment = to_metres(soil[index_of(at)]);
    let slope = max(in_local_slope(at), 1e-9);
    let widening = max(in_widening_at(vec2f(at)), 0.0);
    let gradient = surface_gradient(at);
    let plane = floor_plane(at);
    var rock = -widening;
    var valley_floor = plane.z - landform;
    let clear = 1.0 - smoothstep(0.0, FOOT_HILLSLOPES * hillslope() * fill_slope(at), widening);
    let free = clear * exp(-sediment / (COVER_HILLSLOPES * hillslope()));
    let patches = unit_noise(at, PATCH_HILLSLOPES * hillslope(), 2, 0.5, 27u);
    let outcrop = outcrop_at(at, landform + rock, gradient, clear, sediment, patches);
    let scree = smoothstep(SCREE_EXPOSURE_RANGE.x, SCREE_EXPOSURE_RANGE.y, in_exposure(at)) * (1.0 - outcrop.bare)
        * free;

    let hummocks = HUMMOCK_HEIGHT * hillslope() * sqrt(min(slope, typical_slope()) * typical_slope())
        * unit_noise(at, HUMMOCK_HILLSLOPES * hillslope(), HUMMOCK_OCTAVES, HUMMOCK_GAIN, 28u)
        * (1.0 + HUMMOCK_PATCH_GAIN * clamp(patches, -1.0, 1.0));
    rock += outcrop.rise + hummocks * mix(SEDIMENT_HUMMOCKS, 1.0, free);
    if widening > 0.0 {
        valley_floor -= terrace_cut(at, widening);
    }
    valley_floor += hummocks * SEDIMENT_HUMMOCKS;
    // The foot of the slope is blended over a fraction of a cell, so that it does not alias.
    let blend = FOOT_BLEND_DROPS * slope * cell_size();
    let on_floor = saturate(0.5 + 0.5 * (valley_floor - rock) / blend);
    var height = mix(rock, valley_floor, on_floor) + blend * on_floor * (1.0 - on_floor);

    let loose = max(max(on_floor, scree), smoothstep(0.0, STREAK_SEDIMENT * hillslope() * ruggedness(), sediment));
    if loose > 0.01 {
        let uphill = mix(gradient, plane.xy, on_floor);
        let sloping = smoothstep(0.0, STREAK_SLOPE * ruggedness(), length(uphill));
        let across = vec2f(-uphill.y, uphill.x) / max(length(uphill), 1e-12);
        height += STREAK_HEIGHT * hillslope() * ruggedness() * (loose - 0.01) * sloping * streaks(at, across);
    }
    let place = winding_position(at, widening / (fill_slope(at) * network_cell()));
    height -= channel_cut(place, landform + height, slope) * f32(RESHAPE);
    let soil = max(sediment * (1.0 - outcrop.bare), valley_floor - rock) + SCREE_DEPTH * hillslope() * scree;
    let worn = sqrt(min(params.strength, 1.0)) * mix(1.0, HARD_DRESSING, saturate(in_hardness(at)));
    return mix(vec2f(0.0, sediment), vec2f(height, soil), worn);
}

@compute @workgroup_size(32, 8)
fn dress(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        if !is_fixed(at) {
            let ground = dressed(at) * quanta_per_metre();
            rise = changed(at, ground.x) - surface[here];
            soil[here] = i32(min(ground.y, f32(1 << 28)));
        }
        next_surface[here] = surface[here] + rise;
    }
    book(lane, rise);
}

// Hard rock can leave one sample standing far above all of its neighbours. It is cut back, but a needle in the input stays.
// This can run in place, since no neighbour of a needle is one, before or after the cut.
@compute @workgroup_size(32, 8)
fn trim_needles(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let allowed = NEEDLE_SLOPE * cell_quanta();
        // The least drop to a neighbour, in the surface and in the input.
        var drops = vec2f(1e30);
        for (var number = 0; number < 8 && drops.x > allowed; number++) {
            let other = neighbour(at, direction_offset(number));
            let input = (raised_input(at) - raised_input(other)) * quanta_per_metre();
            drops = min(drops, vec2f(f32(surface[index_of(at)] - surface[index_of(other)]), input));
        }
        if drops.x > max(allowed, drops.y) {
            rise = change_surface(at, max(allowed, drops.y) - drops.x);
        }
    }
    book(lane, rise);
}
