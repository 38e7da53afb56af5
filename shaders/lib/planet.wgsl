// The geometry of a planet. Positions are metres from its centre, with z to the north and x through longitude 0.
//
// A node's shader sees the ground around its own sample as a flat grid whose columns run east and whose rows run south,
// on every face. It therefore needs no code for planets, and gives the same result on both sides of a cube's edge.
//
// A solver works on a *stack*: all six faces, one below the other. A sample on an edge is stored only by the first face
// that contains it.

#import cube

// The thread's own sample.
struct CuestaHere {
    sample: vec2i,
    // The coordinates that the node's shader sees. They are small, so that a float can also represent their fractions.
    at: vec2i,
    place: CuestaPlace,
    position: vec3f,
    // East, north and up.
    axes: mat3x3f,
}
var<private> cuesta_here: CuestaHere;

fn cuesta_radii() -> vec3f {
    return cuesta.radii.xxy;
}

// Returns `count`, but hides its value from the compiler. If the loops that read around a sample are unrolled, a
// software driver takes minutes to compile them.
fn cuesta_unknown(count: i32) -> i32 {
    return count + (cuesta.cells >> 30u);
}

// Returns `value` as it was rounded. Fast maths, which is Metal's default, may reorder a sum and so lose its small part.
// No compiler can see through this, so none can merge the sums before it with those after it.
fn cuesta_rounded(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3i>(value) ^ vec3i(cuesta_unknown(0)));
}

fn position(at: vec2i) -> vec3f {
    if cuesta_is_stack {
        return cuesta_roughly(cuesta_point(at, cuesta.cells), cuesta.cells) * cuesta_radii();
    }
    let away = vec3f(vec2f(at - cuesta_here.at) * vec2f(cuesta.cell, -cuesta.cell), 0.0);
    return select(cuesta_here.position + cuesta_here.axes * away, cuesta_here.position, all(at == cuesta_here.at));
}

fn cuesta_axes_at(up: vec3f) -> mat3x3f {
    let east = select(normalize(vec3f(-up.y, up.x, 0.0)), vec3f(0.0, 1.0, 0.0), dot(up.xy, up.xy) < 1e-24);
    return mat3x3f(east, cross(up, east), up);
}

fn cuesta_sample(id: vec3u) -> vec2i {
    if cuesta_is_stack {
        return cuesta_unstored(cuesta_thread(id));
    }
    let sample = cuesta.origin + cuesta_thread(id);
    let place = cuesta_place(cuesta_point(sample, cuesta.cells), cuesta.cells);
    let direction = cuesta_direction(place);
    let axes = cuesta_axes_at(normalize(direction * cuesta.radii.yyx / cuesta.radii.x));
    cuesta_here = CuestaHere(sample, sample, place, direction * cuesta_radii(), axes);
    return sample;
}

// Whether a thread has no sample to compute.
fn cuesta_outside(at: vec2i) -> bool {
    if cuesta_is_stack {
        let on_face = cuesta_on_face(at, cuesta.cells);
        let owner = cuesta_owner(cuesta_point(at, cuesta.cells), cuesta.cells);
        return any(on_face > vec2i(cuesta.cells)) || owner.z != cuesta_face_at(at, cuesta.cells);
    }
    return any(at >= cuesta.origin + cuesta.size);
}

// The coordinates that a node's shader sees for the thread's sample.
fn cuesta_enter(sample: vec2i) -> vec2i {
    cuesta_here.at = sample & vec2i(4095);
    return cuesta_here.at;
}

// Each face takes an even number of rows, so that no square of 2 × 2 samples spans two faces.
fn cuesta_in_stack(at: vec2i, cells: i32) -> vec2i {
    var owner = vec3i(cuesta_on_face(at, cells), cuesta_face_at(at, cells));
    if any(owner.xy <= vec2i(0)) || any(owner.xy >= vec2i(cells)) {
        owner = cuesta_owner(cuesta_point(at, cells), cells);
    }
    return vec2i(owner.x, owner.y + owner.z * (cells + 2));
}

// Where a sample is stored in the pass's own planes. `cuesta_unstored` is the inverse.
fn cuesta_stored(at: vec2i) -> vec2i {
    if cuesta_is_stack {
        return cuesta_in_stack(at, cuesta.cells);
    }
    return at;
}

fn cuesta_unstored(stored: vec2i) -> vec2i {
    let face = stored.y / (cuesta.cells + 2);
    return vec2i(min(stored.x, cuesta.cells + 1) + 4 * face * cuesta.cells, stored.y - face * (cuesta.cells + 2))
        + cuesta.cells;
}

// The columns and rows to the nearest edge of the face. Beyond that edge the axes may point another way.
fn cuesta_room(at: vec2i) -> vec2i {
    let on_face = cuesta_on_face(at, cuesta.cells);
    return min(on_face, cuesta.cells - on_face);
}

// Whether the face that stores `other` is rotated by a quarter turn against the face of `at`. Both samples are in the
// same column.
fn cuesta_is_turned(at: vec2i, other: vec2i) -> bool {
    let owner = cuesta_owner(cuesta_point(other, cuesta.cells), cuesta.cells);
    return dot(cuesta_face(owner.z).right, cuesta_face(cuesta_face_at(at, cuesta.cells)).right) == 0;
}

// The texel that stores a sample, in an input of a pass over a stack.
fn cuesta_texel(at: vec2i, low: vec2i, high: vec2i, origin: vec2i, period: vec2i) -> vec2i {
    return cuesta_in_stack(at, period.x);
}

// Restores the precision that a float position lost, for positions at or near the thread's own. `moved` is added
// without loss.
fn cuesta_place_of(metres: vec3f, moved: vec3f) -> CuestaPlace {
    let away = cuesta_rounded(metres - cuesta_here.position);
    let units = 4096.0 / cuesta_radii();
    if dot(away, away) < dot(metres, metres) {
        return CuestaPlace(cuesta_here.place.anchor, cuesta_here.place.offset + (away + moved) * units);
    }
    return CuestaPlace(vec3f(0.0), (metres + moved) * units);
}

// East, north and up, in the axes of positions.
fn cuesta_axes() -> mat3x3f {
    return cuesta_here.axes;
}

// Longitude and latitude.
fn cuesta_degrees() -> vec2f {
    let axes = cuesta_here.axes;
    return degrees(vec2f(atan2(-axes[0].x, axes[0].y), atan2(axes[2].z, length(axes[2].xy))));
}

// The chord from `centre` to a sample, in the east, north and up of the centre. A centre is given as metres along the
// equator from longitude 0, and then metres along the meridian.
fn cuesta_chord(at: vec2i, centre: vec2f) -> vec3f {
    let angles = centre / cuesta.radii.x;
    let level = normalize(vec2f(cos(angles.x), sin(angles.x)));
    let up = normalize(vec3f(level * cos(angles.y), sin(angles.y)));
    let east = vec3f(-level.y, level.x, 0.0);
    let start = CuestaPlace(round(4096.0 * up), cuesta_rounded(4096.0 * up - round(4096.0 * up)));
    return cuesta.radii.x * cuesta_between(start, cuesta_here.place) * mat3x3f(east, cross(up, east), up);
}

// Metres east and north in the azimuthal equidistant projection around `centre`.
fn cuesta_from(at: vec2i, centre: vec2f) -> vec2f {
    let chord = cuesta_chord(at, centre);
    let sine = length(chord.xy) / cuesta.radii.x;
    let is_near = sine < 0.05 && chord.z > -cuesta.radii.x;
    let stretch = atan2(sine, 1.0 + chord.z / cuesta.radii.x) / max(sine, 1e-12);
    // Drivers' `atan2` is too inaccurate for small angles, so those use a series.
    return chord.xy * select(stretch, 1.0 + sine * sine * (1.0 / 6.0 + 0.075 * sine * sine), is_near);
}

// One of six directions (east and south) for a ring of taps. Fixed bearings would swirl around the poles. These are the
// axes of an icosahedron, projected onto the ground. Seen from any side, their squares add up like those of six evenly
// spaced bearings.
fn cuesta_spoke(pair: i32, angle: f32) -> vec2f {
    let axis = vec3f(0.0, select(0.6439, -0.6439, pair > 2), 1.0418);
    let turned = select(select(axis, axis.yzx, pair % 3 == 1), axis.zxy, pair % 3 == 2);
    return (turned * cuesta_here.axes).xy * vec2f(1.0, -1.0);
}

// Converts an offset in cells east and south to columns and rows of the folded grid.
fn cuesta_folded(cells: vec2f) -> vec2f {
    let point = cuesta_point(cuesta_here.sample, cuesta.cells);
    let plain = vec3f(point) / f32(cuesta.cells);
    let warped = cuesta_warp(plain);
    let moved = cuesta_here.axes * vec3f(cells * vec2f(cuesta.cell, -cuesta.cell), 0.0) / cuesta_radii()
        * length(warped);
    // How far the moved point lies outside the cube along each axis. It is projected back onto the cube, and unwarped
    // by Newton's method.
    let past = sign(plain) * moved + cuesta_warp_step(vec3f(1.0), vec3f(abs(point) - cuesta.cells) / f32(cuesta.cells));
    let most = max(past.x, max(past.y, past.z));
    let wanted = (moved - warped * most) / (1.0 + most);
    var step = vec3f(0.0);
    for (var turn = 0; turn < cuesta_unknown(4); turn++) {
        step -= (cuesta_warp_step(plain, step) - wanted) / (0.75 + 0.75 * (plain + step) * (plain + step));
    }
    let face = cuesta_face(cuesta_face_at(cuesta_here.sample, cuesta.cells));
    let axes = mat3x3f(vec3f(face.right), vec3f(face.down), vec3f(face.normal));
    let along = step * axes;
    let is_across = dot(past, abs(axes[0])) > dot(past, abs(axes[1]));
    let over = sign((plain * axes).xy) * select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_across);
    return (along.xy - over * along.z) * (0.5 * f32(cuesta.cells));
}

// The slope to the east and north, from the central differences along a row and along a column.
fn cuesta_slope(rises: vec2f) -> vec2f {
    var spans = vec4f(0.0);
    for (var side = 0; side < cuesta_unknown(4); side++) {
        let offset_cells = select(vec2i(1, 0), vec2i(0, 1), side > 1) * (1 - 2 * (side & 1));
        let beside = cuesta_place(cuesta_point(cuesta_here.sample + offset_cells, cuesta.cells), cuesta.cells);
        let span = ((cuesta_between(cuesta_here.place, beside) * cuesta_radii()) * cuesta_here.axes).xy;
        spans += vec4f(span * f32(offset_cells.x), span * f32(offset_cells.y));
    }
    return (rises.x * vec2f(spans.w, -spans.z) + rises.y * vec2f(-spans.y, spans.x))
        / (spans.x * spans.w - spans.y * spans.z);
}
