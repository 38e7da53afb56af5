//! `erode`: it drains, balances, and keeps its shape across resolutions.
//!
//! Most tests ask for features as large as the world, which makes the pyramid start and end small.

mod forms;

use cuesta::{Graph, Node};

use crate::realism::measures::{self, ponded};
use crate::support::*;

const WORLD_M: f64 = 4000.0;

fn erode() -> Node {
    Node::new("erode").input("height", "land").param("feature_size", WORLD_M * 10.0 / 16.0)
}

fn hills() -> Node {
    Node::new("noise").param("height", 800).param("wavelength", 1500)
}

fn eroding(resolution: u32, node: Node) -> Graph {
    graph([WORLD_M; 2], resolution, [("land", hills()), ("it", node)])
}

fn relief(map: &Map) -> f32 {
    map.max() - map.min()
}

/// The fine map's samples at the coarse one's places, averaged with their neighbours.
fn halved(fine: &Map) -> Map {
    let mean = |x, y| {
        fine.neighbours(x, y).map(|(nx, ny)| fine.at(nx, ny)).sum::<f32>() / fine.neighbours(x, y).count() as f32
    };
    Map::from_fn(fine.width, fine.height, |x, y| 0.5 * (fine.at(x, y) + mean(x, y))).thinned(2)
}

fn presets() -> Vec<String> {
    let kind = kinds().into_iter().find(|kind| kind["name"] == "erode").unwrap();
    let preset = kind["params"].as_array().unwrap().iter().find(|param| param["name"] == "preset").unwrap();
    preset["choices"].as_array().unwrap().iter().map(|name| name.as_str().unwrap().to_owned()).collect()
}

#[test]
fn at_its_defaults_it_drains_noise_and_keeps_its_heights() {
    let graph = graph([10_000.0; 2], 257, [("land", hills()), ("it", Node::new("erode").input("height", "land"))]);
    let [before, after] = ["land", "it"].map(|output| evaluate(&graph, output));
    assert_balanced("defaults");
    assert!(ponded(&before) > 0.1 && ponded(&after) == 0.0, "{} to {}", ponded(&before), ponded(&after));
    let [summit, mean] =
        [after.max() - before.max(), (after.mean() - before.mean()) as f32].map(|by| by / relief(&before));
    assert!(summit.abs() < 0.03 && (-0.08..0.0).contains(&mean), "{summit} {mean}");
    let (flat, concavity) = (measures::flat_share(&after, 10_000.0 / 256.0), measures::concavity(&after).unwrap());
    assert!(flat < 0.05 && (0.3..0.6).contains(&concavity), "{flat} {concavity}");
    // The border is worn down like the ground inside it.
    let change = after.minus(&before);
    let ring = |inset: usize| {
        let points: Vec<_> = change.points().filter(|&(x, y)| x.min(y).min(256 - x).min(256 - y) == inset).collect();
        points.iter().map(|&(x, y)| change.at(x, y)).sum::<f32>() / points.len() as f32
    };
    assert!((ring(0) - ring(2)).abs() < 8.0 && ring(0) / ring(12) > 0.7, "{} {} {}", ring(0), ring(2), ring(12));
}

#[test]
fn the_preview_is_the_build_for_one_node_and_for_two_in_a_row() {
    for output in ["it", "again"] {
        let made = |resolution| {
            evaluate(
                eroding(resolution, erode())
                    .add("again", erode().input("height", "it").input("soil", "it.soil").param("seed", 1)),
                output,
            )
        };
        let (preview, build) = (made(129), made(257));
        let ran: Vec<_> = with_engine(|engine| {
            engine
                .report()
                .nodes
                .iter()
                .filter(|row| row.status == cuesta::Status::Ran)
                .map(|row| row.resolution)
                .collect()
        });
        assert!(ran.iter().all(|resolution| *resolution == 257), "{ran:?}");
        let drift = halved(&build).minus(&preview).rms() / relief(&build);
        assert!(drift < 0.01, "{output}: {drift}");
    }
}

#[test]
fn it_stays_sane_at_every_slider_end_and_preset() {
    let folder = folder();
    let lands = [
        ("flat", Map::from_fn(33, 33, |_, _| 0.0)),
        ("negative", Map::from_fn(33, 33, |x, y| -3000.0 + 40.0 * (0.3 * x as f32).sin() * (0.4 * y as f32).cos())),
        ("cliff", Map::from_fn(33, 33, |x, y| if x + y / 3 > 20 { 150.0 } else { 0.0 })),
    ];
    let ends = slider_ends("erode")
        .into_iter()
        .filter(|(param, _)| param != "feature_size")
        .map(|(param, end)| (param, cuesta::Value::from(end)));
    let presets = presets().into_iter().map(|preset| ("preset".to_owned(), preset.as_str().into()));
    let settings: Vec<_> = ends.chain(presets).collect();
    for ((param, value), (name, land)) in sweep(18, pairs(&settings, &lands)) {
        let context = format!("{param} = {value} on {name}");
        let after = evaluate(
            &after_import(land, &folder, erode().param("feature_size", 400).param(param, value.clone())),
            "it",
        );
        assert_balanced(&context);
        assert!(after.tallest_spike() < 1.5 * CELL_M, "{context}: a spike of {}", after.tallest_spike());
        let slack = 0.25 * relief(land) + 0.01;
        assert!(
            after.min() >= land.min() - slack && after.max() <= land.max() + slack,
            "{context}: {} to {}",
            after.min(),
            after.max()
        );
    }
}

#[test]
fn hard_beds_leave_no_needle_on_a_cliff() {
    let (folder, cliff) = (folder(), Map::from_fn(33, 33, |x, y| if x + y / 3 > 20 { 150.0 } else { 0.0 }));
    let node = erode().param("feature_size", 400).param("preset", "fold_belt");
    let spike = evaluate(&after_import(&cliff, &folder, node), "it").tallest_spike();
    assert!(spike < 1.5 * CELL_M, "{spike}");
}

#[test]
fn tiny_and_vast_worlds_erode_alike() {
    for (side, height) in [(200.0, 30.0), (500_000.0, 3000.0)] {
        let land = Node::new("noise").param("height", height).param("wavelength", side / 3.0);
        let graph = graph([side; 2], 129, [("land", land), ("it", erode().param("feature_size", side * 10.0 / 32.0))]);
        let [before, after] = ["land", "it"].map(|output| evaluate(&graph, output));
        let worn = after.minus(&before).rms() / relief(&before);
        assert!(ponded(&after) == 0.0 && (0.05..0.35).contains(&worn), "{side} m: {worn}");
    }
}

#[test]
fn masked_ground_is_untouched_and_its_edge_has_no_step() {
    for (resolution, depth) in [(129, 64.0), (quick_or_full(200, 1009), 16.0)] {
        let size = [WORLD_M, WORLD_M * depth / 64.0];
        let mask = Node::new("height_mask").input("height", "ramp").param("range", (0.4, 2)).param("softness", 0);
        let graph = graph(
            size,
            resolution,
            [("land", hills()), ("ramp", Node::new("gradient")), ("mask", mask), ("it", erode().input("mask", "mask"))],
        );
        let [before, mask, after] = ["land", "mask", "it"].map(|output| evaluate(&graph, output));
        assert_balanced("masked");
        let (change, cell_m) = (after.minus(&before), WORLD_M as f32 / (resolution - 1) as f32);
        assert!(change.rms() > 20.0);
        for (x, y) in mask.points().filter(|&(x, y)| mask.at(x, y) == 0.0) {
            assert_eq!(after.at(x, y).to_bits(), before.at(x, y).to_bits());
            assert!(change.at(x - 1, y).abs() < 0.8 * cell_m, "a step of {} m at {resolution}", change.at(x - 1, y));
        }
    }
}

#[test]
fn slow_an_uplift_map_alone_grows_a_range_of_about_the_height_asked_for() {
    let dome = Node::new("gradient").param("shape", "radial").param("start", 3);
    let range =
        Node::new("erode").input("uplift", "dome").param("uplift", 600).param("feature_size", WORLD_M * 10.0 / 32.0);
    let range = evaluate(&graph([WORLD_M; 2], 129, [("dome", dome), ("it", range)]), "it");
    assert_balanced("uplift");
    assert!(ponded(&range) < 0.01 && (400.0..900.0).contains(&range.max()), "{}", range.max());
    let middle = Map::from_fn(50, 50, |x, y| range.at(x + 40, y + 40));
    assert!(relief(&middle) > 0.3 * range.max(), "where uplift is even, rivers still cut valleys");
}

#[test]
fn slow_hardness_rain_and_strength_set_how_much_is_worn() {
    let worn = |node: Node| {
        let mut graph = eroding(65, node.param("talus_angle", 60));
        evaluate(
            graph
                .add("one", Node::new("constant").param("value", 1))
                .add("dry", Node::new("constant").param("value", 0.1)),
            "it.wear",
        )
        .mean()
    };
    // Summits are held, so the first level must be fine enough to have room for valleys between them.
    let finer = || erode().param("feature_size", WORLD_M * 10.0 / 64.0);
    let [drained, stronger] = [1, 2].map(|strength| worn(finer().param("strength", strength)));
    assert!(stronger > 1.2 * drained, "{stronger} {drained}");
    let erode = || erode().param("drain", false);
    let usual = worn(erode());
    assert_eq!(worn(erode().param("strength", 0)), 0.0);
    assert!(worn(erode().input("hardness", "one")) < 0.1 * usual);
    assert!(worn(erode().input("rain", "dry")) < 0.7 * usual);
    assert!(worn(erode().param("keep", 1)) < worn(erode().param("keep", 0)));
}

#[test]
fn with_keep_at_zero_the_summits_wear_down() {
    let graph = eroding(65, erode().param("keep", 0));
    let [before, after] = ["land", "it"].map(|output| evaluate(&graph, output));
    let [summit, mean] =
        [before.max() - after.max(), (before.mean() - after.mean()) as f32].map(|by| by / relief(&before));
    assert!(summit > 0.08 && mean > 0.08, "{summit} {mean}");
}

#[test]
fn the_coast_and_the_sea_floor_stay_where_they_are() {
    let mut graph = eroding(129, erode());
    graph.world_mut().sea_level = Some(330.0);
    let [before, after] = ["land", "it"].map(|output| evaluate(&graph, output));
    let flipped = before.points().filter(|&(x, y)| (before.at(x, y) > 330.0) != (after.at(x, y) > 330.0)).count();
    assert!(flipped < before.values.len() / 200, "{flipped}");
    let deep: Vec<_> = before.points().filter(|&(x, y)| before.at(x, y) < 200.0).collect();
    assert!(deep.len() > 100 && deep.iter().all(|&(x, y)| (after.at(x, y) - before.at(x, y)).abs() < 0.01));
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn a_real_tile_enlarged_four_times_shrinks_back_to_itself() {
    let tile = evaluate(&graph([12_000.0; 2], 1201, [("in", import(&sample("real/N44W072.hgt")))]), "in");
    let cells = quick_or_full(64, 128);
    let (folder, crop) = (folder(), tile.window([760, 800], [cells + 1; 2]));
    let detail = Node::new("erode").input("height", "land").param("preset", "detail_only");
    let nodes = [("land", crop.import(&folder, "land")), ("it", detail)];
    let enlarged = evaluate(&graph([10_000.0 * f64::from(cells) / 128.0; 2], 4 * cells + 1, nodes), "it");
    assert!(halved(&halved(&enlarged)).minus(&crop).rms() < 0.005 * relief(&crop));
}

#[test]
fn detail_only_adds_gullies_and_leaves_a_lake_level() {
    let land = evaluate(&graph([WORLD_M; 2], 65, [("land", hills())]), "land");
    let (folder, land) = (folder(), Map::from_fn(65, 65, |x, y| land.at(x, y).max(330.0)));
    let detail = Node::new("erode").input("height", "land").param("preset", "detail_only");
    let graph = graph([WORLD_M; 2], 257, [("land", land.import(&folder, "land")), ("it", detail)]);
    let [plain, detailed] = ["land", "it"].map(|output| evaluate(&graph, output));
    let change = detailed.minus(&plain);
    assert!(change.rms() > 0.3 && halved(&halved(&change)).rms() < 0.005 * relief(&land), "{}", change.rms());
    let open_water = |&(x, y): &(usize, usize)| land.neighbours(x, y).all(|(nx, ny)| land.at(nx, ny) == 330.0);
    let lake: Vec<_> = land.inner_points().filter(open_water).collect();
    assert!(lake.len() > 100 && lake.iter().all(|&(x, y)| detailed.at(4 * x, 4 * y) == 330.0));
}
