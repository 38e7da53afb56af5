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
        r#"colors.built takes the built layer from "drawing", moved by "bend""#,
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

/// The node `name`, whose height is `source` and whose layers can be read as its outputs. It is a user's kind.
fn probe(folder: &TempDir, name: &str, source: &str) -> String {
    let layers = [("soil", 0), ("flow", 0), ("protection", 1)];
    let inputs = layers.map(|(name, neutral)| format!(r#"(name: "{name}", default: {neutral}, layer: "{name}"),"#));
    let outputs = layers.map(|(name, _)| format!(r#"(name: "{name}", type: "data"),"#));
    let (inputs, outputs) = (inputs.concat(), outputs.concat());
    let ports = format!(r#"inputs: [(name: "height"), {inputs}], outputs: [{outputs}]"#);
    write(folder, "probe.ron", format!(r#"Kind(version: 1, name: "probe", shader: "probe.wgsl", {ports})"#));
    let shader = "fn node(at: vec2i) -> Outputs { return Outputs(in_soil(at), in_flow(at), in_protection(at)); }";
    write(folder, "probe.wgsl", shader);
    format!(r#""{name}": (kind: "probe.ron", inputs: {{"height": "{source}"}}),"#)
}

/// The heights `a` and `b`, each with its own soil, flow and protection, which are also its outputs.
fn two_lands(folder: &TempDir) -> String {
    let manifest = r#"Kind(version: 1, name: "land", shader: "land.wgsl", params: [(name: "phase")], outputs: [
        (name: "height", type: "height"), (name: "soil", type: "data", layer: "soil"),
        (name: "flow", type: "mask", layer: "flow"), (name: "protection", type: "mask", layer: "protection")])"#;
    let shader = "fn node(at: vec2i) -> Outputs {
        let wave = 0.5 + 0.5 * sin(vec4f(0.3, 0.5, 0.7, 0.9) * f32(at.x) + params.phase * f32(at.y + 1));
        return Outputs(400.0 * wave.x - 100.0, 9.0 * wave.y, wave.z, wave.w);
    }";
    write(folder, "land.ron", manifest);
    write(folder, "land.wgsl", shader);
    r#""a": (kind: "land.ron", params: {"phase": 0.4}), "b": (kind: "land.ron", params: {"phase": 1.1}),"#.to_owned()
}

/// A graph of [`two_lands`] and these nodes, in which `seen` shows the layers of `it`.
fn probed(folder: &TempDir, nodes: &str) -> Graph {
    let text = graph_text(&[&two_lands(folder), nodes, &probe(folder, "seen", "it")].concat());
    Graph::load(write(folder, "g.ron", text)).unwrap()
}

#[test]
fn every_bypassed_kind_passes_on_the_layers_of_its_input() {
    let folder = folder();
    let mut nodes = [DRAWING, r#""first": (kind: "thermal", inputs: {"height": "drawing"}),"#].concat();
    let is_number = |port: &serde_json::Value| ["height", "mask", "data", "any"].iter().any(|it| port["type"] == *it);
    let mut names = Vec::new();
    for kind in kinds().iter().filter(|kind| is_number(&kind["inputs"][0]) && is_number(&kind["outputs"][0])) {
        let name = kind["name"].as_str().unwrap().to_owned();
        let inputs = kind["inputs"].as_array().unwrap().iter().enumerate();
        let needed = inputs.filter(|(index, input)| {
            *index == 0 || input["default"].is_null() || input["name"] == kind["outputs"][0]["name"]
        });
        let wires: String = needed.map(|(_, input)| format!(r#"{}: "first","#, input["name"])).collect();
        let files = kind["params"].as_array().unwrap().iter().filter(|param| param["default"].is_null());
        let files: String = files.map(|param| format!(r#"{}: "unread.svg","#, param["name"])).collect();
        nodes += &format!(
            r#""{name}": (kind: "{name}", bypass: true, inputs: {{{wires}}}, params: {{{files}}}),
            "after_{name}": (kind: "thermal", inputs: {{"height": "{name}"}}),
            "masked_by_{name}": (kind: "blur", inputs: {{"field": "first", "mask": "{name}"}}),"#
        );
        names.push(name);
    }
    assert!(["auto_level", "threshold", "slope_mask"].iter().all(|name| names.contains(&name.to_string())));
    nodes += r#""shrunk": (kind: "remap", bypass: true, inputs: {"field": "first"},
            params: {"from_range": (0, 200), "to_range": (0, 1)}),
        "after_shrunk": (kind: "thermal", inputs: {"height": "shrunk"}),
        "tint": (kind: "colorize", bypass: true, inputs: {"field": "first"}),
        "still_a_colour": (kind: "split", bypass: true, inputs: {"picture": "tint"}),
        "still_numbers": (kind: "blur", inputs: {"field": "still_a_colour"}),"#;
    let lines = explained(&folder, &[&nodes]);
    for name in names.iter().map(String::as_str).chain(["shrunk"]) {
        for taken in [r#"mask takes the protection layer from "drawing""#, r#"soil takes the soil layer from "first""#]
        {
            assert!(lines.contains(&format!("after_{name}.{taken}")), "{name}: {taken}");
        }
    }
}

#[test]
fn a_bypassed_simulation_outputs_the_soil_that_reaches_it() {
    let folder = folder();
    let mut count = 0;
    for kind in kinds() {
        for output in kind["outputs"].as_array().unwrap().iter().filter(|output| output["layer"] == "soil") {
            let (kind, output) = (&kind["name"], output["name"].as_str().unwrap());
            let graph = probed(&folder, &format!(r#""it": (kind: {kind}, bypass: true, inputs: {{"height": "a"}}),"#));
            assert_eq!(evaluate(&graph, &format!("it.{output}")), evaluate(&graph, "a.soil"), "{kind}");
            count += 1;
        }
    }
    assert!(count >= 6);
}

#[test]
fn combining_treats_layers_as_it_treats_heights() {
    let folder = folder();
    let mask = r#""mask": (kind: "formula", params: {"type": "mask", "expression": "saturate(0.5 + x / 400.0)"}),"#;
    let combined = |params: &str| {
        let inputs = r#"{"a": "a", "b": "b", "mask": "mask"}"#;
        probed(&folder, &format!(r#"{mask} "it": (kind: "combine", inputs: {inputs}, params: {{{params}}}),"#))
    };
    let graph = combined("");
    let maps = |node: &str| {
        ["height", "soil", "flow", "protection"].map(|output| evaluate(&graph, &format!("{node}.{output}")))
    };
    let (a, b, mask) = (maps("a"), maps("b"), evaluate(&graph, "mask"));
    assert_eq!([mask.min(), mask.max()], [0.0, 1.0]);
    let blend = |from: f32, to: f32, share: f32| from + share * (to - from);
    let modes = ["add", "subtract", "multiply", "min", "max", "smooth_min", "smooth_max"].map(|mode| (mode, 0.5));
    for (mode, ratio) in modes.into_iter().chain([("mix", 0.0), ("mix", 0.25), ("mix", 1.0)]) {
        let graph = combined(&format!(r#""mode": "{mode}", "ratio": {ratio}"#));
        for (index, layer) in [(1, "soil"), (2, "flow"), (3, "protection")] {
            let seen = evaluate(&graph, &format!("seen.{layer}"));
            for (x, y) in seen.points() {
                let [height_a, height_b, of_a, of_b] = [&a[0], &b[0], &a[index], &b[index]].map(|map| map.at(x, y));
                let b_is_lower = (0.5 + (height_a - height_b) / 200.0).clamp(0.0, 1.0);
                let unmasked = match (mode, layer) {
                    ("mix", _) if layer != "protection" || ratio != 0.25 => blend(of_a, of_b, ratio),
                    (_, "protection") => of_a.min(of_b),
                    ("multiply", "soil") => (of_a * height_b.abs()).max(of_b * height_a.abs()),
                    ("add" | "multiply", _) => of_a.max(of_b),
                    ("min", _) if height_b < height_a => of_b,
                    ("max", _) if height_b > height_a => of_b,
                    ("smooth_min", _) => blend(of_a, of_b, b_is_lower),
                    ("smooth_max", _) => blend(of_b, of_a, b_is_lower),
                    _ => of_a,
                };
                let expected = blend(of_a, unmasked, mask.at(x, y));
                let tolerance = if mask.at(x, y) == 0.0 { 0.0 } else { 1e-4 * expected.max(1.0) };
                assert!((seen.at(x, y) - expected).abs() <= tolerance, "{mode} {ratio}, {layer} at {x}, {y}");
            }
        }
    }
}

#[test]
fn soil_is_scaled_with_the_heights() {
    let folder = folder();
    for node in [
        r#""remap", inputs: {"field": "a"}, params: {"from_range": (0, 1000), "to_range": (0, 30)}"#,
        r#""remap", inputs: {"field": "a"}, params: {"from_range": (0, 100), "to_range": (900, 0)}"#,
        r#""auto_level", inputs: {"field": "a"}, params: {"range": (10, 60)}"#,
        r#""combine", inputs: {"a": "a"}, params: {"mode": "multiply", "value": 0.1}"#,
        r#""combine", inputs: {"a": "a"}, params: {"value": 70}"#,
    ] {
        let graph = probed(&folder, &format!(r#""it": (kind: {node}),"#));
        let relief = |node| evaluate(&graph, node).max() - evaluate(&graph, node).min();
        let (factor, soil) = (relief("it") / relief("a"), evaluate(&graph, "a.soil"));
        let expected = Map::from_fn(33, 33, |x, y| factor * soil.at(x, y));
        assert!(evaluate(&graph, "seen.soil").greatest_difference(&expected) < 1e-4 * factor, "{node}");
        assert_eq!(evaluate(&graph, "seen.flow"), evaluate(&graph, "a.flow"), "{node}");
    }
}

#[test]
fn a_formula_carries_the_layers_of_each_input() {
    let folder = folder();
    for input in ["a", "b", "c", "d"] {
        let graph = probed(&folder, &format!(r#""it": (kind: "formula", inputs: {{"{input}": "b"}}),"#));
        assert_eq!(evaluate(&graph, "seen.protection"), evaluate(&graph, "b.protection"), "{input}");
    }
}

#[test]
fn an_ignored_layer_passes_through_unchanged() {
    let folder = folder();
    for node in [
        r#""combine", inputs: {"a": "flat", "b": "a"}), "flat": (kind: "constant""#,
        r#""combine", inputs: {"a": "a", "b": "b"}"#,
        r#""remap", inputs: {"field": "a"}"#,
        r#""freeze", inputs: {"field": "a"}"#,
    ] {
        let graph = probed(&folder, &format!(r#""it": (ignore_layers: ["soil"], kind: {node}),"#));
        assert_eq!(evaluate(&graph, "seen.soil"), evaluate(&graph, "a.soil"), "{node}");
    }
    cuesta(&folder, "freeze g.ron", 0);
    let frozen = Graph::load(folder.path().join("g.ron")).unwrap();
    assert_eq!(evaluate(&frozen, "seen.soil"), evaluate(&frozen, "a.soil"));
}
