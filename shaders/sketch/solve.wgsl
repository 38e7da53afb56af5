// Land from curves, by diffusion (after Hnaidi et al. 2010). Four things spread from what is drawn:
//
//     x  the floor, through rivers and coasts        z  the roughness
//     y  the relief above it, which is 0 on them     w  how near anything is drawn
//
// height = floor + relief. Diffusion makes no hollow or peak of its own, so water lies lowest and ridges
// highest. For the same reason the land stays within the limits if every pull does. Diffusion leaves a crease
// along each line, which a second solve rounds off. Cliffs are added last.

#import segments, multigrid, plane, noise, sketch/limits
#input grey, opacity
#output floor, relief, roughness, drawn, ridges, rivers, hardness, guide, protected

const RIDGE = 0;
const VALLEY = 1;
const RIVER = 2;
const COAST = 3;
const PLATEAU = 4;
const CLIFF = 5;
const PROTECTED = 6;
const OUTLINE = 7;

// Lengths as shares of the world's longer side: half the width of a line, and the fade of protection, or of a cliff at a river.
const LINE = 0.003;
const FEATHER = 0.015;
// The face of a cliff with no slope still ends.
const LEAST_FACE_SLOPE = 0.05;

// `inside` is 0 for an open curve, 1 for one that encloses its high side, and -1 for a lake or a hollow.
struct Curve { role: f32, inside: f32, width: f32, is_absolute: f32, slopes: vec2f, dome: f32, summit: f32 }
struct Drawing {
    low: f32,
    reach: f32,
    rounding: f32,
    // How far from a line erosion is guided by it.
    guide_reach: f32,
    // Whether the ground outside every coast is land.
    outside_is_land: f32,
    // Whether all the ground lies above the lowest outline or in a hollow, so that none sinks to the lowland.
    is_enclosed: f32,
    outline_roughness: f32,
    // The most that the lowland rises above `low`.
    lowland_limit: f32,
}
var<uniform> drawing: Drawing;
var<storage> curves: array<Curve>;

// What later passes need of a sample's wishes.
struct Notes {
    // The weight of those pulls on the relief that are heights above 0, and the load of all.
    absolute: f32,
    load: f32,
    // The weight of the water's pull to no relief.
    water: f32,
    // The whole step of the cliffs nearby, and the part of it that this sample stands on.
    step: f32,
    lift: f32,
    guide: f32,
}
var<storage, read_write> notes: array<Notes>;

// All that the curves ask of one sample.
struct Wishes {
    weight: vec4f,
    load: vec4f,
    notes: Notes,
    // Where high ground meets, the higher wins: its height, and the weight of that.
    high: vec2f,
    // Ridges, rivers, protected ground and hard rock.
    masks: vec4f,
    // How near a ridge is, and a valley.
    guide: vec2f,
    // The height at which the flanks of high ground end.
    foot: f32,
    // 1 on a river, a valley or a coast, falling to 0 nearby.
    wet: f32,
    coasts: i32,
    enclosed: bool,
}

// A sample's nearest point on one curve.
struct Nearest { distance: f32, height: f32, left: f32, inside: bool }

fn span() -> f32 {
    return max(world_size().x, world_size().y);
}

// The weight of a pull that prevails over `length` metres.
fn pull(length: f32) -> f32 {
    return cell_size() * cell_size() / (length * length);
}

fn wish(wishes: ptr<function, Wishes>, weight: vec4f, value: vec4f) {
    (*wishes).weight += weight;
    (*wishes).load += weight * value;
}

fn wish_height(wishes: ptr<function, Wishes>, weight: f32, height: f32) {
    wish(wishes, vec4f(0.0, weight, 0.0, 0.0), vec4f(clamp(height, min(limits.bottom, (*wishes).foot), limits.top)));
    (*wishes).notes.absolute += weight;
}

fn heed(wishes: ptr<function, Wishes>, curve: Curve, near: Nearest) {
    let far = near.distance;
    let thin = LINE * span();
    let line = 1.5 * pull(thin) * exp(-min(far * far / (thin * thin), 30.0)) * f32(far < 4.0 * thin);
    let fade = 1.0 - smoothstep(0.0, max(curve.width, 1e-6), far);
    let band = pull(max(0.08 * curve.width, thin)) * fade * fade;
    let left = select(near.left, select(-1.0, 1.0, near.inside) * curve.inside, curve.inside != 0.0);
    let slope = mix(curve.slopes.y, curve.slopes.x, 0.5 + 0.5 * left);
    let fall = far * slope;
    let flank = max(near.height - fall, min(near.height, (*wishes).foot));
    let rise = min(fall, headroom(near.height));
    let mark = 1.0 - smoothstep(thin, 3.0 * thin, far);
    let guide = saturate(1.0 - far / drawing.guide_reach);
    var roughness = 0.0;
    var high = vec2f(0.0);
    switch i32(curve.role) {
        case RIDGE: {
            high = vec2f(flank, line + band);
            (*wishes).guide.x = max((*wishes).guide.x, guide);
            roughness = 0.2;
            wish(wishes, vec4f(0.0, 0.0, 0.05 * band, 0.0), vec4f(0.4));
            (*wishes).masks.x = max((*wishes).masks.x, mark);
        }
        case PLATEAU: {
            high = select(vec2f(flank, line + band), vec2f(near.height + min(fall, curve.width * curve.slopes.x), pull(4.0 * thin) + line), near.inside);
            wish(wishes, vec4f(0.0, 0.0, f32(near.inside) * pull(4.0 * thin), 0.0), vec4f(0.06));
            roughness = 0.1;
            (*wishes).masks.w = max((*wishes).masks.w, select(fade, 1.0, near.inside));
        }
        case VALLEY, RIVER: {
            (*wishes).guide.y = max((*wishes).guide.y, guide);
            let is_river = i32(curve.role) == RIVER;
            wish(wishes, vec4f(line * curve.is_absolute, band, 0.0, 0.0), vec4f(near.height, rise, 0.0, 0.0));
            (*wishes).wet = max((*wishes).wet, 1.0 - smoothstep(thin, FEATHER * span(), far));
            (*wishes).notes.water += select(0.3, 4.0, is_river) * line;
            (*wishes).masks.y = max((*wishes).masks.y, mark * f32(is_river));
            roughness = 1.0;
        }
        case COAST: {
            wish(wishes, vec4f(4.0 * line, 0.3 * band, 0.0, 0.0), vec4f(near.height, select(-min(fall, params.sea_depth), rise, left > 0.0), 0.0, 0.0));
            (*wishes).wet = max((*wishes).wet, mark);
            (*wishes).notes.water += 4.0 * line;
            (*wishes).coasts += i32(near.inside);
            roughness = 1.0;
        }
        case CLIFF: {
            let face = max(abs(near.height) / max(2.0 * slope, LEAST_FACE_SLOPE), thin);
            let step = abs(near.height) * (1.0 - smoothstep(0.0, max(curve.width, 1e-6), far - face));
            (*wishes).notes.step += step;
            (*wishes).notes.lift += step * (0.5 + sign(near.height) * left * (smoothstep(-face, face, far) - 0.5));
            roughness = 0.6;
            (*wishes).masks.w = max((*wishes).masks.w, 1.0 - smoothstep(face, 3.0 * face, far));
        }
        case PROTECTED: {
            (*wishes).masks.z = max((*wishes).masks.z, select(1.0 - smoothstep(thin, FEATHER * span(), far), 1.0, near.inside));
            return;
        }
        default: {
            wish_height(wishes, line, near.height);
            wish_height(wishes, band, near.height + left * fall);
            let inside = near.inside && curve.inside != 0.0;
            wish_height(wishes, f32(inside) * curve.dome * cell_size() * cell_size(), curve.summit);
            (*wishes).enclosed |= inside;
            roughness = 0.3 * drawing.outline_roughness;
        }
    }
    // Weighted by a power of the weights, two curves' heights blend where one gives way to the other.
    let before = (*wishes).high;
    let higher = smoothstep(-1.0, 1.0, (high.x - before.x) / (0.01 * limits.height_span));
    let shares = vec2f(before.y * (1.02 - higher), high.y * (0.02 + higher));
    if high.y > 0.0 {
        (*wishes).high = vec2f(dot(shares, vec2f(before.x, high.x)) / max(shares.x + shares.y, 1e-30), max(before.y, high.y));
    }
    wish(wishes, vec4f(0.0, 0.0, 0.3 * line, line + band + high.y), vec4f(0.0, 0.0, roughness, 1.0));
}

fn wishes_at(place: vec2f, foot: f32) -> Wishes {
    var wishes: Wishes;
    wishes.foot = foot;
    wishes.enclosed = drawing.is_enclosed > 0.0;
    var near = Nearest(3e38, 0.0, 0.0, false);
    let bin = bin_of(place);
    for (var slot = bin.x; slot < bin.y; slot++) {
        let segment = segments[binned[slot]];
        let start = segment.ends.xy;
        let along = segment.ends.zw - start;
        let share = share_along(segment.ends, place);
        let offset = place - start - along * share;
        if length(offset) < near.distance {
            let left = (along.x * offset.y - along.y * offset.x) / max(length(along) * length(offset), 1e-20);
            near = Nearest(length(offset), mix(segment.values.x, segment.values.y, share), left, near.inside);
        }
        // A bin holds every piece of a closed curve that lies to its west.
        if (start.y > place.y) != (segment.ends.w > place.y) && start.x + (place.y - start.y) / along.y * along.x < place.x {
            near.inside = !near.inside;
        }
        if slot + 1u == bin.y || segments[binned[slot + 1u]].curve != segment.curve {
            heed(&wishes, curves[i32(segment.curve)], near);
            near = Nearest(3e38, 0.0, 0.0, false);
        }
    }
    return wishes;
}

@compute @workgroup_size(32, 8)
fn constrain(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    var wishes = wishes_at(position(at).xy, select(drawing.low, min(drawing.low, in_base(at)), HAS_BASE));
    let painted = pull(0.3 * LINE * span()) * in_opacity(at) * in_opacity(at);
    wish_height(&wishes, painted, drawing.low + params.height * in_grey(at));
    wish(&wishes, vec4f(0.0, 0.0, painted, painted), vec4f(0.0, 0.0, 0.25, 1.0));
    let unset = pull(drawing.reach);
    if (wishes.coasts + i32(drawing.outside_is_land)) % 2 == 0 {
        wish(&wishes, vec4f(30.0, 6.0, 1.0, 30.0) * unset, vec4f(drawing.low, -params.sea_depth, 1.0, 1.0));
        wishes.wet = 1.0;
    } else {
        wish_height(&wishes, wishes.high.y, wishes.high.x);
        // Left to itself, land sinks to low hills, or to the base.
        let lowland = min(params.lowland * params.height, drawing.lowland_limit);
        let free = unset * f32(!wishes.enclosed);
        let weights = vec4f(select(0.03, 4.0, HAS_BASE) * unset, free, 3.0 * unset, select(4.0 * unset, 0.0, wishes.enclosed));
        wish(&wishes, weights, vec4f(select(drawing.low, in_base(at), HAS_BASE), select(lowland, 0.0, HAS_BASE), select(1.0, 0.25 * drawing.outline_roughness, wishes.enclosed), 0.0));
    }
    // A ridge's hold on erosion reaches out in buttresses and draws back between them, or it would stand as an even wall.
    let swell = cuesta_plain_octave(position(at), 0.055 * span(), params.seed + 2u).w;
    wishes.guide.x = pow(max(wishes.guide.x, 1e-6), min(0.9 * exp(5.0 * swell), 1.5)) * f32(wishes.guide.x > 0.0);
    let here = index_of(at);
    weight[here] = wishes.weight + vec4f(0.0, wishes.notes.water, 0.0, 0.0);
    load[here] = wishes.load;
    // A cliff dies away at water, so it dams no river and moves no coast.
    let cliff = vec2f(wishes.notes.step, wishes.notes.lift) * (1.0 - wishes.wet);
    notes[here] = Notes(wishes.notes.absolute, wishes.load.y, wishes.notes.water, cliff.x, cliff.y, wishes.guide.x - wishes.guide.y);
    solution[here] = vec4f(drawing.low, 0.0, 1.0, 0.0);
    put_ridges(at, wishes.masks.x);
    put_rivers(at, wishes.masks.y);
    put_hardness(at, 0.65 * wishes.masks.w);
    put_protected(at, wishes.masks.z);
}

// Turns the heights that are wished for into relief above the floor as it stands so far.
@compute @workgroup_size(32, 8)
fn couple(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        load[here].y = notes[here].load - notes[here].absolute * solution[here].x;
    }
}

// Sets up the second solve: a blur of the first, in which water still holds the relief at 0.
@compute @workgroup_size(32, 8)
fn soften(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        let here = index_of(at);
        let firmness = pull(max(drawing.rounding, 0.05 * cell_size()));
        weight[here] = firmness + vec4f(0.0, notes[here].water, 0.0, 0.0);
        load[here] = firmness * solution[here];
        // A pass writes four fields at most, and the others have theirs.
        put_guide(at, notes[here].guide);
    }
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let found = solution[index_of(at)];
    let note = notes[index_of(at)];
    // A cliff lifts the floor of its high side, so noise does not scale its step. The relief on both sides
    // shrinks to make room: low ground is raised on one side, and the highest is lowered on the other.
    let room = max(headroom(found.x), select(0.0, note.step, HAS_BASE));
    let taken = note.step / max(room, 1e-9);
    put_floor(at, found.x + note.lift / max(taken, 1.0));
    put_relief(at, found.y - max(found.y, 0.0) * min(taken, 1.0));
    put_roughness(at, found.z);
    put_drawn(at, smoothstep(0.03, 0.6, found.w));
}
