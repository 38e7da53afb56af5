// One dab of the erosion brush. The patch under it is copied to a small grid of its own, whose cell
// depends only on the radius. There rain runs downhill, cuts by the stream power law, and leaves slopes
// that are too steep to slide. Only the change goes back.
//
// Water is shared among all lower neighbours, so a small change of the ground makes a small change of the
// result, and the same gullies form at any resolution.

// The samples along the patch's side, and the cells in the brush's radius.
const PATCH = 64;
const PATCH_RADIUS = 28.0;
const PATCH_TALUS = 0.9;

// The height now, the water, the height at the start, and one over the sum of the pulls downhill.
var<storage, read_write> dab: array<vec4f>;
var<storage, read_write> next_dab: array<vec4f>;

fn patch_cell() -> f32 {
    return stroke.radius / PATCH_RADIUS;
}

// Patches of one radius share their samples, so that dabs deepen each other's gullies.
fn patch_corner() -> vec2f {
    return (round(points[stroke.first] / patch_cell()) - f32(PATCH / 2)) * patch_cell();
}

fn in_patch(at: vec2i) -> vec4f {
    let held = clamp(at, vec2i(0), vec2i(PATCH - 1));
    return dab[held.y * PATCH + held.x];
}

fn pull_of(fall: f32, number: i32) -> f32 {
    let slope = max(fall, 0.0) * nearness(number) / patch_cell();
    return slope * slope * slope;
}

// Bumps far smaller than a cell start the gullies on smooth ground.
@compute @workgroup_size(32, 8)
fn lift_patch(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = vec2i(id.xy) + vec2i(0, cuesta.row);
    let place = patch_corner() + vec2f(at) * patch_cell();
    let bumps = cuesta_plain_octave(vec3f(place, 0.0), 4.5 * patch_cell(), 2u).w;
    let height = canvas_at(place) - canvas_at(points[stroke.first]) + 0.35 * patch_cell() * bumps;
    dab[at.y * PATCH + at.x] = vec4f(height, 1.0, height, 0.0);
}

@compute @workgroup_size(32, 8)
fn erode_patch(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy) + vec2i(0, cuesta.row);
    let own = in_patch(at);
    var water = 1.0;
    var pulls = 0.0;
    var steepest = 0.0;
    var slide = 0.0;
    for (var number = 0; number < 8; number++) {
        let other = in_patch(at + way(number));
        let fall = own.x - other.x;
        water += other.y * min(pull_of(-fall, number) * other.w, 1.0);
        pulls += pull_of(fall, number);
        steepest = max(steepest, fall * nearness(number));
        slide -= sign(fall) * max(abs(fall) - PATCH_TALUS * patch_cell() / nearness(number), 0.0);
    }
    // A sheet of rain cuts nothing; a stream does, and never down to the ground that it runs on to.
    let cut = steepest * min(0.02 * max(sqrt(min(water, 400.0)) - 2.0, 0.0), 0.3);
    next_dab[at.y * PATCH + at.x] = vec4f(own.x - cut + 0.03 * slide, min(water, 1e4), own.z, 1.0 / max(pulls, 1e-9));
}

// The patch's change at a position, through a quadratic spline.
fn eroded(place: vec2f) -> f32 {
    let spot = (place - patch_corner()) / patch_cell();
    let offset = spot - round(spot);
    var weights = array(0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset, 0.5 * (0.5 + offset) * (0.5 + offset));
    var change = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let sample = in_patch(vec2i(round(spot)) + vec2i(tap % 3, tap / 3) - 1);
        change += weights[tap % 3].x * weights[tap / 3].y * (sample.x - sample.z);
    }
    return change;
}
