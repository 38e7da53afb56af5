// Fills every depression to its lowest saddle, and keeps it as a lake if it is large enough.

#import water/network, water/pools
#output depth, surface, mask

// A negative code that identifies each sample's lake.
var<storage> lake: array<i32>;
var<storage, read_write> lake_cells: array<atomic<u32>>;

fn flooded(at: vec2i) -> bool {
    return filled[index_of(at)] > to_sort_key(land(at));
}

// A whole lake drains through one of its samples. Marking that sample as a pit makes the lake one basin.
@compute @workgroup_size(32, 8)
fn close_lakes(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let next = receiver[index_of(at)];
    if !flooded(at) {
        receiver[index_of(at)] = OUTLET;
    } else if next < 0 || !flooded(sample_of(next)) {
        receiver[index_of(at)] = PIT;
    }
}

@compute @workgroup_size(32, 8)
fn measure_lakes(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) && flooded(at) {
        atomicAdd(&lake_cells[-1 - lake[index_of(at)]], 1u);
    }
}

// A lake that also exists on the wide level takes its water level from there, so that all blocks agree.
fn level_at(at: vec2i) -> f32 {
    let area = f32(atomicLoad(&lake_cells[-1 - lake[index_of(at)]])) * cell_size() * cell_size();
    let own = select(DRY, from_sort_key(filled[index_of(at)]), area >= params.least_size * params.least_size);
    let found = select(DRY, select(own, wide_level(at), wide_level(at) > DRY), flooded(at));
    return select(found, pool_level(at), pool_level(at) > DRY);
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let surface = max(level_at(at), in_height(at));
        put_depth(at, surface - in_height(at));
        put_surface(at, surface);
        put_mask(at, f32(surface > in_height(at)));
    }
}

// Writes the fields that the blocks of finer levels read.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_levels(at, level_at(at));
    }
}
