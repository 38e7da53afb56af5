// The bindings and lookups that all of the view's shaders share. The files in this folder form one module, together
// with the struct View from uniforms.rs.
//
// A *span* is the world's longer side. A *place* is east and north in spans. A *sample* is a column and row.

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var heights: texture_2d<f32>;
// The slope to the east and north, the visible fraction of the sky, and the ground's concavity.
@group(0) @binding(3) var surface: texture_2d<f32>;
// The visible fraction of the sun.
@group(0) @binding(4) var light: texture_2d<f32>;
@group(0) @binding(5) var drape: texture_2d<f32>;

const CLAY = vec3f(0.42, 0.38, 0.34);

fn sample_at(place: vec2f) -> vec2f {
    return (place - view.north_west) * vec2f(1.0, -1.0) * view.cells;
}

fn place_at(sample: vec2f) -> vec2f {
    return view.north_west + sample * vec2f(1.0, -1.0) / view.cells;
}

fn is_inside(sample: vec2f) -> bool {
    return all(sample >= vec2f(0.0)) && all(sample <= view.last);
}

// The height in spans, including any water or lava.
fn height_of(sample: vec2i) -> f32 {
    let clamped = clamp(sample, vec2i(0), vec2i(view.last));
    let ground = textureLoad(heights, clamped, 0).r * view.relief / view.span_m;
    if ground < view.liquid_above {
        return ground;
    }
    return ground + textureLoad(depths, clamped, 0).r / view.span_m;
}

fn height_at(sample: vec2f) -> f32 {
    let first = vec2i(floor(sample));
    let share = fract(sample);
    let north = mix(height_of(first), height_of(first + vec2i(1, 0)), share.x);
    return mix(north, mix(height_of(first + vec2i(0, 1)), height_of(first + 1), share.x), share.y);
}

// A baked texture's first and last texels lie on the first and last samples.
fn look_up(baked: texture_2d<f32>, sample: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(baked));
    return textureSample(baked, blend, (sample / view.last * (size - 1.0) + 0.5) / size);
}

// The indices of the two ramp colours to mix, and the weight of the second.
fn ramp_step(share: f32) -> vec3f {
    let along = saturate(share) * f32(RAMP_COLORS - 1);
    let first = min(floor(along), f32(RAMP_COLORS - 2));
    return vec3f(first, first + 1.0, along - first);
}

fn share_of_relief(metres: f32) -> f32 {
    return (metres - view.land_m.x) / (view.land_m.y - view.land_m.x);
}

// The draped colour if there is one. Otherwise the height tint, or plain clay.
fn plain_color(sample: vec2f, metres: f32) -> vec3f {
    if view.has_drape != 0u {
        return look_up(drape, sample).rgb;
    }
    let step = ramp_step(share_of_relief(metres));
    let tint = mix(view.height_ramp[i32(step.x)].rgb, view.height_ramp[i32(step.y)].rgb, step.z);
    return select(CLAY, tint, view.tinted != 0u);
}

// The factor by which contour lines darken a colour. Every fifth line is heavier, and lines that are too dense to tell
// apart fade out.
fn contour_shade(metres: f32) -> f32 {
    let lines = metres / max(view.contour_m, 1e-9);
    let pixel = max(length(vec2f(dpdx(lines), dpdy(lines))), 1e-9);
    let heavy = abs(fract(round(lines) / 5.0 + 0.5) - 0.5) < 0.1;
    let cover = saturate(select(0.85, 1.25, heavy) - abs(lines - round(lines)) / pixel);
    let clear = (1.0 - smoothstep(0.2, 0.5, pixel)) * step(1e-6, pixel);
    return 1.0 - select(0.0, 0.62, view.contour_m > 0.0) * cover * clear;
}

// One triangle over the whole picture, behind everything.
@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
