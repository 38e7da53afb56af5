//! `droplets` and `thermal`: they balance, stay sane at any setting, and shape land as they should.

use cuesta::{Graph, Node};
use tempfile::TempDir;

use crate::support::*;

/// The land as the node `land`, and `node` after it as `it`.
fn eroding(land: &Map, folder: &TempDir, node: Node) -> Graph {
    after_import(land, folder, node.input("height", "land"))
}

fn hill(side: usize) -> Map {
    let middle = (side / 2) as f32;
    Map::from_fn(side, side, |x, y| {
        let (x, y) = (x as f32 - middle, y as f32 - middle);
        middle * 5.0 * (-(x * x + y * y) / (0.2 * middle * middle)).exp() + 2.0 * (0.7 * x).sin() * (0.9 * y).cos()
    })
}

/// Rain that is not scaled down for the small grid.
fn droplets() -> Node {
    Node::new("droplets").param("cell_size", CELL_M)
}

fn steepest_degrees(map: &Map) -> f32 {
    let slope =
        |(x, y): (usize, usize)| (map.at(x + 1, y) - map.at(x - 1, y)).hypot(map.at(x, y + 1) - map.at(x, y - 1));
    (map.inner_points().map(slope).fold(0.0, f32::max) / (2.0 * CELL_M)).atan().to_degrees()
}

fn stays_sane_at_every_slider_end(node: Node, kind: &str) {
    let folder = folder();
    let lands = [
        ("flat", Map::from_fn(33, 33, |_, _| 0.0)),
        ("negative", Map::from_fn(33, 33, |x, y| -3000.0 - hill(33).at(x, y))),
        ("cliff", Map::from_fn(33, 33, |x, y| if x + y / 3 > 20 { 800.0 } else { 0.0 })),
    ];
    let ends = slider_ends(kind);
    for ((param, end), (name, land)) in sweep(6, pairs(&ends, &lands)) {
        let context = format!("{kind}.{param} = {end} on {name}");
        // Five million drops take a software adapter long, unless each is short-lived.
        let node = if param == "count" { node.clone().param("lifetime", 2) } else { node.clone() };
        let after = evaluate(&eroding(land, &folder, node.param(param, *end)), "it");
        assert_balanced(&context);
        assert!(after.tallest_spike() < CELL_M, "{context}: a spike of {}", after.tallest_spike());
        let slack = 0.1 * (land.max() - land.min());
        assert!(
            after.min() >= land.min() - slack && after.max() <= land.max() + slack,
            "{context}: {} to {}",
            after.min(),
            after.max()
        );
    }
}

#[test]
fn droplets_stay_sane_at_every_slider_end() {
    stays_sane_at_every_slider_end(droplets(), "droplets");
}

#[test]
fn thermal_stays_sane_at_every_slider_end() {
    stays_sane_at_every_slider_end(Node::new("thermal"), "thermal");
}

#[test]
fn the_ledger_agrees_with_the_heights() {
    let (folder, land) = (folder(), hill(65));
    for node in [droplets(), Node::new("thermal").param("angle", 20)] {
        let after = evaluate(&eroding(&land, &folder, node), "it");
        let ledger = with_engine(|engine| engine.report().nodes.last().unwrap().ledger.unwrap());
        let mean_m = |units: i64| units as f64 * ledger.unit_m3 / (65.0 * 65.0 * 100.0);
        assert!(after.greatest_difference(&land) > 3.0);
        assert!((mean_m(ledger.after) - after.mean()).abs() < 1e-3, "{ledger:?}");
        assert!((mean_m(ledger.after + ledger.left) - land.mean()).abs() < 0.1, "{ledger:?}");
        assert_eq!(ledger.added, 0);
    }
}

#[test]
fn a_collapsed_pile_is_round_and_rests_at_its_angle() {
    let tower = Map::from_fn(129, 129, |x, y| if x.abs_diff(64) < 5 && y.abs_diff(64) < 5 { 4000.0 } else { 0.0 });
    let folder = folder();
    let pile = evaluate(&eroding(&tower, &folder, Node::new("thermal").param("angle", 30).param("variation", 0)), "it");
    assert!((steepest_degrees(&pile) - 30.0).abs() < 2.0, "{}", steepest_degrees(&pile));
    // An octagon's radius varies by 8%, and a square's by 41%.
    let on_contour = pile.points().filter(|&(x, y)| (pile.at(x, y) - 40.0).abs() < 10.0);
    let radii: Vec<f32> =
        on_contour.map(|(x, y)| (x as f32 - 64.0).hypot(y as f32 - 64.0) + (pile.at(x, y) - 40.0) / 5.77).collect();
    let radii = Map { width: radii.len(), height: 1, values: radii };
    assert!(radii.width > 200 && radii.max() / radii.min() < 1.02, "{} to {}", radii.min(), radii.max());
    assert!((pile.mean() / tower.mean() - 1.0).abs() < 0.03, "{} from {}", pile.mean(), tower.mean());
}

#[test]
fn thermal_leaves_gentle_ground_alone_and_hard_rock_steeper() {
    let (folder, land) = (folder(), hill(65));
    assert_eq!(evaluate(&eroding(&land, &folder, Node::new("thermal").param("angle", 70)), "it").bits(), land.bits());
    let mut graph = eroding(&land, &folder, Node::new("thermal").param("angle", 20));
    assert!(steepest_degrees(&evaluate(&graph, "it")) < 23.0);
    graph.add("hard", Node::new("constant").param("value", 1));
    graph.add("it", Node::new("thermal").param("angle", 20).input("height", "land").input("hardness", "hard"));
    assert_eq!(evaluate(&graph, "it"), land);
    // Soil on that hard rock still slides, and no more than there is of it.
    graph.add(
        "it",
        Node::new("thermal").param("angle", 20).input("height", "land").input("hardness", "hard").input("soil", "hard"),
    );
    let change = evaluate(&graph, "it").minus(&land);
    assert!((change.min() + 1.0).abs() < 0.05 && change.max() > 1.0, "{} to {}", change.min(), change.max());
}

#[test]
fn thermal_keeps_its_shape_from_preview_to_build() {
    let land = Node::new("noise").param("height", 2000).param("wavelength", 1500);
    let made = |resolution| {
        evaluate(
            &graph(
                [4000.0; 2],
                resolution,
                [("land", land.clone()), ("it", Node::new("thermal").input("height", "land"))],
            ),
            "it",
        )
    };
    let preview = made(65);
    let build = made(129);
    assert!(with_engine(|engine| engine
        .report()
        .nodes
        .iter()
        .all(|row| (row.status == cuesta::Status::Ran) == (row.resolution == 129))));
    assert!(build.thinned(2).minus(&preview).rms() < 0.01 * (build.max() - build.min()));
}

#[test]
fn a_cliff_settles_without_spikes_between_levels_too() {
    let cliff = Node::new("height_mask").input("height", "ramp").param("range", (0.437, 9)).param("softness", 0);
    let nodes = [
        ("ramp", Node::new("gradient").param("direction", 70)),
        ("step", cliff),
        ("land", Node::new("remap").input("field", "step").param("to_range", (0, 300))),
        ("it", Node::new("thermal").input("height", "land")),
    ];
    let after = evaluate(&graph([990.0; 2], 100, nodes), "it");
    assert!(
        after.tallest_spike() < 3.0 && steepest_degrees(&after) < 42.0,
        "{} {}",
        after.tallest_spike(),
        steepest_degrees(&after)
    );
}

#[test]
fn droplets_move_ground_downhill_and_their_maps_say_where() {
    let (folder, land) = (folder(), hill(65));
    let graph = eroding(&land, &folder, droplets());
    let [after, wear, deposits, soil, paths] =
        ["it", "it.wear", "it.deposits", "it.soil", "it.paths"].map(|output| evaluate(&graph, output));
    assert!(after.minus(&land).greatest_difference(&deposits.minus(&wear)) < 1e-3);
    assert!(soil.minus(&deposits).min() > -1e-3);
    let mean_height =
        |weights: &Map| Map::from_fn(65, 65, |x, y| weights.at(x, y) * land.at(x, y)).mean() / weights.mean();
    assert!(mean_height(&wear) > 2.0 * mean_height(&deposits));
    assert!(paths.at(32, 32) < 0.1 && paths.max() > 0.25 && paths.max() < 1.0, "0.25 is an even slope");
}

#[test]
fn droplets_heed_count_rain_and_hardness() {
    let (folder, land) = (folder(), hill(65));
    let made = |node: Node| {
        let mut graph = eroding(&land, &folder, node);
        graph.add("east", Map::from_fn(65, 65, |x, _| f32::from(x > 40)).import(&folder, "east"));
        graph.add("all", Node::new("constant").param("value", 1));
        evaluate(&graph, "it").minus(&land)
    };
    assert_eq!(made(droplets().param("count", 0)).rms(), 0.0);
    assert_eq!(made(droplets().input("hardness", "all")).rms(), 0.0);
    assert!(made(droplets().param("count", 20_000)).rms() > 3.0 * made(droplets().param("count", 2000)).rms());
    let eastern = made(droplets().input("rain", "east"));
    assert!(eastern.rms() > 0.1 && (0..65).all(|y| eastern.at(20, y) == 0.0));
}

#[test]
fn droplets_run_on_one_level_whatever_the_resolution() {
    let nodes = || {
        [
            ("land", Node::new("noise").param("wavelength", 900)),
            ("it", Node::new("droplets").input("height", "land").param("cell_size", 60)),
        ]
    };
    let [own, finer] = [33, 129].map(|resolution| evaluate(&graph([2000.0; 2], resolution, nodes()), "it.wear"));
    assert!(own.max() > 1.0);
    assert_eq!(finer.thinned(4), own);
    let levels: Vec<_> = with_engine(|engine| {
        engine.report().nodes.iter().filter(|row| row.ledger.is_some()).map(|row| row.resolution).collect()
    });
    assert_eq!(levels, [33]);
}

#[test]
fn masked_simulations_balance_and_build_no_wall() {
    let (folder, land) = (folder(), hill(65));
    for node in [droplets(), Node::new("thermal").param("angle", 25)] {
        let mut graph = eroding(&land, &folder, node.input("mask", "mask"));
        graph.add("mask", Map::from_fn(65, 65, |x, _| f32::from(x < 52)).import(&folder, "mask"));
        let change = evaluate(&graph, "it").minus(&land);
        assert_balanced("masked");
        assert!(
            (0..65).all(|y| change.at(51, y) < 0.6 * CELL_M),
            "{:?}",
            (0..65).map(|y| change.at(51, y)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_simulation_much_coarser_than_its_import_warns() {
    let folder = folder();
    let warnings = |cell_m: i32| {
        evaluate(&eroding(&hill(65), &folder, droplets().param("cell_size", cell_m)), "it");
        with_engine(|engine| engine.report().warnings.join("\n"))
    };
    assert_mentions(&warnings(40), &["node \"it\"", "40.0 m", "10.0 m", "cell_size"]);
    assert_eq!(warnings(20), "");
}
