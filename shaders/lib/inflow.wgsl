// The rivers that enter a block from the rest of the world. They come from the drainage of the *wide* level, which is
// the last level that was solved whole.
//
// The block's whole border is an outlet, so the rivers are poured in on a ring some way inside it.

#import drainage
#input wide_drainage

// The ring's corners in the wide level's samples, and the number of wide cells per cell of the block.
struct Ring { low: vec2i, high: vec2i, ratio: f32 }
var<uniform> ring: Ring;
// In inflow units: the sum of all inflows upstream, and the largest single inflow upstream, negated.
var<storage, read_write> total_inflow: array<i32>;
var<storage, read_write> greatest_inflow: array<i32>;

const NO_DIRECTION = 8u;
// The inflow units of the whole world's rain. This leaves room for a river that weaves along the ring and so enters
// many times.
const WORLD_UNITS = 16777216.0;

// A catchment in cells, with the direction to the receiver packed into the float's lowest four bits.
fn drainage_of(at: vec2i, cells: f32) -> f32 {
    var number = NO_DIRECTION;
    for (var tried = 0; tried < 8; tried++) {
        let is_next = in_world(at + direction_offset(tried))
            && receiver[index_of(at)] == index_of(at + direction_offset(tried));
        number = select(number, u32(tried), is_next);
    }
    return bitcast<f32>((bitcast<u32>(max(cells, 1e-6)) & ~15u) | number);
}

fn wide_sample(at: vec2i) -> vec2i {
    return vec2i(floor(vec2f(at + cuesta.shift) * ring.ratio + 0.5));
}

// The catchment that enters at a sample, in the block's cells.
fn inflow_at(at: vec2i) -> f32 {
    if !HAS_WIDE_DRAINAGE {
        return 0.0;
    }
    let wide = wide_sample(at);
    let is_on_ring = all(wide >= ring.low) && all(wide <= ring.high)
        && (any(wide == ring.low) || any(wide == ring.high));
    if !is_on_ring || any(vec2i(floor(vec2f(wide) / ring.ratio + 0.5)) != at + cuesta.shift) {
        return 0.0;
    }
    var sum = 0.0;
    for (var number = 0; number < 8; number++) {
        let source = wide - direction_offset(number);
        let drainage = cuesta_own_wide_drainage(source);
        let enters = (any(source < ring.low) || any(source > ring.high))
            && (bitcast<u32>(drainage) & 15u) == u32(number);
        sum += select(0.0, drainage, enters);
    }
    return sum / (ring.ratio * ring.ratio);
}

fn from_inflow_units(units: i32) -> f32 {
    return f32(units) / WORLD_UNITS * world_cells();
}

fn inflow_units(at: vec2i) -> i32 {
    return i32(round(inflow_at(at) / world_cells() * WORLD_UNITS));
}

@compute @workgroup_size(32, 8)
fn start_greatest_inflow(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        greatest_inflow[index_of(at)] = -inflow_units(at);
    }
}

@compute @workgroup_size(32, 8)
fn start_total_inflow(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        total_inflow[index_of(at)] = inflow_units(at);
    }
}
