// The work on a level that is too fine for valleys: it sharpens crests, and cuts gullies.
//
// Water runs off steep, bare patches only. It then gathers all the way down, so a gully deepens and joins others, and
// the slopes between gullies stay plain.

// The depth of the gully at a sample, in quanta.
var<storage, read_write> gully: array<f32>;

// Interpolation rounds every crest. This continues the slopes on each side until they meet, unless creep rounds them.
@compute @workgroup_size(32, 8)
fn sharpen_crests(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        let here = index_of(at);
        let shape = shape_at(at);
        if shape.hollow < 0.0 && RESHAPE {
            let wall = max(in_local_slope(at), 1e-9) * cell_quanta();
            let crest = saturate(-shape.hollow / (FINE_CREST_WALLS * wall)) * in_sharpness(at) * in_mobility(at);
            rise = changed(at, FINE_CREST_PACE * crest * crest_rise(shape, wall)) - surface[here];
        }
        next_surface[here] = surface[here] + rise;
    }
    book(lane, rise);
}

@compute @workgroup_size(32, 8)
fn start_runoff(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let bare = level_noise(at, RUNOFF_PATCH_CELLS, 2, 1.0, 8u) * RUNOFF_PATCH_GAIN
        + RUNOFF_EXPOSURE_GAIN * (in_exposure(at) - 1.0) + log2(max(params.detail, 0.01))
        - RUNOFF_ROUNDING_LOSS * params.rounding;
    let steep = smoothstep(
        RUNOFF_SLOPE_RANGE.x, RUNOFF_SLOPE_RANGE.y, surface_slope(at) / (talus_slope() * ruggedness()),
    );
    let runoff = smoothstep(RUNOFF_RANGE.x, RUNOFF_RANGE.y, bare) * steep * in_rain(at);
    receiver[index_of(at)] = pick_receiver(at, GULLY_LEAST_FALL);
    catchment[index_of(at)] = rain_units(0.5 * min(runoff, MAX_RAIN));
}

@compute @workgroup_size(32, 8)
fn measure_gullies(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let size = smoothstep(
        GULLY_STOPS_RANGE.x, GULLY_STOPS_RANGE.y, log2(units_to_cells(catchment[index_of(at)]) + 1e-3),
    );
    let drops = GULLY_DROPS * sqrt(params.detail * min(params.strength, 1.0)) * size * in_mobility(at);
    gully[index_of(at)] = drops * min(surface_slope(at), talus_slope()) * cell_quanta();
}

// The cut is blurred, so that a gully's sides do not show the steps of its path.
@compute @workgroup_size(32, 8)
fn cut_gullies(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    var rise = 0;
    if !cuesta_outside(at) {
        var cut = 0.0;
        for (var tap = 0; tap < 9; tap++) {
            let offset = square_tap(tap, 1);
            cut += gully[index_of(neighbour(at, offset))] * pow(GULLY_SIDE_SHARE, f32(dot(offset, offset)));
        }
        rise = change_surface(at, -cut);
    }
    book(lane, rise);
}
