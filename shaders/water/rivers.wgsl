// Carves the channels and the lakes that `src/shapes/rivers` has laid out, and then fills every hollow that is left, so
// that all ground drains into them.
//
// Each sample takes the lowest height that any reach of a channel requires: a parabola between the banks, and a slope
// beyond them. That slope is a gentle bar on the inside of a bend. A bank at a fixed angle would never meet a steeper
// hillside, so the depth that it may cut falls to 0 with the distance from the river. Dry ground beside the water is
// then raised to the water's level, wherever it is lower.

#import water/network, shapes/bounds, noise
#input wetted
#output prepared, pool, wetted, direction, height, surface, depth, bars

// ---- Tuning ----

// How fast the limit of a bank's cut falls, as a fraction of the bank's slope.
const CUT_FALLOFF = 0.5;
// The ground at this level may lie this many cells of the survey above that of the survey.
const CUT_SLACK = 0.25;
// A bend has its full bar at this curvature, in reciprocal widths.
const FULL_BEND = 0.22;
// A bar's width in widths of its river, and its slope in depths per width.
const BAR_WIDTHS = 1.3;
const BAR_SLOPE = 0.45;
// The ridges that a moving bend leaves on its bar: their spacing in widths, and their height in depths.
const SCROLL_WIDTHS = 0.4;
const SCROLL_DEPTHS = 0.09;
// In a full bend, the bed is this fraction shallower at the inner bank and deeper at the outer.
const BED_SKEW = 0.8;
// Water is at least this many metres deep.
const LEAST_DEPTH = 0.02;
// A bank stands this many depths above the water, which it reaches over this many widths.
const FREEBOARD_DEPTHS = 0.2;
const FREEBOARD_WIDTHS = 0.3;
// A delta's land stands this many depths above the sea at its channels, and this fraction of that at its shore.
const DELTA_DEPTHS = 0.6;
const DELTA_SHORE = 0.15;
// How far noise moves that shore, as a fraction of the land's width, and the slope of the bed beyond it.
const DELTA_RAGGEDNESS = 0.55;
const DELTA_FRONT = 0.3;
// Where a lake narrows to less than a cell, ground less than this many cells above it is cut down to let its water by.
const STRAIT_CELLS = 0.15;
// A lake is open water from this fraction of the world's longer side off its shore.
const OPEN_WATER = 0.004;
// Beside a site, a bank may cut this much deeper per metre from it.
const SITE_ROOM = 1.5;

// ---- Carving ----

// The ground under any water, and how much of the sample is a bar.
var<storage, read_write> beds: array<f32>;
var<storage, read_write> bar_cover: array<f32>;

// The channel that a sample is deepest within, or nearest to. `share` is its distance in half widths.
struct Channel { share: f32, level: f32, cover: f32, way: vec2f }

struct Found {
    // From about -1 to 1.
    noise: f32,
    channel: Channel,
    // The lowest height that a bed or a bank asks for, and the highest that a delta does.
    cut_to: f32,
    delta: f32,
    // The height below which the sample would lie under the water next to it, and how far a bank raises it.
    brim: f32,
    raised: f32,
    bar: f32,
    site_away: f32,
    // The level of a lake whose shore passes through the sample's cell.
    shore: f32,
    is_open_water: bool,
    is_first_visit: bool,
}
var<private> found: Found;

// How much of a bar the bank on the sample's side has, from 0 to 1.
fn bar_share(shape: Shape, near: Near) -> f32 {
    let inner = saturate(near.left * near.vertex.bend / FULL_BEND);
    return select(select(inner, 0.0, i32(shape.role) == DISTRIBUTARY), 1.0, i32(shape.role) == BRAID);
}

fn freeboard(vertex: Vertex, beyond: f32) -> f32 {
    return FREEBOARD_DEPTHS * vertex.depth * saturate(beyond / (FREEBOARD_WIDTHS * 2.0 * wet_half_width(vertex)));
}

fn add_delta(near: Near) {
    let vertex = near.vertex;
    let plain = vertex.plain * (1.0 + DELTA_RAGGEDNESS * found.noise);
    let beyond = near.away - plain;
    if beyond < 0.0 {
        let inland = -beyond / plain;
        let rise = mix(DELTA_SHORE, 1.0, inland * inland) * saturate(8.0 * inland);
        found.delta = max(found.delta, vertex.height + DELTA_DEPTHS * vertex.depth * rise);
    } else if near.away < vertex.reach {
        found.delta = max(found.delta, vertex.height - bank_height(beyond, DELTA_FRONT, 0.0, vertex.reach - plain));
    }
}

fn add_channel(shape: Shape, near: Near) {
    let vertex = near.vertex;
    let half_width = wet_half_width(vertex);
    let share = near.away / half_width;
    let beyond = near.away - half_width;
    if share < found.channel.share {
        found.channel = Channel(share, vertex.height, saturate(0.5 - beyond / cell_size()), near.way);
    }
    // Every wet neighbour of the sample takes its level from a point of the line within this distance.
    let around = half_width + RIM_CELLS * cell_size();
    if near.away < around {
        let upstream = min(vertex.height + near.fall * sqrt(around * around - near.away * near.away), near.top);
        found.brim = max(found.brim, max(upstream, vertex.height) + LEAST_DEPTH);
    }
    if share < 1.0 {
        // A channel that is drawn wider than it is keeps its cross-section.
        let depth = vertex.depth * max(vertex.half_width / half_width, 0.25);
        let skew = 1.0 - BED_SKEW * share * clamp(near.left * vertex.bend / FULL_BEND, -1.0, 1.0);
        found.cut_to = min(found.cut_to, vertex.height - max(depth * (1.0 - share * share) * skew, LEAST_DEPTH));
    } else if beyond < vertex.reach {
        let width = max(2.0 * vertex.half_width, 1e-6);
        let bar_width = BAR_WIDTHS * width * bar_share(shape, near);
        let on_bar = min(beyond, bar_width) / width;
        let scrolls = SCROLL_DEPTHS * cuesta_visible(SCROLL_WIDTHS * width)
            * (1.0 - cos(radians(360.0) * on_bar * (1.0 / SCROLL_WIDTHS + 0.4 * found.noise)));
        let steep = shape.slope * max(beyond - bar_width, 0.0);
        let bank = vertex.height + vertex.depth * (BAR_SLOPE * on_bar + 0.5 * scrolls) + steep;
        // The depth of the cut at the river's edge, in a valley whose sides are as steep as the bank.
        let edge_cut = max(vertex.cut, 0.0) + (vertex.half_width + CUT_SLACK * shape.blur) * shape.slope;
        let limit = bounds.ground - edge_cut + CUT_FALLOFF * steep;
        found.cut_to = min(found.cut_to, max(bank, limit));
        let bare = 1.0 - smoothstep(0.35, 0.75, beyond / max(bar_width, 1e-6) + 0.2 * found.noise);
        found.bar = max(found.bar, bare * saturate(bar_width / cell_size()) * f32(bank >= limit));
    }
}

fn add_segment(shape: Shape, near: Near) {
    if !found.is_first_visit && is_channel(shape) {
        add_channel(shape, near);
    } else if found.is_first_visit && i32(shape.role) == DISTRIBUTARY {
        add_delta(near);
    }
}

fn add_shape(shape: Shape, near: Near) {
    if found.is_first_visit {
        bound_area(shape, near);
        if i32(shape.role) == SITE {
            found.site_away = min(found.site_away, select(max(near.away - SHOULDER_CELLS * cell_size(), 0.0), 0.0, near.inside));
        } else if i32(shape.role) == LAKE {
            found.shore = select(found.shore, near.vertex.height, near.away < wet_half_width(near.vertex));
            found.is_open_water |= near.inside && near.away > cell_size() + OPEN_WATER * cuesta_longer_side();
        }
    } else if is_channel(shape) {
        // A raised bank fades into the ground behind it.
        let beyond = max(near.away - wet_half_width(near.vertex), 0.0);
        let fade = 1.0 - smoothstep(0.0, near.vertex.half_width + shape.blur, beyond - RIM_CELLS * cell_size());
        let lack = near.vertex.height + freeboard(near.vertex, beyond) - bounds.ground;
        found.raised = max(found.raised, fade * lack);
    }
}

// Sets `found` and `bounds` for a sample. The channels are cut into the ground as lakes, sites and deltas leave it, which is then in
// `bounds.ground`.
fn find_shapes(at: vec2i) {
    let noise = fbm(position(at), cuesta_longer_side() / 45.0, 5, params.seed);
    let none = Channel(3e38, DRY, 0.0, vec2f(0.0));
    bounds = no_bounds(in_height(at));
    found = Found(noise, none, 3e38, -3e38, DRY, 0.0, 0.0, 3e38, DRY, false, true);
    for (var visit = 0; visit < 2; visit++) {
        visit_shapes(home_of(at));
        if found.is_first_visit {
            let is_lake = bounds.lake > DRY;
            let ground = select(bounded(), min(in_height(at), bounds.bed), is_lake);
            let can_silt = ground <= sea_level() + cell_size() && !is_lake && found.site_away > 0.0;
            bounds.ground = select(ground, max(ground, found.delta), can_silt);
            found.is_first_visit = false;
        }
    }
}

@compute @workgroup_size(32, 8)
fn carve(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    cuesta_load_noise(lane);
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    find_shapes(at);
    let ground = bounds.ground;
    let is_lake = bounds.lake > DRY;
    let is_river = found.channel.share < 1.0;
    let is_sea = ground <= sea_level() && !is_lake;
    var bed = min(ground, found.cut_to);
    if !is_lake && !is_river && !is_sea {
        // A site gives way only to a river that is drawn through it.
        let room = SITE_ROOM * min(found.site_away, 1e30);
        let shaped = clamp(min(ground + found.raised, found.cut_to), ground - room, ground + room);
        let brim = max(found.brim, bounds.rim);
        bed = select(max(shaped, brim), shaped, found.site_away == 0.0);
        let is_strait = found.site_away > 0.0 && bed < found.shore + STRAIT_CELLS * cell_size();
        bed = select(bed, max(found.shore, found.brim - LEAST_DEPTH), is_strait);
    }
    bed = cuesta_masked(in_height(at), bed, in_mask(at));
    let acts = f32(in_mask(at) >= 0.5);
    let inland = select(select(DRY, found.channel.level, is_river), bounds.lake, is_lake);
    let water = select(DRY, inland, acts > 0.0);
    let surface = select(max(max(bed, water), sea_level()), max(bed, water), is_lake);
    beds[index_of(at)] = bed;
    bar_cover[index_of(at)] = acts * found.bar * f32(!is_lake && !is_river && !is_sea && found.site_away > 0.0);
    put_prepared(at, surface);
    // A bit of a lake that its shore cuts off fills until it spills, like any other hollow.
    put_pool(at, select(DRY, surface, found.is_open_water || found.site_away == 0.0 || acts == 0.0));
    put_wetted(at, acts * select(found.channel.cover * f32(!is_sea), 1.0, is_lake));
    let bearing = degrees(atan2(found.channel.way.x, found.channel.way.y + 1e-20));
    put_direction(at, select(0.0, bearing + select(0.0, 360.0, bearing < 0.0), acts * found.channel.cover > 0.0));
}

@compute @workgroup_size(32, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if cuesta_outside(at) {
        return;
    }
    let bed = beds[index_of(at)];
    let surface = from_sort_key(filled[index_of(at)]);
    let is_wet = in_prepared(at) > bed;
    put_height(at, select(surface, bed, is_wet));
    put_surface(at, surface);
    put_depth(at, select(0.0, surface - bed, is_wet && in_wetted(at) > 0.0));
    put_bars(at, bar_cover[index_of(at)]);
}
