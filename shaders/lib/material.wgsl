// Material is stored as integer quanta, one 32-bit word per sample, and a ledger tracks what enters and leaves.
//
// The quantum is the power of two that puts the level's largest height just under 2^26 quanta. That is as precise as a
// float at that height, and leaves room to add sixteen such heights.
//
// The importing shader declares `fn magnitude_at(at) -> f32`: the largest height or depth, in metres, that a sample
// needs to represent.

#import plane

// The bits of the largest magnitude. Positive floats sort in the same order as their bits.
var<uniform> magnitude: u32;
var<storage, read_write> rising_magnitude: atomic<u32>;

struct Counting { ledger: u32, entry: u32 }
var<uniform> counting: Counting;
var<storage, read_write> counted: array<i32>;
var<workgroup> partial: array<atomic<i32>, 2>;

fn quantum() -> f32 {
    return bitcast<f32>(((magnitude >> 23u) - 25u) << 23u);
}

fn quanta_per_metre() -> f32 {
    return bitcast<f32>((279u - (magnitude >> 23u)) << 23u);
}

// The width of a cell, as a height in quanta.
fn cell_quanta() -> f32 {
    return cell_size() * quanta_per_metre();
}

fn to_quanta(metres: f32) -> i32 {
    return i32(round(metres * quanta_per_metre()));
}

fn to_metres(quanta: i32) -> f32 {
    return f32(quanta) * quantum();
}

// Adds a 64-bit number to a sum in the journal. The order of the additions does not matter.
fn add_wide(entry: u32, low: u32, high: i32) {
    let before = atomicAdd(&cuesta_journal[cuesta.record + entry], low);
    let carried = u32(high) + u32(before + low < before);
    if carried != 0u {
        atomicAdd(&cuesta_journal[cuesta.record + entry + 1u], carried);
    }
}

// Records material that leaves the simulation, or enters it if negative.
fn account_for(leaving: i32) {
    account_in(0u, leaving);
}

fn account_in(ledger: u32, leaving: i32) {
    if leaving != 0 {
        add_wide(ledger + select(cuesta_added, cuesta_left, leaving > 0), u32(abs(leaving)), 0);
    }
}

fn clear_partial(lane: u32) {
    if lane < 2u {
        atomicStore(&partial[lane], 0);
    }
    workgroupBarrier();
}

@compute @workgroup_size(32, 8)
fn measure(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    clear_partial(lane);
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        atomicMax(&partial[0], bitcast<i32>(magnitude_at(at)));
    }
    workgroupBarrier();
    if lane == 0u {
        atomicMax(&rising_magnitude, u32(atomicLoad(&partial[0])));
    }
}

// Adds every thread's amount to a sum in the journal. All threads of a workgroup must call this together.
fn tally(entry: u32, lane: u32, amount: i32) {
    clear_partial(lane);
    if amount != 0 {
        // Summed in two halves, because a workgroup's total can exceed 32 bits.
        atomicAdd(&partial[0], amount & 0xffff);
        atomicAdd(&partial[1], amount >> 16u);
    }
    workgroupBarrier();
    if lane == 0u {
        let upper = atomicLoad(&partial[1]);
        let shifted = u32(upper) << 16u;
        let low = shifted + u32(atomicLoad(&partial[0]));
        if low != 0u || upper != 0 {
            add_wide(entry, low, (upper >> 16u) + i32(low < shifted));
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(32, 8)
fn count(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = cuesta_sample(id);
    tally(
        counting.ledger + counting.entry,
        lane,
        select(counted[min(index_of(at), cuesta.size.x * cuesta.size.y - 1)], 0, cuesta_outside(at)),
    );
    if all(cuesta_thread(id) == vec2i(0)) {
        atomicStore(&cuesta_journal[cuesta.record + counting.ledger + cuesta_quantum], bitcast<u32>(quantum()));
    }
}
