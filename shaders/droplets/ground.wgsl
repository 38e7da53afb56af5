// The ground under the drops. After each batch, a round brush spreads what the drops eroded and deposited at each
// sample, the result is applied, and loose soil creeps a little.
//
// Spreading the totals costs far less than brushing at every step of every drop.

#import stepped/common, brush, soil, droplets/tuning, droplets/walk
#output change, soil_change, paths, trails

struct Batch {
    squares: vec2u,
    first: u32,
    drops: u32,
    carrying: u32,
    last_round: u32,
}
var<uniform> batch: Batch;
struct Rainfall { count: u32, storm: u32 }
var<uniform> rainfall: Rainfall;

// The traffic of recent batches, where 1 is that of an even slope.
var<storage, read_write> stream: array<f32>;
// The material that this batch deposited at each sample, or eroded if negative. The brush reads it as `unspread`.
var<storage, read_write> rising_moved: array<atomic<i32>>;
var<storage, read_write> visits: array<atomic<u32>>;
var<storage, read_write> creep: array<i32>;
var<storage, read_write> paths: array<f32>;

// Keeps a cell height at or below 2^16 quanta, which leaves room for the loads of many drops.
fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(in_height(at)) + abs(in_soil(at)), 1024.0 * cell_size());
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    start_ground(at);
    stream[here] = 1.0;
    paths[here] = 0.0;
    atomicStore(&visits[here], 0u);
    atomicStore(&rising_moved[here], 0);
}

fn height_at(at: vec2i, offset: vec2i) -> i32 {
    return surface[index_of(neighbour(at, offset))];
}

fn stability_at(at: vec2i) -> Stability {
    return Stability(vec2f(FIXED, SOIL_SLOPE * cell_quanta()), vec2f(0.0), UNLIMITED);
}

// Drops flow around a summit, so eroding on all sides of one would leave a needle. Returns the part that crumbles.
fn needle(at: vec2i) -> i32 {
    let tops = max(
        vec4i(
            height_at(at, vec2i(-1, -1)), height_at(at, vec2i(0, -1)),
            height_at(at, vec2i(1, -1)), height_at(at, vec2i(-1, 0)),
        ),
        vec4i(
            height_at(at, vec2i(1, 1)), height_at(at, vec2i(0, 1)),
            height_at(at, vec2i(-1, 1)), height_at(at, vec2i(1, 0)),
        ),
    );
    return max(height_at(at, vec2i(0)) - largest(tops) - to_quanta(MAX_NEEDLE * cell_size()), 0);
}

@compute @workgroup_size(32, 8)
fn spread_across(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let sum = brushed_along(at, vec2i(1, 0));
    let here = index_of(at);
    let crumbled = select(0, needle(at), sum < 0 && in_mask(at) > 0.0);
    half_spread[here] = sum + crumbled;
    creep[here] = -crumbled - sliding_loss(at);
    // The visits, relative to what they would be if no paths converged.
    let traffic = f32(atomicExchange(&visits[here], 0u)) * f32(cuesta.last.x) * f32(cuesta.last.y)
        / f32(params.lifetime);
    if batch.drops > 0u {
        stream[here] = mix(stream[here], traffic / f32(batch.drops), STREAM_RENEWAL);
        paths[here] += traffic;
    }
}

@compute @workgroup_size(32, 8)
fn apply(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let arriving = brushed_down(at);
    let here = index_of(at);
    let suspended = select(max(arriving - to_quanta(MAX_FILL * cell_size()), 0), 0, batch.last_round == 1u);
    atomicStore(&rising_moved[here], suspended);
    let rise = arriving - suspended + creep[here];
    if in_mask(at) > 0.0 {
        surface[here] += rise;
        soil[here] = max(soil[here] + rise, 0);
    } else {
        account_for(rise);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let traffic = paths[index_of(at)] / f32(max(rainfall.count, 1u));
    write_ground_changes(at);
    put_paths(at, traffic / (traffic + PATHS_MIDPOINT));
    put_trails(at, f32(atomicExchange(&visits[index_of(at)], 0u) > 0u));
}
