//! Flow routing and the water nodes, against a serial priority flood.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cuesta::{Graph, Node};
use tempfile::TempDir;

use crate::realism::measures::ponded;
use crate::support::*;

type Point = (usize, usize);

/// The height to which each sample floods when water leaves at the border and into the sea.
pub fn priority_flood(land: &Map, sea_level: f32) -> Map {
    let key = |height: f32| {
        Reverse(if height < 0.0 { -i64::from((-height).to_bits()) } else { i64::from(height.abs().to_bits()) })
    };
    let mut filled = land.clone();
    let is_outlet = |&(x, y): &Point| land.on_border(x, y) || land.at(x, y) <= sea_level;
    let mut seen: Vec<bool> = land.points().map(|point| is_outlet(&point)).collect();
    let mut heap: BinaryHeap<_> = land.points().filter(is_outlet).map(|(x, y)| (key(land.at(x, y)), x, y)).collect();
    while let Some((_, x, y)) = heap.pop() {
        for (nx, ny) in land.neighbours(x, y) {
            let index = ny * land.width + nx;
            if !std::mem::replace(&mut seen[index], true) {
                filled.values[index] = land.at(nx, ny).max(filled.at(x, y));
                heap.push((key(filled.values[index]), nx, ny));
            }
        }
    }
    filled
}

/// The sample that a compass bearing leads to, unless it leads off the map.
fn downstream(bearings: &Map, (x, y): Point) -> Option<Point> {
    let (east, north) = bearings.at(x, y).to_radians().sin_cos();
    let next = (x.checked_add_signed(east.round() as isize)?, y.checked_add_signed(-north.round() as isize)?);
    Some(next).filter(|_| !bearings.on_border(x, y))
}

fn rough(width: usize, height: usize) -> Map {
    Map::from_fn(width, height, |x, y| {
        let scrambled = (x as u32 * 7919 + y as u32 * 104_729).wrapping_mul(2_654_435_761);
        (scrambled.rotate_left(13).wrapping_mul(2_246_822_519) >> 20) as f32 / 64.0 - 20.0
            + 30.0 * (x as f32 / 9.0).sin() * (y as f32 / 7.0).cos()
    })
}

/// A walled corridor that winds down to the middle, so that the way out is as long as can be.
fn spiral(side: usize) -> Map {
    let mut map = Map::from_fn(side, side, |_, _| 500.0);
    let (mut x, mut y, mut height) = (0, 1, 400.0);
    let runs =
        [side - 2, side - 3].into_iter().chain((1..=(side - 3) / 2).rev().flat_map(|run| [2 * run, 2 * run - 2]));
    for (run, (dx, dy)) in runs.zip([(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().cycle()) {
        for _ in 0..run {
            map.values[y * side + x] = height;
            (x, y, height) = (x.strict_add_signed(dx), y.strict_add_signed(dy), height - 0.001);
        }
    }
    map
}

fn with_water(land: &Map, folder: &TempDir, node: Node) -> Graph {
    after_import(land, folder, node.input("height", "land"))
}

fn routes_like_a_priority_flood(name: &str, land: &Map) {
    let folder = folder();
    let filled = priority_flood(land, f32::MIN);
    assert!(
        evaluate(&with_water(land, &folder, Node::new("lakes").param("least_size", 0)), "it.surface") == filled,
        "{name}"
    );
    let flow = with_water(land, &folder, Node::new("flow"));
    let [area, bearings] = ["it.area", "it.direction"].map(|output| evaluate(&flow, output));
    // Sum the catchments serially, each sample once all that drain to it are done.
    let index = |(x, y): Point| y * land.width + x;
    let mut waiting = vec![0; land.values.len()];
    land.points().filter_map(|point| downstream(&bearings, point)).for_each(|next| waiting[index(next)] += 1);
    let mut ready: Vec<_> = land.points().filter(|&point| waiting[index(point)] == 0).collect();
    let mut cells = vec![1u32; land.values.len()];
    while let Some(point) = ready.pop() {
        let Some(next) = downstream(&bearings, point) else { continue };
        assert!(filled.values[index(next)] <= filled.values[index(point)], "{name}: water climbs at {point:?}");
        cells[index(next)] += cells[index(point)];
        waiting[index(next)] -= 1;
        ready.extend((waiting[index(next)] == 0).then_some(next));
    }
    assert!(waiting.iter().all(|count| *count == 0), "{name}: water runs in a circle");
    assert!(area.values.iter().map(|area| (area / (CELL_M * CELL_M)).round() as u32).eq(cells), "{name}");
}

#[test]
fn routing_equals_a_priority_flood() {
    let rings = |x: usize, y: usize| (x as f32 - 40.0).hypot(y as f32 - 38.0);
    let lands = [
        ("rough", rough(120, 77)),
        ("flat", Map::from_fn(90, 90, |_, _| 0.0)),
        ("terraces", Map::from_fn(120, 77, |x, y| ((x * y % 7) as f32 + rings(x, y)).div_euclid(6.0))),
        ("nested bowls", Map::from_fn(81, 81, |x, y| rings(x, y) + 9.0 * rings(x, y).sin() + 0.05 * x as f32)),
        (
            "egg box",
            Map::from_fn(64, 64, |x, y| ((x % 2 + y % 2) * (1 + (x ^ y).trailing_zeros() as usize % 8)) as f32),
        ),
        ("spiral", spiral(401)),
        ("two rows", rough(30, 2)),
    ];
    assert!(ponded(&spiral(401)) > 0.45, "the spiral is one long hollow");
    lands.iter().for_each(|(name, land)| routes_like_a_priority_flood(name, land));
}

/// From about 1,440 samples a side, catchments take a second round of jumps from tile to tile.
#[test]
fn slow_routing_equals_a_priority_flood_on_a_large_grid() {
    routes_like_a_priority_flood("large", &rough(1601, 1501));
}

#[test]
fn infinite_heights_are_routed_and_then_reported() {
    let (folder, land) = (folder(), Map::from_fn(90, 70, |x, y| (x + y) as f32 * 3.0));
    for kind in ["flow", "lakes", "drain"] {
        let mut graph = with_water(&land, &folder, Node::new(kind));
        graph.add("huge", Node::new("formula").param("expression", "exp(a)").input("a", "land"));
        graph.add("it", Node::new(kind).input("height", "huge"));
        let message = with_engine(|engine| engine.evaluate(&graph, "it")).unwrap_err().to_string();
        assert_mentions(&message, &["\"huge\"", "not finite"]);
    }
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn routing_equals_a_priority_flood_on_real_tiles() {
    for name in ["real/N44W072.hgt", "real/N55W003.hgt.zip"] {
        let tile = evaluate(&graph([12_000.0; 2], 1201, [("in", import(&sample(name)))]), "in");
        routes_like_a_priority_flood(name, &quick_or_full(tile.window([450, 450], [257, 257]), tile));
    }
}

#[test]
fn water_leaves_into_the_sea() {
    let (folder, land) = (folder(), rough(60, 60));
    let mut graph = with_water(&land, &folder, Node::new("lakes").param("least_size", 0));
    graph.world_mut().sea_level = Some(-25.0);
    assert_ne!(priority_flood(&land, -25.0), priority_flood(&land, f32::MIN));
    assert_eq!(evaluate(&graph, "it.surface"), priority_flood(&land, -25.0));
}

#[test]
fn lakes_below_the_least_size_are_left_out() {
    let hollow = |x: usize, y: usize| {
        ((3..7).contains(&x) && (3..7).contains(&y)) || ((10..13).contains(&x) && (3..8).contains(&y))
    };
    let (folder, land) = (folder(), Map::from_fn(20, 12, |x, y| if hollow(x, y) { 6.0 } else { 10.0 }));
    let graph = with_water(&land, &folder, Node::new("lakes").param("least_size", 39.5));
    assert_eq!(evaluate(&graph, "it.mask"), Map::from_fn(20, 12, |x, y| f32::from(hollow(x, y) && x < 8)));
    assert_eq!(evaluate(&graph, "it.depth").max(), 4.0);
}

#[test]
fn drain_fills_or_breaches_every_hollow() {
    let (folder, land) = (folder(), rough(80, 60));
    let drained = |node: Node| evaluate(&with_water(&land, &folder, node), "it");
    assert_eq!(drained(Node::new("drain").param("mode", "fill")), priority_flood(&land, f32::MIN));
    let breached = drained(Node::new("drain"));
    assert!(priority_flood(&breached, f32::MIN) == breached && breached.minus(&land).max() == 0.0);
    let limited = drained(Node::new("drain").param("greatest_cut", 5));
    assert!(ponded(&limited) == 0.0 && limited.minus(&land).max() > 0.0 && limited.mean() > breached.mean());
}

#[test]
fn a_mountain_keeps_its_height_under_rivers() {
    let peak = Node::new("mountain").param("height", 900).param("radius", 1000).param("valley_size", 4000);
    let graph = graph([4000.0; 2], 129, [("peak", peak), ("it", Node::new("rivers").input("height", "peak"))]);
    let [before, after] = ["peak", "it"].map(|output| evaluate(&graph, output).max());
    assert!(before > 850.0 && after == before, "{before} {after}");
}

#[test]
fn the_sea_knows_its_depth_and_the_distance_to_its_shore() {
    let inland = |x: usize, y: usize| (30.3 - (x as f32 - 50.0).hypot(y as f32 - 44.0)) * CELL_M;
    let (folder, land) = (folder(), Map::from_fn(101, 91, |x, y| 5.0 + 0.04 * inland(x, y)));
    let graph = with_water(&land, &folder, Node::new("sea").param("sea_level", 5));
    let [depth, shore, beach, mask] = ["it", "it.shore", "it.beach", "it.mask"].map(|output| evaluate(&graph, output));
    assert!(depth.greatest_difference(&Map::from_fn(101, 91, |x, y| (-0.04 * inland(x, y)).max(0.0))) < 1e-4);
    assert!(shore.greatest_difference(&Map::from_fn(101, 91, inland)) < 0.6 * CELL_M);
    assert_eq!(
        [beach.at(50, 44), beach.at(78, 44), beach.at(99, 44), mask.at(78, 44), mask.at(83, 44)],
        [0.0, 1.0, 0.0, 0.0, 1.0]
    );
}

#[test]
fn wetness_is_the_topographic_index() {
    let (folder, slope) = (folder(), Map::from_fn(81, 81, |x, _| 100.0 - x as f32));
    let wetness = evaluate(&with_water(&slope, &folder, Node::new("wetness")), "it");
    // On a plane of slope 0.1, the catchment for each metre is the distance from the top.
    for x in [10, 60] {
        assert!(
            (wetness.at(x, 40) - ((x as f32 * CELL_M / 0.1).ln() - 4.0) / 8.0).abs() < 0.02,
            "{}",
            wetness.at(x, 40)
        );
    }
}
