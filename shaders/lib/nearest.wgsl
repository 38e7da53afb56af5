// Finds each sample's cheapest seed by jump flooding. The step halves in each pass, and a sample tries the seeds that
// its neighbours at that distance have found.
//
// The importing shader declares `fn is_seed(at) -> bool` and `fn cost_of(seed, at) -> f32`.

#import plane

const NO_SEED = -1;

struct Flooding { step: i32 }
var<uniform> flooding: Flooding;
// A seed's column in the low half of a word and its row in the high half.
var<storage, read_write> nearest: array<i32>;
var<storage, read_write> next_nearest: array<i32>;

fn seed_in(word: i32) -> vec2i {
    return vec2i(word & 0xffff, word >> 16u);
}

@compute @workgroup_size(32, 8)
fn plant_seeds(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        nearest[index_of(at)] = select(NO_SEED, (at.y << 16u) | at.x, is_seed(at));
    }
}

@compute @workgroup_size(32, 8)
fn flood_seeds(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var best = NO_SEED;
    var least = 3e38;
    for (var tap = 0; tap < 9; tap++) {
        let word = nearest[index_of(neighbour(at, flooding.step * vec2i(tap % 3 - 1, tap / 3 - 1)))];
        if word != NO_SEED && word != best {
            let cost = cost_of(seed_in(word), at);
            best = select(best, word, cost < least);
            least = min(least, cost);
        }
    }
    next_nearest[index_of(at)] = best;
}
