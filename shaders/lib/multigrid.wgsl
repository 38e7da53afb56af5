// Multigrid for four screened Poisson equations at once, one in each channel:
//
//     weight × x − ∇²x = load
//
// The weight says how firmly a sample is pulled towards load / weight. With no weight, a sample is the mean of its
// neighbours. All levels share the same buffers, with the finest first. `rung` describes the current level.

// The red-black sweeps at each level, on the way down and again on the way up. `multigrid.rs` has the same number.
const SWEEPS = 2;

// Where a level starts in the buffers, and its last column and row.
struct Level { first: i32, last: vec2i }
// `coarser` is the number of levels after this one.
struct Rung { first: i32, parity: i32, last: vec2i, coarser: i32 }
var<uniform> rung: Rung;
var<storage, read_write> solution: array<vec4f>;
var<storage, read_write> weight: array<vec4f>;
var<storage, read_write> load: array<vec4f>;

fn sample_count(level: Level) -> i32 {
    return (level.last.x + 1) * (level.last.y + 1);
}

fn next_level(level: Level) -> Level {
    return Level(level.first + sample_count(level), (level.last + 1) / 2);
}

fn index_on(level: Level, at: vec2i) -> i32 {
    return level.first + at.y * (level.last.x + 1) + at.x;
}

// The residual of a sample's equation. The solution has zero gradient across the edge.
fn residual(level: Level, at: vec2i) -> vec4f {
    let here = index_on(level, at);
    let own = solution[here];
    let across = (solution[index_on(level, max(at - vec2i(1, 0), vec2i(0)))] - own)
        + (solution[index_on(level, min(at + vec2i(1, 0), level.last))] - own);
    let down = (solution[index_on(level, max(at - vec2i(0, 1), vec2i(0)))] - own)
        + (solution[index_on(level, min(at + vec2i(0, 1), level.last))] - own);
    return load[here] - weight[here] * own + across + down;
}

// Red-black Gauss-Seidel: updates a sample of one colour, whose neighbours all have the other colour. A row has half as
// many threads as samples.
fn relax_sample(level: Level, thread: vec2i, parity: i32) {
    let at = vec2i(2 * thread.x + ((thread.y + parity) & 1), thread.y);
    if all(at <= level.last) {
        let neighbours = dot(vec2f(at > vec2i(0)) + vec2f(at < level.last), vec2f(1.0));
        solution[index_on(level, at)] += residual(level, at) / (weight[index_on(level, at)] + neighbours);
    }
}

// Restriction to a sample of the coarser level. Weights are summed like residuals, so a thin line stays equally firm on
// every level.
fn restrict_to(level: Level, coarse: vec2i) {
    if any(coarse > next_level(level).last) {
        return;
    }
    var residuals = vec4f(0.0);
    var weights = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let at = 2 * coarse + offset;
        if all(at >= vec2i(0)) && all(at <= level.last) {
            let share = select(0.5, 1.0, offset.x == 0) * select(0.5, 1.0, offset.y == 0);
            residuals += share * residual(level, at);
            weights += share * weight[index_on(level, at)];
        }
    }
    let there = index_on(next_level(level), coarse);
    load[there] = residuals;
    weight[there] = weights;
    solution[there] = vec4f(0.0);
}

// Prolongation: adds the coarser level's correction, interpolated bilinearly.
fn correct_sample(level: Level, at: vec2i) {
    if all(at <= level.last) {
        let coarse = next_level(level);
        let low = at / 2;
        let high = (at + 1) / 2;
        let corners = solution[index_on(coarse, low)] + solution[index_on(coarse, high)];
        solution[index_on(level, at)] += (
            corners + solution[index_on(coarse, vec2i(low.x, high.y))] + solution[index_on(coarse, vec2i(high.x, low.y))]
        ) / 4.0;
    }
}

@compute @workgroup_size(32, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    relax_sample(Level(rung.first, rung.last), cuesta_thread(id), rung.parity);
}

@compute @workgroup_size(32, 8)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    restrict_to(Level(rung.first, rung.last), cuesta_thread(id));
}

@compute @workgroup_size(32, 8)
fn ascend(@builtin(global_invocation_id) id: vec3u) {
    correct_sample(Level(rung.first, rung.last), cuesta_thread(id));
}

// The V-cycle from the current level down and back, in one workgroup. That level has at most 17 × 17 samples.
@compute @workgroup_size(16, 16)
fn cycle_coarsest(@builtin(local_invocation_index) thread: u32) {
    let lane = i32(thread);
    for (var stage = 0; stage <= 2 * rung.coarser; stage++) {
        var level = Level(rung.first, rung.last);
        for (var depth = 0; depth < rung.coarser - abs(stage - rung.coarser); depth++) {
            level = next_level(level);
        }
        if stage > rung.coarser {
            for (var item = lane; item < 17 * 17; item += 256) {
                correct_sample(level, vec2i(item % 17, item / 17));
            }
        }
        storageBarrier();
        for (var half = 0; half < 2 * SWEEPS; half++) {
            relax_sample(level, vec2i(lane % 9, lane / 9), half % 2);
            storageBarrier();
        }
        if stage < rung.coarser {
            restrict_to(level, vec2i(lane % 9, lane / 9));
        }
        storageBarrier();
    }
}
