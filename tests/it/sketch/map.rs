//! Maps in one ink, and corrections to them.

use super::*;

const ISLAND: Vec2 = vec2(0.17, 0.72);
const FORK: Vec2 = vec2(0.58, 0.5);
const SOURCES: [Vec2; 2] = [vec2(0.72, 0.36), vec2(0.71, 0.66)];

fn shore(y: f32) -> f32 {
    0.38 + 0.03 * (y * 13.0).sin() + 0.008 * (y * 47.0).sin()
}

/// A coast from north to south that starts `margin` inside the sheet, and an island west of it.
fn coasts(margin: f32) -> Vec<Line> {
    let along = (0..=120).map(|step| margin + (1.0 - 2.0 * margin) * step as f32 / 120.0);
    vec![black(along.map(|y| vec2(shore(y), y))), black(ring(ISLAND, 0.07))]
}

fn river(from: Vec2, to: Vec2) -> Line {
    let meander = |t: f32| (to - from).normalize().perp() * 0.007 * (2.0 * TAU * t).sin();
    black((0..=40).map(|step| step as f32 / 40.0).map(|t| from.lerp(to, t) + meander(t)))
}

/// Capitals, of which A is like a peak and O like an island.
fn word(text: &str, start: Vec2, height: f32) -> Vec<Line> {
    let strokes = |letter: char| match letter {
        'A' => vec![vec![vec2(0.0, 1.0), vec2(0.4, 0.0), vec2(0.8, 1.0)], vec![vec2(0.15, 0.65), vec2(0.65, 0.65)]],
        'E' => vec![vec![vec2(0.7, 0.0), Vec2::ZERO, Vec2::Y, vec2(0.7, 1.0)], vec![vec2(0.0, 0.5), vec2(0.6, 0.5)]],
        'M' => vec![vec![Vec2::Y, Vec2::ZERO, vec2(0.4, 0.7), vec2(0.8, 0.0), vec2(0.8, 1.0)]],
        'N' => vec![vec![Vec2::Y, Vec2::ZERO, vec2(0.7, 1.0), vec2(0.7, 0.0)]],
        _ => vec![ring(Vec2::splat(0.5), 0.5).into_iter().map(|point| point * vec2(0.8, 1.0)).collect()],
    };
    let letters =
        text.chars().zip(0..).flat_map(|(letter, index)| strokes(letter).into_iter().map(move |one| (one, index)));
    letters
        .map(|(stroke, index)| {
            black(stroke.into_iter().map(|at| start + (at + Vec2::X * 1.15 * index as f32) * height))
        })
        .collect()
}

/// A mainland in the east with a forked river, a range of separate peaks and one drawn as a zigzag; names; a compass; and a frame.
fn fantasy(seed: u32) -> Vec<Line> {
    let mut lines = coasts(0.04);
    lines.extend([frame(0.02), frame(0.04), river(vec2(shore(0.5), 0.5), FORK)]);
    lines.extend(SOURCES.map(|source| river(FORK, source)));
    for index in 0..20 {
        let jitter = 0.008 * vec2(random(seed, index), random(seed, index + 50));
        let centre = vec2(0.82 + 0.04 * (index % 2) as f32, 0.3 + 0.021 * index as f32) + jitter;
        let size = 0.012 + 0.004 * random(seed, index + 100);
        lines.push(black([vec2(-1.0, 0.6), vec2(0.0, -0.7), vec2(1.0, 0.6)].map(|corner| centre + corner * size)));
    }
    lines.push(black((0..13).map(|index| vec2(0.54 + 0.016 * index as f32, 0.19 - 0.025 * (index % 2) as f32))));
    let compass = vec2(0.2, 0.1);
    lines.extend([Vec2::X, Vec2::Y].map(|way| black([compass - 0.04 * way, compass + 0.04 * way])));
    lines.push(black(ring(compass, 0.03)));
    lines.extend(word("ONEMA", vec2(0.07, 0.2), 0.04));
    lines.extend(word("AMAON", vec2(0.52, 0.83), 0.035));
    lines
}

fn corrected(node: &Node, corrections: &[(&str, Vec2)]) -> Graph {
    let entries: Vec<_> =
        corrections.iter().map(|(is, at)| format!(r#"{{"is": "{is}", "at": ({}, {})}}"#, at.x, at.y)).collect();
    world(node.clone().param("corrections", list(&format!("[{}]", entries.join(",")))))
}

/// Checks that the land is east of the coast and on the island, or with `swapped` everywhere else.
#[track_caller]
fn assert_coasts(land: &Map, swapped: bool) {
    for (x, y) in land.points() {
        let place = vec2(x as f32, y as f32) / 256.0;
        let inland = (place.x - shore(place.y.clamp(0.04, 0.96))).max(0.07 - place.distance(ISLAND));
        assert!(inland.abs() < 0.025 || (land.at(x, y) > 0.0) == ((inland > 0.0) != swapped), "at {place}");
    }
}

fn greatest_near(map: &Map, place: Vec2) -> f32 {
    let near = map.points().filter(|&(x, y)| (vec2(x as f32, y as f32) / 256.0).distance(place) < 0.02);
    near.map(|(x, y)| map.at(x, y)).fold(f32::MIN, f32::max)
}

#[test]
fn a_map_in_one_ink_gives_its_coast_ranges_and_rivers_and_nothing_for_its_names_or_frame() {
    let folder = folder();
    for (seed, side, pen) in sweep(2, [(0, 900, 2.5), (1, 1300, 5.0)]) {
        let graph = world(sketch(&saved(&folder, "m.png", &inked(&fantasy(seed), side, pen)), "map"));
        let [land, ridges, rivers] = ["it", "it.ridges", "it.rivers"].map(|output| evaluate(&graph, output));
        assert_coasts(&land, false);
        for place in [vec2(0.845, 0.36), vec2(0.845, 0.5), vec2(0.845, 0.65), vec2(0.6, 0.18), vec2(0.68, 0.18)] {
            assert!(greatest_near(&ridges, place) > 0.9 && greatest_near(&land, place) > 400.0, "{seed}: {place}");
        }
        for source in SOURCES {
            let course = [source.lerp(FORK, 0.25), source.lerp(FORK, 0.75), FORK.lerp(vec2(shore(0.5), 0.5), 0.5)];
            assert!(course.iter().all(|place| greatest_near(&rivers, *place) > 0.9), "{seed}: {source}");
            assert!(course.is_sorted_by_key(|place| -at(&land, *place)), "{seed}: {source}");
        }
        for (x, y) in land.points() {
            let place = vec2(x as f32, y as f32) / 256.0;
            let is_range = (place - vec2(0.845, 0.5)).abs().cmplt(vec2(0.04, 0.25)).all()
                || (place - vec2(0.635, 0.18)).abs().cmplt(vec2(0.13, 0.03)).all();
            let is_river = (place - vec2(0.55, 0.51)).abs().cmplt(vec2(0.2, 0.18)).all();
            assert!((is_range || ridges.at(x, y) == 0.0) && (is_river || rivers.at(x, y) == 0.0), "{seed}: {place}");
        }
    }
}

#[test]
fn ripples_round_a_coast_are_sea() {
    let (folder, centre) = (folder(), Vec2::splat(0.5));
    // The coast touches the inner ripple in five places.
    let radius = |place: Vec2| 0.294 + 0.006 * (5.0 * (place - centre).to_angle()).cos();
    let coast = ring(centre, 1.0).into_iter().map(|place| centre + (place - centre).normalize() * radius(place));
    let lines = [black(coast), black(ring(centre, 0.302)), black(ring(centre, 0.314))];
    let graph = world(sketch(&saved(&folder, "m.png", &inked(&lines, 900, 2.0)), "map"));
    let [land, rivers] = ["it", "it.rivers"].map(|output| evaluate(&graph, output));
    assert!(ring(centre, 0.27).into_iter().all(|place| at(&land, place) > 0.0));
    assert!(ring(centre, 0.309).into_iter().all(|place| at(&land, place) < 0.0));
    assert_eq!(rivers.max(), 0.0);
}

#[test]
fn a_correction_says_which_side_of_a_bare_coast_is_land() {
    let folder = folder();
    let path = saved(&folder, "c.png", &inked(&coasts(0.0), 700, 2.5));
    let (map, strokes) = (sketch(&path, "map"), sketch(&path, "strokes").param("coast", "#202020"));
    assert_coasts(&evaluate(&world(map.clone()), "it"), false);
    for node in sweep(2, [map, strokes]) {
        assert_coasts(&evaluate(&corrected(&node, &[("land", vec2(0.8, 0.5))]), "it"), false);
        assert_coasts(&evaluate(&corrected(&node.param("sensitivity", 0.4), &[("sea", vec2(0.8, 0.5))]), "it"), true);
    }
}

#[test]
fn corrections_say_what_a_line_is() {
    let folder = folder();
    let mut lines = fantasy(0);
    // A second island, with a gap in its coast that is too wide to bridge.
    let broken = vec2(0.2, 0.45);
    lines.push(black(ring(broken, 0.09)[..68].iter().copied()));
    // A corner that is ruled off for a legend.
    lines.push(black([vec2(0.04, 0.85), vec2(0.25, 0.85), vec2(0.25, 0.96)]));
    let node = sketch(&saved(&folder, "m.png", &inked(&lines, 900, 2.5)), "map");
    let (branch, letter) = (FORK.midpoint(SOURCES[0]), vec2(0.56, 0.85));
    let graph = corrected(
        &node,
        &[
            ("ridge", branch),
            ("nothing", vec2(0.64, 0.178)),
            ("nothing", ISLAND + Vec2::X * 0.07),
            ("coast", broken + Vec2::Y * 0.09),
            ("river", letter),
            ("sea", vec2(0.15, 0.9)),
        ],
    );
    let [land, ridges, rivers] = ["it", "it.ridges", "it.rivers"].map(|output| evaluate(&graph, output));
    assert!(greatest_near(&ridges, branch) > 0.9 && greatest_near(&ridges, vec2(0.64, 0.18)) == 0.0);
    assert!(at(&land, ISLAND) < 0.0 && at(&land, broken) > 0.0 && at(&land, vec2(0.1, 0.9)) < 0.0);
    assert!(at(&land, vec2(0.2, 0.3)) < 0.0 && at(&land, FORK) > 0.0);
    assert!(greatest_near(&rivers, letter) > 0.9);
    assert!(at(&evaluate(&world(node), "it"), broken) < 0.0);
}
