// Draws a planet's patches into a G-buffer of colours and shapes. `src/planet/patch.rs` places the same vertices.
//
// The files in this folder form one module, together with the struct View from uniforms.rs. Positions are metres from
// the eye.

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var heights: texture_2d<f32>;
@group(0) @binding(3) var colors: texture_2d<f32>;
@group(0) @binding(4) var shapes: texture_2d<f32>;
@group(0) @binding(5) var parent_heights: texture_2d<f32>;
@group(0) @binding(6) var parent_colors: texture_2d<f32>;
@group(0) @binding(7) var parent_shapes: texture_2d<f32>;

struct Patch {
    // The patch's first sample, and the number of cells along a face.
    @location(0) lattice: vec4i,
    // The patch's column and row in its tile, and the tile's column and row in its parent.
    @location(1) quarters: vec4i,
    @location(2) weights: vec4u,
}

struct Ground {
    @builtin(position) pixel: vec4f,
    // The texture coordinates in the patch's own tile and in the parent tile.
    @location(0) texels: vec4f,
    @location(1) weight: f32,
    @location(2) @interpolate(flat, either) is_mixed: u32,
}

struct Bare {
    @location(0) color: vec4f,
    @location(1) shape: vec4f,
}

fn weight_at(square: Patch, vertex: vec2i) -> f32 {
    let after = vec2u(vertex);
    let before = u32(view.quads) - after;
    let rows = square.weights.xz * before.x + square.weights.yw * after.x;
    return f32(rows.x * before.y + rows.y * after.y) / f32(u32(view.quads * view.quads) * FULL);
}

fn surface_of(tile: texture_2d<f32>, vertex: vec2i) -> f32 {
    return max(textureLoad(tile, vertex, 0).x, view.floor);
}

// Two patches that share a vertex compute it from the same integers and heights, so it is the same to the bit.
@vertex
fn place(@builtin(vertex_index) index: u32, square: Patch) -> Ground {
    var vertex = vec2i(i32(index) % (view.quads + 1), i32(index) / (view.quads + 1));
    if (any(vertex == vec2i(0)) || any(vertex == vec2i(view.quads))) && weight_at(square, vertex) == 0.0 {
        vertex &= vec2i(-2);
    }
    let weight = weight_at(square, vertex);
    let in_tile = square.quarters.xy * view.quads + vertex;
    let first = square.quarters.zw * view.quads;
    let own = surface_of(heights, in_tile);
    let cells = square.lattice.z;
    let sample = square.lattice.xy + vertex * view.step;
    // The parent's edges are straight, so they sag below the sphere.
    let odd = (vertex & vec2i(1)) * view.step;
    let ends = array(cuesta_point(sample + odd, cells), cuesta_point(sample - odd, cells));
    // Two faces see the ends in opposite orders. Sorting the ends makes both round the same way.
    let is_swapped = dot(sign(ends[0] - ends[1]), vec3i(4, 2, 1)) < 0;
    let chord = cuesta_roughly(select(ends[0], ends[1], is_swapped), cells)
        - cuesta_roughly(select(ends[1], ends[0], is_swapped), cells);
    let sag = select(0.125 * view.radii.x * dot(chord, chord), 0.0, all(odd == vec2i(0)));
    let inherited = 0.5
        * (surface_of(parent_heights, first + in_tile / 2) + surface_of(parent_heights, first + (in_tile + 1) / 2))
        - sag;
    let height = select(inherited + weight * (own - inherited), own, weight == 1.0);

    let below = cuesta_place(cuesta_point(sample, cells), cells);
    let up = normalize(cuesta_direction(below) * view.radii.x / view.radii.xyz);
    let across = cuesta_between(CuestaPlace(view.eye_anchor.xyz, view.eye_offset.xyz), below) * view.radii.xyz;
    let position = across + (up * height - view.eye_up.xyz * view.eye_up.w);
    let samples = vec4f(vec2f(in_tile), vec2f(first) + 0.5 * vec2f(in_tile)) * f32(view.step);
    return Ground(
        view.to_clip * vec4f(position, 1.0),
        (samples + 0.5) / f32(2 * view.quads * view.step + 1),
        weight,
        u32(any(square.weights != vec4u(FULL))),
    );
}

// The branch is uniform across a triangle, so the texture derivatives stay valid.
@diagnostic(off, derivative_uniformity)
fn bare_at(ground: Ground) -> Bare {
    var color = textureSample(colors, blend, ground.texels.xy);
    var shape = textureSample(shapes, blend, ground.texels.xy);
    if ground.is_mixed != 0u {
        color = mix(textureSample(parent_colors, blend, ground.texels.zw), color, ground.weight);
        shape = mix(textureSample(parent_shapes, blend, ground.texels.zw), shape, ground.weight);
    }
    return Bare(color, shape);
}

@fragment
fn paint(ground: Ground) -> Bare {
    return bare_at(ground);
}

struct BareWithDepth {
    @location(0) color: vec4f,
    @location(1) shape: vec4f,
    @builtin(frag_depth) depth: f32,
}

// OpenGL passes depth through a range from -1 to 1, which rounds the depth of far ground to 0.
@fragment
fn paint_with_depth(ground: Ground) -> BareWithDepth {
    let bare = bare_at(ground);
    return BareWithDepth(bare.color, bare.shape, NEAR * ground.pixel.w);
}
