// Makes what a planet's view needs of one tile from its fields, which reach a sample further each way.

struct Ramp { colors: array<vec4f, 21> }
var<uniform> ramp: Ramp;

struct Tile {
    radii: vec3f,
    // The cells of a face's side, and of the tile's; and those from one vertex of the mesh to the next.
    cells: i32,
    side: i32,
    step: i32,
    // The tile's first sample: its name on the lattice, and its texel in the fields.
    first: vec2i,
    in_land: vec2i,
    in_drape: vec2i,
    // The texels from one row of a picture to the next.
    stride: i32,
    // 1, or 0 to level the plane that stands in for missing land.
    relief: f32,
    sea_level: f32,
    // With no colours, the values at the ends of the ramp.
    scale: vec2f,
    is_color: u32,
}
var<uniform> tile: Tile;
var land: texture_2d<f32>;
var red: texture_2d<f32>;
var green: texture_2d<f32>;
var blue: texture_2d<f32>;
// sRGB; and in half floats, the normal and the height above the sea.
var<storage, read_write> colors: array<u32>;
var<storage, read_write> shapes: array<vec2u>;
// Each vertex's height; and in as many rows below those, the most by which the quad after it misses a sample.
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
    return select(mix(ramp.colors[stop].rgb, ramp.colors[stop + 1].rgb, along - f32(stop)), saturate(color), tile.is_color != 0u);
}

// The bits of half floats, which not every adapter can pack. What is too small for a normal one becomes the least that is.
fn halves(values: vec4f) -> vec4u {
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
        let way = select(vec2i(1, 0), vec2i(0, 1), side > 1) * (1 - 2 * (side & 1));
        let beside = cuesta_place(cuesta_point(tile.first + at + way, tile.cells), tile.cells);
        let span = cuesta_between(place, beside) * (tile.radii + height_of(at)) + up * (height_of(at + way) - height_of(at));
        across += span * f32(way.x);
        down += span * f32(way.y);
    }
    let normal = normalize(cross(normalize(down), normalize(across)));
    let light = color_of(at);
    let encoded = select(1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light < vec3f(0.0031308));
    colors[at.y * tile.stride + at.x] = pack4x8unorm(vec4f(encoded, 1.0));
    let above = clamp(height_of(at) - tile.sea_level, -6e4, 6e4);
    let shape = halves(vec4f(normal, above));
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
    var missed = 0.0;
    for (var sample = 0; sample < tile.step * tile.step; sample++) {
        let offset = min(vec2i(sample % tile.step, sample / tile.step), last - first);
        let corner = select(vec2i(first.x, last.y), vec2i(last.x, first.y), offset.x > offset.y);
        let shares = vec2f(vec2i(max(offset.x, offset.y), min(offset.x, offset.y))) / f32(tile.step);
        let drawn = shares.x * (height_of(corner) - height_of(first)) + shares.y * (height_of(last) - height_of(corner));
        missed = max(missed, abs(height_of(first + offset) - height_of(first) - drawn));
    }
    textureStore(vertices, vertex, vec4f(height_of(first)));
    // A drape that is not finite is told by a negative error.
    let is_finite = (bitcast<u32>(dot(drape_of(first), vec3f(0.25))) & 0x7f800000u) != 0x7f800000u;
    textureStore(vertices, vertex + vec2i(0, quads + 1), vec4f(select(-1.0, missed, is_finite)));
}
