// Flow accumulation by pointer jumping: each sample ends with the sum, or the minimum, of all values upstream.
//
// Before round k, a sample has gathered the samples fewer than 4^k steps upstream, and points 4^k steps downstream. It
// sends its total one, two and three such jumps on. Integer arithmetic makes this exact.

#import drainage, rounds

// With `lowest`, the minimum is taken, and a value falls by `drop` on each jump of this round.
struct Carrying { lowest: u32, drop: i32 }
var<uniform> carrying: Carrying;
var<storage, read_write> totals: array<i32>;
var<storage, read_write> jump: array<i32>;
var<storage, read_write> next_jump: array<i32>;
var<storage, read_write> inbox: array<atomic<i32>>;
var<storage, read_write> next_inbox: array<atomic<i32>>;

fn empty_inbox() -> i32 {
    return select(0, 0x7fffffff, carrying.lowest == 1u);
}

@compute @workgroup_size(32, 8)
fn start_carrying(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        jump[index_of(at)] = receiver[index_of(at)];
        atomicStore(&inbox[index_of(at)], empty_inbox());
        atomicStore(&next_inbox[index_of(at)], empty_inbox());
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
    if arrived != empty_inbox() {
        total = select(total + arrived, min(total, arrived), lowest);
        totals[here] = total;
        atomicStore(&inbox[here], empty_inbox());
    }
    var there = jump[here];
    if there >= 0 {
        another_round();
    }
    for (var hop = 1; hop <= 3 && there >= 0; hop++) {
        if !lowest {
            atomicAdd(&next_inbox[there], total);
        } else if total != empty_inbox() {
            atomicMin(&next_inbox[there], total - hop * carrying.drop);
        }
        there = jump[there];
    }
    next_jump[here] = there;
}
