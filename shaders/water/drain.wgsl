// Removes every depression, either by cutting a channel out of it or by filling it to its rim.

#import water/network, material
#output height, cuts

var<storage, read_write> surface: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)), 1.0);
}

// The height that a sample is filled to. Ground that is still below its lake's level must be drained by a cut.
fn raised(at: vec2i) -> f32 {
    let level = from_sort_key(filled[index_of(at)]);
    let partly = select(max(land(at), level - params.greatest_cut), land(at), GREATEST_CUT_IS_AUTO);
    return select(partly, level, MODE_FILL);
}

// Only depressions start a cut, so ground that already drains is left exactly as it is.
@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        surface[index_of(at)] = select(0x7fffffff, to_quanta(raised(at)), !MODE_FILL && lake_depth(at) > 0.0);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_height(at, min(raised(at), to_metres(surface[index_of(at)])));
    }
}

// Writes the fields that the blocks of finer levels read.
@compute @workgroup_size(32, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let height = min(raised(at), to_metres(surface[index_of(at)]));
        put_cuts(at, select(NO_CUT, height, height < in_height(at)));
        put_levels(at, select(DRY, height, height > in_height(at)));
    }
}
