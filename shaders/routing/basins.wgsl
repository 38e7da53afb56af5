// Connects every pit to an outlet through the lowest saddles (after Jain et al. 2024).
//
// A basin is all the ground that drains to one pit. Borůvka's algorithm joins basins into groups: in each round, every
// group that cannot reach an outlet spills over its lowest saddle into another group. This builds the minimum spanning
// tree, whose paths are those of a priority flood. Finally, the receivers between each pit and its exit are reversed.
//
// Each round works on lists: of the pits, and of the samples on the divides between groups. The first rounds are spread
// over the whole GPU. One workgroup does the rest in a single dispatch, since few groups are left by then.

#import routing/tiles

// The basin or group of ground that reaches an outlet.
const OUTSIDE = -1;
const MOST_ROUNDS = 32;

// The rows of threads that share the work of a round, and the number of rounds that is always enough.
struct Joining { rows: i32, rounds: i32 }
var<uniform> joining: Joining;

// No two pits are neighbours, so one record for each square of 2 × 2 samples is enough.
struct Pit {
    // The record that represents this basin's group.
    group: i32,
    // For a group: the height and the edge id of its lowest saddle, and the group beyond that saddle.
    saddle: atomic<i32>,
    edge: atomic<u32>,
    beyond: i32,
    // The edge by which water leaves the basin. `leaves_to` may be OUTLET.
    leaves_from: i32,
    leaves_to: i32,
    // The height to which the basin fills.
    level: i32,
}
var<storage, read_write> pits: array<Pit>;
// The heights, as sort keys.
var<storage> heights: array<i32>;
// A pointer to a sample further downstream. At the end it is OUTSIDE, or -2 minus the pit's record.
var<storage, read_write> basin: array<i32>;
var<storage, read_write> filled: array<i32>;

struct Counts {
    pits: atomic<i32>,
    long_paths: atomic<i32>,
    // For each round: whether any group is left for it, and how many samples it has listed.
    is_needed: array<atomic<i32>, MOST_ROUNDS>,
    divides: array<atomic<i32>, MOST_ROUNDS>,
}
var<storage, read_write> counts: Counts;
// The records that belong to a pit. The others are never written.
var<storage, read_write> listed_pits: array<i32>;
var<storage, read_write> divides: array<i32>;
// The records whose path one dispatch could not reverse to its end.
var<storage, read_write> long_paths: array<i32>;

// The items of a list that one thread handles.
struct Share { first: i32, step: i32 }

fn share_of_thread(id: vec3u) -> Share {
    let thread = cuesta_thread(id);
    let has_share = all(thread < vec2i(cuesta.size.x, joining.rows));
    return Share(select(0x7fffffff, thread.y * cuesta.size.x + thread.x, has_share), joining.rows * cuesta.size.x);
}

fn is_needed(round: i32) -> bool {
    return atomicLoad(&counts.is_needed[round]) == 1;
}

fn record_of(index: i32) -> i32 {
    let square = stored_at(index) / 2;
    return square.y * ((cuesta.size.x + 1) / 2) + square.x;
}

fn group_of(index: i32) -> i32 {
    if index == OUTLET || basin[index] == OUTSIDE {
        return OUTSIDE;
    }
    return pits[-2 - basin[index]].group;
}

// Points each sample at its pit, at OUTSIDE, or at the sample where its path enters the next tile.
fn start_tile(tile: vec2i, lane: i32) {
    trace_tile(tile, lane);
    for (var place = lane; place < PLACES; place += LANES) {
        let here = index_of_place(tile, place);
        if here != NOWHERE {
            let last = index_of_place(tile, place_of_path(paths[place]));
            basin[here] = receiver[last];
            if receiver[last] == PIT {
                basin[here] = -2 - record_of(last);
            }
        }
    }
}

@compute @workgroup_size(32, 8)
fn start_basins(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    start_tile(tile_of_thread(id), i32(lane));
}

fn forget_saddle(record: i32) {
    atomicStore(&pits[record].saddle, 0x7fffffff);
    atomicStore(&pits[record].edge, 0xffffffffu);
}

// Like `start_basins`, and also starts the pits' records and the counts.
@compute @workgroup_size(32, 8)
fn start_pits(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = tile_of_thread(id);
    start_tile(tile, i32(lane));
    for (var place = i32(lane); place < PLACES; place += LANES) {
        if receiver_of_place(tile, place) == PIT {
            let record = record_of(index_of_place(tile, place));
            pits[record].group = record;
            pits[record].leaves_from = OUTLET;
            pits[record].level = -0x7fffffff;
            forget_saddle(record);
        }
    }
    if all(tile == vec2i(0)) && lane < MOST_ROUNDS {
        atomicStore(&counts.pits, 0);
        atomicStore(&counts.long_paths, 0);
        atomicStore(&counts.is_needed[lane], i32(lane == 0u));
        atomicStore(&counts.divides[lane], 0);
    }
}

// Threads read pointers that other threads are changing. That is safe, since every value lies on the same path.
@compute @workgroup_size(32, 8)
fn find_basins(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) || basin[index_of(at)] < 0 {
        return;
    }
    var next = basin[index_of(at)];
    for (var hop = 0; hop < walk.longest && next >= 0; hop++) {
        next = basin[next];
    }
    basin[index_of(at)] = next;
}

// An edge's id encodes its lower-indexed sample and its direction, or direction 4 if it leaves a flat world. Ids are
// hashed, so that ties between saddles favour no direction.
fn edge_id(index: i32, number: i32) -> u32 {
    return hash(u32(index) * 8u + u32(number));
}

// The direction from the lower-indexed of two samples to the other. `number` is the direction from `here` to `there`.
fn edge_direction(here: i32, there: i32, number: i32) -> i32 {
    if !cuesta_is_stack {
        return number % 4;
    }
    // A planet's faces are rotated against each other, and at a corner several directions lead to the same sample.
    var found = 7;
    while found > 0 && index_of(sample_of(min(here, there)) + direction_offset(found)) != max(here, there) {
        found--;
    }
    return found;
}

// The samples at the ends of an edge. This inverts `hash` step by step.
fn edge_ends(name: u32) -> vec2i {
    var bits = (name ^ (name >> 16u)) * 0x7ed1b41du;
    bits = (bits ^ (bits >> 13u) ^ (bits >> 26u)) * 0xa5cb9243u;
    bits ^= bits >> 16u;
    let index = i32(bits / 8u);
    return vec2i(
        index,
        select(
            index_of(sample_of(index) + direction_offset(i32(bits % 8u))), OUTLET, bits % 8u == 4u && !cuesta_is_stack,
        ),
    );
}

struct Saddle { height: i32, edge: u32 }

// The lowest edge from a sample out of its group.
fn lowest_edge(at: vec2i, group: i32) -> Saddle {
    let here = index_of(at);
    var best = Saddle(0x7fffffff, 0xffffffffu);
    if on_border(at) {
        best = Saddle(heights[here], edge_id(here, 4));
    }
    // A count that the compiler cannot see keeps the loop rolled, which makes four kernels much quicker to compile.
    for (var number = 0; number < 8 + (cuesta.cells >> 30u); number++) {
        let there = select(here, index_of(at + direction_offset(number)), in_world(at + direction_offset(number)));
        if basin[there] != basin[here] && group_of(there) != group {
            let saddle = Saddle(
                max(heights[here], heights[there]), edge_id(min(here, there), edge_direction(here, there, number)),
            );
            if saddle.height < best.height || (saddle.height == best.height && saddle.edge < best.edge) {
                best = saddle;
            }
        }
    }
    return best;
}

// Lowers the saddle of a sample's group to the sample's lowest edge, and returns whether it has such an edge.
fn offer_saddle(here: i32) -> bool {
    let group = group_of(here);
    if group == OUTSIDE {
        return false;
    }
    let height = lowest_edge(sample_of(here), group).height;
    if height < 0x7fffffff && height < atomicLoad(&pits[group].saddle) {
        atomicMin(&pits[group].saddle, height);
    }
    return height < 0x7fffffff;
}

// Finds the height of each group's lowest saddle, and lists the divides. The first round also lists the pits.
@compute @workgroup_size(32, 8)
fn find_saddles(@builtin(global_invocation_id) id: vec3u) {
    if !is_needed(walk.round) {
        return;
    }
    let share = share_of_thread(id);
    for (var here = share.first; here < cuesta.size.x * cuesta.size.y; here += share.step) {
        if (cuesta_is_stack && cuesta_outside(sample_of(here))) || basin[here] == OUTSIDE {
            continue;
        }
        if walk.round == 0 && receiver[here] == PIT {
            listed_pits[atomicAdd(&counts.pits, 1)] = record_of(here);
        }
        if offer_saddle(here) {
            divides[atomicAdd(&counts.divides[walk.round], 1)] = here;
        }
    }
}

// Chooses among the edges that are as low as their group's saddle.
fn name_listed_saddles(share: Share) {
    let count = atomicLoad(&counts.divides[walk.round]);
    for (var item = share.first; item < count; item += share.step) {
        let here = divides[item];
        let group = group_of(here);
        if group != OUTSIDE && heights[here] <= atomicLoad(&pits[group].saddle) {
            let saddle = lowest_edge(sample_of(here), group);
            if saddle.height == atomicLoad(&pits[group].saddle) {
                atomicMin(&pits[group].edge, saddle.edge);
            }
        }
    }
}

fn spill_pit(record: i32) {
    let group = pits[record].group;
    pits[record].level = max(pits[record].level, atomicLoad(&pits[group].saddle));
    if group != record {
        return;
    }
    let edge = atomicLoad(&pits[group].edge);
    // The group is a whole planet with no outlet, so it keeps its pit.
    if atomicLoad(&pits[group].saddle) == 0x7fffffff && cuesta_is_stack {
        pits[group].beyond = OUTSIDE;
        return;
    }
    var ends = edge_ends(edge);
    ends = select(ends.yx, ends, group_of(ends.x) == group);
    let beyond = group_of(ends.y);
    // If two groups choose each other, the one with the lower index stays as it is.
    if beyond > group && atomicLoad(&pits[beyond].edge) == edge {
        pits[group].beyond = group;
        return;
    }
    pits[group].beyond = beyond;
    // The group's basins all drained towards its own pit. Reverse those between that pit and the saddle.
    for (var turned = 0; turned < i32(arrayLength(&pits)) && ends.x != OUTLET; turned++) {
        let member = -2 - basin[ends.x];
        let before = vec2i(pits[member].leaves_from, pits[member].leaves_to);
        pits[member].leaves_from = ends.x;
        pits[member].leaves_to = ends.y;
        ends = select(before.yx, vec2i(OUTLET), before.x == OUTLET);
    }
}

fn spill_listed_pits(share: Share) {
    let count = atomicLoad(&counts.pits);
    for (var item = share.first; item < count; item += share.step) {
        if pits[listed_pits[item]].group != OUTSIDE {
            spill_pit(listed_pits[item]);
        }
    }
}

fn join_listed_pits(share: Share, round: i32) {
    let count = atomicLoad(&counts.pits);
    for (var item = share.first; item < count; item += share.step) {
        let record = listed_pits[item];
        let first = pits[record].group;
        if first == OUTSIDE {
            continue;
        }
        var group = first;
        for (var hop = 0; hop < count && group != OUTSIDE && pits[group].beyond != group; hop++) {
            group = pits[group].beyond;
            // Path compression, for the threads that follow the same chain.
            if first == record {
                pits[record].beyond = group;
            }
        }
        pits[record].group = group;
        forget_saddle(record);
        if group == record {
            atomicStore(&counts.is_needed[round + 1], 1);
        }
    }
}

@compute @workgroup_size(32, 8)
fn name_saddles(@builtin(global_invocation_id) id: vec3u) {
    name_listed_saddles(share_of_thread(id));
}

@compute @workgroup_size(32, 8)
fn spill(@builtin(global_invocation_id) id: vec3u) {
    if is_needed(walk.round) {
        spill_listed_pits(share_of_thread(id));
    }
}

@compute @workgroup_size(32, 8)
fn join_groups(@builtin(global_invocation_id) id: vec3u) {
    if is_needed(walk.round) {
        join_listed_pits(share_of_thread(id), walk.round);
    }
}

// The rest of the round that `find_saddles` has begun, and all later rounds, in one workgroup. FXC, a compiler for DX12,
// allows no barrier in a loop that ends on what it has read, so rounds that are not needed still pass their barriers.
@compute @workgroup_size(256, 1)
fn join_last_groups(@builtin(local_invocation_index) lane: u32) {
    let share = Share(i32(lane), LANES);
    var goes_on = is_needed(walk.round);
    for (var round = walk.round; round < joining.rounds; round++) {
        if goes_on {
            name_listed_saddles(share);
        }
        storageBarrier();
        if goes_on {
            spill_listed_pits(share);
        }
        storageBarrier();
        if goes_on {
            join_listed_pits(share, round);
        }
        storageBarrier();
        goes_on = goes_on && is_needed(round + 1);
        if goes_on {
            let count = atomicLoad(&counts.divides[walk.round]);
            for (var item = share.first; item < count; item += share.step) {
                offer_saddle(divides[item]);
            }
        }
        storageBarrier();
    }
}

// Reverses the receivers between a basin's exit and its pit, and returns whether it got that far.
fn turn_path(record: i32) -> bool {
    var here = pits[record].leaves_from;
    var onward = pits[record].leaves_to;
    for (var step = 0; step < walk.longest && here >= 0; step++) {
        let next = receiver[here];
        receiver[here] = onward;
        onward = here;
        here = next;
    }
    pits[record].leaves_from = here;
    pits[record].leaves_to = onward;
    return here < 0;
}

// There is a thread for each record.
@compute @workgroup_size(32, 8)
fn turn_paths(@builtin(global_invocation_id) id: vec3u) {
    let thread = cuesta_thread(id);
    let columns = (cuesta.size.x + 1) / 2;
    let item = thread.y * columns + thread.x;
    if thread.x < columns && item < atomicLoad(&counts.pits) && !turn_path(listed_pits[item]) {
        long_paths[atomicAdd(&counts.long_paths, 1)] = listed_pits[item];
    }
}

@compute @workgroup_size(64, 1)
fn turn_long_paths(@builtin(global_invocation_id) id: vec3u) {
    if i32(id.x) < atomicLoad(&counts.long_paths) {
        turn_path(long_paths[id.x]);
    }
}

@compute @workgroup_size(32, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    filled[here] = heights[here];
    if basin[here] != OUTSIDE {
        filled[here] = max(heights[here], pits[-2 - basin[here]].level);
    }
}
