// Sand on the wind, as expected amounts in place of random slabs (after Nilles et al. 2024).
//
// The air's load tends to a capacity, which is nothing in the shadow behind a brink, and elsewhere
//
//     CAPACITY × (1 + SPEED_UP × how far the ground bulges + CLIMB × its slope into the wind)
//
// So sand climbs the windward side and stays in the lee, and the dune walks. The wind is strongest a little
// before a crest, which makes dunes grow. Lengths are in cells: a dune is some tens of them.

#import stepped/common, stepped/pipes, talus
#output change, soil_change

// What blows out of the world blows in at the other side, so the upwind edge is never swept bare.
const WRAPS = true;
// Cells a step.
const SPEED = 0.44;
// The load over level ground at strength 1.
const CAPACITY = 0.22;
const SPEED_UP = 0.95;
const CLIMB = 3.2;
// The cells over which the load comes near its capacity. Dunes are some twenty times as far apart.
const SATURATION = 2.2;
// How far a slope across the wind turns it. More gives straighter ridges, and shorter horns.
const DEFLECTION = 0.45;
// Slopes: of the shadow (13°), of sand at rest (33°), and of sand that plants hold (45°).
const SHADOW = 0.23;
const REPOSE = 0.65;
const HELD = 1.0;
// Sand is first laid in heaps this far apart, which saves the long wait for ripples to grow.
const HEAPS = 24.0;

var<storage, read_write> load: array<i32>;
var<storage, read_write> next_load: array<i32>;
// The height up to which a sample is sheltered.
var<storage, read_write> shelter: array<i32>;
var<storage, read_write> next_shelter: array<i32>;

fn magnitude_at(at: vec2i) -> f32 {
    return abs(in_height(at)) + abs(in_soil(at)) + 64.0 * cell_size();
}

// In columns and rows.
fn downwind() -> vec2f {
    return vec2f(sin(radians(params.direction)), -cos(radians(params.direction)));
}

fn cover(at: vec2i) -> f32 {
    return saturate(in_vegetation(at));
}

// The cells of sand that are laid at the start.
fn laid(at: vec2i) -> f32 {
    let supply = params.supply * clamp(in_supply(at), 0.0, 2.0);
    let along = vec2f(dot(vec2f(at), downwind()), dot(vec2f(at), downwind().yx * vec2f(1.0, -1.0))) / HEAPS;
    let stretch = vec2f(1.0, mix(1.0, 0.4, saturate(params.supply)));
    let heap = lumps(along * stretch, params.seed) + 0.35 * lumps(along * 2.3 + 0.5, ~params.seed);
    let thick = mix(16.0, 5.0, saturate(supply)) * (heap + mix(-0.62, 0.9, pow(supply, 0.8)));
    // A level too coarse to hold a dune gets no more than the first that can.
    return min(max(thick, 0.0), 40.0 * supply) * min(longer_side() / cell_size() / 64.0, 1.0) * f32(in_height(at) > cuesta.sea_level);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let sand = select(0, i32(laid(at) * cell_quanta()), in_mask(at) > 0.0);
    surface[here] = to_quanta(in_height(at)) + sand;
    soil[here] = select(0, max(to_quanta(in_soil(at)), 0), in_mask(at) > 0.0) + sand;
    shelter[here] = surface[here];
    load[here] = 0;
}

// How far the ground stands above that before and behind it along the wind, as a sum of slopes. The air
// passes over a shadow as if it were ground.
fn bulge(at: vec2i) -> f32 {
    let own = shelter[index_of(at)];
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let cells = vec4f(2.0, 5.0, 13.0, 32.0)[tap];
        let reach = clamp(vec2i(round(downwind() * cells)), -min(at, cuesta.last - at), min(at, cuesta.last - at));
        sum += f32(2 * own - shelter[index_of(at + reach)] - shelter[index_of(at - reach)]) / cells;
    }
    return sum / cell_quanta();
}

@compute @workgroup_size(32, 8)
fn lift(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let falls = vec4f(surface[here] - surfaces(sides_of(at))) / cell_quanta();
    let wind = downwind();
    let across = wind.yx * vec2f(1.0, -1.0);
    // The wind turns aside from rising ground.
    let heading = normalize(wind + across * clamp(DEFLECTION * dot(0.5 * (falls.xz - falls.yw), across), -0.8, 0.8));
    // Equal spreading along both axes makes every bearing alike.
    set_outflows(here, 0.5 * SPEED * (1.0 + heading.xxyy * vec4f(1.0, -1.0, 1.0, -1.0)));

    let sheltered = saturate(f32(shelter[here] - surface[here]) / (0.1 * cell_quanta()));
    // Only a gentle rise counts, or windward sides would grow as steep as lee faces.
    let climb = clamp(dot(0.5 * (falls.yw - falls.xz), wind), -0.25, 0.12);
    let quickened = clamp(1.0 + SPEED_UP * bulge(at) + CLIMB * climb, 0.0, 4.0);
    let capacity = params.strength * CAPACITY * quickened * (1.0 - sheltered) * (1.0 - cover(at)) * cell_quanta();
    let rate = mix(SPEED / SATURATION, 0.6, sheltered) * saturate(4.0 * in_mask(at));
    var taken = (capacity - f32(load[here])) * rate;
    // Sand that would oversteepen the lee face rolls on to its foot.
    let steepness = length(max(max(falls.xz, falls.yw), vec2f(0.0)));
    taken = max(taken, -0.5 * max(REPOSE - steepness, 0.0) * cell_quanta());
    let amount = clamp(dithered(taken), -load[here], soil[here]);
    next_surface[here] = surface[here] - amount;
    soil[here] -= amount;
    load[here] += amount;
}

@compute @workgroup_size(32, 8)
fn blow(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let pipes = junction(at);
    let loads = vec4i(load[pipes.sides.x], load[pipes.sides.y], load[pipes.sides.z], load[pipes.sides.w]);
    let carried = load[here] - total(leaving(pipes, load[here])) + total(arriving(pipes, loads));
    next_load[here] = min(carried, CEILING);
    account_for(max(carried - CEILING, 0));

    // The shadow grows by a cell a step, which is far quicker than any dune.
    let back = -vec2i(sign(downwind()));
    let t = abs(downwind());
    let corners = vec4f(vec4i(
        shelter[here], shelter[index_of(neighbour(at, vec2i(back.x, 0)))],
        shelter[index_of(neighbour(at, vec2i(0, back.y)))], shelter[index_of(neighbour(at, back))],
    ) - surface[here]);
    let rows = mix(corners.xz, corners.yw, t.x);
    next_shelter[here] = surface[here] + i32(max(mix(rows.x, rows.y, t.y) - SHADOW * cell_quanta(), 0.0));
}

fn stability_at(at: vec2i) -> Stability {
    return Stability(vec2f(3e38, mix(REPOSE, HELD, cover(at)) * cell_quanta()), vec2f(0.0, 0.001), UNLIMITED);
}

@compute @workgroup_size(32, 8)
fn avalanche(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    var loss = sliding_loss(at);
    if in_mask(at) <= 0.0 {
        account_for(-loss);
        loss = 0;
    }
    next_surface[here] = surface[here] - loss;
    next_soil[here] = soil[here] - loss;
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        put_change(at, to_metres(surface[index_of(at)] - to_quanta(in_height(at))));
        put_soil_change(at, to_metres(soil[index_of(at)] - to_quanta(in_soil(at))));
    }
}
