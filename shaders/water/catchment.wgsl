// The ground that drains through each sample, weighted by its rain.

#import water/network

var<storage, read_write> catchment: array<i32>;

@compute @workgroup_size(32, 8)
fn rain_down(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        catchment[index_of(at)] = rain_units(in_rain(at));
    }
}

// In square metres.
fn area_at(at: vec2i) -> f32 {
    return in_cells(catchment[index_of(at)]) * cell_size() * cell_size();
}
