// Carries values down the receivers: each sample ends with the sum, or the least, of all upstream.
//
// Before round k a sample has taken in those less than 4^k steps above it, and points 4^k steps
// down. It sends what it has one, two and three such jumps on. Whole numbers make this exact.

#import drainage, rounds

// With `lowest`, a value falls by `drop` on each jump of this round.
struct Carrying { lowest: u32, drop: i32 }
var<uniform> carrying: Carrying;
var<storage, read_write> totals: array<i32>;
var<storage, read_write> jump: array<i32>;
var<storage, read_write> next_jump: array<i32>;
var<storage, read_write> inbox: array<atomic<i32>>;
var<storage, read_write> next_inbox: array<atomic<i32>>;

fn nothing() -> i32 {
    return select(0, 0x7fffffff, carrying.lowest == 1u);
}

@compute @workgroup_size(32, 8)
fn start_carrying(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        jump[index_of(at)] = receiver[index_of(at)];
        atomicStore(&inbox[index_of(at)], nothing());
        atomicStore(&next_inbox[index_of(at)], nothing());
    }
}

@compute @workgroup_size(32, 8)
fn carry(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let lowest = carrying.lowest == 1u;
    let arrived = atomicLoad(&inbox[here]);
    var total = totals[here];
    if arrived != nothing() {
        total = select(total + arrived, min(total, arrived), lowest);
        totals[here] = total;
        atomicStore(&inbox[here], nothing());
    }
    var there = jump[here];
    if there >= 0 {
        another_round();
    }
    for (var hop = 1; hop <= 3 && there >= 0; hop++) {
        if !lowest {
            atomicAdd(&next_inbox[there], total);
        } else if total != nothing() {
            atomicMin(&next_inbox[there], total - hop * carrying.drop);
        }
        there = jump[there];
    }
    next_jump[here] = there;
}
