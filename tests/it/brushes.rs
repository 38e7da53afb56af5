//! Strokes, beds, sites and stamps, and the nodes that work on masks.

use cuesta::{Cache, EngineOptions, Graph, Node};

use crate::support::*;

/// `node`, as `it`, after a plane that rises by `rise` metres over a kilometre to the east, on 10 m cells.
fn on_ramp(rise: f64, node: Node) -> Graph {
    let ramp = Node::new("gradient").param("start", 0).param("end", rise);
    graph([1000.0; 2], 101, [("land", ramp), ("it", node.input("height", "land"))])
}

fn brush(kind: &str, strokes: &str) -> Node {
    Node::new(kind).param("strokes", list(&format!("[{strokes}]")))
}

fn change(graph: &Graph) -> Map {
    evaluate(graph, "it").minus(&evaluate(graph, "land"))
}

#[test]
fn each_tool_does_its_work_within_its_radius() {
    let stroke = |tool: &str, more: &str| {
        format!(r#"{{"tool": "{tool}", "radius": 100, "points": [(-200, 200), (200, 200)], {more}}}"#)
    };
    let raised = change(&on_ramp(500.0, brush("sculpt", &stroke("raise", r#""strength": 0.5"#))));
    assert_eq!(
        [(50, 30), (50, 35), (50, 40), (81, 30)].map(|(x, y)| (raised.at(x, y) * 10.0).round()),
        [250.0, 125.0, 0.0, 0.0]
    );
    let lowered = change(&on_ramp(500.0, brush("sculpt", &stroke("lower", r#""strength": 0.5"#))));
    assert!(lowered.points().all(|(x, y)| (lowered.at(x, y) + raised.at(x, y)).abs() < 1e-3));
    let level = evaluate(
        &on_ramp(500.0, brush("sculpt", &stroke("flatten", r#""strength": 1, "falloff": 0.2, "level": 77"#))),
        "it",
    );
    assert!((30..=70).all(|x| (level.at(x, 36) - 77.0).abs() < 1e-3));

    let strokes = [
        stroke("paint", r#""strength": 0.8, "falloff": 0"#),
        r#"{"tool": "erase", "radius": 50, "strength": 0.5, "points": [(0, 200)]}"#.into(),
    ];
    let mask = evaluate(&on_ramp(500.0, brush("paint", &strokes.join(","))), "it");
    assert_eq!([(35, 38), (50, 30), (50, 41)].map(|(x, y)| mask.at(x, y)), [0.8, 0.4, 0.0]);

    let mut graph = on_ramp(500.0, brush("sculpt", &stroke("smooth", r#""strength": 1, "falloff": 0"#)));
    assert!(change(&graph).rms() < 1e-3, "a plane is smooth already");
    let [rough, smooth] =
        ["land", "it"].map(|output| evaluate(graph.add("land", Node::new("noise").param("wavelength", 50)), output));
    let roughness = |map: &Map| (30..70).map(|x| (map.at(x + 1, 30) - map.at(x, 30)).abs()).sum::<f32>();
    assert!(roughness(&smooth) < 0.25 * roughness(&rough));

    let mut graph = on_ramp(
        0.0,
        brush("sculpt", r#"{"tool": "stamp", "radius": 250, "strength": 1, "falloff": 0, "points": [(100, 0)]}"#)
            .input("stamp", "shape"),
    );
    let stamped = evaluate(graph.add("shape", Node::new("gradient").param("start", 0).param("end", 100)), "it");
    assert_eq!([45, 60, 75, 90].map(|x| stamped.at(x, 50).round()), [20.0, 50.0, 80.0, 0.0]);
}

const GULLIES: &str = r#"{"tool": "erode", "radius": 300, "strength": 1, "points": [(0, 0), (0, 60), (0, 0)]}"#;

#[test]
fn the_erosion_brush_cuts_gullies_down_the_slope_under_it_at_any_resolution() {
    let mut graph = on_ramp(500.0, brush("sculpt", GULLIES));
    graph.world_mut().resolution = 129;
    let cut = change(&graph);
    assert!(cut.min() < -10.0 && cut.mean() < 0.0);
    assert!(cut.points().all(|(x, y)| (x as f32 - 64.0).hypot(y as f32 - 60.0) < 44.0 || cut.at(x, y) == 0.0));
    let variation = |dx: usize, dy: usize| {
        cut.inner_points().map(|(x, y)| (cut.at(x + dx, y + dy) - cut.at(x, y)).abs()).sum::<f32>()
    };
    assert!(variation(0, 1) > 2.0 * variation(1, 0));
    graph.world_mut().resolution = 513;
    assert!(
        change(&graph).thinned(4).minus(&cut).rms() < 0.2 * cut.rms(),
        "{}",
        change(&graph).thinned(4).minus(&cut).rms() / cut.rms()
    );
    assert!(change(&on_ramp(0.0, brush("sculpt", GULLIES))).rms() < 0.1 * cut.rms(), "level ground hardly erodes");
}

#[test]
fn a_new_stroke_replays_no_old_one_and_gives_the_same_bits_as_a_cold_build() {
    let tools = ["raise", "smooth", "lower", "stamp", "flatten"];
    let stroke = |number: usize| {
        format!(
            r#"{{"tool": "{}", "radius": 200, "points": [({}, -50), (0, {})]}}"#,
            tools[number % 5],
            number as i32 % 700 - 350,
            number * 7 % 400
        )
    };
    let with = |count: usize, last: &str| {
        on_ramp(500.0, brush("sculpt", &((0..count).map(|number| stroke(number) + ",").collect::<String>() + last)))
    };
    let (mut warm, mut cold) =
        (new_engine(EngineOptions::default()), new_engine(EngineOptions::default().cache(Cache::Off)));
    let gpu_ms = |engine: &cuesta::Engine| engine.report().nodes.iter().map(|row| row.gpu_ms).sum::<f64>();
    // Some drivers compile a shader within its first dispatch.
    read(&mut warm, &with(0, GULLIES), "it");
    read(&mut warm, &with(600, &stroke(600)), "it");
    let replay_ms = gpu_ms(&warm);
    let growing =
        [stroke(601), stroke(601).replace("]}", ", (90, 90)]}"), GULLIES.replace(", (0, 0)]", "]"), GULLIES.to_owned()];
    for last in &growing {
        read(&mut warm, &with(601, last), "it");
        assert!(gpu_ms(&warm) < 0.2 * replay_ms, "{} against {replay_ms}", gpu_ms(&warm));
    }
    for graph in [with(601, GULLIES), with(530, &stroke(3))] {
        assert_eq!(read(&mut warm, &graph, "it").bits(), read(&mut cold, &graph, "it").bits());
    }
}

#[test]
fn faulty_strokes_are_named() {
    for (strokes, message) in [
        (r#"{"tool": "paint", "radius": 5, "points": [(0, 0)]}"#, "stroke 1: unknown tool \"paint\""),
        (r#"{"tool": "raise", "radius": 0, "points": [(0, 0)]}"#, "`radius` must be"),
        (r#"{"tool": "raise", "radius": 5, "points": []}"#, "`points` must be"),
        (r#"{"tool": "raise", "raduis": 5}"#, "did you mean \"radius\""),
    ] {
        assert_mentions(
            &on_ramp(0.0, brush("sculpt", strokes)).check().unwrap_err().to_string(),
            &["parameter \"strokes\"", message],
        );
    }
}

#[test]
fn a_road_keeps_to_its_grade_and_a_river_only_cuts_and_descends() {
    let route = || {
        Node::new("carve")
            .param("curves", list(r#"[{"points": [(-450, 0), (450, 0)]}]"#))
            .param("grade", 5)
            .param("reach", 300)
    };
    let mut graph = on_ramp(0.0, route());
    graph.add("land", Node::new("noise").param("height", 160).param("wavelength", 350).param("octaves", 3));
    let [land, road, bed] = ["land", "it", "it.bed"].map(|output| evaluate(&graph, output));
    let grades = |map: &Map| (6..94).map(|x| (map.at(x + 1, 50) - map.at(x, 50)) / 10.0).collect::<Vec<_>>();
    assert!(
        grades(&land).iter().any(|grade| grade.abs() > 0.2) && grades(&road).iter().all(|grade| grade.abs() < 0.0505)
    );
    assert!(
        (6..94).all(|x| (road.at(x, 49) - road.at(x, 51)).abs() < 0.01 && bed.at(x, 51) == 1.0 && bed.at(x, 53) == 0.0)
    );
    assert!(
        road.minus(&land).max() > 3.0
            && road.minus(&land).min() < -3.0
            && (0..101).all(|x| road.at(x, 10) == land.at(x, 10))
    );

    let river =
        evaluate(graph.add("it", route().input("height", "land").param("mode", "river").param("depth", 4)), "it");
    let sign = (land.at(5, 50) - land.at(95, 50)).signum();
    assert!(
        river.minus(&land).max() == 0.0 && grades(&river).iter().all(|grade| (-0.0505..0.0).contains(&(grade * sign))),
        "{:?}",
        grades(&river)
    );
}

#[test]
fn a_site_is_level_with_banks_at_their_angle() {
    let site = Node::new("flatten")
        .param("centre", (100, 0))
        .param("size", 200)
        .param("aspect", 2)
        .param("shape", "square")
        .param("bank_angle", 45);
    let land = evaluate(&on_ramp(300.0, site.clone()), "it");
    assert_eq!(
        [(51, 31), (69, 69), (72, 50), (90, 50)].map(|(x, y)| land.at(x, y).round()),
        [180.0, 180.0, 200.0, 270.0]
    );
    let turned = evaluate(&on_ramp(300.0, site.param("angle", 90).param("level", 150)), "it");
    assert_eq!([(41, 41), (79, 59)].map(|(x, y)| turned.at(x, y)), [150.0; 2]);
}

#[test]
fn a_stamp_is_moved_turned_scaled_and_blended() {
    let stamp = Node::new("stamp")
        .input("stamp", "land")
        .param("centre", (200, 200))
        .param("size", 400)
        .param("fade", 0)
        .param("shape", "square");
    // The ramp, shrunk to 0.4 and turned to rise to the south.
    let added = change(&on_ramp(500.0, stamp.clone().param("angle", 90)));
    assert_eq!(
        [(70, 15), (60, 30), (70, 45), (70, 55)].map(|(x, y)| added.at(x, y).round()),
        [25.0, 100.0, 175.0, 0.0]
    );
    let replaced = evaluate(&on_ramp(500.0, stamp.param("blend", "replace").param("gain", 1).param("lift", 10)), "it");
    assert_eq!(replaced.at(60, 30).round(), 135.0);
}

#[test]
fn distances_and_grown_masks_are_those_of_a_circle() {
    let cone = Node::new("gradient").param("shape", "radial").param("length", 400);
    let nodes = [
        ("cone", cone),
        ("far", Node::new("distance").input("field", "cone").param("reach", 100)),
        ("shrunk", Node::new("grow_shrink").input("field", "cone").param("amount", -80)),
        ("top", Node::new("threshold").input("field", "cone").param("level", 0.7)),
    ];
    let graph = graph([1000.0; 2], 101, nodes);
    let [signed, outside, near, shrunk, top] =
        ["far.signed", "far", "far.near", "shrunk", "top"].map(|output| evaluate(&graph, output));
    for (x, y) in signed.points() {
        let exact = 10.0 * (x as f32 - 50.0).hypot(y as f32 - 50.0) - 200.0;
        // A sample beside the edge finds it where it crosses the lines to its four neighbours. If only one line is
        // crossed, the distance is measured along that line, although a slanting edge is nearer. The worst case here is
        // 12 columns and 15 rows from the centre, which is 7.91 m from the edge and gets 10 m.
        let tolerance_m = if exact.abs() < CELL_M { 2.2 } else { 2.0 };
        assert!((signed.at(x, y) - exact).abs() < tolerance_m && (outside.at(x, y) - exact.max(0.0)).abs() < 2.0);
        assert!((near.at(x, y) - (1.0 - exact / 100.0).clamp(0.0, 1.0)).abs() < 0.02);
        assert!((exact + 80.0).abs() < 7.0 || [shrunk.at(x, y), top.at(x, y)] == [f32::from(exact < -80.0); 2]);
    }
}
