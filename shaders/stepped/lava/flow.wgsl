// Lava as a fluid with a yield stress, which stiffens as it cools. With its thickness h in typical flows, and the slope
// S of its surface in typical slopes, the pipes' momentum tends towards
//
//     speed = MOBILITY × h × (h S - YIELD)
//
// Applying that speed at once, as plain diffusion, would be stable only with steps a hundred times shorter.
//
// A run has too few steps to build an island flow by flow, so the first eruptions are deep sheets. These solidify from
// below wherever their bed is flatter than a resting slope, and flow on where it is steeper.
//
// `surface` includes the melt. `tuning.wgsl` defines the units of length and time.

#import stepped/common, stepped/pipes, stepped/pour, stepped/lava/tuning, stepped/lava/weather
#output change, soil_change, molten, vegetation, temperature, age, set_temperature

const WRAPS = false;
const POURED_LEDGER = 0u;

var<storage, read_write> molten: array<i32>;
var<storage, read_write> next_molten: array<i32>;
// 1 at the vent and 0 at the solidus.
var<storage, read_write> heat: array<f32>;
var<storage, read_write> next_heat: array<f32>;
// When lava last solidified here: the step plus 1 in the high 24 bits, and its heat then in the low 8. 0 if never.
var<storage, read_write> setting: array<u32>;

fn shorter_side() -> f32 {
    return max(min(world_size().x, world_size().y), cell_size());
}

// The time that a step takes.
fn time_step() -> f32 {
    return min(cell_size() / shorter_side(), MAX_TIME_STEP);
}

fn sea_level() -> f32 {
    // The sea floor that the node generates is under a sea, even if the world has none.
    let world = select(cuesta.sea_level, 0.0, !HAS_HEIGHT && cuesta.sea_level < -1e30);
    return select(params.sea_level, world, SEA_LEVEL_IS_AUTO);
}

fn sea_quanta() -> i32 {
    return to_quanta(clamp(sea_level(), -to_metres(1 << 27), to_metres(1 << 27)));
}

fn starting_height(at: vec2i) -> f32 {
    if HAS_HEIGHT {
        return in_height(at);
    }
    return sea_level()
        - SEA_DEPTH * shorter_side()
            * (1.0 + SEA_FLOOR_VARIATION * fractal_noise(at, SEA_FLOOR_WAVELENGTH * shorter_side(), params.seed));
}

fn magnitude_at(at: vec2i) -> f32 {
    return max(abs(starting_height(at)) + abs(in_soil(at)), shorter_side() / 4.0);
}

@compute @workgroup_size(32, 8)
fn start(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let here = index_of(at);
    surface[here] = to_quanta(starting_height(at));
    soil[here] = max(to_quanta(in_soil(at)), 0);
    plants[here] = f32(surface[here] > sea_quanta());
    molten[here] = 0;
    heat[here] = 0.0;
    setting[here] = 0u;
}

fn pour_onto(here: i32, quanta: i32) -> i32 {
    let amount = clamp(MAX_QUANTA - max(surface[here], molten[here]), 0, quanta);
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

// Interpolates geometrically between a value at the vent (x) and one at the solidus (y).
fn by_heat(ends: vec2f, hot: f32) -> f32 {
    return ends.y * pow(ends.x / ends.y, hot);
}

// Cools the melt, solidifies some of it, and sets the pipes for the rest.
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
    let typical_flow = TYPICAL_FLOW * shorter_side() * quanta_per_metre();
    let thickness = f32(molten[here]) / typical_flow;
    let sides = sides_of(at);
    let rises = surfaces(sides) - surface[here];
    let heads = vec4f(select(-rises, max(rises.yxwz, vec4i(0)), is_edge(at)));
    let submerged = saturate(0.5 + f32(sea_quanta() - surface[here]) / typical_flow);
    let loss = params.cooling * time_step() * mix(1.0, QUENCHING, submerged);
    let hot = max(heat[here] - loss * (1.0 + THIN_COOLING / (thickness + THICKNESS_OFFSET)), 0.0);
    heat[here] = hot;
    setting[here] = (min(clock.step + 1u, 0xffffffu) << 8u) | u32(255.0 * hot);

    // The crust is stronger in some places than in others, and lobes break out between them.
    let crust = exp2(fractal_noise(at, CRUST_WAVELENGTH * shorter_side(), params.seed));
    let typical_drop = cell_quanta() * TYPICAL_SLOPE * pow(params.viscosity, 1.0 / 3.0);
    let resting = typical_drop * crust * mix(mix(COLD_RESTING_SLOPE, 1.0, hot), SEA_RESTING_SLOPE, submerged);
    let bed_falls = max(vec4f(melts(sides) - molten[here] - rises), vec4f(0.0));
    let bed = max(bed_falls.xz, bed_falls.yw) / resting;
    let stagnant = saturate(1.0 - dot(bed, bed)) * max(1.0 - STAGNANT_THICKNESS * hot / thickness, 0.0);
    let share = saturate(
        loss * (CRUSTING * (CRUSTING_HEAT - hot) / (thickness + THICKNESS_OFFSET) + STAGNATION * stagnant),
    );
    let frozen = dithered(min(f32(molten[here]) * share, MAX_SOLIDIFYING * typical_drop));
    next_molten[here] = select(max(molten[here] - frozen, 0), 0, hot == 0.0 && thickness < MIN_COLD_THICKNESS);

    let push = PUSH_FRACTION * PUSH / max(f32(molten[here]), typical_flow);
    let pushed = max(outflows(here) + push * heads, vec4f(0.0));
    let yield_loss = push * typical_drop * crust * by_heat(YIELD, hot) / thickness;
    let drag = push * typical_drop / (by_heat(MOBILITY, hot) * thickness * thickness);
    set_outflows(here, pushed * max(1.0 - yield_loss / max(length(pushed), 1e-9), 0.0) / (1.0 + drag));
}

// Moves the melt and its heat through the pipes.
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
    let received = arriving(pipes, around);
    let sent = leaving(pipes, molten[here]);
    let kept = molten[here] - total(sent);
    let heats = select(
        vec4f(0.0), vec4f(heat[sides.x], heat[sides.y], heat[sides.z], heat[sides.w]), received > vec4i(0),
    );
    let amount_after = min(kept + total(received), MAX_QUANTA);
    next_molten[here] = amount_after;
    next_heat[here] = saturate(
        (select(0.0, heat[here], kept > 0) * f32(kept) + dot(heats, vec4f(received))) / max(f32(amount_after), 1.0),
    );
    surface[here] += amount_after - molten[here];
    account_for(lost_over_edge(at, sent) + kept + total(received) - amount_after);
}

// The time since lava solidified at a sample, as a fraction of a whole run.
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
        put_set_temperature(
            at, mix(SOLIDUS_CELSIUS, ERUPTION_CELSIUS, f32(setting[here] & 255u) / 255.0) * f32(setting[here] != 0u),
        );
    }
}
