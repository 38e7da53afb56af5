//! Users' own kinds: a manifest and a shader beside the graph.

use cuesta::Graph;
use tempfile::TempDir;

use crate::support::*;

const MANIFEST: &str = r#"Kind(
    version: 1,
    name: "mine",
    shader: "mine.wgsl",
    masked: true,
    inputs: [(name: "height", margin_cells: 1), (name: "whole", overview: true, default: 0)],
    outputs: [(name: "height")],
    params: [(name: "gain", default: 2, limits: (0, 10)), (name: "mode", type: "choice", default: "up", choices: ["up", "down"])],
    presets: {"mild": {}, "wild": {"gain": 9, "mode": "down"}},
)"#;

fn graph_with(folder: &TempDir, shader: &str) -> Graph {
    write(folder, "kinds/mine.ron", MANIFEST);
    write(folder, "kinds/mine.wgsl", shader);
    let nodes = r#""ramp": (kind: "gradient", params: {"start": 0, "end": 32}),
        "it": (kind: "kinds/mine.ron", inputs: {"height": "ramp", "whole": "ramp"}),
        "after": (kind: "clamp", inputs: {"field": "it"}, params: {"range": (-999, 999)}),"#;
    Graph::load(write(folder, "g.ron", graph_text(nodes))).unwrap()
}

#[test]
fn a_users_kind_runs_with_its_presets_and_reruns_when_its_shader_changes() {
    let folder = folder();
    let mut graph = graph_with(
        &folder,
        "fn node(at: vec2i) -> f32 { return select(-1.0, 1.0, MODE_UP) * params.gain * in_height(at + vec2i(1, 0)); }",
    );
    assert_eq!(evaluate(&graph, "after").at(4, 0).round(), 10.0);
    graph.set("it.preset", "wild").unwrap();
    assert_eq!(evaluate(&graph, "after").at(4, 0).round(), -45.0);
    graph.set("it.gain", 1).unwrap();
    assert_eq!(evaluate(&graph, "after").at(4, 0).round(), -5.0);
    write(&folder, "kinds/mine.wgsl", "fn node(at: vec2i) -> f32 { return in_whole(vec2i(32, 0)) + position(at).y; }");
    assert_eq!(evaluate(&graph, "after").at(4, 0).round(), 532.0);
    assert_eq!(with_engine(|engine| ran(engine.report()).join(" ")), "after it");
}

#[test]
fn a_shader_error_names_the_users_file_and_line() {
    let cases: [(&str, &[&str]); 6] = [
        ("#import noise\r\n\r\nfn node(at: vec2i) -> f32 {\r\n  return heigth(at);\r\n}", &["mine.wgsl:4:", "heigth"]),
        ("fn node(at: vec2i) -> f32 {\n  let a = 1u;\n  return in_height(at) + a;\n}", &["mine.wgsl:3:"]),
        ("\n#import nose\n", &["mine.wgsl:2:", "did you mean \"noise\""]),
        (
            "\nvar<storage> mine: array<f32>;\nfn node(at: vec2i) -> f32 { return mine[0]; }",
            &["mine.wgsl:2:", "manifest"],
        ),
        ("fn other() {}", &["mine.wgsl", "fn node(at: vec2i)"]),
        ("fn node(at: vec2i) -> f32 {\n  return 1.0;\n", &["mine.wgsl:2:", "brace"]),
    ];
    for (shader, parts) in cases {
        let message = graph_with(&folder(), shader).check().unwrap_err().to_string();
        assert_mentions(&message, parts);
        assert_mentions(&message, &["g.ron:6: node \"it\""]);
    }
}

#[test]
fn a_manifest_error_names_its_file_and_line() {
    let cases: [(&str, &str, &[&str]); 5] = [
        ("masked", "maskd", &["mine.ron:5:", "did you mean \"masked\""]),
        ("default: 2", "default: 20", &["mine.ron:8:", "out of range"]),
        ("mine.wgsl", "gone.wgsl", &["gone.wgsl", "no such file"]),
        ("shader: \"mine.wgsl\"", "solver: \"thermal\"", &["mine.ron:4:", "unknown field \"solver\""]),
        ("shader: \"mine.wgsl\",", "", &["`shader` is missing"]),
    ];
    for (right, wrong, parts) in cases {
        let folder = folder();
        let graph = graph_with(&folder, "fn node(at: vec2i) -> f32 { return 0.0; }");
        write(&folder, "kinds/mine.ron", MANIFEST.replace(right, wrong));
        assert_mentions(&graph.check().unwrap_err().to_string(), parts);
    }
}

#[test]
fn a_result_that_is_not_finite_is_an_error_on_its_node_every_time() {
    let folder = folder();
    let graph = graph_with(&folder, "fn node(at: vec2i) -> f32 { return exp(in_height(at) * 100.0); }");
    for _ in 0..2 {
        let message = with_engine(|engine| engine.evaluate(&graph, "after")).unwrap_err().to_string();
        assert_mentions(&message, &["node \"it\"", "not finite"]);
    }
    assert_eq!(evaluate(&graph, "ramp").max(), 32.0);
}

#[test]
fn the_documented_example_makes_terraces() {
    let graph = Graph::load(project_file("examples/custom_node/terraced.ron")).unwrap();
    let [land, stepped] = ["land", "steps"].map(|output| evaluate(&graph, output));
    let on_a_step =
        stepped.values.iter().filter(|height| (*height / 80.0 - (*height / 80.0).round()).abs() < 1e-3).count();
    assert!(on_a_step > land.values.len() / 3 && stepped.greatest_difference(&land) <= 40.0);
}
