//! Frozen results.

use super::*;

const FROZEN: &str = r#""kept": (kind: "freeze", inputs: {"field": "land"}),
    "tint": (kind: "colorize", inputs: {"field": "land"}, params: {"range": (0, 300)}),
    "tint_kept": (kind: "freeze", inputs: {"field": "tint"}),"#;

#[test]
fn a_frozen_result_outlasts_its_seed_and_its_sources_and_is_refined_at_any_resolution() {
    let folder = folder();
    let open = stored(&folder, &[NOISE, FROZEN].concat());
    let (approved, colors) = (evaluate(&open, "land"), exported(&open, "tint"));
    assert_eq!(evaluate(&open, "kept"), approved);
    cuesta(&folder, "freeze g.ron", 0);

    let mut graph = Graph::load(folder.path().join("g.ron")).unwrap();
    graph.world_mut().seed = 99;
    graph.set("land.height", 5).unwrap();
    assert_eq!(evaluate(&graph, "kept").bits(), approved.bits());
    assert_eq!(with_engine(|engine| ran(engine.report()).join(" ")), "kept");
    assert!(exported(&graph, "tint_kept") == colors);
    graph.world_mut().resolution = 129;
    assert!(evaluate(&graph, "kept").thinned(4).greatest_difference(&approved) < 1e-3);
    graph.world_mut().size[1] = 600.0;
    assert_mentions(&graph.check().unwrap_err().to_string(), &["kept", "another shape"]);
}

#[test]
fn freezing_changes_neither_the_erosion_after_it_nor_the_rest_of_the_file() {
    let folder = folder();
    let after = r#""it": (kind: "erode", inputs: {"height": "kept"}, params: {"feature_size": 1250}),"#;
    let before = evaluate(&stored(&folder, &[NOISE, FROZEN, after].concat()), "it");
    cuesta(&folder, "freeze g.ron", 0);
    assert_eq!(evaluate(&Graph::load(folder.path().join("g.ron")).unwrap(), "it").bits(), before.bits());
    assert!(!String::from_utf8(contents(&folder, "g.ron")).unwrap().contains("strength"));
}

#[test]
fn freezing_again_keeps_the_earlier_file_and_a_damaged_one_is_an_error() {
    let folder = folder();
    stored(&folder, &[NOISE, FROZEN].concat());
    cuesta(&folder, "freeze g.ron kept", 0);
    let first = contents(&folder, "g.frozen/kept.exr");
    let second = cuesta(&folder, "freeze g.ron kept --seed 3", 0).0.trim().to_owned();
    assert!(contents(&folder, "g.frozen/kept.exr") == first && contents(&folder, &second) != first);
    let graph = Graph::load(folder.path().join("g.ron")).unwrap();
    assert_eq!(graph.world().seed, 0);
    for length in [0, 40, first.len() - 40] {
        write(&folder, &second, &first[..length]);
        let error = with_engine(|engine| engine.evaluate(&graph, "kept")).unwrap_err();
        assert_mentions(&error.to_string(), &["kept", ".exr"]);
    }
    assert_mentions(&cuesta(&folder, "freeze g.ron kpet", 1).1, &["kpet", "kept"]);
}

#[test]
fn a_graph_cannot_make_freeze_write_outside_its_folder() {
    let folder = folder();
    let nodes = r#""kept": (kind: "freeze", inputs: {"field": "land"}, params: {"path": "../outside.exr"}),"#;
    write(&folder, "work/g.ron", graph_text(&[NOISE, nodes].concat()));
    cuesta(&folder, "freeze work/g.ron", 0);
    assert!(folder.path().join("work/g.frozen/kept.exr").exists() && !folder.path().join("outside.exr").exists());
}

#[test]
fn a_setting_that_cannot_reach_past_a_frozen_node_is_refused() {
    let folder = folder();
    let nodes = r#""kept": (kind: "freeze", inputs: {"field": "land"}),
        "soft": (kind: "blur", inputs: {"field": "kept"}),
        "out": (kind: "export", inputs: {"field": "soft"}, params: {"path": "h.r32"}),"#;
    let text = graph_text(&[&NOISE.replace("300", "\"$peak\""), nodes].concat());
    write(&folder, "g.ron", text.replace("nodes:", r#"parameters: {"peak": (default: 300)}, nodes:"#));
    write(&folder, "rows.csv", "peak\n400\n500\n");
    write(&folder, "seeds.csv", "kept.path,seed\nauto,1\n,2\n");
    write(&folder, "thawed.csv", "kept.path,peak\nauto,400\n");
    cuesta(&folder, "freeze g.ron", 0);
    cuesta(&folder, "build g.ron --vars thawed.csv --out thawed", 0);
    for line in [
        "build g.ron --vars seeds.csv",
        "build g.ron --seeds 1..3",
        "build g.ron --set land.octaves=1",
        "build g.ron --set peak=900 --set soft.radius=40",
        "build g.ron --vars rows.csv",
        "render g.ron --out a.png --set peak=900",
        "check g.ron --set peak=900",
        "jobs g.ron --seeds 1..3",
    ] {
        assert_mentions(&cuesta(&folder, line, 1).1, &["\"kept\"", "frozen", "would change nothing"]);
    }
    assert!(!folder.path().join("out").exists());
    let built =
        |options: &str| (cuesta(&folder, &format!("build g.ron {options}"), 0).1, contents(&folder, "out/h.r32"));
    let ((told, frozen), (_, thawed)) = (built("--seed 5"), built("--set peak=900 --set kept.path=auto"));
    assert_mentions(&told, &["warning", "frozen"]);
    assert!(frozen != thawed && frozen != built("--set soft.radius=40").1);
}
