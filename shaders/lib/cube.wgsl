// The cube whose faces are pushed out onto a planet. `src/sphere/cube.rs` is the same on the host.
//
// A *point* is on the surface of a cube that reaches `cells` each way from its centre, so samples are 2 apart.
// The six lattices lie side by side in one, with room for a margin between them.

// A place on the unit sphere, in 4096ths: whole numbers, and what is left. A float alone is half a metre out on the Earth.
struct CuestaPlace { anchor: vec3f, offset: vec3f }

// The way out of a face, and those in which its columns and its rows count.
struct CuestaFace { normal: vec3i, right: vec3i, down: vec3i }

fn cuesta_face(face: i32) -> CuestaFace {
    let way = select(vec2i(1 - face, 0), vec2i(0, 2 - face), (face & 1) == 1);
    let pole = 9 - 2 * face;
    let is_polar = face > 3;
    return CuestaFace(
        select(vec3i(way, 0), vec3i(0, 0, pole), is_polar),
        select(vec3i(-way.y, way.x, 0), vec3i(0, 1, 0), is_polar),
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

// Past an edge the lattice is folded over onto the next face. Past a corner there is no face, and rows are held.
fn cuesta_point(at: vec2i, cells: i32) -> vec3i {
    let face = cuesta_face(cuesta_face_at(at, cells));
    let across = 2 * cuesta_on_face(at, cells) - cells;
    let held = clamp(across, vec2i(-cells), vec2i(cells));
    let past = abs(across - held);
    return face.normal * (cells - select(past.y, past.x, past.x > 0)) + face.right * held.x + face.down * held.y;
}

// The first face that a point is on, and its column and row there, in z, x and y.
fn cuesta_owner(point: vec3i, cells: i32) -> vec3i {
    var number = select(5, 4, point.z == cells);
    number = select(number, 3, point.y == -cells);
    number = select(number, 2, point.x == -cells);
    number = select(number, 1, point.y == cells);
    number = select(number, 0, point.x == cells);
    let face = cuesta_face(number);
    return vec3i((vec2i(dot(point, face.right), dot(point, face.down)) + cells) >> vec2u(1u), number);
}

// Evens out the cells' sizes on the sphere.
fn cuesta_warp(plain: vec3f) -> vec3f {
    return plain * (0.75 + 0.25 * plain * plain);
}

// A point's place on the unit sphere, as well as a float can hold it.
fn cuesta_roughly(point: vec3i, cells: i32) -> vec3f {
    return normalize(cuesta_warp(vec3f(point) / f32(cells)));
}

// warp(plain + step) - warp(plain), as precise as `step` is.
fn cuesta_warp_step(plain: vec3f, step: vec3f) -> vec3f {
    return step * (0.75 + 0.75 * plain * (plain + step) + 0.25 * step * step);
}

// The warped point over its length, to a millimetre on the Earth. Whatever cancels is worked out in whole numbers,
// which no compiler rearranges.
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

// On the unit sphere, and as precise as it is short.
fn cuesta_between(start: CuestaPlace, end: CuestaPlace) -> vec3f {
    return (vec3f(vec3i(end.anchor) - vec3i(start.anchor)) + (end.offset - start.offset)) / 4096.0;
}

fn cuesta_direction(place: CuestaPlace) -> vec3f {
    return (place.anchor + place.offset) / 4096.0;
}
