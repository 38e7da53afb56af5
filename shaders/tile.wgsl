// Builds the textures and vertices that the planet view needs for one tile. The tile's fields have a margin of one
// sample.

#import pixel, view/mix

struct Ramp { colors: array<vec4f, 21> }
var<uniform> ramp: Ramp;

struct Tile {
    radii: vec3f,
    // The number of cells along a face, along the tile, and between two vertices of the mesh.
    cells: i32,
    side: i32,
    step: i32,
    // The tile's first sample: its coordinates on the grid, and its texel in each field.
    first: vec2i,
    in_land: vec2i,
    in_drape: vec2i,
    in_snow_mask: vec2i,
    in_sand_mask: vec2i,
    in_rock_mask: vec2i,
    in_soil_mask: vec2i,
    // The texels from one row of a picture to the next.
    stride: i32,
    // 1 normally. 0 flattens the field that is used in place of missing land.
    relief: f32,
    sea_level: f32,
    // When the drape is not a colour: the values at the ends of the ramp.
    scale: vec2f,
    is_color: u32,
    has_masks: u32,
}
var<uniform> tile: Tile;
var land: texture_2d<f32>;
var red: texture_2d<f32>;
var green: texture_2d<f32>;
var blue: texture_2d<f32>;
var snow_mask: texture_2d<f32>;
var sand_mask: texture_2d<f32>;
var rock_mask: texture_2d<f32>;
var soil_mask: texture_2d<f32>;
// The colours in sRGB. The shapes are half floats: the normal and the height above the sea.
var<storage, read_write> colors: array<u32>;
var<storage, read_write> shapes: array<vec2u>;
// The shares of snow, sand, rock and soil.
var<storage, read_write> mixes: array<u32>;
// The upper rows are the vertices' heights. The lower rows are the largest height error of the quad after each vertex.
var vertices: texture_storage_2d<r32float, write>;

fn height_of(at: vec2i) -> f32 {
    return tile.relief * textureLoad(land, tile.in_land + at, 0).x;
}

fn drape_of(at: vec2i) -> vec3f {
    let texel = tile.in_drape + at;
    return vec3f(textureLoad(red, texel, 0).x, textureLoad(green, texel, 0).x, textureLoad(blue, texel, 0).x);
}

fn color_of(at: vec2i) -> vec3f {
    let color = drape_of(at);
    let along = 20.0 * saturate((color.r - tile.scale.x) / (tile.scale.y - tile.scale.x));
    let stop = min(i32(along), 19);
    return select(
        mix(ramp.colors[stop].rgb, ramp.colors[stop + 1].rgb, along - f32(stop)), saturate(color), tile.is_color != 0u,
    );
}

// Packs half floats by hand, because not every adapter can. Values too small for a normal half float become the
// smallest normal one.
fn to_half_bits(values: vec4f) -> vec4u {
    let sizes = bitcast<vec4u>(max(abs(values), vec4f(0x1p-14)));
    return ((sizes - 0x37fff000u) >> vec4u(13u)) | select(vec4u(0u), vec4u(0x8000u), values < vec4f(0.0));
}

@compute @workgroup_size(32, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    if any(at > vec2i(tile.side)) {
        return;
    }
    let place = cuesta_place(cuesta_point(tile.first + at, tile.cells), tile.cells);
    let up = normalize(cuesta_direction(place) * tile.radii.x / tile.radii);
    var across = vec3f(0.0);
    var down = vec3f(0.0);
    for (var side = 0; side < 4; side++) {
        let offset_cells = select(vec2i(1, 0), vec2i(0, 1), side > 1) * (1 - 2 * (side & 1));
        let beside = cuesta_place(cuesta_point(tile.first + at + offset_cells, tile.cells), tile.cells);
        let span = cuesta_between(place, beside) * (tile.radii + height_of(at))
            + up * (height_of(at + offset_cells) - height_of(at));
        across += span * f32(offset_cells.x);
        down += span * f32(offset_cells.y);
    }
    let normal = normalize(cross(normalize(down), normalize(across)));
    colors[at.y * tile.stride + at.x] = pack4x8unorm(vec4f(to_srgb(color_of(at)), 1.0));
    let masks = vec4f(
        textureLoad(snow_mask, at + tile.in_snow_mask, 0).x, textureLoad(sand_mask, at + tile.in_sand_mask, 0).x,
        textureLoad(rock_mask, at + tile.in_rock_mask, 0).x, textureLoad(soil_mask, at + tile.in_soil_mask, 0).x,
    );
    let guess = guessed_mix(color_of(at), length(cross(normal, up)) / max(dot(normal, up), 0.02));
    mixes[at.y * tile.stride + at.x] = pack4x8unorm(select(guess, stacked_mix(masks), tile.has_masks != 0u));
    let above = clamp(height_of(at) - tile.sea_level, -6e4, 6e4);
    let shape = to_half_bits(vec4f(normal, above));
    shapes[at.y * tile.stride + at.x] = shape.xz | (shape.yw << vec2u(16u));
}

@compute @workgroup_size(8, 8)
fn weave(@builtin(global_invocation_id) id: vec3u) {
    let vertex = vec2i(id.xy);
    let quads = tile.side / tile.step;
    if any(vertex > vec2i(quads)) {
        return;
    }
    let first = vertex * tile.step;
    let last = min(first + tile.step, vec2i(tile.side));
    var error = 0.0;
    for (var sample = 0; sample < tile.step * tile.step; sample++) {
        let offset = min(vec2i(sample % tile.step, sample / tile.step), last - first);
        let corner = select(vec2i(first.x, last.y), vec2i(last.x, first.y), offset.x > offset.y);
        let shares = vec2f(vec2i(max(offset.x, offset.y), min(offset.x, offset.y))) / f32(tile.step);
        let drawn = shares.x * (height_of(corner) - height_of(first))
            + shares.y * (height_of(last) - height_of(corner));
        error = max(error, abs(height_of(first + offset) - height_of(first) - drawn));
    }
    textureStore(vertices, vertex, vec4f(height_of(first)));
    // A negative error signals a drape that is not finite.
    let is_finite = (bitcast<u32>(dot(drape_of(first), vec3f(0.25))) & 0x7f800000u) != 0x7f800000u;
    textureStore(vertices, vertex + vec2i(0, quads + 1), vec4f(select(-1.0, error, is_finite)));
}
