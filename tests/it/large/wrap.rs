//! Worlds that repeat.

use cuesta::{Node, Wrap};

use super::*;

/// The map with its seams moved to the middle.
fn rolled(map: &Map) -> Map {
    let [across, down] = [map.width - 1, map.height - 1];
    Map::from_fn(across, down, |x, y| map.at((x + across / 2) % across, (y + down / 2) % down))
}

/// Checks that the map's last column equals its first, and that it curves no more across the seam than elsewhere.
#[track_caller]
fn assert_seamless(map: &Map, name: &str) {
    assert!((0..map.height).all(|y| map.at(0, y).to_bits() == map.at(map.width - 1, y).to_bits()), "{name}");
    let (rolled, seam) = (rolled(map), (map.width - 1).div_ceil(2));
    let elsewhere =
        (1..rolled.width - 1).filter(|x| x.abs_diff(seam) > 1).map(|x| mean_curvature(&rolled, [x].into_iter()));
    let (across, elsewhere) = (mean_curvature(&rolled, seam - 1..seam + 2), elsewhere.fold(0.0, f32::max));
    assert!(across <= 1.1 * elsewhere, "{name}: {across} against {elsewhere}");
}

fn chain() -> Graph {
    let nodes = [
        ("noise", Node::new("noise").param("height", 900).param("wavelength", 1500).param("fractal", "ridged")),
        ("tilted", Node::new("formula").input("a", "noise").param("expression", "a + 0.02 * x")),
        ("warp", Node::new("warp").input("field", "tilted")),
        ("blur", Node::new("blur").input("field", "warp").param("radius", 2000)),
        ("slope", Node::new("slope_mask").input("height", "warp")),
        ("thermal", Node::new("thermal").input("height", "warp").param("reach", 600)),
        ("erode", Node::new("erode").input("height", "thermal").param("feature_size", 2500)),
        ("droplets", Node::new("droplets").input("height", "erode").param("steps", 9)),
        ("rivers", Node::new("rivers").input("height", "droplets")),
    ];
    graph([4000.0, 2900.0], 65, nodes)
}

#[test]
fn slow_land_repeats_through_noise_filters_and_erosion() {
    let mut graph = chain();
    graph.world_mut().wrap = Wrap::Both;
    for name in ["noise", "tilted", "warp", "blur", "slope", "thermal", "erode", "droplets", "rivers"] {
        let map = evaluate(&graph, name);
        assert_seamless(&map, name);
        assert_seamless(&transposed(&map), name);
    }
    let windows = [("blur", [60, 0], [5, 3]), ("slope", [0, 44], [2, 3]), ("rivers", [62, 20], [3, 27])];
    let wholes = windows.map(|(name, ..)| evaluate(&graph, name));
    for ((name, origin, size), whole) in windows.into_iter().zip(wholes) {
        let window = evaluate_uncached(&graph, name, graph.world().grid(65).window(origin, size));
        assert_eq!(window.bits(), whole.window(origin, size).bits(), "{name}");
    }

    graph.world_mut().wrap = Wrap::EastWest;
    let noise = evaluate(&graph, "noise");
    assert_seamless(&noise, "east to west");
    assert!((0..noise.width).map(|x| (noise.at(x, 0) - noise.at(x, noise.height - 1)).abs()).sum::<f32>() > 2000.0);
}

#[test]
fn a_stroke_is_the_same_wherever_it_lies_and_goes_round_the_seam() {
    let dab = |east: i32| {
        let strokes = format!(r#"[{{"tool": "raise", "radius": 700, "points": [({east}, 0)]}}]"#);
        let mut graph = graph([6400.0; 2], 65, [("it", Node::new("sculpt").param("strokes", list(&strokes)))]);
        graph.world_mut().wrap = Wrap::EastWest;
        evaluate(&graph, "it")
    };
    let middle = dab(0);
    for columns in [-30, -22, 31] {
        let moved = Map::from_fn(65, 65, |x, y| middle.at((x as i32 - columns).rem_euclid(64) as usize, y));
        assert!(middle.max() > 50.0 && dab(100 * columns).greatest_difference(&moved) < 0.01, "{columns}");
    }
}

#[test]
fn an_engines_normals_go_round_the_seam() {
    let folder = folder();
    let nodes =
        [LAND, r#""unity": (kind: "export_unity", inputs: {"height": "land"}, params: {"path": "unity"}),"#].concat();
    write(&folder, "g.ron", graph_text(&nodes).replace("33", r#"33, wrap: "both""#));
    cuesta(&folder, "build g.ron", 0);
    let normals = Picture::read(&folder.path().join("out/unity/normals.png"));
    assert!((0..33).all(|at| normals.at(0, at) == normals.at(32, at) && normals.at(at, 0) == normals.at(at, 32)));
}

#[test]
fn noise_is_as_rough_at_the_seam_as_elsewhere() {
    let mut graph = graph([2560.0; 2], 257, [("it", Node::new("noise").param("wavelength", 80).param("octaves", 1))]);
    graph.world_mut().wrap = Wrap::EastWest;
    let mut sums = [0.0; 2];
    for seed in 0..12 {
        graph.world_mut().seed = seed;
        let map = evaluate(&graph, "it");
        let middle = map.mean() as f32;
        let spread = |width| Map::from_fn(width, 257, |x, y| map.at(x, y) - middle).rms();
        sums = [sums[0] + spread(1), sums[1] + spread(257)];
    }
    // A plain cross-fade would leave 0.71 of it.
    assert!((sums[0] / sums[1] - 1.0).abs() < 0.1, "{sums:?}");
}

#[test]
fn a_world_that_wraps_is_the_same_in_tiles_and_with_many_blocks() {
    let folder = folder();
    let text = small_blocks(&[LAND, SLID, &export("m", "steep", "m.r32")].concat());
    write(&folder, "g.ron", text.replace("block: 32", r#"wrap: "both", block: 32"#));
    cuesta(&folder, "build g.ron", 0);
    cuesta(&folder, "build g.ron --tiles 3x2 --no-cache", 0);
    let whole = contents(&folder, "out/m.r32");
    assert!(super::tiles::joined(&folder, "out/m.r32", 4) == whole);
    assert_seamless(&Map { width: 97, height: 73, values: floats(&whole) }, "in blocks");
}
