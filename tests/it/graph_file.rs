//! Reading and checking graph files. None of this needs a GPU.

use std::time::{Duration, Instant};

use cuesta::{Error, Graph};
use proptest::prelude::*;

use crate::support::*;

fn problems(text: &str) -> String {
    Graph::parse(text).and_then(|graph| graph.check()).expect_err(text).to_string()
}

#[test]
fn each_fault_is_named_with_its_line() {
    let cases: &[(&str, &[&str])] = &[
        (r#""a": (kind: "noize")"#, &["node \"a\"", "did you mean \"noise\""]),
        (r#""a": (kind: "noise", params: {"heigth": 1})"#, &["parameter \"heigth\"", "did you mean \"height\""]),
        (r#""a": (kind: "noise", parms: {})"#, &["unknown field \"parms\"", "\"params\""]),
        (r#""a": (kind: "noise", params: {"height": "tall"})"#, &["expected a number", "tall"]),
        (r#""a": (kind: "noise", params: {"octaves": 2.5})"#, &["whole number"]),
        (r#""a": (kind: "noise", params: {"octaves": 99})"#, &["out of range", "1 to 24"]),
        (r#""a": (kind: "noise", params: {"height": NaN})"#, &["parameter \"height\"", "finite"]),
        (r#""a": (kind: "noise", params: {"height": 1e999})"#, &["finite"]),
        (r#""a": (kind: "noise", params: {"height": Some(3)})"#, &["without Some"]),
        (r#""a": (kind: "noise", params: {"height": "auto"})"#, &["expected a number"]),
        (r#""a": (kind: "noise", params: {"fractal": Ridged})"#, &["Ridged", "\"ridged\""]),
        (r#""a": (kind: "noise", params: {"fractal": "riged"})"#, &["did you mean \"ridged\""]),
        (r#""a": (kind: "noise", params: {"gain": 0.1, "gain": 0.2})"#, &["\"gain\" is given twice"]),
        (r#""a": (kind: "noise"), "a": (kind: "noise")"#, &["\"a\" is given twice"]),
        (r#""a": (kind: "noise", params: {"height": "$peak"})"#, &["unknown graph parameter \"peak\""]),
        (r#""a b": (kind: "noise")"#, &["a name starts with"]),
        (r#""a": (params: {})"#, &["`kind` is missing"]),
        (r#""a": (kind: "blur")"#, &["\"field\" must be wired"]),
        (r#""a": (kind: "blur", inputs: {"feild": "a"})"#, &["did you mean \"field\""]),
        (r#""land": (kind: "noise"), "b": (kind: "blur", inputs: {"field": "lnad"})"#, &["did you mean \"land\""]),
        (r#""a": (kind: "noise"), "b": (kind: "blur", inputs: {"field": "a.hight"})"#, &["did you mean \"height\""]),
        (
            r#""a": (kind: "blur", inputs: {"field": "b"}), "b": (kind: "blur", inputs: {"field": "a"})"#,
            &["cycle", "\"a\"", "\"b\""],
        ),
        (r#""a": (kind: "blur", inputs: {"field": "a"})"#, &["cycle"]),
        (r#""a": (kind: "import")"#, &["parameter \"path\"", "must be given"]),
        (r#""a": (kind: "import", params: {"path": "nowhere/x.png"})"#, &["no folder nowhere"]),
        (r#""a": (kind: "import", params: {"path": "."})"#, &["not a regular file"]),
        (
            r#""a": (kind: "noise"), "b": (kind: "curve", inputs: {"field": "a"}, params: {"points": [(1, 0), (0, 1)]})"#,
            &["greater x"],
        ),
        (r#""a": (kind: "noise" params: {})"#, &["not valid RON"]),
    ];
    for (nodes, parts) in cases {
        let message = problems(&graph_text(nodes));
        assert_mentions(&message, parts);
        assert_mentions(&message, &["line 5: "]);
    }
}

#[test]
fn exports_stay_in_their_folder_and_apart() {
    let exporting = |paths: &[&str]| {
        let export = |(index, path)| {
            format!(r#""e{index}": (kind: "export", inputs: {{"field": "a"}}, params: {{"path": {path:?}}}),"#)
        };
        problems(&graph_text(&format!(
            r#""a": (kind: "noise"), {}"#,
            paths.iter().enumerate().map(export).collect::<String>()
        )))
    };
    for path in ["../x.png", "/tmp/x.png", "a/../../x.png", "..\\x.png", "C:\\x.png"] {
        assert_mentions(&exporting(&[path]), &["inside the output folder"]);
    }
    assert_mentions(&exporting(&["x.jpg"]), &[".png, .r16, .r32"]);
    for paths in [["x.png", "./X.PNG"], ["x.png", "x.png/y.png"], ["x.png/y.png", "x.png"]] {
        assert_mentions(&exporting(&paths), &["e0", "e1"]);
    }
}

#[test]
fn all_faults_are_listed_at_once_and_none_twice() {
    let text = graph_text(
        r#""a": (kind: "noise", params: {
            "gain": 7,
            "warp": NaN}),
        "b": (kind: "blurr", inputs: {"field": "a"}),
        "c": (kind: "blur", inputs: {"field": "b", "mask": "a"}),"#,
    );
    let Err(Error::Faults(faults)) = Graph::parse(&text) else { panic!("it is faulty") };
    let places: Vec<_> = faults
        .iter()
        .map(|fault| (fault.line.unwrap(), fault.node.as_deref().unwrap(), fault.parameter.as_deref()))
        .collect();
    assert_eq!(places, [(6, "a", Some("gain")), (7, "a", Some("warp")), (8, "b", None)]);
}

#[test]
fn the_version_is_read_first() {
    assert_eq!(
        problems("Graph(novel: 3, version: 2)"),
        "line 1: version 2 needs a newer release of Cuesta; this one reads up to version 1"
    );
    assert_mentions(&problems("Graph(nodes: {})"), &["`version` is missing"]);
    assert_mentions(&problems(""), &["empty"]);
}

#[test]
fn limits_are_named_quickly() {
    let started = Instant::now();
    let nodes: String =
        (0..10_001).map(|index| format!("\"n{index}\": (kind: \"constant\", params: {{\"value\": 1.5}}),\n")).collect();
    assert_mentions(&problems(&graph_text(&nodes)), &["10000 nodes"]);
    assert_mentions(&problems(&graph_text("").replace("33", "262146")), &["2 to 262145"]);
    assert_mentions(&problems(&graph_text("").replace("(1000,", "(0,")), &["size", "out of range"]);
    assert_mentions(&problems(&"[".repeat(100_000)), &["nest too deeply"]);
    let folder = folder();
    let huge = write(&folder, "huge.ron", "");
    std::fs::File::options().write(true).open(&huge).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_mentions(&Graph::load(huge).unwrap_err().to_string(), &["64 MiB"]);
    assert!(started.elapsed() < Duration::from_secs(10));
}

#[test]
fn the_longest_chain_allowed_is_checked() {
    let links: String = (1..10_000)
        .map(|index| format!("\"n{index}\": (kind: \"clamp\", inputs: {{\"field\": \"n{}\"}}),\n", index - 1))
        .collect();
    assert!(Graph::parse(&graph_text(&format!("\"n0\": (kind: \"constant\"),\n{links}"))).unwrap().check().is_ok());
}

#[test]
fn line_endings_and_byte_order_marks_change_nothing() {
    let folder = folder();
    let text = graph_text("// a comment\n\"a\": (kind: \"noise\",\n params: {\"gain\": 7}),");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let message = |bytes: &[u8]| Graph::load(write(&folder, "g.ron", bytes)).unwrap().check().unwrap_err().to_string();
    assert_mentions(&message(text.as_bytes()), &["g.ron:7:"]);
    for variant in [text.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(message(&variant), message(text.as_bytes()));
    }
}

#[test]
fn graph_parameters_bind_any_type_and_keep_to_their_range() {
    let mut graph = Graph::parse(
        r#"Graph(version: 1, world: (size: (100, 100), resolution: 3),
            parameters: {"top": (default: 9, range: (0, 10)), "how": (default: "radial"), "eased": (default: false)},
            nodes: {
                "g": (kind: "gradient", params: {"start": "$top", "shape": "$how", "eased": "$eased"}),
                "c": (kind: "clamp", inputs: {"field": "g"}, params: {"range": (1, "$top")}),
            },
            layout: {"g": (0, 0)})"#,
    )
    .unwrap();
    graph.set("top", 4).unwrap();
    assert_eq!(evaluate(&graph, "c").values[3..6], [1.0, 4.0, 1.0]);
    assert_mentions(&graph.set("tpo", 1).unwrap_err().to_string(), &["did you mean \"top\""]);
    graph.set("top", 11).unwrap();
    graph.set("how", 3).unwrap();
    assert_mentions(&graph.check().unwrap_err().to_string(), &["parameter \"top\": 11 is out of range", "(from $how)"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mangled_graph_is_read_or_refused_with_a_place(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[(){}\\[\\]\":,.$é\n0-9a-z-]{0,3}"), 1..4)) {
        let mut text: Vec<char> = include_str!("../../graphs/island.ron").chars().collect();
        for (at, removed, added) in edits {
            let at = at.index(text.len() - removed);
            text.splice(at..at + removed, added.chars());
        }
        let text: String = text.into_iter().collect();
        if let Err(Error::Faults(faults)) = Graph::parse(&text).and_then(|graph| graph.check()) {
            prop_assert!(faults.iter().all(|fault| fault.line.is_some_and(|line| line as usize <= text.lines().count() + 1)), "{faults:?}");
        }
    }
}
