// The shapes of bare rock and of loose ground, as functions of a position in metres.

#import erode/structure

// Features keep this far from the sides of their squares, so that the nearest one is always among nine squares.
const FEATURE_INSET = 0.15;

// The offset from a square's feature, and three random numbers from 0 to 1.
struct Feature { offset: vec2f, numbers: vec3f }

// The offset to `place` from the feature of one of the nine squares around it.
fn feature_near(place: vec2f, tap: i32, salt: u32) -> Feature {
    let side = square_tap(tap, 1);
    let bits = hash_sample(vec2i(floor(place)) + side, params.seed + salt);
    let within = mix(vec2f(FEATURE_INSET), vec2f(1.0 - FEATURE_INSET), random3(bits).xy);
    return Feature(fract(place) - vec2f(side) - within, random3(hash(bits)));
}

// Rock that joints have split into blocks, each with a tilted face. `softness` is the width of the steps between them.
fn jointed_blocks(place: vec2f, softness: f32, salt: u32) -> f32 {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < cuesta_unknown(9); tap++) {
        let block = feature_near(place, tap, salt);
        let face = 2.0 * block.numbers - 1.0;
        let weight = exp(-length(block.offset) / softness);
        sum += weight * vec2f(face.z + BLOCK_TILT * dot(block.offset, face.xy), 1.0);
    }
    return sum.x / sum.y;
}

// The relief of broken rock on a slope of 1, in metres. Blocks are drawn out along the strike of the beds.
fn crag_relief(at: vec2i) -> f32 {
    let down = cuesta_compass(params.dip_direction);
    let place = position(at).xy * mat2x2f(down, vec2f(-down.y, down.x) / BLOCK_STRETCH);
    var size = CRAG_HILLSLOPES * hillslope();
    var amplitude = size;
    var sum = 0.0;
    for (var octave = 0u; octave < CRAG_OCTAVES && cuesta_visible(0.75 * size) > 0.0; octave++) {
        let bend = vec2f(JOINT_BEND * unit_noise(at, size, 1, 0.0, 14u + octave), 0.0);
        let softness = max(JOINT_SOFTNESS, 0.5 * cell_size() / size);
        sum += amplitude * cuesta_visible(0.75 * size) * jointed_blocks(place / size + bend, softness, octave);
        size /= CRAG_SIZE_RATIO;
        amplitude *= CRAG_GAIN;
    }
    return sum;
}

// Bars and swales that run down a slope, as floods and rockfalls leave them. `across` is a unit vector along the
// contour. The first octave has an amplitude of about 1.
fn streaks(at: vec2i, across: vec2f) -> f32 {
    var size = STREAK_HILLSLOPES * hillslope();
    var amplitude = 1.0;
    var sum = 0.0;
    for (var octave = 0u; octave < STREAK_OCTAVES && cuesta_visible(size / STREAK_WAVES.y) > 0.0; octave++) {
        let place = position(at).xy / size + across * STREAK_BEND * unit_noise(at, 0.5 * size, 1, 0.0, 22u + octave);
        for (var tap = 0; tap < cuesta_unknown(9); tap++) {
            let bar = feature_near(place, tap, 8u + octave);
            let turned = across + STREAK_SPREAD * (bar.numbers.z - 0.5) * vec2f(-across.y, across.x);
            let phase = dot(bar.offset, turned) * mix(STREAK_WAVES.x, STREAK_WAVES.y, bar.numbers.x) + bar.numbers.y;
            let nearness = max(1.0 - dot(bar.offset, bar.offset), 0.0);
            sum += amplitude * cuesta_visible(size / STREAK_WAVES.y) * nearness * nearness
                * cos(radians(360.0) * phase);
        }
        size /= STREAK_SIZE_RATIO;
        amplitude *= STREAK_GAIN;
    }
    return sum;
}

// 1 where a cell resolves the beds, and 0 where it spans too many of them.
fn bed_visibility(span: f32) -> f32 {
    return 1.0 - smoothstep(BED_SPAN_RANGE.x, BED_SPAN_RANGE.y, span);
}

// How much harder than the average bed this `hardness` is.
fn bed_contrast(hardness: f32, span: f32) -> f32 {
    return (hardness - 0.5 * (1.0 - 0.5 * BED_VARIETY)) * bed_visibility(span);
}

// Above 0 where steep or convex ground is mostly bare rock.
fn rockiness(at: vec2i) -> f32 {
    // In a small world, one steep bank in gentle hills is too small to carry a crag.
    let gentle = max(1.0 - in_steepness(at) / talus_slope(), 0.0);
    return in_exposure(at) + CRAGS_EXPOSURE * params.crags - BARE_EXPOSURE
        - GENTLE_HILLS_EXPOSURE * small_world_share() * gentle;
}
