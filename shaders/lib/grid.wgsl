// The positions of samples. Every shader gets this file, together with `flat.wgsl` or `planet.wgsl`.
//
// A sample is addressed by its column and row in the whole world, never by its offset in a window, so that windows
// agree to the bit. The exception is a block, which is solved as a world of its own, from 0 to `last`. Names that start
// with `cuesta` are private to the engine.

struct CuestaGrid {
    origin: vec2i,
    size: vec2i,
    // The world's first and last column and row. Where the world wraps, a node sees no edge.
    first: vec2i,
    last: vec2i,
    // The world coordinates of a block's first sample, and the last column and row of the whole world.
    shift: vec2i,
    world_last: vec2i,
    // The number of columns and rows after which the world repeats, or 0.
    period: vec2i,
    // A planet's radius at the equator and at the poles, and the number of cells along the side of a face.
    radii: vec2f,
    cells: i32,
    // The world's centre, in samples.
    centre: vec2f,
    world: vec2f,
    cell: f32,
    sea_level: f32,
    // The first row of this dispatch.
    row: i32,
    // The first word of this job's record in the journal.
    record: u32,
    // Whether all inputs of type "any" are wired to masks.
    takes_mask: u32,
}
var<uniform> cuesta: CuestaGrid;
var<storage, read_write> cuesta_journal: array<atomic<u32>>;

// The fractional column and row that lie `metres` east and north of a sample.
fn moved(at: vec2i, metres: vec2f) -> vec2f {
    return vec2f(at) + metres * vec2f(1.0, -1.0) / cuesta.cell;
}

// The sample `offset` columns and rows away, or the nearest to it that is in the world.
fn neighbour(at: vec2i, offset: vec2i) -> vec2i {
    return clamp(at + offset, cuesta.first, cuesta.last);
}

fn cell_size() -> f32 {
    return cuesta.cell;
}

fn world_size() -> vec2f {
    return cuesta.world;
}

fn cuesta_longer_side() -> f32 {
    return max(cuesta.world.x, cuesta.world.y);
}

// The unit vector, east and north, of a compass bearing in degrees.
fn cuesta_compass(bearing: f32) -> vec2f {
    return vec2f(sin(radians(bearing)), cos(radians(bearing)));
}

// 0 well below `edge` and 1 well above, easing over `width`. A width of 0 gives a hard step.
fn soft_step(value: f32, edge: f32, width: f32) -> f32 {
    if width <= 0.0 {
        return f32(value >= edge);
    }
    return smoothstep(0.0, 1.0, (value - edge) / width + 0.5);
}

// A remainder from 0 up to `period`, or `at` itself if the period is 0. Drivers disagree on `%` of a negative number.
fn cuesta_modulo(at: vec2i, period: vec2i) -> vec2i {
    let length = max(period, vec2i(1));
    let rest = vec2i(vec2u(select(at, -1 - at, at < vec2i(0))) % vec2u(length));
    return select(select(rest, length - 1 - rest, at < vec2i(0)), at, period == vec2i(0));
}

// The world coordinates of a sample in a block.
fn cuesta_global(at: vec2i) -> vec2i {
    return select(at + cuesta.shift, cuesta_modulo(at + cuesta.shift, cuesta.period), cuesta_wraps);
}

// Whether a sample is on a side of its block beyond which the world continues.
fn cuesta_on_inner_border(at: vec2i) -> bool {
    let open = cuesta.period > vec2i(0);
    let low = (at == vec2i(0)) & (open | (cuesta.shift > vec2i(0)));
    return any(low | ((at == cuesta.last) & (open | (at + cuesta.shift < cuesta.world_last))));
}

// A thread's own column and row in its pass.
fn cuesta_thread(id: vec3u) -> vec2i {
    return vec2i(id.xy) + vec2i(0, cuesta.row);
}

// The Catmull-Rom spline from v.y to v.z. At an edge, v.x or v.w is missing and is extrapolated linearly.
fn cuesta_spline(v: vec4f, t: f32, first: bool, last: bool) -> f32 {
    let rise = v.z - v.y;
    let leaving = select(0.5 * (v.z - v.x), rise, first) - rise;
    let arriving = select(0.5 * (v.w - v.y), rise, last) - rise;
    return v.y + t * (rise + (1.0 - t) * ((1.0 - t) * leaving - t * arriving));
}

// before + mask × change, and exactly `before` or `after` where the mask is 0 or 1.
fn cuesta_masked(before: f32, after: f32, mask: f32) -> f32 {
    return select(select(before + mask * (after - before), after, mask >= 1.0), before, mask <= 0.0);
}

fn cuesta_masked_color(before: vec3f, after: vec3f, mask: f32) -> vec3f {
    return select(select(mix(before, after, mask), after, mask >= 1.0), before, mask <= 0.0);
}
