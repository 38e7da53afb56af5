// The catchment of each sample: the area that drains through it, weighted by rain.

#import water/network
#output drainage

// Integer units while they are summed. After `measure_catchments`, the bits of a float number of cells.
var<storage, read_write> catchment: array<i32>;

@compute @workgroup_size(32, 8)
fn rain_down(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        // Rain that falls outside a block's ring arrives as inflow instead.
        let is_counted = !HAS_WIDE_DRAINAGE || (all(wide_sample(at) >= ring.low) && all(wide_sample(at) <= ring.high));
        catchment[index_of(at)] = select(0, rain_units(in_rain(at)), is_counted);
    }
}

// The catchment, in cells, that has entered from outside the block. The sum counts a river again each time it crosses
// the ring, so it is capped by the largest river nearby on the wide level.
fn entered_cells(at: vec2i) -> f32 {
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
        cells += entered_cells(at);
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

// Writes the fields that the blocks of finer levels read.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_drainage(at, drainage_of(at, cells_at(at)));
        put_levels(at, select(DRY, from_sort_key(filled[index_of(at)]), lake_depth(at) > 0.0));
    }
}
