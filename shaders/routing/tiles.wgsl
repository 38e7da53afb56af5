// Follows flow paths within tiles of 32 × 32 samples, in workgroup memory. Only the few samples at which paths leave a
// tile then need work in the GPU's main memory (after Barnes 2017).
//
// A workgroup of 32 × 8 threads handles one tile. A *place* is the number of a sample within its tile.

#import drainage

const TILE = 32;
const PLACES = TILE * TILE;
const LANES = 256;
// A place with no sample, or the end of a path.
const NOWHERE = -1;

// The most steps that a thread takes along a path in one dispatch, and the number of that dispatch in its loop.
struct Walk { longest: i32, round: i32 }
var<uniform> walk: Walk;

// For each place: a place further downstream, plus PLACES times the steps to it. The last place of a path has itself.
var<workgroup> paths: array<i32, PLACES>;

fn tile_of_thread(id: vec3u) -> vec2i {
    return cuesta_thread(id) / vec2i(TILE, LANES / TILE);
}

fn stored_at(index: i32) -> vec2i {
    let row = i32(u32(index) / u32(cuesta.size.x));
    return vec2i(index - row * cuesta.size.x, row);
}

fn index_of_place(tile: vec2i, place: i32) -> i32 {
    let stored = TILE * tile + vec2i(place & (TILE - 1), place >> 5u);
    if any(stored >= cuesta.size) || (cuesta_is_stack && cuesta_outside(cuesta_unstored(stored))) {
        return NOWHERE;
    }
    return stored.y * cuesta.size.x + stored.x;
}

// The receiver of a place, or OUTLET if it has no sample.
fn receiver_of_place(tile: vec2i, place: i32) -> i32 {
    let here = index_of_place(tile, place);
    return select(receiver[max(here, 0)], OUTLET, here == NOWHERE);
}

// The place that a place drains to, if that is in the same tile.
fn next_place(tile: vec2i, place: i32) -> i32 {
    let next = receiver_of_place(tile, place);
    let within = stored_at(max(next, 0)) - TILE * tile;
    return select(NOWHERE, within.y * TILE + within.x, next >= 0 && all(vec2u(within) < vec2u(TILE)));
}

fn place_of_path(path: i32) -> i32 {
    return path & (PLACES - 1);
}

fn steps_of_path(path: i32) -> i32 {
    return path >> 10u;
}

// Points each of the thread's places at the last place of its path. All threads of a workgroup must call this together.
fn trace_tile(tile: vec2i, lane: i32) {
    for (var place = lane; place < PLACES; place += LANES) {
        let next = next_place(tile, place);
        paths[place] = select(PLACES + next, place, next == NOWHERE);
    }
    workgroupBarrier();
    // Threads read words that other threads are changing. That is safe, since every value lies on the same path.
    for (var place = lane; place < PLACES; place += LANES) {
        var path = paths[place];
        for (var hop = 0; hop < PLACES; hop++) {
            let onward = paths[place_of_path(path)];
            if onward < PLACES {
                break;
            }
            path += onward - place_of_path(path);
            paths[place] = path;
        }
    }
}
