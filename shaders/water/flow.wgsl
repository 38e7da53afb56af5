// Writes the drainage network as maps: flow, catchment area and direction.

#import water/catchment
#output flow, area, direction

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_flow(at, flow_mask(cells_at(at)));
        put_area(at, area_at(at));
        put_direction(at, bearing(at));
    }
}
