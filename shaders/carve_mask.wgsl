// 1 on the bed of `carve`.

#import segments

fn node(at: vec2i) -> f32 {
    let place = position(at).xy;
    var far = 3e38;
    let bin = bin_of(place);
    for (var slot = bin.x; slot < bin.y; slot++) {
        let ends = segments[binned[slot]].ends;
        far = min(far, distance(place, mix(ends.xy, ends.zw, share_along(ends, place))));
    }
    return saturate(in_mask(at)) * saturate(0.5 + (0.5 * params.width - min(far, 1e12)) / cell_size());
}
