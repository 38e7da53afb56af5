// Virtual pipes: each sample sends a fraction of its fluid to the east, west, south and north.
//
// The fractions are stored as 16-bit running totals. Sender and receiver compute each amount from the same integers, so
// nothing is lost, and a sample never sends more than it has. Anything mixed into the fluid moves by the same
// fractions.
//
// The importing shader declares `const WRAPS`: whether fluid that leaves over one edge enters at the opposite edge.

// The running totals after the east and west pipes, and after the south and north pipes.
var<storage, read_write> pipes_across: array<u32>;
var<storage, read_write> pipes_down: array<u32>;

// The square of the fraction of a cell that a wave crosses in one step. A pressure head acts on the pipes in both
// directions between two samples, so only values up to 1/4 are stable.
const PUSH = 0.24;
// The speed limit, in cells per step. The scheme is stable while √32 × speed + 8 × push ≤ 4.
const MAX_SPEED = 0.5;

fn totals_at(here: i32) -> vec4u {
    let words = vec2u(pipes_across[here], pipes_down[here]);
    return vec4u(words & vec2u(0xffffu), words >> vec2u(16u)).xzyw;
}

fn outflows(here: i32) -> vec4f {
    let totals = totals_at(here);
    return vec4f(totals - vec4u(0u, totals.xyz)) / 65536.0;
}

// Fractions are rounded down, so the faintest currents stop and a lake comes completely to rest.
fn set_outflows(here: i32, shares: vec4f) {
    let fitted = shares / max(max(length(shares) / MAX_SPEED, 1.0), 1.001 * dot(shares, vec4f(1.0)));
    let parts = vec4u(fitted * 65536.0);
    let across = parts.x + parts.y;
    pipes_across[here] = parts.x | (across << 16u);
    pipes_down[here] = (across + parts.z) | ((across + parts.z + parts.w) << 16u);
}

fn close_pipes(here: i32) {
    pipes_across[here] = 0u;
    pipes_down[here] = 0u;
}

// A sample's own running totals, and its neighbours' totals before and after the pipe that leads to it.
struct Junction {
    sides: vec4i,
    own: vec4u,
    before: vec4u,
    after: vec4u,
}

fn junction(at: vec2i) -> Junction {
    let here = index_of(at);
    let around = vec4i(-cuesta.last.x, cuesta.last.x, -cuesta.last.y * cuesta.size.x, cuesta.last.y * cuesta.size.x);
    let sides = sides_of(at) + select(vec4i(0), around, is_edge(at) & vec4(WRAPS));
    let words = vec4u(pipes_across[sides.x], pipes_across[sides.y], pipes_down[sides.z], pipes_down[sides.w]);
    let before = vec4u(words.x & 0xffffu, 0u, words.z & 0xffffu, pipes_across[sides.w] >> 16u);
    let after = vec4u(words.x >> 16u, words.y & 0xffffu, words.z >> 16u, words.w & 0xffffu);
    return Junction(sides, totals_at(here), before, select(after, before, is_edge(at) & vec4(!WRAPS)));
}

fn parts_of(amounts: vec4i, totals: vec4u) -> vec4i {
    let whole = vec4u(amounts);
    return vec4i((whole >> vec4u(16u)) * totals + (((whole & vec4u(0xffffu)) * totals + clock.dither) >> vec4u(16u)));
}

// The amount that arrives from each side, given the neighbours' `amounts`.
fn arriving(pipes: Junction, amounts: vec4i) -> vec4i {
    return parts_of(amounts, pipes.after) - parts_of(amounts, pipes.before);
}

fn leaving(pipes: Junction, amount: i32) -> vec4i {
    let totals = parts_of(vec4i(amount), pipes.own);
    return totals - vec4i(0, totals.xyz);
}

// The part of `sent` that leaves the world. Nothing leaves if the pipes wrap.
fn lost_over_edge(at: vec2i, sent: vec4i) -> i32 {
    return total(select(vec4i(0), sent, is_edge(at) & vec4(!WRAPS)));
}
