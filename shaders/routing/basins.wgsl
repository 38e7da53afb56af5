// Connects every pit to an outlet through the lowest saddles (after Jain et al. 2024).
//
// A basin is all the ground that drains to one pit. Borůvka's algorithm joins basins into groups: in each round, every
// group that cannot reach an outlet spills over its lowest saddle into another group. This builds the minimum spanning
// tree, whose paths are those of a priority flood. Finally, the receivers between each pit and its exit are reversed.

#import drainage, rounds

// The basin or group of ground that reaches an outlet.
const OUTSIDE = -1;
// A record that belongs to no pit.
const UNUSED = -2;

// The most steps that a thread takes along a path in one round.
struct Walk { longest: i32 }
var<uniform> walk: Walk;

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

fn record_at(square: vec2i) -> i32 {
    return square.y * ((cuesta.size.x + 1) / 2) + square.x;
}

// The record that a thread handles, or UNUSED.
fn own_record(id: vec3u) -> i32 {
    let square = cuesta_thread(id);
    if any(2 * square >= cuesta.size) || pits[record_at(square)].group == UNUSED {
        return UNUSED;
    }
    return record_at(square);
}

fn group_of(index: i32) -> i32 {
    if index == OUTLET || basin[index] == OUTSIDE {
        return OUTSIDE;
    }
    return pits[-2 - basin[index]].group;
}

@compute @workgroup_size(32, 8)
fn start_basins(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let next = receiver[index_of(at)];
        basin[index_of(at)] = select(next, -2 - record_at(cuesta_stored(at) / 2), next == PIT);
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
    for (var hop = 0; hop < 15 && next >= 0; hop++) {
        next = basin[next];
    }
    basin[index_of(at)] = next;
    if next >= 0 {
        another_round();
    }
}

fn forget_saddle(record: i32) {
    atomicStore(&pits[record].saddle, 0x7fffffff);
    atomicStore(&pits[record].edge, 0xffffffffu);
}

@compute @workgroup_size(32, 8)
fn start_pits(@builtin(global_invocation_id) id: vec3u) {
    let square = cuesta_thread(id);
    if any(2 * square >= cuesta.size) {
        return;
    }
    let record = record_at(square);
    var used = false;
    for (var corner = 0; corner < 4; corner++) {
        let at = cuesta_unstored(2 * square + vec2i(corner % 2, corner / 2));
        used = used || (!cuesta_outside(at) && receiver[index_of(at)] == PIT);
    }
    pits[record].group = select(UNUSED, record, used);
    pits[record].leaves_from = OUTLET;
    pits[record].level = -0x7fffffff;
    forget_saddle(record);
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
    for (var number = 0; number < 8; number++) {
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

@compute @workgroup_size(32, 8)
fn find_saddles(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let group = group_of(index_of(at));
    if group != OUTSIDE && heights[index_of(at)] < atomicLoad(&pits[group].saddle) {
        let height = lowest_edge(at, group).height;
        if height < 0x7fffffff {
            atomicMin(&pits[group].saddle, height);
        }
    }
}

@compute @workgroup_size(32, 8)
fn name_saddles(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let group = group_of(index_of(at));
    if group != OUTSIDE && heights[index_of(at)] <= atomicLoad(&pits[group].saddle) {
        let saddle = lowest_edge(at, group);
        if saddle.height == atomicLoad(&pits[group].saddle) {
            atomicMin(&pits[group].edge, saddle.edge);
        }
    }
}

@compute @workgroup_size(32, 8)
fn spill(@builtin(global_invocation_id) id: vec3u) {
    let record = own_record(id);
    if record == UNUSED || pits[record].group == OUTSIDE {
        return;
    }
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

@compute @workgroup_size(32, 8)
fn join_groups(@builtin(global_invocation_id) id: vec3u) {
    let record = own_record(id);
    if record == UNUSED || pits[record].group == OUTSIDE {
        return;
    }
    let first = pits[record].group;
    var group = first;
    for (var hop = 0; hop < i32(arrayLength(&pits)) && group != OUTSIDE && pits[group].beyond != group; hop++) {
        group = pits[group].beyond;
        // Path compression, for the threads that follow the same chain.
        if first == record {
            pits[record].beyond = group;
        }
    }
    pits[record].group = group;
    forget_saddle(record);
    if group != OUTSIDE {
        another_round();
    }
}

@compute @workgroup_size(32, 8)
fn turn_paths(@builtin(global_invocation_id) id: vec3u) {
    let record = own_record(id);
    if record == UNUSED {
        return;
    }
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
    if here >= 0 {
        another_round();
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
