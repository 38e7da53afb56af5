// Keeps the heights of summits. Erosion lowers the input's summits, and sharpened crests can rise above them, so the
// ground around each is lifted or lowered as a whole. Where the ground of several summits overlaps, it takes their mean.

// The weight of one summit, as an integer for the brush.
const SUMMIT_UNITS = 1 << 24;

// How far the ground around a summit must rise, in quanta. It is 0 at every other sample.
var<storage, read_write> lift: array<i32>;
// The blurred weight of the summits around a sample.
var<storage, read_write> summit_weight: array<i32>;

// The highest surface and input within PEAK_CELLS, in quanta. The search ends once both exceed `enough`.
fn highest_around(at: vec2i, enough: vec2i) -> vec2i {
    var highest = vec2i(-0x7fffffff);
    for (var tap = 0; tap < square_taps(PEAK_CELLS) && any(highest <= enough); tap++) {
        let other = neighbour(at, square_tap(tap, PEAK_CELLS));
        highest = max(highest, vec2i(surface[index_of(other)], to_quanta(raised_input(other))));
    }
    return highest;
}

fn summit_lift(at: vec2i) -> i32 {
    let own = vec2i(surface[index_of(at)], to_quanta(raised_input(at)));
    let top = to_quanta(in_top(at));
    let slack = i32(SUMMIT_TOLERANCE * f32(top - to_quanta(cuesta_own_lowest(vec2i(0)))));
    let is_high = vec2(own.x > top + slack, own.y >= top - slack && in_summit(at) > 0.0);
    if !any(is_high) {
        return 0;
    }
    let highest = highest_around(at, select(vec2i(-0x7fffffff), own, is_high));
    if is_high.y && highest.y <= own.y && highest.x < own.y - slack {
        return i32(f32(own.y - slack - highest.x) * min(2.0 * params.keep, 1.0));
    }
    // A crest is lowered by no more than its own height, because ground that filled a hollow may lie above the input.
    let excess = f32(own.x - max(top, highest.y) - slack) * f32(is_high.x && highest.x <= own.x);
    return -i32(clamp(excess, 0.0, CREST_LIMIT_DROPS * in_local_slope(at) * cell_quanta()));
}

@compute @workgroup_size(32, 8)
fn find_summits(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var amount = 0;
    if RESHAPE && !is_fixed(at) {
        amount = summit_lift(at);
    }
    lift[index_of(at)] = amount;
    unblurred[index_of(at)] = select(0, SUMMIT_UNITS, amount != 0);
}

@compute @workgroup_size(32, 8)
fn weigh_summits(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        summit_weight[index_of(at)] = brushed_down(at);
    }
}

@compute @workgroup_size(32, 8)
fn copy_lifts(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        unblurred[index_of(at)] = lift[index_of(at)];
    }
}

@compute @workgroup_size(32, 8)
fn hold_summits(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) && summit_weight[index_of(at)] > 0 {
        let alone = portion(portion(SUMMIT_UNITS, brush.taps), brush.taps);
        let lifted = f32(brushed_down(at)) * f32(SUMMIT_UNITS) / f32(max(summit_weight[index_of(at)], alone));
        rise = change_surface(at, lifted * (1.0 - trunk_share(at)));
    }
    book(lane, rise);
}
