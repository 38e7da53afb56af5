// Keeps older terrain within a region, joins the new terrain to it, and drains the hollows that the join leaves.
// `src/shapes/lock.rs` works out the join on a survey.

#import water/network, material
#input change, nearness
#output prepared, height, unlocked

var<storage, read_write> surface: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_prepared(at)), 1.0);
}

fn is_locked(at: vec2i) -> bool {
    return in_region(at) >= 0.5;
}

@compute @workgroup_size(32, 8)
fn join(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let joined = cuesta_masked(in_height(at), in_kept(at), in_nearness(at)) + in_change(at);
        put_prepared(at, select(joined, in_kept(at), is_locked(at)));
    }
}

// Only hollows in the ground that the join changed start a cut.
@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let is_joined = !is_locked(at) && in_prepared(at) != in_height(at);
        surface[index_of(at)] = select(0x7fffffff, to_quanta(in_prepared(at)), is_joined && lake_depth(at) > 0.0);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let cut = min(in_prepared(at), max(to_metres(surface[index_of(at)]), sea_level()));
        put_height(at, select(cut, in_kept(at), is_locked(at)));
        put_unlocked(at, f32(!is_locked(at)));
    }
}
