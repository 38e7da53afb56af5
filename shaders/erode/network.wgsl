// Maps the streams and valley floors of a level, so that it and all finer levels can carve them in metres.
//
// A stream is a line from each sample to its receiver. The samples are shifted sideways to smooth that line.
//
// A valley floor is a second surface, `floor_height`, which runs on under the hillsides. The rock around the river is
// lowered by `widening`, and the higher of the two surfaces is the ground. The floor therefore follows the contours,
// enters side valleys, and meets the slope at a sharp foot at any resolution.

// `stream` is the catchment in squares of one hillslope. `lateral` is the distance from the river, in half-widths of
// its floor. `exposure` is about 1 where the ground is steep or convex enough to shed its soil.
#input course, stream, bed, floor_height, widening, lateral, exposure
#output course, stream, bed, floor_height, widening, lateral, exposure

// The neighbour that brings the most water, or the sample itself.
var<storage, read_write> donor: array<i32>;
// Half the width of the floor, in cells.
var<storage, read_write> half_width: array<f32>;
// The column of the river in the same row whose valley reaches farthest past the sample.
var<storage, read_write> nearest_river: array<i32>;
// In quanta: the floor's height at a river, how much the floor rises to the next sample upstream, the floor's height
// everywhere, and the height of the stream's bed.
var<storage, read_write> fill: array<i32>;
var<storage, read_write> rise: array<f32>;
var<storage, read_write> flooded: array<i32>;
var<storage, read_write> bed_height: array<i32>;

// A stream's shift from its sample in cells, the direction to its receiver, and a weight from 0 in a steep gully to 1
// on a valley floor. The map `course` packs these into a whole number, which is 0 where there is no stream.
struct Course { shift: vec2f, direction: i32, gentleness: f32 }

fn packed_course(course: Course) -> f32 {
    let shift = vec2u(round(127.0 * clamp(course.shift, vec2f(-1.0), vec2f(1.0)) + 128.0));
    return f32(shift.x | (shift.y << 8u) | (u32(course.direction) << 16u) | (u32(15.0 * course.gentleness) << 20u));
}

fn unpacked_course(packed: f32) -> Course {
    let bits = u32(packed);
    let shift = (vec2f(vec2u(bits, bits >> 8u) & vec2u(255u)) - 128.0) / 127.0;
    return Course(select(shift, vec2f(0.0), bits == 0u), i32((bits >> 16u) & 15u), f32(bits >> 20u) / 15.0);
}

fn downstream_of(here: i32) -> i32 {
    return select(receiver[here], here, receiver[here] < 0);
}

fn stream_size(here: i32) -> f32 {
    return units_to_cells(catchment[here]) / (hillslope_cells() * hillslope_cells());
}

@compute @workgroup_size(32, 8)
fn find_donors(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var best = index_of(at);
    var most = -1;
    for (var number = 0; number < 8; number++) {
        let other = index_of(neighbour(at, direction_offset(number)));
        if receiver[other] == index_of(at) && catchment[other] > most {
            best = other;
            most = catchment[other];
        }
    }
    donor[index_of(at)] = best;
}

// Half the width of the floor of a gentle river of this size, in metres.
fn wanted_half_width(size: f32) -> f32 {
    let usual = 2.0 * params.sediment * FLOOR_HALF_WIDTH * hillslope() * pow(size / RIVER_SIZE, FLOOR_WIDTH_POWER);
    let typed = 0.5 * params.floor_width * pow(size * hillslope() * hillslope() / 1e6, FLOOR_WIDTH_POWER);
    return select(typed, usual, FLOOR_WIDTH_IS_AUTO);
}

// Half the width of the floor that is carved at a sample, in cells.
fn floor_half_width(at: vec2i, size: f32, gentleness: f32) -> f32 {
    let beds = rock_beds();
    let bed = bed_at(beds, (to_metres(surface[index_of(at)]) + in_bed_offset(at)) / beds.pair, 0.0, BED_VARIETY);
    let wanted = wanted_half_width(size) / cell_size() * gentleness * in_mobility(at)
        * smoothstep(FLOOR_SIZE_RANGE.x, FLOOR_SIZE_RANGE.y, size) * (1.0 - params.bedding * bed.hardness);
    return smooth_min(wanted, min(hillslope_cells(), MAX_FLOOR_CELLS), 3.0) * f32(RESHAPE);
}

@compute @workgroup_size(32, 8)
fn trace_streams(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let size = stream_size(here);
    put_stream(at, size);
    if size < LEAST_STREAM_SIZE {
        half_width[here] = 0.0;
        put_course(at, 0.0);
        return;
    }
    // Binomial weights of the three samples on each side.
    var weights = vec3f(15.0, 6.0, 1.0) / 64.0;
    var course = Course(vec2f(0.0), i32(NO_DIRECTION), 0.0);
    var ends = vec2i(here);
    var run = 1e-3;
    for (var step = 0; step < 6; step++) {
        run += f32(receiver[ends.x] >= 0) * step_length(ends.x, receiver[ends.x]);
        ends = vec2i(downstream_of(ends.x), donor[ends.y]);
        course.shift += weights.x * vec2f(sample_of(ends.x) + sample_of(ends.y) - 2 * at);
        weights = vec3f(weights.yz, 0.0);
    }
    for (var number = 0; number < 8; number++) {
        let is_next = receiver[here] >= 0 && all(sample_of(receiver[here]) == at + direction_offset(number));
        course.direction = select(course.direction, number, is_next);
    }
    let steepness = f32(surface[here] - surface[ends.x])
        / (run * cell_quanta() * fill_slope(at) * GORGE_SLOPES / FILL_SLOPES);
    course.gentleness = 1.0 / (1.0 + steepness * steepness * steepness * steepness);
    course.shift *= f32(receiver[here] >= 0);
    half_width[here] = floor_half_width(at, size, course.gentleness);
    put_course(at, packed_course(course));
}

// How far from a river its valley is widened, in cells.
fn widening_reach(half_width: f32) -> f32 {
    return min(WIDENING_HALF_WIDTHS * half_width + LEAST_WIDENING_CELLS, f32(WIDENING_CELLS));
}

// The depth to which the rock under a river is lowered, per metre of the floor's half-width.
fn fill_slope(at: vec2i) -> f32 {
    return FILL_SLOPES * max(in_local_slope(at), LEAST_FILL_SLOPES * typical_slope());
}

// That depth in metres.
fn fill_depth(at: vec2i) -> f32 {
    return half_width[index_of(at)] * fill_slope(at) * cell_size();
}

@compute @workgroup_size(32, 8)
fn find_rivers_in_rows(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var best = at.x;
    var farthest = 0.0;
    for (var tap = -WIDENING_CELLS; tap <= WIDENING_CELLS; tap++) {
        let other = neighbour(at, vec2i(tap, 0));
        let width = half_width[index_of(other)];
        let past = width * (1.0 - f32(abs(tap)) / widening_reach(width));
        best = select(best, other.x, past > farthest);
        farthest = max(past, farthest);
    }
    nearest_river[index_of(at)] = best;
}

@compute @workgroup_size(32, 8)
fn widen_valleys(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var widening = 0.0;
    var lateral = 2.0;
    var river_height = -0x7fffffff;
    for (var tap = -WIDENING_CELLS; tap <= WIDENING_CELLS; tap++) {
        let row = neighbour(at, vec2i(0, tap));
        let river = vec2i(nearest_river[index_of(row)], row.y);
        let width = half_width[index_of(river)];
        if width > 0.0 {
            let away = length(vec2f(river - at) + unpacked_course(in_course(river)).shift);
            let lowering = fill_depth(river) * (1.0 - smoothstep(0.5 * width, widening_reach(width), away));
            river_height = select(river_height, surface[index_of(river)], lowering > widening);
            widening = max(widening, lowering);
            lateral = min(lateral, max(away / (width + LEAST_LATERAL_CELLS), 2.0 * away / f32(WIDENING_CELLS)));
        }
    }
    put_widening(at, widening);
    put_lateral(at, lateral);

    let here = index_of(at);
    let slope = in_local_slope(at);
    let depth = select(-BURIED_FLOOR_DROPS * slope * cell_size(), fill_depth(at), half_width[here] > LEAST_FLOOR_CELLS);
    fill[here] = surface[here] + to_quanta(min(depth - widening, 0.0));
    // Ground on the border drains to no river, so nothing downstream would flood it.
    if receiver[here] < 0 {
        fill[here] = max(fill[here], min(river_height, surface[here]));
    }
    // A side stream's floor rises more steeply than the ground beside it, so it stands out as a fan.
    let size = stream_size(here);
    let fan = tan(radians(params.sediment_angle)) * clamp(inverseSqrt(max(size, 1e-6)), FAN_LIMITS.x, FAN_LIMITS.y);
    rise[here] = min(ruggedness() * select(FLOOR_CROSS_SLOPE, fan, size > LEAST_STREAM_SIZE), MAX_FLOOR_SLOPES * slope)
        * cell_quanta();

    var crest = 0.0;
    for (var number = 0; number < 8; number++) {
        let offset = direction_offset(number);
        crest += f32(surface[here] - surface_towards(at, EXPOSURE_CELLS * offset)) / (8.0 * cell_quanta());
    }
    put_exposure(at, (mix(slope, surface_slope(at), EXPOSURE_OWN_SHARE) + EXPOSURE_CREST_GAIN * crest) / talus_slope());
}

// The floor at a sample is the highest that any river downstream floods it to.
@compute @workgroup_size(32, 8)
fn flood_floors(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let start = index_of(at);
    let out_of_reach = -FLOOD_SEARCH_DROPS * in_local_slope(at) * cell_quanta();
    var here = start;
    var risen = 0.0;
    var highest = 0.0;
    for (var step = 0; step < FLOOD_CELLS; step++) {
        let next = receiver[here];
        if next < 0 || surface[next] > surface[here] {
            break;
        }
        risen += rise[here] * step_length(here, next);
        here = next;
        let reached = f32(max(fill[here], sea_quanta()) - fill[start]) + risen;
        highest = max(highest, reached);
        if reached < out_of_reach {
            break;
        }
    }
    flooded[start] = fill[start] + i32(highest);
}

// The depth of a stream's channel, in metres.
fn channel_depth(size: f32) -> f32 {
    return CHANNEL_DEPTH * hillslope() * pow(size / RIVER_SIZE, CHANNEL_DEPTH_POWER) * ruggedness()
        * smoothstep(LEAST_STREAM_SIZE, FULL_STREAM_SIZE, size);
}

@compute @workgroup_size(32, 8)
fn smooth_floors(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    // Each tap counts for no more than the sample's own slope allows, or the floor would climb the valley's sides.
    let limit = FLOOR_BLUR_DROPS * in_local_slope(at) * cell_quanta();
    var sum = vec2f(0.0);
    for (var tap = 0; tap < square_taps(2); tap++) {
        let offset = square_tap(tap, 2);
        let inside = in_world(at + offset) && in_world(at - offset);
        let above = f32(flooded[index_of(neighbour(at, offset))] - flooded[here]);
        sum += exp(-f32(dot(offset, offset)) / FLOOR_BLUR) * vec2f(min(above, limit), 1.0) * f32(inside);
    }
    let floor_height = flooded[here] + i32(sum.x / sum.y);
    put_floor_height(at, to_metres(floor_height));
    let terraces = terrace_riser(at, in_widening(at)) * (UPPER_TERRACE.w + LOWER_TERRACE.w)
        * f32(half_width[here] > 0.0);
    let ground = max(surface[here] - to_quanta(in_widening(at)), floor_height - to_quanta(terraces));
    bed_height[here] = ground - to_quanta(channel_depth(max(stream_size(here), 1e-6)));
}

@compute @workgroup_size(32, 8)
fn store_beds(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        let bend = bed_height[downstream_of(here)] + bed_height[donor[here]] - 2 * bed_height[here];
        put_bed(at, to_metres(bed_height[here] + bend / 4));
    }
}
