//! Solvers in blocks, against the same solvers on the whole world.

use cuesta::Node;

use super::*;

const BLOCK: usize = 64;

/// Eroded land of 257², with `node` as `it`: solved whole, and in sixteen blocks.
fn whole_and_in_blocks(node: Node) -> [Graph; 2] {
    let land = Node::new("noise").param("height", 1500).param("wavelength", 4000);
    let valleys = Node::new("erode").input("height", "land").param("feature_size", 5000);
    let whole = graph([8000.0; 2], 257, [("land", land), ("valleys", valleys), ("it", node)]);
    let mut cut = whole.clone();
    (cut.world_mut().block, cut.world_mut().block_margin) = (BLOCK as u32, 24);
    [whole, cut]
}

#[test]
fn slow_blocks_do_not_show_in_erosion_and_rivers_cross_them() {
    let graphs = whole_and_in_blocks(Node::new("flow").input("height", "valleys"));
    let [whole, cut] = graphs.each_ref().map(|graph| evaluate(graph, "valleys"));
    let share = cut.minus(&whole).rms() / (whole.max() - whole.min());
    println!("RMS {:.3}% of the relief", 100.0 * share);
    assert!(share > 0.0 && share < 0.002, "{share}");
    for (whole, cut) in [(transposed(&whole), transposed(&cut)), (whole, cut)] {
        // From each border to the end of its fade.
        for offset in 0..17 {
            let columns = || (1..4).map(|block| block * BLOCK + offset);
            assert!(
                mean_curvature(&cut, columns()) < 1.05 * mean_curvature(&whole, columns()),
                "{offset} past a border"
            );
        }
    }

    // The land that drains across each border, net, is what it is when rivers are traced over all of the same land.
    // The hillslope is scaled up like the feature size. Otherwise the rivers are so gentle that the shallow pits which
    // a cross-fade leaves can turn them round.
    let mut graphs = graphs;
    graphs[1].set("valleys.hillslope", 300).unwrap();
    let folder = folder();
    let traced = graph(
        [8000.0; 2],
        257,
        [
            ("land", evaluate(&graphs[1], "valleys").import(&folder, "land")),
            ("it", Node::new("flow").input("height", "land")),
        ],
    );
    let [expected, found] = [&traced, &graphs[1]].map(|graph| evaluate(graph, "it.area"));
    let large: Vec<_> = expected.inner_points().filter(|&(x, y)| expected.at(x, y) > 2e6).collect();
    let is_matched = |&&(x, y): &&(usize, usize)| {
        found
            .neighbours(x, y)
            .chain([(x, y)])
            .any(|(column, row)| (0.6..1.6).contains(&(found.at(column, row) / expected.at(x, y))))
    };
    let matched = large.iter().filter(is_matched).count();
    println!("{matched} of {} samples of large rivers", large.len());
    assert!(large.len() > 200 && matched as f64 > 0.9 * large.len() as f64, "{matched} of {}", large.len());
}

#[test]
fn every_other_solver_in_blocks_is_close_to_its_whole() {
    let stroke = r#"[{"tool": "raise", "radius": 900, "points": [(-2500, 0), (2500, 300)]}, {"tool": "smooth", "radius": 400, "points": [(0, 0)]}]"#;
    let cases = [
        ("thermal", "height", Node::new("thermal").param("angle", 15).param("reach", 300), "it", 0.002),
        ("sculpt", "height", Node::new("sculpt").param("strokes", list(stroke)), "it", 0.0005),
        ("distance", "field", Node::new("distance").param("level", 1100), "it.signed", 0.005),
        ("lakes", "height", Node::new("lakes"), "it.surface", 0.005),
        ("drain", "height", Node::new("drain"), "it", 0.01),
        ("rivers", "height", Node::new("rivers"), "it", 0.02),
        ("wetness", "height", Node::new("wetness"), "it", 0.1),
    ];
    for (name, input, node, output, most) in sweep(3, cases) {
        let [whole, cut] = whole_and_in_blocks(node.input(input, "land")).map(|mut graph| {
            graph.set("land.octaves", 5).unwrap();
            evaluate(&graph, output)
        });
        let share = cut.minus(&whole).rms() / (whole.max() - whole.min());
        println!("{name}: {share}");
        assert!(share < most, "{name}: {share}");
    }
}

#[test]
fn a_window_of_a_level_in_blocks_equals_that_part_of_the_whole() {
    let graph =
        Graph::parse(&small_blocks(&[LAND, SLID, r#""it": (kind: "rivers", inputs: {"height": "slid"}),"#].concat()))
            .unwrap();
    let whole = evaluate(&graph, "it");
    for (origin, size) in [([30, 31], [9, 5]), ([90, 0], [7, 73]), ([34, 34], [1, 1])] {
        let window = evaluate_uncached(&graph, "it", graph.world().grid(97).window(origin, size));
        assert_eq!(window.bits(), whole.window(origin, size).bits(), "{origin:?}");
    }
}

#[test]
fn sizes_of_blocks_that_cannot_be_are_refused() {
    for (wrong, parts) in [
        ("block: 48", ["power of two", "48"]),
        ("block: 32, block_margin: 17", ["half", "17"]),
        (r#"wrap: "east""#, ["east", "east_west"]),
    ] {
        let text = graph_text(LAND).replace("33", &format!("33, {wrong}"));
        assert_mentions(
            &Graph::parse(&text).and_then(|graph| graph.check()).unwrap_err().to_string(),
            &[&parts[..], &["line 3"]].concat(),
        );
    }
}
