// The cube whose faces are projected onto a planet. `src/world/sphere/cube.rs` is the same code for the CPU.
//
// A *point* is on the surface of a cube that extends `cells` each way from its centre, so samples are 2 apart. The six
// faces' grids lie side by side in one grid, with room for a margin between them.

// A position on the unit sphere in 4096ths, as an integer part and a remainder. A single float would be half a metre
// off on the Earth.
struct CuestaPlace { anchor: vec3f, offset: vec3f }

// A face's outward normal, and the directions in which its columns and rows increase.
struct CuestaFace { normal: vec3i, right: vec3i, down: vec3i }

fn cuesta_face(face: i32) -> CuestaFace {
    let axis = select(vec2i(1 - face, 0), vec2i(0, 2 - face), (face & 1) == 1);
    let pole = 9 - 2 * face;
    let is_polar = face > 3;
    return CuestaFace(
        select(vec3i(axis, 0), vec3i(0, 0, pole), is_polar),
        select(vec3i(-axis.y, axis.x, 0), vec3i(0, 1, 0), is_polar),
        select(vec3i(0, 0, -1), vec3i(pole, 0, 0), is_polar),
    );
}

fn cuesta_face_at(at: vec2i, cells: i32) -> i32 {
    return at.x >> (firstTrailingBit(u32(cells)) + 2u);
}

// The column and row on the face.
fn cuesta_on_face(at: vec2i, cells: i32) -> vec2i {
    return (at & vec2i(4 * cells - 1)) - cells;
}

// Past an edge, the grid folds over onto the next face. Past a corner there is no face, so the row is clamped.
fn cuesta_point(at: vec2i, cells: i32) -> vec3i {
    let face = cuesta_face(cuesta_face_at(at, cells));
    let across = 2 * cuesta_on_face(at, cells) - cells;
    let clamped = clamp(across, vec2i(-cells), vec2i(cells));
    let past = abs(across - clamped);
    return face.normal * (cells - select(past.y, past.x, past.x > 0)) + face.right * clamped.x + face.down * clamped.y;
}

// The first face that contains a point (z), and the point's column and row on that face (x and y).
fn cuesta_owner(point: vec3i, cells: i32) -> vec3i {
    var number = select(5, 4, point.z == cells);
    number = select(number, 3, point.y == -cells);
    number = select(number, 2, point.x == -cells);
    number = select(number, 1, point.y == cells);
    number = select(number, 0, point.x == cells);
    let face = cuesta_face(number);
    return vec3i((vec2i(dot(point, face.right), dot(point, face.down)) + cells) >> vec2u(1u), number);
}

// Evens out the sizes of the cells on the sphere.
fn cuesta_warp(plain: vec3f) -> vec3f {
    return plain * (0.75 + 0.25 * plain * plain);
}

// A point's position on the unit sphere, to the precision of a single float.
fn cuesta_roughly(point: vec3i, cells: i32) -> vec3f {
    return normalize(cuesta_warp(vec3f(point) / f32(cells)));
}

// warp(plain + step) - warp(plain), as precise as `step` is.
fn cuesta_warp_step(plain: vec3f, step: vec3f) -> vec3f {
    return step * (0.75 + 0.75 * plain * (plain + step) + 0.25 * step * step);
}

// The normalised warped point, accurate to a millimetre on the Earth. Terms that cancel are computed as integers, which
// no compiler reorders.
fn cuesta_place(point: vec3i, cells: i32) -> CuestaPlace {
    let fine = point << vec3u(26u - firstTrailingBit(u32(cells)));
    let coarse = (fine + 0x10000) >> vec3u(17u);
    let high = 3 * (coarse << vec3u(18u)) + coarse * coarse * coarse;
    let low = cuesta_warp_step(vec3f(coarse) / 0x1p9, vec3f(fine - (coarse << vec3u(17u))) / 0x1p26);
    let warped = vec3f(high) / 0x1p29 + low;
    let size = i32(round(length(warped) * 4096.0));
    let anchor = vec3i(round(normalize(warped) * 4096.0));
    let rest = (vec3f(high - ((size * anchor) << vec3u(5u))) / 0x1p29 + low) * (4096.0 / f32(size));
    let rough = vec3f(anchor) / 4096.0;
    let excess = f32(dot(anchor, anchor) - 0x1000000) / 0x1p24 + dot(2.0 * rough + rest, rest);
    let shrink = excess * (-0.5 + excess * (0.375 - 0.3125 * excess));
    return CuestaPlace(vec3f(anchor), 4096.0 * (rest + (rough + rest) * shrink));
}

// The vector between two positions on the unit sphere. The shorter it is, the smaller its error.
fn cuesta_between(start: CuestaPlace, end: CuestaPlace) -> vec3f {
    return (vec3f(vec3i(end.anchor) - vec3i(start.anchor)) + (end.offset - start.offset)) / 4096.0;
}

fn cuesta_direction(place: CuestaPlace) -> vec3f {
    return (place.anchor + place.offset) / 4096.0;
}
