// One drop's path, at one cell per step (after Beyer 2015):
//
//     heading ← normalise(inertia × heading - (1 - inertia) × ∇z)
//     capacity = `capacity` × slope × speed × water × the stream's strength
//
// A drop below its capacity erodes ground, and a drop above it deposits some.
//
// The drops of a batch do not see each other's work, so together they could dig without limit. They therefore walk
// twice over the same unchanged surface. The first walk counts the visits to each sample. The second carries material,
// and limits each drop to its share of what a sample may lose or gain.

#import hash

struct Ground { height: f32, slope: vec2f }

// The bilinear surface, in cell heights above `datum`. A nearby datum keeps the floats precise.
fn ground_at(place: vec2f, datum: i32, per_cell: f32) -> Ground {
    let corner = min(vec2i(place), cuesta.last - 1);
    let t = place - vec2f(corner);
    let north = index_of(corner);
    let south = north + cuesta.size.x;
    let z = vec4f(vec4i(surface[north], surface[north + 1], surface[south], surface[south + 1]) - datum) * per_cell;
    let rows = mix(z.xz, z.yw, t.x);
    return Ground(mix(rows.x, rows.y, t.y), vec2f(mix(z.y - z.x, z.w - z.z, t.y), rows.y - rows.x));
}

// Where a drop lands. A full layer of drops has one in each square of a jittered grid, which rains evenly and keeps
// neighbouring threads on neighbouring ground. The drops left over land anywhere.
fn landing(drop: u32, bits: u32) -> vec2f {
    let jitter = vec2f(random(bits), random(hash(bits)));
    let layer = batch.squares.x * batch.squares.y;
    var share = jitter;
    if drop / layer < rainfall.count / layer {
        let square = drop % layer;
        share = (vec2f(vec2u(square % batch.squares.x, square / batch.squares.x)) + jitter) / vec2f(batch.squares);
    }
    return share * vec2f(cuesta.last);
}

@compute @workgroup_size(64, 1)
fn walk(@builtin(global_invocation_id) id: vec3u) {
    let thread = (id.y + u32(cuesta.row)) * 64u + id.x;
    if thread >= batch.drops {
        return;
    }
    let bits = hash(hash(batch.first + thread) + params.seed + hash(rainfall.storm));
    let cell = cell_quanta();
    var place = landing(batch.first + thread, bits);
    var water = clamp(in_rain(vec2i(round(place))), 0.0, MAX_RAIN_MAP);
    if water == 0.0 {
        return;
    }
    let datum = surface[index_of(vec2i(place))];
    var ground = ground_at(place, datum, 1.0 / cell);
    let angle = radians(360.0) * random(hash(bits + 1u));
    var heading = STARTING_PUSH * vec2f(cos(angle), sin(angle));
    var energy = 0.0;
    var load = 0;
    var here = 0;
    for (var step = 0; step < params.lifetime; step++) {
        let at = vec2i(round(place));
        here = index_of(at);
        heading = params.inertia * heading - (1.0 - params.inertia) * ground.slope;
        heading *= inverseSqrt(max(dot(heading, heading), 1e-20));
        place += heading;
        if any(place < vec2f(0.0)) || any(place > vec2f(cuesta.last)) {
            account_for(load);
            return;
        }
        let next = ground_at(place, datum, 1.0 / cell);
        let fall = clamp(ground.height - next.height, -1.0, 1.0);
        ground = next;
        if batch.carrying == 0u {
            atomicAdd(&visits[here], 1u);
            continue;
        }
        energy = max(ENERGY_KEPT * energy + ENERGY_GAIN * fall, 0.0);
        let strength = sqrt(stream[here]);
        let capacity = params.capacity * CAPACITY * max(fall, MIN_SLOPE) * sqrt(energy) * water * strength * cell;
        let visitors = f32(max(atomicLoad(&visits[here]), 1u));
        let share = cell / visitors;
        var taken: f32;
        if f32(load) > capacity {
            taken = -min(params.deposition * (f32(load) - capacity), MAX_FILL * share);
        } else {
            let loose = f32(soil[here]) / visitors;
            let demand = params.erosion * (capacity - f32(load));
            let softness = 1.0 - saturate(in_hardness(at));
            taken = min(
                max(min(SOIL_ERODIBILITY * demand, loose), softness * demand), MAX_CUT * max(fall, 0.0) * share,
            );
        }
        // Rounded at random, so that amounts under one quantum still count on average.
        let amount = max(i32(floor(taken * mask_rate(at) + random(hash(bits + u32(step) * 0x9e3779b9u)))), -load);
        if amount != 0 {
            atomicAdd(&rising_moved[here], -amount);
            load += amount;
        }
        water *= 1.0 - params.evaporation;
    }
    if load != 0 {
        atomicAdd(&rising_moved[here], load);
    }
}
