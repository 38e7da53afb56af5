// Multigrid for four screened Poisson equations at once, one in each channel:
//
//     weight × x − ∇²x = load
//
// The weight says how firmly a sample is pulled towards load / weight. With no weight, a sample is the mean of its
// neighbours. All levels share the same buffers, with the finest first. `rung` describes the current level.

struct Rung { first: i32, parity: i32, last: vec2i, coarse_first: i32, coarse_last: vec2i }
var<uniform> rung: Rung;
var<storage, read_write> solution: array<vec4f>;
var<storage, read_write> weight: array<vec4f>;
var<storage, read_write> load: array<vec4f>;

fn fine_index(at: vec2i) -> i32 {
    return rung.first + at.y * (rung.last.x + 1) + at.x;
}

fn coarse_index(at: vec2i) -> i32 {
    return rung.coarse_first + at.y * (rung.coarse_last.x + 1) + at.x;
}

// The residual of a sample's equation. The solution has zero gradient across the edge.
fn residual(at: vec2i) -> vec4f {
    let here = fine_index(at);
    let own = solution[here];
    let across = (solution[fine_index(max(at - vec2i(1, 0), vec2i(0)))] - own)
        + (solution[fine_index(min(at + vec2i(1, 0), rung.last))] - own);
    let down = (solution[fine_index(max(at - vec2i(0, 1), vec2i(0)))] - own)
        + (solution[fine_index(min(at + vec2i(0, 1), rung.last))] - own);
    return load[here] - weight[here] * own + across + down;
}

// Red-black Gauss-Seidel: updates the samples of one colour, whose neighbours all have the other colour.
@compute @workgroup_size(32, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.y) + cuesta.row;
    let at = vec2i(2 * i32(id.x) + ((row + rung.parity) & 1), row);
    if all(at <= rung.last) {
        let neighbours = dot(vec2f(at > vec2i(0)) + vec2f(at < rung.last), vec2f(1.0));
        solution[fine_index(at)] += residual(at) / (weight[fine_index(at)] + neighbours);
    }
}

// Restriction to the coarser level. Weights are summed like residuals, so a thin line stays equally firm on every
// level.
@compute @workgroup_size(32, 8)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    let coarse = cuesta_thread(id);
    if any(coarse > rung.coarse_last) {
        return;
    }
    var residuals = vec4f(0.0);
    var weights = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let at = 2 * coarse + offset;
        if all(at >= vec2i(0)) && all(at <= rung.last) {
            let share = select(0.5, 1.0, offset.x == 0) * select(0.5, 1.0, offset.y == 0);
            residuals += share * residual(at);
            weights += share * weight[fine_index(at)];
        }
    }
    load[coarse_index(coarse)] = residuals;
    weight[coarse_index(coarse)] = weights;
    solution[coarse_index(coarse)] = vec4f(0.0);
}

// Prolongation: adds the coarser level's correction, interpolated bilinearly.
@compute @workgroup_size(32, 8)
fn ascend(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_thread(id);
    if all(at <= rung.last) {
        let low = at / 2;
        let high = (at + 1) / 2;
        let corners = solution[coarse_index(low)] + solution[coarse_index(high)];
        solution[fine_index(at)] += (
            corners + solution[coarse_index(vec2i(low.x, high.y))] + solution[coarse_index(vec2i(high.x, low.y))]
        ) / 4.0;
    }
}
