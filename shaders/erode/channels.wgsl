// Valley floors, terraces and channels at a sample, from the maps of `network.wgsl`. Heights are in metres.

// The size of the network's cells.
fn network_cell() -> f32 {
    return cell_size() / level.network_ratio;
}

// The height of the valley floor in z, and its rise per metre to the east and north in x and y.
fn floor_plane(at: vec2i) -> vec3f {
    var heights = vec3f(0.0);
    for (var tap = 0; tap < cuesta_unknown(3); tap++) {
        let offset = vec2f(f32(tap == 0), -f32(tap == 1)) / level.network_ratio;
        heights = vec3f(heights.yz, in_floor_height_at(vec2f(at) + offset));
    }
    return vec3f((heights.xy - heights.z) / network_cell(), heights.z);
}

// The height of the upper terrace's riser, where the rock under a floor is lowered by `widening`.
fn terrace_riser(at: vec2i, widening: f32) -> f32 {
    return params.terraces * min(TERRACE_DEPTH_SHARE * widening, MAX_TERRACE_HILLSLOPES * hillslope())
        * smoothstep(TERRACE_FLOOR_RANGE.x, TERRACE_FLOOR_RANGE.y, widening / (fill_slope(at) * hillslope()));
}

// How far the river has cut down into its oldest floor, in steps. Each has its own wandering edge, and slopes with the
// river.
fn terrace_cut(at: vec2i, widening: f32) -> f32 {
    let lateral = in_lateral_at(vec2f(at));
    // A riser is never narrower than a cell.
    let softness = TERRACE_RISER_WIDTH + cell_size() * fill_slope(at) / max(widening, 1e-6);
    var steps = 0.0;
    for (var number = 0; number < cuesta_unknown(2); number++) {
        let terrace = select(UPPER_TERRACE, LOWER_TERRACE, number == 1);
        let edge = terrace.x + terrace.y * unit_noise(at, terrace.z * hillslope(), 2, 0.3, 10u + u32(number));
        steps += terrace.w * soft_step(lateral, edge, softness);
    }
    let raised = steps * smoothstep(TERRACE_BANK_RANGE.x, TERRACE_BANK_RANGE.y, lateral);
    return terrace_riser(at, widening) * (UPPER_TERRACE.w + LOWER_TERRACE.w - raised);
}

// A sample's position in the network's cells. It is pushed about by noise, so that a channel winds across its floor.
fn winding_position(at: vec2i, room_cells: f32) -> vec2f {
    let wavelength = max(WINDING_CELLS * network_cell(), WINDING_HILLSLOPES * hillslope());
    var push = vec2f(0.0);
    for (var axis = 0; axis < cuesta_unknown(2); axis++) {
        push = vec2f(push.y, unit_noise(at, wavelength, 3, WINDING_GAIN, 12u + u32(axis)));
    }
    let cells = min(WINDING_FLOOR_SHARE * room_cells, MAX_WINDING_CELLS) + LEAST_WINDING_CELLS;
    return vec2f(at + cuesta.shift) * level.network_ratio + clamp(cells * push, vec2f(-2.0), vec2f(2.0));
}

// How deep the streams nearby cut into ground at `height`. A gentle river is cut down to its bed, which always falls
// downstream, and has a flat bottom between two banks. A steep stream cuts a V into whatever ground it crosses.
fn channel_cut(place: vec2f, height: f32, slope: f32) -> f32 {
    let bank = max(BANK_LOCAL_SLOPES * slope, BANK_SLOPE * sqrt(ruggedness())) * network_cell();
    var cut = 0.0;
    for (var tap = 0; tap < cuesta_unknown(36); tap++) {
        let node = vec2i(floor(place)) + vec2i(tap % 6, tap / 6) - 2;
        let packed = cuesta_own_course(node);
        let course = unpacked_course(packed);
        let last = vec2i(vec2f(cuesta.world_last) * level.network_ratio + 0.5);
        let is_inside = all((cuesta.period > vec2i(0)) | ((node >= vec2i(0)) & (node <= last)));
        if packed == 0.0 || course.direction == i32(NO_DIRECTION) || !is_inside {
            continue;
        }
        let next = node + direction_offset(course.direction);
        let start = place - vec2f(node) - course.shift;
        let reach = vec2f(next - node) + unpacked_course(cuesta_own_course(next)).shift - course.shift;
        // Upstream of its start, a line's bed goes on rising. Otherwise its round end would cut a step.
        let along = min(dot(start, reach) / max(dot(reach, reach), 0.01), 1.0);
        let away = length(start - max(along, 0.0) * reach);
        let size = cuesta_own_stream(node);
        let width = CHANNEL_HALF_WIDTH * hillslope() / network_cell() * pow(size / RIVER_SIZE, CHANNEL_WIDTH_POWER);
        let outside = max(away - min(width, MAX_CHANNEL_CELLS), 0.0);
        let nearness = max(1.0 - outside / BANK_CELLS, 0.0);
        let bed = mix(cuesta_own_bed(node), cuesta_own_bed(next), along);
        let to_bed = min(height - bed - bank * outside, MAX_BANK_DROPS * bank) * min(1.5 * nearness, 1.0);
        let side = max(1.0 - away / BANK_CELLS, 0.0);
        let vee = VEE_DROPS * slope * network_cell() * smoothstep(LEAST_STREAM_SIZE, FULL_STREAM_SIZE, size) * side
            * side;
        let gentle = smoothstep(CHANNEL_GENTLENESS_RANGE.x, CHANNEL_GENTLENESS_RANGE.y, course.gentleness);
        let has_bed = max(gentle * smoothstep(LEAST_STREAM_SIZE, FULL_STREAM_SIZE, size), saturate(size / BEDDED_SIZE));
        cut = max(cut, mix(vee, to_bed, has_bed));
    }
    return cut;
}
