// Loops that end early without a read-back. Each round is an indirect dispatch, whose size stays zero unless the round
// before it calls `another_round`.

struct Round { number: u32, groups: vec2u }
var<uniform> this_round: Round;
// Three words for each round. Two buffers alternate, because a dispatch cannot write the buffer that its size comes
// from.
var<storage, read_write> later_sizes: array<atomic<u32>>;
var<storage, read_write> even_sizes: array<u32>;
var<storage, read_write> odd_sizes: array<u32>;

fn another_round() {
    let word = 3u * (this_round.number + 1u);
    if atomicLoad(&later_sizes[word]) == 0u {
        atomicStore(&later_sizes[word], this_round.groups.x);
    }
}

@compute @workgroup_size(64, 1)
fn reset_rounds(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&even_sizes) {
        let size = vec3u(select(0u, this_round.groups.x, id.x == 0u), this_round.groups.y, 1u);
        even_sizes[id.x] = size[id.x % 3u];
        odd_sizes[id.x] = size[id.x % 3u];
    }
}
