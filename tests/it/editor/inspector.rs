//! The settings of nodes and of the world.

use assert_cmd::prelude::*;
use egui::{Key, PointerButton, vec2};

use super::CHAIN;
use super::driver::{User, node};
use crate::support::*;

#[test]
fn sliders_typed_values_reset_and_reseed() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.expect("31.2 m, 33 × 33 samples");
    user.click("Node land");
    let before = user.saved();
    let slider = user.rect("height slider");
    user.drag(slider.left_center() + vec2(20.0, 0.0), slider.right_center() + vec2(30.0, 0.0));
    assert_mentions(node(&user.saved(), "land"), &[r#""height": 5000}"#]);
    user.control(Key::Z);
    assert_eq!(user.saved(), before);

    user.fill("height", "7250.5 m");
    user.fill("octaves", "99");
    user.fill("gain", "NaN");
    user.fill("warp", "0,25");
    user.click("Reseed seed");
    user.click("More for wavelength");
    user.click("Reset to 4000");
    // A save takes in what is still being typed.
    user.click("base");
    user.control(Key::A);
    user.write("1,200");
    let saved = user.saved();
    let set = [r#""warp": 0.25}"#, r#""base": 1200,"#, r#""height": 7250.5,"#, r#""octaves": 24,"#, r#""seed": "#];
    assert_mentions(node(&saved, "land"), &set);
    assert!(!saved.contains("gain") && !saved.contains("wavelength"), "{saved}");
    assert!(!node(&saved, "land").contains(r#""seed": 0,"#));
}

#[test]
fn an_exposed_setting_is_edited_with_the_world_and_set_from_the_command_line() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.click("Node spare");
    user.key(Key::Delete);
    user.click("Node land");
    user.click("More for base");
    user.click("Expose as a graph parameter");
    user.click("World");
    user.fill("base", "40");
    assert_mentions(&user.saved(), &[r#""base": (default: 40, help: "The lowest"#, r#""base": "$base""#]);
    program(&folder).args(["build", "g.ron", "--set", "base=-9000"]).assert().success();
    let bytes = std::fs::read(folder.path().join("out/h.r32")).unwrap();
    assert!(bytes.as_chunks().0.iter().all(|bytes| f32::from_le_bytes(*bytes) < -8000.0));
}

#[test]
fn a_preset_sets_its_values_here_and_in_the_saved_file() {
    let folder = folder();
    let nodes = r#""it": (kind: "erode", bypass: true, params: {"talus_angle": 50, "seed": 4, "feature_size": 2000}),
        "land": (kind: "noise", params: {"wavelength": 500}),"#;
    let mut user = User::with_nodes(&folder, &nodes.replace("true,", r#"true, inputs: {"height": "land"},"#));
    user.click("Node it");
    user.click("preset");
    user.click("alpine");
    assert_mentions(node(&user.saved(), "it"), &[r#"{"seed": 4,"#, r#""preset": "alpine""#]);

    // No value of that preset is pinned in the file, so another preset still takes effect.
    let saved = std::fs::read_to_string(&user.file).unwrap().replace("bypass: true,", "");
    let sparse = graph_text(
        &nodes.replace("bypass: true,", r#"inputs: {"height": "land"},"#).replace(r#""talus_angle": 50,"#, ""),
    );
    let [full, sparse] = [saved, sparse].map(|text| {
        let mut graph = cuesta::Graph::parse(&text).unwrap();
        graph.set("it.preset", "old_hills").unwrap();
        evaluate(&graph, "it").bits()
    });
    assert_eq!(full, sparse);

    // Each preset also has a picture to click.
    user.click("Soil hills");
    assert_mentions(node(&user.saved(), "it"), &[r#""preset": "soil_hills""#]);
}

#[test]
fn curves_and_gradients_are_edited_by_their_points() {
    let folder = folder();
    let more = r##""bend": (kind: "curve", inputs: {"field": "land"}),
        "paint": (kind: "colorize", inputs: {"field": "land"}, params: {"gradient": [(0, "#000000"), (1, "#ffffff")]}),"##;
    let mut user = User::with_nodes(&folder, &format!("{CHAIN}{more}"));
    user.click("Node bend");
    let plot = user.rect("points curve").shrink(9.0);
    user.drag(plot.center(), plot.lerp_inside(vec2(0.25, 0.2)));
    assert_mentions(&user.saved(), &["[(0, 0), (0.25, 0.8), (1, 1)]"]);
    user.click_with(plot.lerp_inside(vec2(0.25, 0.2)), PointerButton::Secondary);
    assert_mentions(&user.saved(), &["[(0, 0), (1, 1)]"]);

    user.click("Node paint");
    let bar = user.rect("gradient stops").shrink(7.0);
    user.drag(bar.center(), bar.lerp_inside(vec2(0.75, 0.5)));
    assert_mentions(&user.saved(), &[r##"[(0, "#000000"), (0.75, "#bcbcbc"), (1, "#ffffff")]"##]);
    user.click("Remove stop");
    assert_mentions(&user.saved(), &[r##"[(0, "#000000"), (1, "#ffffff")]"##]);
}

#[test]
fn every_kind_shows_its_settings_within_the_panel_and_changes_nothing_by_itself() {
    let folder = folder();
    let kinds = sweep(8, kinds());
    let names: Vec<_> = kinds.iter().map(|kind| kind["name"].as_str().unwrap().to_owned()).collect();
    let nodes: String = names.iter().map(|name| format!("\"{name}\": (kind: \"{name}\", bypass: true),\n")).collect();
    let place = |(index, name)| format!("\"{name}\": ({}, {}),", index % 10 * 200, index / 10 * 200);
    let layout: String = names.iter().enumerate().map(place).collect();
    let mut user = User::with_nodes(&folder, &format!("{nodes} }}, layout: {{ {layout}"));
    let canvas = user.rect("Graph canvas");
    for kind in kinds {
        user.click(&format!("Node {}", kind["name"].as_str().unwrap()));
        let is_shown = |param: &&serde_json::Value| !param["help"].as_str().unwrap().starts_with("With the preset");
        for param in kind["params"].as_array().unwrap().iter().filter(is_shown) {
            assert!(user.rect(&format!("More for {}", param["name"].as_str().unwrap())).right() < 1280.0);
        }
        assert!(user.rect("Graph canvas") == canvas && !user.sees("not saved"), "{}", kind["name"]);
    }
}

#[test]
fn layers_are_added_renamed_and_reordered_with_their_wires() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise"), "steep": (kind: "slope_mask", inputs: {"height": "land"}),
        "mix": (kind: "weights", inputs: {"rock": "steep"}),
        "one": (kind: "export", inputs: {"field": "mix.rock"}, params: {"path": "r.png"}),
        "game": (kind: "export_unreal", inputs: {"height": "land", "weights": "mix"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node mix");
    user.fill("Splat layer 1", "cliff face");
    user.click("Lower cliff_face");
    user.click("Add a splat layer");
    user.click("Remove soil");
    user.fill("Splat layer 2", "Grass");
    let saved = user.saved();
    assert_mentions(node(&saved, "mix"), &[r#"{"cliff_face": "steep"}"#, r#"["cliff_face", "layer_1", "grass"]"#]);
    assert_mentions(node(&saved, "one"), &["mix.cliff_face"]);

    user.click("Node game");
    user.expect("auto: 127, 7.94 m a sample");
    user.click("size");
    user.click("253, 3.97 m a sample");
    user.control(Key::B);
    user.click("Build now");
    user.wait_until(|user| user.sees("Built in"));
    user.expect("Scale: X = 396.8254");
    assert!(user.texts().iter().any(|text| text.starts_with("node \"game\": Unreal")), "{:?}", user.texts());
}

#[test]
fn an_import_is_cropped_by_dragging_and_gives_the_world_its_size() {
    let folder = folder();
    let samples: String = (0..41 * 21).map(|index| format!("{} ", index % 41 + index / 41)).collect();
    write(&folder, "a.asc", format!("ncols 41\nnrows 21\nxllcenter 1000\nyllcenter 5000\ncellsize 30\n{samples}"));
    let mut user = User::with_nodes(&folder, r#""real": (kind: "import", params: {"path": "a.asc"}),"#);
    user.expect("1200 × 600 m");
    assert!(!user.sees("unity height"));
    let picture = user.rect("Crop");
    user.drag(picture.lerp_inside([0.75, 0.5]), picture.lerp_inside([0.25, 1.2]));
    user.settle();
    user.click("Give the world its size");
    let parts = [r#""crop_from": (1300, 5300)"#, r#""crop_to": (1900, 5000)"#, "size: (600, 300), resolution: 21"];
    assert_mentions(&user.saved().replace(".0", ""), &parts);

    user.fill("Width to keep", "900");
    user.settle();
    user.expect("900 × 300 m");
    assert_mentions(&user.saved().replace(".0", ""), &[r#""crop_size": (900, 300)"#]);
}

#[test]
fn a_number_keeps_the_digits_that_its_field_does_not_show() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.fill("size x", "1234.56789");
    user.click("size x");
    user.key(Key::Enter);
    assert_mentions(&user.saved(), &["size: (1234.56789,"]);
}
