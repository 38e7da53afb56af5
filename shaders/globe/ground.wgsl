// A planet's patches, as bare colours and shapes. `src/planet/patch.rs` places the same vertices.
//
// The files here are one module, with the struct View from uniforms.rs. Positions are metres from the eye.

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var heights: texture_2d<f32>;
@group(0) @binding(3) var colors: texture_2d<f32>;
@group(0) @binding(4) var shapes: texture_2d<f32>;
@group(0) @binding(5) var parent_heights: texture_2d<f32>;
@group(0) @binding(6) var parent_colors: texture_2d<f32>;
@group(0) @binding(7) var parent_shapes: texture_2d<f32>;

struct Patch {
    // Its first sample, and the cells of a face's side.
    @location(0) lattice: vec4i,
    // Its column and row in its tile, and that one's in its parent.
    @location(1) quarters: vec4i,
    @location(2) weights: vec4u,
}

struct Ground {
    @builtin(position) pixel: vec4f,
    // In its own tile, and in the parent.
    @location(0) texels: vec4f,
    @location(1) weight: f32,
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

// Two patches that share a vertex work it out from the same whole numbers and heights, so it is the same to the bit.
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
    let inherited = 0.5 * (surface_of(parent_heights, first + in_tile / 2) + surface_of(parent_heights, first + (in_tile + 1) / 2));
    let height = select(inherited + weight * (own - inherited), own, weight == 1.0);

    let cells = square.lattice.z;
    let below = cuesta_place(cuesta_point(square.lattice.xy + vertex * view.step, cells), cells);
    let up = normalize(cuesta_direction(below) * view.radii.x / view.radii.xyz);
    let across = cuesta_between(CuestaPlace(view.eye_anchor.xyz, view.eye_offset.xyz), below) * view.radii.xyz;
    let position = across + (up * height - view.eye_up.xyz * view.eye_up.w);
    let samples = vec4f(vec2f(in_tile), vec2f(first) + 0.5 * vec2f(in_tile)) * f32(view.step);
    return Ground(view.to_clip * vec4f(position, 1.0), (samples + 0.5) / f32(2 * view.quads * view.step + 1), weight);
}

@fragment
fn paint(ground: Ground) -> Bare {
    let right = dpdx(ground.texels);
    let down = dpdy(ground.texels);
    var color = textureSampleGrad(colors, blend, ground.texels.xy, right.xy, down.xy);
    var shape = textureSampleGrad(shapes, blend, ground.texels.xy, right.xy, down.xy);
    if ground.weight < 0.999 {
        color = mix(textureSampleGrad(parent_colors, blend, ground.texels.zw, right.zw, down.zw), color, ground.weight);
        shape = mix(textureSampleGrad(parent_shapes, blend, ground.texels.zw, right.zw, down.zw), shape, ground.weight);
    }
    return Bare(color, shape);
}
