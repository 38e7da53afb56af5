// Multigrid for four screened Poisson equations at once, one in each channel:
//
//     weight × x − ∇²x = load
//
// A sample is pulled to load / weight as firmly as its weight says, and is otherwise the mean of its
// neighbours. All levels lie in the same buffers, the finest first.

struct Rung { first: i32, parity: i32, last: vec2i, coarse_first: i32, coarse_last: vec2i }
var<uniform> rung: Rung;
var<storage, read_write> solution: array<vec4f>;
var<storage, read_write> weight: array<vec4f>;
var<storage, read_write> load: array<vec4f>;

fn on_rung(at: vec2i) -> i32 {
    return rung.first + at.y * (rung.last.x + 1) + at.x;
}

fn on_coarse(at: vec2i) -> i32 {
    return rung.coarse_first + at.y * (rung.coarse_last.x + 1) + at.x;
}

// What a sample's equation lacks. Beyond the edge, the solution goes on level.
fn residual(at: vec2i) -> vec4f {
    let here = on_rung(at);
    let own = solution[here];
    let across = (solution[on_rung(max(at - vec2i(1, 0), vec2i(0)))] - own) + (solution[on_rung(min(at + vec2i(1, 0), rung.last))] - own);
    let down = (solution[on_rung(max(at - vec2i(0, 1), vec2i(0)))] - own) + (solution[on_rung(min(at + vec2i(0, 1), rung.last))] - own);
    return load[here] - weight[here] * own + across + down;
}

// Gauss-Seidel on the squares of one colour of a chessboard, whose neighbours are all of the other.
@compute @workgroup_size(32, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.y) + cuesta.row;
    let at = vec2i(2 * i32(id.x) + ((row + rung.parity) & 1), row);
    if all(at <= rung.last) {
        let neighbours = dot(vec2f(at > vec2i(0)) + vec2f(at < rung.last), vec2f(1.0));
        solution[on_rung(at)] += residual(at) / (weight[on_rung(at)] + neighbours);
    }
}

// Weights are summed like residuals, so a thin line stays as firm on every level.
@compute @workgroup_size(32, 8)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    let coarse = vec2i(id.xy) + vec2i(0, cuesta.row);
    if any(coarse > rung.coarse_last) {
        return;
    }
    var lacking = vec4f(0.0);
    var firmness = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let at = 2 * coarse + offset;
        if all(at >= vec2i(0)) && all(at <= rung.last) {
            let share = select(0.5, 1.0, offset.x == 0) * select(0.5, 1.0, offset.y == 0);
            lacking += share * residual(at);
            firmness += share * weight[on_rung(at)];
        }
    }
    load[on_coarse(coarse)] = lacking;
    weight[on_coarse(coarse)] = firmness;
    solution[on_coarse(coarse)] = vec4f(0.0);
}

@compute @workgroup_size(32, 8)
fn ascend(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy) + vec2i(0, cuesta.row);
    if all(at <= rung.last) {
        let low = at / 2;
        let high = (at + 1) / 2;
        let corners = solution[on_coarse(low)] + solution[on_coarse(high)];
        solution[on_rung(at)] += (corners + solution[on_coarse(vec2i(low.x, high.y))] + solution[on_coarse(vec2i(high.x, low.y))]) / 4.0;
    }
}
