// Draws a planet's patches. `src/planet/patch.rs` places the same vertices, and `tile.wgsl` makes the textures.

struct Globe {
    radii: vec3f,
    // The direction of the point below the eye, times 4096, split for precision into whole numbers and a remainder.
    eye_anchor: vec3f,
    eye_offset: vec3f,
    // The up vector there, with the eye's height in w.
    eye_up: vec4f,
    // The lowest height that is drawn: the sea's, if there is a sea.
    floor: f32,
    // The quads along a patch's side, and the cells along a quad's side.
    quads: i32,
    step: i32,
    has_drape: u32,
    drape_is_color: u32,
}
var<uniform> globe: Globe;
var tile_heights: texture_2d<f32>;
var tile_colors: texture_2d<f32>;
var tile_shapes: texture_2d<f32>;
var tile_mixes: texture_2d<f32>;
var parent_heights: texture_2d<f32>;
var parent_colors: texture_2d<f32>;
var parent_shapes: texture_2d<f32>;
var parent_mixes: texture_2d<f32>;

// The morph weight at which a corner has its own level's shape, as in `patch.rs`.
const FULL = 1024u;

struct Patch {
    // The patch's first sample, and the number of cells along a face.
    @location(0) lattice: vec4i,
    // The patch's column and row in its tile, and the tile's column and row in its parent.
    @location(1) quarters: vec4i,
    @location(2) weights: vec4u,
}

struct OnGlobe {
    @builtin(position) pixel: vec4f,
    // The texture coordinates in the patch's own tile and in the parent tile.
    @location(0) texels: vec4f,
    @location(1) weight: f32,
    @location(2) @interpolate(flat, either) is_mixed: u32,
    @location(3) up: vec3f,
}

fn weight_at(square: Patch, vertex: vec2i) -> f32 {
    let after = vec2u(vertex);
    let before = u32(globe.quads) - after;
    let rows = square.weights.xz * before.x + square.weights.yw * after.x;
    return f32(rows.x * before.y + rows.y * after.y) / f32(u32(globe.quads * globe.quads) * FULL);
}

fn surface_of(tile: texture_2d<f32>, vertex: vec2i) -> f32 {
    return max(textureLoad(tile, vertex, 0).x, globe.floor);
}

// Two patches that share a vertex compute it from the same integers and heights, so it is the same to the bit.
@vertex
fn globe_vertex(@builtin(vertex_index) index: u32, square: Patch) -> OnGlobe {
    var vertex = vec2i(i32(index) % (globe.quads + 1), i32(index) / (globe.quads + 1));
    if (any(vertex == vec2i(0)) || any(vertex == vec2i(globe.quads))) && weight_at(square, vertex) == 0.0 {
        vertex &= vec2i(-2);
    }
    let weight = weight_at(square, vertex);
    let in_tile = square.quarters.xy * globe.quads + vertex;
    let first = square.quarters.zw * globe.quads;
    let own = surface_of(tile_heights, in_tile);
    let cells = square.lattice.z;
    let sample = square.lattice.xy + vertex * globe.step;
    // The parent's edges are straight, so they sag below the sphere.
    let odd = (vertex & vec2i(1)) * globe.step;
    let ends = array(cuesta_point(sample + odd, cells), cuesta_point(sample - odd, cells));
    // Two faces see the ends in opposite orders. Sorting the ends makes both round the same way.
    let is_swapped = dot(sign(ends[0] - ends[1]), vec3i(4, 2, 1)) < 0;
    let chord = cuesta_roughly(select(ends[0], ends[1], is_swapped), cells)
        - cuesta_roughly(select(ends[1], ends[0], is_swapped), cells);
    let sag = select(0.125 * globe.radii.x * dot(chord, chord), 0.0, all(odd == vec2i(0)));
    let inherited = 0.5
        * (surface_of(parent_heights, first + in_tile / 2) + surface_of(parent_heights, first + (in_tile + 1) / 2))
        - sag;
    let height = select(inherited + weight * (own - inherited), own, weight == 1.0);

    let below = cuesta_place(cuesta_point(sample, cells), cells);
    let up = normalize(cuesta_direction(below) * globe.radii.x / globe.radii);
    let across = cuesta_between(CuestaPlace(globe.eye_anchor, globe.eye_offset), below) * globe.radii;
    let position = across + (up * height - globe.eye_up.xyz * globe.eye_up.w);
    let samples = vec4f(vec2f(in_tile), vec2f(first) + 0.5 * vec2f(in_tile)) * f32(globe.step);
    return OnGlobe(
        view.to_clip * vec4f(position, 1.0),
        (samples + 0.5) / f32(2 * globe.quads * globe.step + 1),
        weight,
        u32(any(square.weights != vec4u(FULL))),
        up,
    );
}

// Land with no colours of its own: green lowland, rock where it is steep or high, and snow.
fn natural_planet(height: f32, normal: vec3f, up: vec3f) -> Spot {
    let steep = steepness(normal, up);
    let high = saturate((height - view.land_m.x) / max(view.land_m.y - view.land_m.x, 1e-3));
    let cold = 0.75 * high + pow(abs(up.z), 7.0);
    let plants = mix(vec3f(0.07, 0.125, 0.04), vec3f(0.24, 0.225, 0.1), smoothstep(0.05, 0.5, cold));
    let bare = max(smoothstep(0.45, 0.7, cold), f32(view.has_sea == 0u));
    let snow = smoothstep(0.72, 0.8, cold - 0.2 * max(steep - 0.7, 0.0)) * f32(view.has_sea);
    let shares = stacked_mix(vec4f(snow, f32(view.has_sea != 0u && height < 0.0), smoothstep(0.6, 1.0, steep), bare));
    var spot = dry_spot(usual_color(shares, plants), normal, GROUND);
    spot.mix = shares;
    return spot;
}

@fragment
fn globe_fragment(ground: OnGlobe) -> Stored {
    var color = textureSample(tile_colors, blend, ground.texels.xy).rgb;
    var shape = textureSample(tile_shapes, blend, ground.texels.xy);
    var shares = textureSampleLevel(tile_mixes, blend, ground.texels.xy, 0.0);
    // The branch is uniform across a triangle, so the texture derivatives stay valid.
    if ground.is_mixed != 0u {
        color = mix(textureSample(parent_colors, blend, ground.texels.zw).rgb, color, ground.weight);
        shape = mix(textureSample(parent_shapes, blend, ground.texels.zw), shape, ground.weight);
        shares = mix(textureSampleLevel(parent_mixes, blend, ground.texels.zw, 0.0), shares, ground.weight);
    }
    var spot = dry_spot(color, shape.xyz, select(VALUES, GROUND, globe.drape_is_color != 0u));
    spot.mix = shares;
    if globe.has_drape == 0u && view.surface == NATURAL {
        spot = natural_planet(shape.w, normalize(shape.xyz), ground.up);
    } else if globe.has_drape == 0u {
        spot = dry_spot(select(color, CLAY_COLOR, view.surface == CLAY), shape.xyz, PLAIN);
    }
    spot.blur = blur_of(1.0 / (length(dpdx(ground.texels.xy)) * f32(textureDimensions(tile_colors).x)));
    if view.has_sea != 0u {
        spot.depth = -shape.w;
        spot.wet = saturate(spot.depth / 0.05);
    }
    return stored(spot, ground.pixel);
}
