// Springs and vents. Each is a list of straight segments (reaches) that pour onto the samples within their radius.
//
// The importing shader declares `const POURED_LEDGER` and `fn pour_onto(here: i32, quanta: i32) -> i32`, which returns
// the quanta that it accepted.

// Positions and the radius are in cells. Each pour adds `metres` on the centre line.
struct Reach { start: vec2f, line: vec2f, radius: f32, metres: f32 }
var<storage, read_write> reaches: array<Reach>;

// The north-west sample of the reaches' bounding box, and the range of reaches to pour from.
struct Pouring { corner: vec2i, first: u32, end: u32 }
var<uniform> pouring: Pouring;

@compute @workgroup_size(32, 8)
fn pour(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let at = pouring.corner + cuesta_sample(id);
    var metres = 0.0;
    for (var number = pouring.first; number < pouring.end; number++) {
        let reach = reaches[number];
        let offset = vec2f(at) - reach.start;
        let aside = offset - reach.line * saturate(dot(offset, reach.line) / max(dot(reach.line, reach.line), 1e-12));
        metres += reach.metres * max(1.0 - dot(aside, aside) / (reach.radius * reach.radius), 0.0);
    }
    var taken = 0;
    if metres > 0.0 && !cuesta_outside(at) {
        taken = pour_onto(index_of(at), dithered(metres * quanta_per_metre()));
    }
    tally(POURED_LEDGER + cuesta_added, lane, taken);
}
