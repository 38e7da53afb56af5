//! How the editor shows layers, turns them off, and supplies a missing one.

use egui::{Key, Vec2};

use super::driver::{User, node};
use crate::support::*;

/// `first` makes a soil layer, `bend` moves it, and `bare` takes it.
const SOIL: &str = r#""land": (kind: "noise"),
    "first": (kind: "thermal", inputs: {"height": "land"}),
    "bend": (kind: "warp", inputs: {"field": "first"}),
    "bare": (kind: "rock_mask", inputs: {"height": "bend"}),"#;
const SOURCE: &str = r#"soil takes the soil layer from "first", moved by "bend""#;

/// Whether the port is drawn in the turquoise of a layer.
fn is_marked(user: &mut User, port: &str) -> bool {
    let is_turquoise = |[red, green, blue]: &[u8; 3]| *red < 110 && *green > 200 && *blue > 190;
    user.picture(port).pixels.iter().any(is_turquoise)
}

fn scroll_inspector_down(user: &mut User) {
    user.scroll(user.at("Bypass") - Vec2::new(80.0, 0.0), -3000.0);
}

#[test]
fn a_port_that_a_layer_feeds_is_marked_and_names_its_source_until_the_layer_is_turned_off() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, SOIL);
    assert!(is_marked(&mut user, "Input bare.soil") && !is_marked(&mut user, "Input first.soil"));
    user.hover(user.at("Input bare.soil"));
    user.wait_until(|user| user.sees(SOURCE));

    user.click("Node bare");
    user.expect(SOURCE);
    user.click("soil layer");
    user.settle();
    user.expect("Turned off for this node");
    assert!(!user.sees(SOURCE) && !is_marked(&mut user, "Input bare.soil"));
    assert_mentions(node(&user.saved(), "bare"), &["ignore", "\"soil\""]);
    user.control(Key::Z);
    user.settle();
    assert!(user.sees(SOURCE) && !user.saved().contains("ignore"));

    user.click("Node first");
    user.expect("Made by this node");
    user.click("Node bend");
    user.expect("Moved with the ground");
    scroll_inspector_down(&mut user);
    user.click("soil layer");
    user.click("Node bare");
    user.settle();
    assert!(user.sees(r#"the soil layer from "first""#) && !user.sees("moved by"));
}

#[test]
fn a_recipe_lists_only_the_layers_that_it_takes_from_outside() {
    let folder = folder();
    let inner = r#""height": (kind: "input"),
        "shift": (kind: "transform", inputs: {"field": "height"}),
        "again": (kind: "thermal", inputs: {"height": "shift"}),
        "bare": (kind: "rock_mask", inputs: {"height": "again"}),
        "result": (kind: "output", inputs: {"field": "bare"}),"#;
    write(&folder, "slopes.ron", graph_text(inner));
    let nodes = r#""land": (kind: "noise"), "first": (kind: "thermal", inputs: {"height": "land"}),
        "part": (kind: "slopes.ron", inputs: {"height": "first"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node part");
    user.expect(r#"part/again.soil takes the soil layer from "first", moved by "part/shift""#);
    assert!(!user.sees("part/bare") && is_marked(&mut user, "Input part.height"));
}

#[test]
fn a_node_that_needs_flow_gets_a_visible_wetness_node_unless_the_terrain_carries_flow() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise"), "worn": (kind: "erode", inputs: {"height": "land"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    let before = user.saved();
    let add_after = |user: &mut User, source: &str, kind: &str| {
        user.key(Key::Home);
        user.click(&format!("Node {source}"));
        user.key(Key::Tab);
        user.enter(kind);
        user.saved()
    };
    let saved = add_after(&mut user, "land", "biome");
    assert_mentions(node(&saved, "biome"), &[r#""height": "land""#, r#""wetness": "wetness""#]);
    assert_mentions(node(&saved, "wetness"), &[r#""height": "land""#]);
    assert!(!user.sees("2 nodes"), "only the biome is selected");
    let saved = add_after(&mut user, "land", "texture_mask");
    assert_mentions(node(&saved, "texture_mask"), &[r#""flow": "wetness""#]);
    assert!(!saved.contains("wetness_2"));
    user.control(Key::Z);
    user.control(Key::Z);
    assert_eq!(user.saved(), before);
    assert!(!add_after(&mut user, "worn", "soil_mask").contains("wetness"));
}
