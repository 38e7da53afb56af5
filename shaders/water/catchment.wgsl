// The ground that drains through each sample, weighted by its rain.

#import water/network
#output drainage

// Whole units while they are summed, and from `measure_catchments` on the bits of a number of cells.
var<storage, read_write> catchment: array<i32>;

@compute @workgroup_size(32, 8)
fn rain_down(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        // The rain outside a block's ring comes in as inflow.
        let is_counted = !HAS_WIDE_DRAINAGE || (all(wide_sample(at) >= ring.low) && all(wide_sample(at) <= ring.high));
        catchment[index_of(at)] = select(0, rain_units(in_rain(at)), is_counted);
    }
}

// The sum counts a river again each time that it crosses the ring, so the wide level's rivers nearby bound it.
fn entered(at: vec2i) -> f32 {
    let total = from_inflow_units(total_inflow[index_of(at)]);
    let greatest = from_inflow_units(-greatest_inflow[index_of(at)]);
    var nearby = 0.0;
    for (var tap = 0; tap < 49 && total > greatest; tap++) {
        nearby = max(nearby, cuesta_own_wide_drainage(wide_sample(at) + vec2i(tap % 7, tap / 7) - 3));
    }
    return max(greatest, min(total, nearby / (ring.ratio * ring.ratio) - in_cells(catchment[index_of(at)])));
}

@compute @workgroup_size(32, 8)
fn measure_catchments(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var cells = in_cells(catchment[index_of(at)]);
    if HAS_WIDE_DRAINAGE {
        cells += entered(at);
    }
    catchment[index_of(at)] = bitcast<i32>(cells);
}

fn cells_at(at: vec2i) -> f32 {
    return bitcast<f32>(catchment[index_of(at)]);
}

// In square metres.
fn area_at(at: vec2i) -> f32 {
    return cells_at(at) * cell_size() * cell_size();
}

// What the blocks of finer levels go by.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_drainage(at, drainage_of(at, cells_at(at)));
        put_levels(at, select(DRY, unordered(filled[index_of(at)]), lake_depth(at) > 0.0));
    }
}
