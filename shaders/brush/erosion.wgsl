// One dab of the erosion brush. The patch under the dab is copied to a small grid, whose cell size depends only on the
// brush's radius. On that grid, rain runs downhill and cuts by the stream power law, and slopes that are too steep
// slide. Only the change is copied back.
//
// Water is shared among all lower neighbours. A small change of the ground therefore changes the result only a little,
// and the same gullies form at any resolution.

// ---- Tuning ----

// The number of samples along the patch's side.
const PATCH = 64;
// The brush's radius, in cells of the patch.
const PATCH_RADIUS = 28.0;
// The steepest stable slope.
const PATCH_TALUS = 0.9;
// The fraction of the excess drop that slides in one step.
const PATCH_SLIDE_RATE = 0.03;
// The wavelength, in cells, of the noise that starts gullies on smooth ground.
const BUMP_WAVELENGTH = 4.5;
// The amplitude of that noise, in cells.
const BUMP_HEIGHT = 0.35;
// One step cuts this × (√catchment - CUT_THRESHOLD) of the drop to the steepest neighbour.
const CUT_RATE = 0.02;
// Sheet flow, whose √catchment is below this, cuts nothing.
const CUT_THRESHOLD = 2.0;
// A larger catchment than this, in cells, cuts no faster.
const MAX_CUT_CATCHMENT = 400.0;
// The largest fraction of the drop that one step cuts, so that a stream never cuts below the ground downstream.
const MAX_CUT = 0.3;

// ---- State ----

// The current height, the water, the starting height, and 1 / the sum of the flow weights to lower neighbours.
var<storage, read_write> dab: array<vec4f>;
var<storage, read_write> next_dab: array<vec4f>;

fn patch_cell() -> f32 {
    return stroke.radius / PATCH_RADIUS;
}

// Patches of the same radius share one grid, so that dabs deepen each other's gullies.
fn patch_corner() -> vec2f {
    return (round(points[stroke.first] / patch_cell()) - f32(PATCH / 2)) * patch_cell();
}

fn in_patch(at: vec2i) -> vec4f {
    let clamped = clamp(at, vec2i(0), vec2i(PATCH - 1));
    return dab[clamped.y * PATCH + clamped.x];
}

fn flow_weight(fall: f32, number: i32) -> f32 {
    let slope = max(fall, 0.0) * inverse_distance(number) / patch_cell();
    return slope * slope * slope;
}

// Copies the ground into the patch. Bumps far lower than a cell is wide start the gullies on smooth ground.
@compute @workgroup_size(32, 8)
fn lift_patch(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_thread(id);
    let place = patch_corner() + vec2f(at) * patch_cell();
    let bumps = cuesta_plain_octave(vec3f(place, 0.0), BUMP_WAVELENGTH * patch_cell(), 2u).w;
    let height = canvas_at(place) - canvas_at(points[stroke.first]) + BUMP_HEIGHT * patch_cell() * bumps;
    dab[at.y * PATCH + at.x] = vec4f(height, 1.0, height, 0.0);
}

@compute @workgroup_size(32, 8)
fn erode_patch(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_thread(id);
    let own = in_patch(at);
    var water = 1.0;
    var flow_weights = 0.0;
    var steepest = 0.0;
    var slide = 0.0;
    for (var number = 0; number < 8; number++) {
        let other = in_patch(at + direction_offset(number));
        let fall = own.x - other.x;
        water += other.y * min(flow_weight(-fall, number) * other.w, 1.0);
        flow_weights += flow_weight(fall, number);
        steepest = max(steepest, fall * inverse_distance(number));
        slide -= sign(fall) * max(abs(fall) - PATCH_TALUS * patch_cell() / inverse_distance(number), 0.0);
    }
    let cut = steepest * min(CUT_RATE * max(sqrt(min(water, MAX_CUT_CATCHMENT)) - CUT_THRESHOLD, 0.0), MAX_CUT);
    next_dab[at.y * PATCH + at.x] =
        vec4f(own.x - cut + PATCH_SLIDE_RATE * slide, min(water, 1e4), own.z, 1.0 / max(flow_weights, 1e-9));
}

// The patch's change at a position, interpolated with a quadratic spline.
fn eroded(place: vec2f) -> f32 {
    let spot = (place - patch_corner()) / patch_cell();
    let offset = spot - round(spot);
    var weights = array(
        0.5 * (0.5 - offset) * (0.5 - offset), 0.75 - offset * offset, 0.5 * (0.5 + offset) * (0.5 + offset),
    );
    var change = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let sample = in_patch(vec2i(round(spot)) + vec2i(tap % 3, tap / 3) - 1);
        change += weights[tap % 3].x * weights[tap / 3].y * (sample.x - sample.z);
    }
    return change;
}
