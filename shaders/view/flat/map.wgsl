// The land from above: tints or a drape, under hillshade and contours. Level ground has the legend's colour.

const PAPER = vec3f(0.009, 0.010, 0.013);

// One triangle over the whole picture.
@vertex
fn map_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn map_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let place = flat_world.map_centre + (pixel.xy - view.pixels / 2.0) * flat_world.map_pixel;
    let spot = ground_spot(sample_at(place), 0.0);
    // A sun as low as the 3D view's would leave half of the map black.
    let sun = normalize(vec3f(view.sun.xy, max(view.sun.z, 0.75)));
    let facing = max(dot(spot.normal, sun), 0.0) / sun.z;
    let shade = (0.22 + 0.78 * facing * facing / max(facing, 1.0)) * mix(1.0, spot.open, 0.5);
    var color = saturate(spot.color * shade + 0.4 * glow_color(spot.glow));
    let shallow = exp(-max(spot.depth, 0.0) / flat_world.span_m * 200.0) * (1.0 - 0.7 * spot.inland);
    let water = mix(vec3f(0.10, 0.24, 0.42), vec3f(0.32, 0.55, 0.68), shallow);
    color = mix(color, water, spot.wet * select(1.0, 0.4, level.has_drape != 0u));
    let line = line_at(place, flat_world.map_pixel * flat_world.span_m);
    let is_inside = all(place >= vec2f(0.0)) && all(place <= flat_world.extent);
    return dithered(to_srgb(select(PAPER, mix(color, line.rgb, line.a), is_inside)), pixel.xy);
}
