// The topographic wetness index, ln(catchment per metre of width / slope), as a mask.
//
// Water starts on the single-flow network and is then spread among all lower neighbours, so that hillsides show damp
// hollows rather than single lines.

#import water/catchment
#output wetness

// ---- Tuning ----

// The smallest slope that counts, which keeps the index finite on level ground.
const MIN_SLOPE = 0.005;
// A sample keeps at least this fraction of its single-flow catchment. Otherwise a river would vanish in the first
// depression.
const RIVER_RETENTION = 0.1;

// ---- State ----

// The water on each sample, as a catchment in cells.
var<storage, read_write> water: array<f32>;
var<storage, read_write> next_water: array<f32>;
var<storage, read_write> total_fall: array<f32>;

fn fall(at: vec2i, number: i32) -> f32 {
    return select(
        0.0,
        max(in_height(at) - in_height(at + direction_offset(number)), 0.0) * inverse_distance(number),
        in_world(at + direction_offset(number)),
    );
}

@compute @workgroup_size(32, 8)
fn start_water(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var total = 1e-20;
    for (var number = 0; number < 8; number++) {
        total += fall(at, number);
    }
    total_fall[index_of(at)] = total;
    water[index_of(at)] = cells_at(at);
}

@compute @workgroup_size(32, 8)
fn spread_water(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var arriving = clamp(in_rain(at), 0.0, MAX_RAIN);
    for (var number = 0; number < 8; number++) {
        let other = at - direction_offset(number);
        if in_world(other) {
            arriving += water[index_of(other)] * (fall(other, number) / total_fall[index_of(other)]);
        }
    }
    next_water[index_of(at)] = max(arriving, RIVER_RETENTION * cells_at(at));
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let index = log(max(water[index_of(at)], 1e-9) * cell_size() / max(length(in_height_slope(at)), MIN_SLOPE));
    let damp = saturate((index - params.range.x) / (params.range.y - params.range.x));
    put_wetness(at, select(max(damp, saturate(lake_depth(at))), 1.0, in_sea(at)));
}
