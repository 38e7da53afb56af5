// Lava as a fluid with a yield stress, which stiffens as it cools. With its thickness h in usual flows, and
// the slope S of its surface in usual slopes, the pipes' momentum tends to
//
//     speed = MOBILITY × h × (h S - YIELD)
//
// Taking that speed at once, as plain diffusion, would be stable only in steps a hundred times shorter.
//
// A run has too few steps to lay an island flow by flow, so the first eruptions are deep sheets. These set
// from below wherever their bed is flatter than a resting slope, and run on where it is steeper.
//
// Lengths are shares of the world's shorter side, and a unit of time is as many steps as it has cells.
// The surface includes the melt.

#import stepped/common, stepped/pipes, stepped/pour, stepped/lava/weather
#output change, soil_change, molten, vegetation, temperature, age, set_temperature

const WRAPS = false;
const POURED_LEDGER = 0u;
const ERUPTION_CELSIUS = 1087.0;
const SOLIDUS_CELSIUS = 897.0;
const AIR_CELSIUS = 15.0;
// The thickness of a usual flow, and the depth of the sea floor.
const FLOW = 0.001;
const FLOOR = 0.008;
// At viscosity 1. It grows as the cube root.
const USUAL_SLOPE = 0.52;
// The resting slope, in usual slopes, of cold lava and of lava in the sea. That of hot lava is 1.
const RESTING = vec2f(0.55, 1.2);
// Each at the vent, and at the solidus.
const YIELD = vec2f(0.14, 0.45);
const MOBILITY = vec2f(3.0, 0.6);
// In a unit of time: the usual flows that set whatever the slope, and the times over that a sheet does on level ground.
const CRUSTING = 2.5;
const STAGNATION = 60.0;
// How much faster lava cools in the sea.
const QUENCHING = 2.0;
// Lava takes a smaller share of the pipes' push than water, so that it is stable at the greatest speed.
const SLUGGISH = 0.45;

var<storage, read_write> molten: array<i32>;
var<storage, read_write> next_molten: array<i32>;
// 1 at the vent and 0 at the solidus.
var<storage, read_write> heat: array<f32>;
var<storage, read_write> next_heat: array<f32>;
// One more than the step at which lava last set here, and in the low byte its heat then. 0 if none has.
var<storage, read_write> setting: array<u32>;

fn side() -> f32 {
    return max(min(world_size().x, world_size().y), cell_size());
}

// The time that a step takes.
fn tick() -> f32 {
    return min(cell_size() / side(), 1.0 / 16.0);
}

fn sea_level() -> f32 {
    // A floor of the node's own making is under a sea, whether or not the world has one.
    let world = select(cuesta.sea_level, 0.0, !HAS_HEIGHT && cuesta.sea_level < -1e30);
    return select(params.sea_level, world, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(clamp(sea_level(), -to_metres(1 << 27), to_metres(1 << 27)));
}

fn first_height(at: vec2i) -> f32 {
    if HAS_HEIGHT {
        return in_height(at);
    }
    return sea_level() - FLOOR * side() * (1.0 + 0.5 * rough(at, 0.22 * side(), params.seed));
}

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(first_height(at)) + abs(in_soil(at)), side() / 4.0);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    surface[here] = to_quanta(first_height(at));
    soil[here] = max(to_quanta(in_soil(at)), 0);
    plants[here] = f32(surface[here] > sea_quanta());
    molten[here] = 0;
    heat[here] = 0.0;
    setting[here] = 0u;
}

fn pour_onto(here: i32, quanta: i32) -> i32 {
    let amount = clamp(CEILING - max(surface[here], molten[here]), 0, quanta);
    if amount > 0 {
        surface[here] += amount;
        molten[here] += amount;
        heat[here] = mix(heat[here], 1.0, f32(amount) / f32(molten[here]));
    }
    return amount;
}

fn melts(sides: vec4i) -> vec4i {
    return vec4i(molten[sides.x], molten[sides.y], molten[sides.z], molten[sides.w]);
}

fn by_heat(ends: vec2f, hot: f32) -> f32 {
    return ends.y * pow(ends.x / ends.y, hot);
}

// The melt cools, some of it sets, and the rest presses into the pipes.
@compute @workgroup_size(32, 8)
fn press(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    if molten[here] == 0 {
        next_molten[here] = 0;
        close_pipes(here);
        return;
    }
    let usual = FLOW * side() * quanta_per_metre();
    let thickness = f32(molten[here]) / usual;
    let sides = sides_of(at);
    let rises = surfaces(sides) - surface[here];
    let heads = vec4f(select(-rises, max(rises.yxwz, vec4i(0)), is_edge(at)));
    let drowned = saturate(0.5 + f32(sea_quanta() - surface[here]) / usual);
    let loss = params.cooling * tick() * mix(1.0, QUENCHING, drowned);
    let hot = max(heat[here] - loss * (1.0 + 0.5 / (thickness + 0.1)), 0.0);
    heat[here] = hot;
    setting[here] = (min(clock.step + 1u, 0xffffffu) << 8u) | u32(255.0 * hot);

    // The crust is stronger in some places than in others, and lobes break out between them.
    let crust = exp2(rough(at, 0.05 * side(), params.seed));
    let usual_fall = cell_quanta() * USUAL_SLOPE * pow(params.viscosity, 1.0 / 3.0);
    let resting = usual_fall * crust * mix(mix(RESTING.x, 1.0, hot), RESTING.y, drowned);
    let bed_falls = max(vec4f(melts(sides) - molten[here] - rises), vec4f(0.0));
    let bed = max(bed_falls.xz, bed_falls.yw) / resting;
    let stagnant = saturate(1.0 - dot(bed, bed)) * max(1.0 - 0.7 * hot / thickness, 0.0);
    let share = saturate(loss * (CRUSTING * (1.15 - hot) / (thickness + 0.1) + STAGNATION * stagnant));
    let frozen = dithered(min(f32(molten[here]) * share, 0.2 * usual_fall));
    next_molten[here] = select(max(molten[here] - frozen, 0), 0, hot == 0.0 && thickness < 0.02);

    let push = SLUGGISH * PUSH / max(f32(molten[here]), usual);
    let pushed = max(outflows(here) + push * heads, vec4f(0.0));
    let holding = push * usual_fall * crust * by_heat(YIELD, hot) / thickness;
    let drag = push * usual_fall / (by_heat(MOBILITY, hot) * thickness * thickness);
    set_outflows(here, pushed * max(1.0 - holding / max(length(pushed), 1e-9), 0.0) / (1.0 + drag));
}

@compute @workgroup_size(32, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    let sides = sides_of(at);
    let around = melts(sides);
    if molten[here] == 0 && all(around == vec4i(0)) {
        next_molten[here] = 0;
        return;
    }
    let pipes = junction(at);
    let come = arriving(pipes, around);
    let sent = leaving(pipes, molten[here]);
    let kept = molten[here] - total(sent);
    let heats = select(vec4f(0.0), vec4f(heat[sides.x], heat[sides.y], heat[sides.z], heat[sides.w]), come > vec4i(0));
    let held = min(kept + total(come), CEILING);
    next_molten[here] = held;
    next_heat[here] = saturate((select(0.0, heat[here], kept > 0) * f32(kept) + dot(heats, vec4f(come))) / max(f32(held), 1.0));
    surface[here] += held - molten[here];
    account_for(lost(at, sent) + kept + total(come) - held);
}

// The time since lava set at a sample, as a share of a whole run.
fn age_at(here: i32) -> f32 {
    return select(f32(clock.step + 1u - (setting[here] >> 8u)) / clock.length, 1.0, setting[here] == 0u);
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        put_change(at, to_metres(surface[here] - molten[here] - to_quanta(in_height(at))));
        put_soil_change(at, to_metres(max(soil[here], 0) - to_quanta(in_soil(at))));
        put_molten(at, to_metres(molten[here]));
        put_vegetation(at, select(plants[here], 0.0, molten[here] > 0));
    }
}

@compute @workgroup_size(32, 8)
fn finish_more(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        let is_molten = molten[here] > 0;
        let rock = mix(AIR_CELSIUS, SOLIDUS_CELSIUS, exp(-age_at(here) / COOLING_AGE));
        put_temperature(at, select(rock, mix(SOLIDUS_CELSIUS, ERUPTION_CELSIUS, heat[here]), is_molten));
        put_age(at, select(min(age_at(here), 1.0), 0.0, is_molten));
        put_set_temperature(at, mix(SOLIDUS_CELSIUS, ERUPTION_CELSIUS, f32(setting[here] & 255u) / 255.0) * f32(setting[here] != 0u));
    }
}
