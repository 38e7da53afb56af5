//! Layers ride with the land. The oracle is the same graph with every layer wired by hand.

use cuesta::Graph;
use tempfile::TempDir;

use crate::support::*;

const DRAWING: &str = r#""drawing": (kind: "curves", params: {"height": 200, "curves": [
    {"role": "ridge", "points": [(-300, 300), (-250, -300)]},
    {"role": "river", "points": [(0, 300), (40, -480)]},
    {"role": "plateau", "closed": true, "points": [(200, 400), (400, 400), (400, 200), (200, 200)]},
    {"role": "protected", "closed": true, "points": [(150, -50), (400, -50), (400, -300), (150, -300)]},
]}),"#;
const GUIDANCE: &str = r#""guide": "drawing.guide", "hardness": "drawing.hardness", "mask": "drawing.unprotected""#;

fn parsed(nodes: &[&str]) -> Graph {
    Graph::parse(&graph_text(&nodes.concat())).unwrap()
}

/// The node `it`, a quick erosion with these inputs.
fn eroded(inputs: &str, more: &str) -> String {
    format!(r#""it": (kind: "erode", {more} inputs: {{{inputs}}}, params: {{"feature_size": 1250}}),"#)
}

fn land(nodes: &[&str]) -> Vec<u32> {
    evaluate(&parsed(nodes), "it").bits()
}

fn explained(folder: &TempDir, nodes: &[&str]) -> Vec<String> {
    write(folder, "g.ron", graph_text(&nodes.concat()));
    let printed = cuesta(folder, "check g.ron --explain", 0).0;
    printed.lines().filter(|line| *line != "g.ron: ok").map(str::to_owned).collect()
}

#[test]
fn guidance_reaches_erosion_through_whatever_leaves_the_land_unchanged() {
    let by_hand = land(&[DRAWING, &eroded(&format!(r#""height": "drawing", {GUIDANCE}"#), "")]);
    let after = eroded(r#""height": "between""#, "");
    let between = [
        r#"(kind: "reroute", inputs: {"field": "drawing"})"#,
        r#"(kind: "blur", bypass: true, inputs: {"field": "drawing"})"#,
        r#"(kind: "scree", bypass: true, inputs: {"height": "drawing"})"#,
        r#"(kind: "switch", inputs: {"a": "drawing"})"#,
        r#"(kind: "freeze", inputs: {"field": "drawing"})"#,
        r#"(kind: "combine", inputs: {"a": "drawing"})"#,
        r#"(kind: "combine", inputs: {"a": "zero", "b": "drawing"}), "zero": (kind: "constant", params: {"value": 0})"#,
        r#"(kind: "combine", inputs: {"a": "drawing", "b": "drawing"}, params: {"mode": "max"})"#,
    ];
    for node in between {
        assert!(land(&[DRAWING, &format!(r#""between": {node},"#), &after]) == by_hand, "{node}");
    }

    let folder = folder();
    let nodes = [DRAWING, r#""between": (kind: "freeze", inputs: {"field": "drawing"}),"#, &after];
    let file = write(&folder, "g.ron", graph_text(&nodes.concat()));
    cuesta(&folder, "freeze g.ron", 0);
    let mut frozen = Graph::load(file).unwrap();
    frozen.set("drawing.curves", list("[]")).unwrap();
    assert!(evaluate(&frozen, "it").bits() == by_hand, "the frozen file holds the layers");

    let off = r#"ignore_layers: ["guide", "hardness", "protection"],"#;
    let unguided = evaluate(&parsed(&[DRAWING, &eroded(r#""height": "drawing""#, off)]), "it");
    let unmade = DRAWING.replace(r#""curves", params"#, &format!(r#""curves", {off} params"#));
    assert!(land(&[&unmade, &eroded(r#""height": "drawing""#, "")]) == unguided.bits());
    assert!(unguided.bits() != by_hand);
}

#[test]
fn moving_the_ground_moves_its_layers_and_combining_merges_them() {
    let mover = |name: &str, kind: &str, source: &str, params: &str| {
        format!(r#""{name}": (kind: "{kind}", inputs: {{"field": "{source}"}}, params: {{{params}}}),"#)
    };
    let warp = |_: i32| r#""amount": 120, "wavelength": 500"#.to_owned();
    let shift = |outside: i32| format!(r#""offset": (-125, 62.5), "outside": {outside}"#);
    for (kind, params) in [("warp", &warp as &dyn Fn(i32) -> String), ("transform", &shift)] {
        let moved = mover("moved", kind, "drawing", &params(40));
        let copies = [("guide", 0), ("hardness", 0), ("unprotected", 1)]
            .map(|(layer, neutral)| mover(layer, kind, &format!("drawing.{layer}"), &params(neutral)));
        let wired = eroded(r#""height": "moved", "guide": "guide", "hardness": "hardness", "mask": "unprotected""#, "");
        let by_hand = land(&[DRAWING, &moved, &copies.concat(), &wired]);
        assert!(land(&[DRAWING, &moved, &eroded(r#""height": "moved""#, "")]) == by_hand, "{kind}");
    }

    // The drawing and a shifted copy protect two places, and erosion of their sum must change neither.
    let moved = mover("moved", "transform", "drawing", r#""offset": (-500, 0)"#);
    let sum = r#""sum": (kind: "combine", inputs: {"a": "drawing", "b": "moved"}),"#;
    let graph = parsed(&[DRAWING, &moved, sum, &eroded(r#""height": "sum""#, "")]);
    let change = evaluate(&graph, "it").minus(&evaluate(&graph, "sum"));
    assert_eq!([change.at(25, 22), change.at(9, 22)], [0.0; 2]);
    assert!(change.min() < -1.0);
}

#[test]
fn soil_chains_by_itself_and_a_wire_wins() {
    let first = r#""land": (kind: "noise", params: {"height": 900, "wavelength": 500, "octaves": 3}),
        "first": (kind: "thermal", inputs: {"height": "land"}, params: {"reach": 200}),
        "none": (kind: "constant", params: {"value": 0}),"#;
    let second = |inputs: &str, more: &str| {
        let params = r#"{"reach": 200, "angle": 20}"#;
        let node =
            format!(r#""it": (kind: "thermal", {more} inputs: {{"height": "first"{inputs}}}, params: {params}),"#);
        evaluate(&parsed(&[first, &node]), "it.soil")
    };
    let (chained, bare) = (second("", ""), second(r#", "soil": "none""#, ""));
    assert_eq!(chained, second(r#", "soil": "first.soil""#, ""));
    assert_eq!(bare, second("", r#"ignore_layers: ["soil"],"#));
    assert!(chained.mean() > bare.mean());
}

#[test]
fn check_explains_every_input_that_a_layer_feeds() {
    let folder = folder();
    let bend = r#""bend": (kind: "warp", inputs: {"field": "drawing"}),"#;
    let after =
        r#""rubble": (kind: "scree", inputs: {"height": "it"}), "colors": (kind: "biome", inputs: {"height": "it"}),"#;
    let it = eroded(r#""height": "bend", "hardness": "drawing.ridges""#, "");
    let mut lines = explained(&folder, &[DRAWING, bend, &it, after]);
    lines.sort();
    let expected = [
        r#"colors.wetness takes the flow layer from "it""#,
        r#"it.guide takes the guide layer from "drawing", moved by "bend""#,
        r#"it.mask takes the protection layer from "drawing", moved by "bend""#,
        r#"rubble/slid.mask takes the protection layer from "drawing", moved by "bend""#,
        r#"rubble/slid.soil takes the soil layer from "it""#,
    ];
    assert_eq!(lines, expected);

    let mask = r#""high": (kind: "height_mask", inputs: {"height": "drawing"}), "hill": (kind: "mountain"),
        "sum": (kind: "combine", inputs: {"a": "hill", "b": "high"}),"#;
    let lines = explained(&folder, &[DRAWING, mask, &eroded(r#""height": "sum""#, "")]);
    assert_eq!(lines, [""; 0], "a mask carries no layers, and a landform no soil");
    let off = r#""rubble": (kind: "scree", ignore_layers: ["protection"], inputs: {"height": "drawing"}),"#;
    assert_eq!(explained(&folder, &[DRAWING, off]), [""; 0], "a recipe's nodes ignore what its user does");
}

#[test]
fn a_users_kind_can_take_and_make_layers() {
    let folder = folder();
    let manifest = |layer: &str| {
        format!(
            r#"Kind(version: 1, name: "dump", shader: "dump.wgsl",
            inputs: [(name: "height", type: "height"), (name: "soil", default: 0, layer: "{layer}")],
            outputs: [(name: "height", type: "height"), (name: "soil", type: "data", layer: "soil")])"#
        )
    };
    write(&folder, "dump.ron", manifest("soil"));
    write(
        &folder,
        "dump.wgsl",
        "fn node(at: vec2i) -> Outputs { return Outputs(in_height(at) + 3.0, in_soil(at) + 3.0); }",
    );
    let nodes = r#""land": (kind: "constant"), "one": (kind: "dump.ron", inputs: {"height": "land"}),
        "two": (kind: "dump.ron", inputs: {"height": "one"}),"#;
    let graph = Graph::load(write(&folder, "g.ron", graph_text(nodes))).unwrap();
    assert!(evaluate(&graph, "two.soil").values.iter().all(|metres| *metres == 6.0));

    write(&folder, "dump.ron", manifest("sol"));
    assert_mentions(&graph.check().unwrap_err().to_string(), &["dump.ron:2", "did you mean \"soil\""]);
}

#[test]
fn colouring_runs_no_hidden_solver() {
    let graph = parsed(&[r#""land": (kind: "noise"), "it": (kind: "soil_mask", inputs: {"height": "land"}),"#]);
    evaluate(&graph, "it");
    assert!(with_engine(|engine| engine.report().nodes.iter().all(|row| ["land", "it"].contains(&row.name.as_str()))));
}

#[test]
fn a_result_frozen_before_there_were_layers_still_opens() {
    let mut graph = Graph::load(project_file("tests/compat/v1/frozen/slope.ron")).unwrap();
    graph.set("slope.expression", "0.0").unwrap();
    let expected = Map::from_fn(9, 9, |column, row| (column as f32 - 4.0) * 25.0 + (4.0 - row as f32) * 50.0);
    assert!(evaluate(&graph, "kept").greatest_difference(&expected) < 1e-3);
}
