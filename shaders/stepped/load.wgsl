// Material that water or wind carries through the pipes, in quanta.

#import stepped/pipes

var<storage, read_write> load: array<i32>;
var<storage, read_write> next_load: array<i32>;

fn loads(sides: vec4i) -> vec4i {
    return vec4i(load[sides.x], load[sides.y], load[sides.z], load[sides.w]);
}

// Moves a sample's load one step. The ledger records what leaves the world or exceeds the limit.
fn carry_load(at: vec2i, pipes: Junction) {
    let here = index_of(at);
    let sent = leaving(pipes, load[here]);
    let carried = load[here] - total(sent) + total(arriving(pipes, loads(pipes.sides)));
    next_load[here] = min(carried, MAX_QUANTA);
    account_for(lost_over_edge(at, sent) + max(carried - MAX_QUANTA, 0));
}
