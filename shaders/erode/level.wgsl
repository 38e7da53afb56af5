// All the passes of one level of `erode`, in the order in which they run. Those in this file write its results.

#import erode/common, erode/survey, erode/start, erode/routing, erode/slopes, erode/valleys, erode/sediment
#import erode/hold, erode/summits, erode/gullies, erode/network, erode/rock, erode/channels, erode/dress
#output landform, alluvium, change, soil_change, flow, talus, drainage

fn soil_gain(at: vec2i) -> f32 {
    return to_metres(soil[index_of(at)] - to_quanta(in_soil(at)));
}

@compute @workgroup_size(32, 8)
fn keep_landform(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_landform(at, height_change(at));
        put_alluvium(at, soil_gain(at));
    }
}

// The inflow to a block is capped during erosion, but counts in full in the output.
fn catchment_cells(here: i32) -> f32 {
    if HAS_WIDE_DRAINAGE {
        return max(units_to_cells(catchment[here]), from_inflow_units(-greatest_inflow[here]));
    }
    return units_to_cells(catchment[here]);
}

@compute @workgroup_size(32, 8)
fn describe_drainage(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_drainage(at, drainage_of(at, units_to_cells(catchment[index_of(at)])));
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    put_change(at, height_change(at));
    // A plain's sediment is deep only so that it stays flat, and later nodes must not take it all for loose soil.
    put_soil_change(at, min(soil_gain(at), MAX_SOIL_HILLSLOPES * hillslope()));
    put_flow(at, flow_mask(catchment_cells(here)));
    let steepness = surface_slope(at) / talus_slope();
    put_talus(at, to_metres(soil[here]) * smoothstep(TALUS_SLOPE_RANGE.x, TALUS_SLOPE_RANGE.y, steepness));
}
