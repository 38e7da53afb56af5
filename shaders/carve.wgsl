// Carves a bed along a curve, no steeper than a grade g. For ground heights h at distances s along the curve,
//
//     cut(i) = min over j of h(j) + g |s(i) − s(j)|,    fill(i) = max over j of h(j) − g |s(i) − s(j)|
//
// both stay within the grade. A road uses their mean, which balances its cuttings and embankments. A river only cuts,
// and also lies below every point upstream.

#import segments
#input survey

struct Route { first: i32, count: i32 }
var<uniform> route: Route;
// For each point: its position, its distance along the curve, and the ground height there.
var<storage, read_write> points: array<vec4f>;
var<storage, read_write> bed: array<f32>;

// A river descends at least this much per metre.
const MIN_GRADE = 0.001;

// Reads the ground height at each point of the curve.
@compute @workgroup_size(32, 8)
fn sound(@builtin(global_invocation_id) id: vec3u) {
    if id.y == 0u && i32(id.x) < route.count {
        let point = route.first + i32(id.x);
        points[point].w = in_survey_at(cuesta.centre + points[point].xy * vec2f(1.0, -1.0) / cell_size());
    }
}

// The ground height at a point, smoothed to remove bumps that a bed would not follow.
fn ground(number: i32) -> f32 {
    var sum = 0.0;
    for (var tap = -4; tap <= 4; tap++) {
        sum += f32(5 - abs(tap)) / 25.0 * points[route.first + clamp(number + tap, 0, route.count - 1)].w;
    }
    return sum;
}

@compute @workgroup_size(32, 8)
fn grade(@builtin(global_invocation_id) id: vec3u) {
    if id.y != 0u || i32(id.x) >= route.count {
        return;
    }
    let steepest = params.grade / 100.0;
    let downstream = select(-1.0, 1.0, ground(0) >= ground(route.count - 1));
    var cut = 3e38;
    var fill = -3e38;
    for (var other = 0; other < route.count; other++) {
        let ahead = downstream * (points[route.first + other].z - points[route.first + i32(id.x)].z);
        let height = ground(other);
        cut = min(
            cut, height + select(steepest * abs(ahead), min(MIN_GRADE, steepest) * ahead, MODE_RIVER && ahead < 0.0),
        );
        fill = max(fill, height - steepest * abs(ahead));
    }
    bed[route.first + i32(id.x)] = select(0.5 * (cut + fill), cut, MODE_RIVER) - params.depth;
}

// The ground, clamped between the banks that rise and fall from the nearest parts of the bed.
fn node(at: vec2i) -> f32 {
    let place = position(at).xy;
    let bank = tan(radians(params.bank_angle));
    var bounds = vec2f(-3e38, 3e38);
    // The distance to the bed, and its height there.
    var near = vec2f(3e38, 0.0);
    let bin = bin_of(place);
    for (var slot = bin.x; slot < bin.y; slot++) {
        let segment = segments[binned[slot]];
        let share = share_along(segment.ends, place);
        let away = distance(place, mix(segment.ends.xy, segment.ends.zw, share));
        let level = mix(bed[i32(segment.values.x)], bed[i32(segment.values.y)], share);
        let rise = bank * max(away - 0.5 * params.width, 0.0);
        if away < 0.5 * params.width + reach() {
            bounds = vec2f(max(bounds.x, level - rise), min(bounds.y, level + rise));
            near = select(near, vec2f(away, level), away < near.x);
        }
    }
    let before = in_height(at);
    if near.x > 0.5 * params.width + reach() {
        return before;
    }
    // Where the banks of two parts of the bed conflict, the nearer part wins.
    let clamped = select(clamp(before, bounds.x, bounds.y), clamp(near.y, bounds.y, bounds.x), bounds.x > bounds.y);
    let after = mix(clamped, before, smoothstep(0.6, 1.0, (near.x - 0.5 * params.width) / reach()));
    return select(after, min(after, before), MODE_RIVER);
}

fn reach() -> f32 {
    return select(params.reach, 0.08 * cuesta_longer_side(), REACH_IS_AUTO);
}
