// 1 on the bed that `carve` makes.

#import segments

fn node(at: vec2i) -> f32 {
    let place = position(at).xy;
    var away = 3e38;
    let bin = bin_of(place);
    for (var slot = bin.x; slot < bin.y; slot++) {
        let ends = segments[binned[slot]].ends;
        away = min(away, distance(place, mix(ends.xy, ends.zw, share_along(ends, place))));
    }
    return saturate(in_mask(at)) * saturate(0.5 + (0.5 * params.width - min(away, 1e12)) / cell_size());
}
