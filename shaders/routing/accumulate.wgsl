// Flow accumulation: each sample ends with the sum, or the minimum, of all values upstream. Integer arithmetic makes
// this exact.
//
// 1. `find_exits` gathers each tile's own values at its *exits*, the samples that drain to another tile.
// 2. `link_exits`, `carry` and `deliver` pass those totals from exit to exit, and add them where they enter a tile.
// 3. `accumulate_tiles` then finishes each tile on its own.
//
// Steps 2 and 3 use pointer jumping. A point that has gathered everything less than one jump upstream sends its total a
// number of jumps on, and its jump then grows by that factor.

#import routing/tiles

// With `lowest`, the minimum is taken, and a value falls by `drop` at each step. A tile has room for `slots` exits.
struct Carrying { lowest: u32, drop: i32, slots: i32 }
var<uniform> carrying: Carrying;

// Keeps the total fall of a very long river within a word.
const GREATEST_FALL = 1 << 26;

struct Exit {
    // The sample that it drains to, or NOWHERE in a slot that is not used.
    entry: i32,
    total: i32,
    // These are pairs, for even and odd rounds: an exit downstream, the steps to it, and what exits upstream have sent.
    jump: array<i32, 2>,
    steps: array<i32, 2>,
    inbox: array<atomic<i32>, 2>,
}
var<storage, read_write> exits: array<Exit>;
// For each sample: the slot of its exit within its tile, packed with the steps to it as in `paths`, or NOWHERE.
var<storage, read_write> ways_out: array<i32>;
var<storage, read_write> totals: array<i32>;
var<storage, read_write> rising_totals: array<atomic<i32>>;

var<workgroup> gathered: array<atomic<i32>, PLACES>;
var<workgroup> slot_of_place: array<i32, PLACES>;
var<workgroup> slots_used: atomic<i32>;

fn nothing() -> i32 {
    return select(0, 0x7fffffff, carrying.lowest == 1u);
}

// What a total amounts to, `steps` samples downstream.
fn after_steps(total: i32, steps: i32) -> i32 {
    let fall = select(steps * carrying.drop, GREATEST_FALL, f32(steps) * f32(carrying.drop) > f32(GREATEST_FALL));
    return total - fall;
}

fn gather(place: i32, total: i32, steps: i32) {
    if carrying.lowest == 1u {
        atomicMin(&gathered[place], after_steps(total, steps));
    } else {
        atomicAdd(&gathered[place], total);
    }
}

fn first_slot(tile: vec2i) -> i32 {
    return (tile.y * ((cuesta.size.x + TILE - 1) / TILE) + tile.x) * carrying.slots;
}

@compute @workgroup_size(32, 8)
fn find_exits(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = tile_of_thread(id);
    let lane = i32(thread);
    if lane == 0 {
        atomicStore(&slots_used, 0);
    }
    trace_tile(tile, lane);
    for (var place = lane; place < PLACES; place += LANES) {
        var slot = NOWHERE;
        if paths[place] == place && receiver_of_place(tile, place) >= 0 {
            slot = atomicAdd(&slots_used, 1);
            exits[first_slot(tile) + slot].entry = receiver_of_place(tile, place);
            atomicStore(&gathered[slot], nothing());
        }
        slot_of_place[place] = slot;
    }
    workgroupBarrier();
    for (var place = lane; place < PLACES; place += LANES) {
        let here = index_of_place(tile, place);
        let slot = slot_of_place[place_of_path(paths[place])];
        let steps = steps_of_path(paths[place]);
        if here != NOWHERE {
            ways_out[here] = select(steps * PLACES + slot, NOWHERE, slot == NOWHERE);
            let total = totals[here];
            if slot != NOWHERE && total != nothing() {
                gather(slot, total, steps);
            }
        }
    }
    workgroupBarrier();
    for (var slot = lane; slot < carrying.slots; slot += LANES) {
        if slot < atomicLoad(&slots_used) {
            exits[first_slot(tile) + slot].total = atomicLoad(&gathered[slot]);
        } else {
            exits[first_slot(tile) + slot].entry = NOWHERE;
        }
    }
}

// The exit that a thread handles, or NOWHERE. Each row of threads has the slots of one row of tiles.
fn own_exit(id: vec3u) -> i32 {
    let thread = cuesta_thread(id);
    let exit = first_slot(vec2i(0, thread.y)) + thread.x;
    if thread.x >= first_slot(vec2i(0, 1)) || exits[exit].entry == NOWHERE {
        return NOWHERE;
    }
    return exit;
}

@compute @workgroup_size(128, 1)
fn link_exits(@builtin(global_invocation_id) id: vec3u) {
    let exit = own_exit(id);
    if exit == NOWHERE {
        return;
    }
    let entry = exits[exit].entry;
    let way = ways_out[entry];
    exits[exit].jump[0] = select(first_slot(stored_at(entry) / TILE) + place_of_path(way), NOWHERE, way == NOWHERE);
    exits[exit].steps[0] = steps_of_path(way) + 1;
    atomicStore(&exits[exit].inbox[0], nothing());
    atomicStore(&exits[exit].inbox[1], nothing());
}

// An exit's total, with what it was sent in the round before.
fn with_inbox(exit: i32) -> i32 {
    let arrived = atomicLoad(&exits[exit].inbox[walk.round % 2]);
    return select(exits[exit].total + arrived, min(exits[exit].total, arrived), carrying.lowest == 1u);
}

@compute @workgroup_size(128, 1)
fn carry(@builtin(global_invocation_id) id: vec3u) {
    let exit = own_exit(id);
    if exit == NOWHERE {
        return;
    }
    let now = walk.round % 2;
    let total = with_inbox(exit);
    exits[exit].total = total;
    atomicStore(&exits[exit].inbox[now], nothing());
    var there = exits[exit].jump[now];
    var steps = exits[exit].steps[now];
    for (var hop = 0; hop < walk.longest && there != NOWHERE; hop++) {
        if total != nothing() {
            if carrying.lowest == 1u {
                atomicMin(&exits[there].inbox[1 - now], after_steps(total, steps));
            } else {
                atomicAdd(&exits[there].inbox[1 - now], total);
            }
        }
        steps += exits[there].steps[now];
        there = exits[there].jump[now];
    }
    exits[exit].jump[1 - now] = there;
    exits[exit].steps[1 - now] = steps;
}

// The last round, which jumps to the end of each path.
@compute @workgroup_size(128, 1)
fn deliver(@builtin(global_invocation_id) id: vec3u) {
    var there = own_exit(id);
    if there == NOWHERE {
        return;
    }
    let now = walk.round % 2;
    let total = with_inbox(there);
    var steps = 1;
    for (var hop = 0; hop < walk.longest && there != NOWHERE && total != nothing(); hop++) {
        if carrying.lowest == 1u {
            atomicMin(&rising_totals[exits[there].entry], after_steps(total, steps));
        } else {
            atomicAdd(&rising_totals[exits[there].entry], total);
        }
        steps += exits[there].steps[now];
        there = exits[there].jump[now];
    }
}

// Here `paths` holds only the place one jump downstream, or NOWHERE.
@compute @workgroup_size(32, 8)
fn accumulate_tiles(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    const OWN = PLACES / LANES;
    let tile = tile_of_thread(id);
    let lane = i32(thread);
    var jumps: array<i32, OWN>;
    var sent: array<i32, OWN>;
    for (var own = 0; own < OWN; own++) {
        let place = own * LANES + lane;
        jumps[own] = next_place(tile, place);
        atomicStore(&gathered[place], totals[max(index_of_place(tile, place), 0)]);
    }
    for (var steps = 1; steps < PLACES; steps *= 4) {
        for (var own = 0; own < OWN; own++) {
            paths[own * LANES + lane] = jumps[own];
            if jumps[own] != NOWHERE {
                sent[own] = atomicLoad(&gathered[own * LANES + lane]);
            }
        }
        workgroupBarrier();
        for (var own = 0; own < OWN; own++) {
            var there = jumps[own];
            for (var hop = 1; hop < 4 && there != NOWHERE; hop++) {
                if sent[own] != nothing() {
                    gather(there, sent[own], hop * steps);
                }
                there = paths[there];
            }
            jumps[own] = there;
        }
        workgroupBarrier();
    }
    for (var place = lane; place < PLACES; place += LANES) {
        let here = index_of_place(tile, place);
        if here != NOWHERE {
            totals[here] = atomicLoad(&gathered[place]);
        }
    }
}
