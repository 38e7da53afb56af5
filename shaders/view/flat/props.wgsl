// Draws trees and rocks at points. A tree is a cloud of triangles that face the eye. The nearer it is, the more and the
// smaller they are, from one to thousands. Each keeps its place as their number grows.

const TREES = 0u;
const BUSHES = 1u;
const ROCKS = 2u;

const CLUMPS = 23u;
const BRANCHES = 89u;
const LIMBS = 11u;
// A tree of at least this many triangles has a trunk, and one of at least this many has limbs.
const LEAST_FOR_WOOD = vec2f(14.0, 200.0);
const BARK = vec3f(0.12, 0.09, 0.065);

// The eye or the sun. A length of one metre is as long as `scale.x` + `scale.y` / distance of a tree's triangles.
struct Lens { to_clip: mat4x4f, right: vec3f, up: vec3f, scale: vec2f }
var<uniform> lens: Lens;
// Each point's place, its size in metres, and a random number.
var points: texture_2d<f32>;

struct Run {
    // The first point, the step to the next, the triangles for each, and the model.
    @location(0) counts: vec4u,
    // The share of conifers, a factor on sizes, and the least share of forest in which a point is drawn.
    @location(1) settings: vec3f,
}

// A vertex in multiples of the prop's height.
struct Piece { offset: vec3f, normal: vec3f, color: vec3f, open: f32, finish: u32 }

fn random_way(bits: u32) -> vec3f {
    let chance = random3(hash(bits));
    let rise = 2.0 * chance.x - 1.0;
    return vec3f(heading(TURN * chance.y) * sqrt(1.0 - rise * rise), rise);
}

// A trunk or a limb is one long triangle, which is shaded as if it were round.
fn wood(root: vec3f, tip: vec3f, radius: f32, corner: u32) -> Piece {
    let toward = cross(lens.right, lens.up);
    let side = normalize(cross(tip - root, toward) + 1e-4 * lens.right) * (f32(corner) - 1.0);
    return Piece(select(root + radius * side, tip, corner == 1u), 1.5 * side + toward, BARK, 0.8, GROUND);
}

fn clump_centre(number: u32, seed: u32) -> vec3f {
    let chance = random3(hash(seed + number));
    let rise = 1.0 - 1.6 * fract(0.3 + 0.618034 * f32(number));
    return vec3f(heading(TURN * chance.x) * sqrt(1.0 - rise * rise), rise) * (0.5 + 0.35 * chance.y);
}

fn broadleaf(leaf: u32, corner: u32, count: f32, seed: u32, is_bush: bool) -> Piece {
    let centre = vec3f(0.0, 0.0, select(0.6, 0.3, is_bush));
    let radii = select(vec3f(0.36, 0.36, 0.4), vec3f(0.75, 0.75, 0.7), is_bush);
    if leaf == 0u && count > LEAST_FOR_WOOD.x && !is_bush {
        return wood(vec3f(0.0, 0.0, -0.05), vec3f(0.03 * random_way(seed).xy, 0.85), 0.022, corner);
    }
    if leaf <= LIMBS && count > LEAST_FOR_WOOD.y && !is_bush {
        return wood(vec3f(0.0, 0.0, 0.2 + 0.02 * f32(leaf)), centre + radii * clump_centre(leaf, seed), 0.008, corner);
    }
    let clump = clump_centre(leaf % CLUMPS, seed);
    let bits = hash(seed + 977u * leaf);
    let chance = random3(bits);
    let out = random_way(bits);
    let size = min(2.4 / sqrt(count), 1.45);
    let inside = (clump + 0.33 * sqrt(chance.x) * out * vec3f(1.0, 1.0, 0.7)) * saturate(1.0 - 0.68 * size);
    let tip = heading(TURN * (chance.y + f32(corner) / 3.0));
    let spread = size * (lens.right * tip.x + lens.up * tip.y);
    let normal = 0.9 * (inside + spread) + 0.45 * out + 0.3 * random_way(~bits) + vec3f(0.0, 0.0, 0.3)
        + 0.5 * size * cross(lens.right, lens.up);
    let open = saturate(0.35 + 0.45 * length(inside + spread) + 0.25 * (inside + spread).z);
    return Piece(centre + radii * (inside + spread), normal, vec3f(0.062, 0.098, 0.03) * (0.8 + 0.4 * chance.z), open, LEAF);
}

fn conifer(leaf: u32, corner: u32, count: f32, seed: u32) -> Piece {
    const RADIUS = 0.22;
    if leaf == 0u && count > LEAST_FOR_WOOD.x {
        return wood(vec3f(0.0, 0.0, -0.05), vec3f(0.0, 0.0, 1.12), 0.016, corner);
    }
    let branch = f32(leaf % BRANCHES);
    let chance = random3(hash(seed + 977u * leaf));
    let below = pow(fract(0.45 + 0.618034 * branch), 0.7);
    let own = random3(hash(seed + leaf % BRANCHES));
    let out = vec3f(heading(TURN * own.x), 0.0);
    let coarse = min(1.0 / sqrt(count), 1.0);
    let reach = RADIUS * (0.04 + below) * (0.75 + 0.5 * own.y) * (1.0 - coarse);
    let along = sqrt(chance.x);
    let sideways = vec3f(-out.y, out.x, 0.0) * (chance.y - 0.5) * (1.1 - along);
    let point = vec3f(0.0, 0.0, 1.13 - 0.95 * below - 0.35 * reach * along) + reach * (along * out + sideways);
    // From afar the triangles are upright cones. Close up they are twigs that hang from the branch.
    let size = 2.3 * RADIUS * coarse * (0.45 + 0.75 * below) / (1.0 + coarse);
    let twig = out + 2.0 * sideways - vec3f(0.0, 0.0, 0.3 + chance.z);
    let pointing = mix(twig, vec3f(0.0, 0.0, 1.0), smoothstep(0.03, 0.1, coarse));
    let flat = vec2f(dot(pointing, lens.right), dot(pointing, lens.up) + 1e-3);
    let ahead = lens.right * normalize(flat).x + lens.up * normalize(flat).y;
    let across = cross(ahead, cross(lens.right, lens.up)) * (f32(corner) - 1.0);
    let long = mix(1.0, 2.2, min(length(flat), 1.0));
    let spread = select(across * mix(0.55, 1.0, min(8.0 * coarse, 1.0)) - 0.8 * long * ahead, 1.2 * long * ahead, corner == 1u);
    let normal = out * (1.0 - coarse) + 0.7 * across + coarse * cross(lens.right, lens.up) + vec3f(0.0, 0.0, 0.55);
    let open = saturate(0.45 + 0.4 * along - 0.2 * below + 0.25 * f32(corner == 1u));
    return Piece(point + size * spread, normal, vec3f(0.032, 0.06, 0.032) * (0.8 + 0.4 * chance.z), open, LEAF);
}

// A ball, with parts of it cut off by random planes.
fn boulder(index: u32, count: f32, seed: u32) -> Piece {
    let side = clamp(i32(sqrt(count / 2.0)), 2, 12);
    let way = on_sphere(i32(index) % (6 * side * side), side);
    var radius = 1.0;
    var normal = way;
    for (var cut = 0u; cut < 14u; cut++) {
        let facing = random_way(seed + cut);
        let reach = (0.5 + 0.3 * random(hash(seed ^ cut))) / max(dot(way, facing), 0.01);
        normal = select(normal, facing + 0.3 * way, reach < radius);
        radius = min(radius, reach);
    }
    let radii = 0.6 + 0.5 * random3(seed) * vec3f(1.0, 1.0, 0.3);
    let color = vec3f(0.24, 0.22, 0.195);
    return Piece(radius * way * radii + vec3f(0.0, 0.0, 0.15), normal, color, 0.8 + 0.2 * way.z, GROUND);
}

@vertex
fn prop_vertex(@builtin(vertex_index) index: u32, run: Run) -> OnThing {
    let triangles = run.counts.z;
    let number = run.counts.x + run.counts.y * (index / (3u * triangles));
    let point = textureLoad(points, vec2u(number % POINT_COLUMNS, number / POINT_COLUMNS), 0);
    let sample = sample_at(point.xy);
    let size = point.z * run.settings.y;
    var foot = position_of(point.xy, value_at(heights, sample));
    let across = size * (lens.scale.x + lens.scale.y / length(foot + vec3f(0.0, 0.0, 0.5 * size)));
    let is_rock = run.counts.w == ROCKS;
    let count = clamp(across * across, select(1.0, 8.0, is_rock), f32(triangles));
    let leaf = index / 3u % triangles;
    if f32(leaf) >= count {
        return OnThing();
    }
    let ground = look_up_finest(colors, sample);
    let is_flooded = level.has_water != 0u && !is_rock && look_up_finest(waters, sample).y > 0.4;
    // A prop that the eye is inside would fill the picture.
    let hides_all = lens.scale.y > 0.0 && length(foot.xy) < select(0.2, 0.8, run.counts.w != TREES) * size && abs(foot.z) < 1.2 * size;
    if is_flooded || hides_all || ground.a < run.settings.z {
        return OnThing();
    }
    if count > LEAST_FOR_WOOD.y {
        foot.z = smooth_height(sample) - flat_world.eye_m;
    }
    let seed = hash(u32(point.w * 16777216.0));
    let high = (foot.z + flat_world.eye_m - level.land_m.x) / (level.land_m.y - level.land_m.x);
    let stands = 1.2 * mottle(point.xy * flat_world.span_m / 170.0) + high - 0.3;
    let conifers = run.settings.x + stands * 3.0 * run.settings.x * (1.0 - run.settings.x);
    var piece: Piece;
    if is_rock {
        piece = boulder(3u * leaf + index % 3u, count, seed);
    } else if run.counts.w == TREES && random(seed) < conifers {
        piece = conifer(leaf, index % 3u, count, seed);
    } else {
        piece = broadleaf(leaf, index % 3u, count, seed, run.counts.w == BUSHES);
    }
    let chance = random3(hash(seed));
    var color = piece.color * (0.75 + 0.5 * chance.x);
    if piece.finish == LEAF {
        // In a forest, leaves take on the colour that the terrain has for it.
        color *= vec3f(0.85 + 0.4 * chance.y * chance.y, 1.0, 1.0)
            * mix(vec3f(1.0), clamp(ground.rgb / vec3f(0.032, 0.06, 0.022), vec3f(0.5), vec3f(2.5)), 0.6 * ground.a);
    }
    let position = foot + size * piece.offset;
    return OnThing(
        lens.to_clip * vec4f(position, 1.0),
        piece.normal,
        vec4f(color, piece.open),
        vec2f(look_up_finest(sunlight_map, sample).r, f32(piece.finish)),
    );
}
