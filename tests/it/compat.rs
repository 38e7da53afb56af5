//! Files as they were saved with each version of the format. None of them may ever be edited.

use std::collections::BTreeSet;

use cuesta::{BuildOptions, Control, Graph};

use crate::support::*;

/// The name and kind of each node. These files have one to a line.
fn nodes(text: &str) -> Vec<(&str, &str)> {
    let quoted = |line| str::split(line, '"').skip(1).step_by(2);
    text.lines()
        .filter(|line| line.contains("(kind: "))
        .filter_map(|line| quoted(line).next().zip(quoted(line).nth(1)))
        .collect()
}

#[test]
fn version_1_opens_whole_and_builds() {
    let (folder, mut used) = (folder(), BTreeSet::new());
    for name in ["flat", "planet"] {
        let path = project_file(&format!("tests/compat/v1/{name}.ron"));
        let (text, graph) = (std::fs::read_to_string(&path).unwrap(), Graph::load(&path).unwrap());
        let report = with_engine(|engine| {
            engine.build(&graph, &BuildOptions::new(folder.path().join(name)), &Control::default())
        })
        .unwrap();
        assert!(report.files.len() >= 6);
        let shown = program(&folder).arg("pack").arg(&path).args(["--out", &format!("{name}_pack")]).output().unwrap();
        assert!(shown.status.success(), "{shown:?}");
        let saved = String::from_utf8(contents(&folder, &format!("{name}_pack/{name}.ron"))).unwrap();
        for (node, kind) in nodes(&text) {
            assert_mentions(&saved, &[&format!("\"{node}\": (")]);
            used.insert(kind.to_owned());
        }
        // Every parameter is written on a line of its own.
        let params = text
            .lines()
            .filter_map(|line| line.split_once("params: {"))
            .flat_map(|(_, params)| params.split("\": ").skip(1))
            .count();
        assert!(saved.matches("\": ").count() >= params + nodes(&text).len());
    }
    assert!(used.len() == 85, "{}", used.len());
}

#[test]
fn version_1_tiles_import_and_are_replaced_by_a_new_set() {
    let folder = folder();
    let tiles = ["h_x0_y0.r16", "h_x0_y0.r16.json", "h_x1_y0.r16", "h_x1_y0.r16.json"];
    let others = ["h.r16.tiles.json", ".tiles/h.r16.tiles.json/x0_y0", ".tiles/h.r16.tiles.json/x1_y0"];
    for name in tiles.iter().chain(&others) {
        write(
            &folder,
            &format!("out/{name}"),
            std::fs::read(project_file("tests/compat/v1/tiles").join(name)).unwrap(),
        );
    }
    let found = evaluate(&graph([800.0, 400.0], 9, [("in", import(&folder.path().join("out/h_*.r16")))]), "in");
    assert!(found.greatest_difference(&Map::from_fn(9, 5, |x, y| 500.0 + 25.0 * x as f32 - 50.0 * y as f32)) < 0.01);

    let nodes =
        r#""land": (kind: "gradient"), "h": (kind: "export", inputs: {"field": "land"}, params: {"path": "h.r16"}),"#;
    write(&folder, "g.ron", graph_text(nodes));
    let before = tiles.map(|name| contents(&folder, &format!("out/{name}")));
    cuesta(&folder, "build g.ron --tiles 1x2 --tile 0,0", 0);
    assert!(tiles.map(|name| contents(&folder, &format!("out/{name}"))) == before);
    assert!(!cuesta(&folder, "build g.ron --tiles 1x2", 0).1.contains("warning"));
    assert!(!folder.path().join("out/h_x1_y0.r16").exists());
}

#[test]
fn a_node_that_version_1_saved_in_full_still_heeds_a_new_preset() {
    let folder = folder();
    Map::from_fn(3, 3, |_, y| y as f32 / 2.0).import(&folder, "a");
    let params = r#""bits": "auto", "byte_order": "auto", "cell": "auto", "channel": "auto", "crop_from": "auto",
        "crop_to": "auto", "deterrace": false, "fit": "stretch", "flip_x": false, "flip_y": false, "path": "a.r32",
        "preset": "plain", "range": "auto", "size": (3, 3), "tile_edges": "auto", "unity_height": 600,
        "unity_size": (1000, 1000), "unity_y": 0, "unreal_scale": (100, 100), "unreal_scale_z": 100, "unreal_z": 0,
        "void": "auto""#;
    let text = graph_text(&format!(r#""in": (kind: "import", params: {{{params}}}),"#));
    let mut graph = Graph::load(write(&folder, "g.ron", text)).unwrap();
    graph.set("in.preset", "unity").unwrap();
    assert_eq!(evaluate(&graph, "in").at(0, 0), 600.0);
}
