// The land from above: tints or a drape, under hillshade and contours. Level ground has the legend's colour.

const PAPER = vec3f(0.009, 0.010, 0.013);

@fragment
fn map(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sample = sample_at(view.map_centre + (pixel.xy - view.pixels / 2.0) * vec2f(1.0, -1.0) * view.map_pixel);
    let height = height_at(sample);
    let metres = height * view.span_m;
    let shape = look_up(surface, sample);
    // A sun as low as the 3D view's would leave half of the map black.
    let sun = normalize(vec3f(view.sun.xy, max(view.sun.z, 0.75)));
    let facing = max(dot(normalize(vec3f(-shape.xy, 1.0)), sun), 0.0) / sun.z;
    let shade = (0.22 + 0.78 * facing * facing / max(facing, 1.0)) * mix(1.0, shape.z, 0.5);
    var material = Material(plain_color(sample, metres), vec3f(0.0), 0.0);
    if view.cover != 0u {
        // A map's colours are brighter than those of real ground.
        material = covered(0.62 * material.albedo, sample, shape);
        material.albedo /= 0.62;
    }
    var color = saturate(material.albedo * shade * contour_shade(metres) + 0.4 * material.glow);
    let depth = view.base - height;
    let sea = mix(vec3f(0.10, 0.24, 0.42), vec3f(0.32, 0.55, 0.68), exp(-max(depth, 0.0) * 200.0));
    let share = saturate(depth / max(fwidth(depth), 1e-12) + 0.5) * select(1.0, 0.4, view.has_drape != 0u);
    color = mix(color, sea, share * f32(view.has_sea));
    return encoded(select(PAPER, color, is_inside(sample)), pixel.xy);
}
