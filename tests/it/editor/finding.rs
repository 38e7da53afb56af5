//! The node browser, help, the first project, and how a new node suits its world.

use egui::{Key, PointerButton, vec2};

use super::CHAIN;
use super::driver::{User, node};
use crate::support::*;

#[test]
fn the_browser_shows_pictures_by_category_and_adds_after_the_selection() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.click("Node land");
    // A keyboard sends the letter along with its key.
    user.type_key(Key::N, "n");
    assert!(user.sees("Add mountain") && !user.sees("BEST MATCH"));
    user.click("Rock");
    assert!(user.sees("Add terrace") && !user.sees("Add mountain"));
    user.steps(6);
    let colors: std::collections::HashSet<_> = user.picture("Add terrace").pixels.into_iter().collect();
    assert!(colors.len() > 2000, "a card without a picture has few colours, and this has {}", colors.len());

    user.click_with(user.at("Add terrace"), PointerButton::Secondary);
    user.expect("Picture of terrace");
    user.key(Key::Escape);
    user.click("Add terrace");
    assert!(!user.sees("Add strata"));
    user.click("Browse nodes");
    user.enter("satmap");
    user.click("➕ Add node");
    user.enter("bake");
    let saved = user.saved();
    assert_mentions(node(&saved, "freeze"), &[r#"{"field": "colorize"}"#]);
    assert_mentions(node(&saved, "terrace"), &[r#"{"height": "land"}"#]);
    assert_mentions(node(&saved, "colorize"), &[r#"{"field": "terrace"}"#]);
}

#[test]
fn a_choice_is_picked_by_its_picture_and_hovering_does_not_look_like_picking() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, r#""land": (kind: "noise"),"#);
    let is_marked = |user: &mut User, card| {
        let picture = user.picture(card);
        picture.pixels.iter().filter(|pixel| **pixel == [244, 162, 84]).count() > picture.width
    };
    user.hover(user.at("Simplex"));
    assert!(is_marked(&mut user, "Perlin") && !is_marked(&mut user, "Simplex"));
    user.click("Simplex");
    assert_mentions(node(&user.saved(), "land"), &[r#""basis": "simplex""#]);
}

#[test]
fn help_opens_the_page_of_the_selected_node_even_if_it_is_the_users_own() {
    let folder = folder();
    let ports =
        r#""land": (kind: "noise"), "top": (kind: "output", inputs: {"field": "land"}, params: {"help": "Its top."})"#;
    write(&folder, "blur.ron", graph_text(ports));
    let mut user = User::with_nodes(&folder, &CHAIN.replace("\"clamp\"", "\"blur.ron\""));
    user.key(Key::F1);
    user.expect("Graph: pan, zoom");
    user.key(Key::Escape);
    user.click("Node soft");
    user.key(Key::F1);
    assert!(
        user.sees("Also found as: smooth") && user.sees("Picture of blur") && user.sees("Mask of where the node acts")
    );
    user.key(Key::Escape);
    user.click("Node spare");
    user.click("Help for this node");
    assert!(user.sees("Its top.") && !user.sees("Picture of"));
}

#[test]
fn the_first_project_follows_the_user_from_an_empty_graph_to_a_heightmap() {
    let folder = folder();
    let mut user = User::start(&folder, None);
    user.click("Guided first project");
    user.fill("resolution", "17");
    user.expect("Step 1 of 7");
    user.key(Key::Tab);
    user.enter("noise");
    for step in 2..=5 {
        user.expect(&format!("Step {step} of 7"));
        user.click("Do it for me");
        if step == 3 {
            // Erosion would take most of the test's time.
            user.key(Key::B);
        }
    }
    user.click("Do it for me");
    user.enter(folder.path().join("g").to_str().unwrap());
    user.expect("Step 7 of 7");
    user.click("Do it for me");
    user.wait_until(|user| user.sees("Your heightmap is built"));
    assert!(folder.path().join("out/height.png").exists());
    let saved = user.saved();
    assert_mentions(node(&saved, "biome"), &[r#""height": "erode""#]);
    assert_mentions(node(&saved, "export"), &[r#""field": "erode""#]);
    user.click("Finish");
    assert!(!user.sees("Your heightmap is built"));
}

#[test]
fn a_new_landform_is_scaled_to_its_world() {
    let folder = folder();
    let mut user = User::start(&folder, None);
    user.click("Empty graph");
    user.expect("Graph canvas");
    assert!(!user.sees("Node "));
    // At 1,000 km, the height stops at the end of its slider, and the radius keeps its proportion to it.
    let cases = [
        ("(4000, 6000)", "mountain", &[r#""radius": 1840"#, r#""height": 760"#][..]),
        ("(1000000, 1000000)", "mountain", &[r#""radius": 12100"#, r#""height": 5000"#]),
        ("(1000, 1000)", "crater", &[r#""radius": 190,"#]),
        ("(10000, 10000)", "mountain", &[r#""radius": 4600"#]),
    ];
    for (index, (size, kind, settings)) in cases.into_iter().enumerate() {
        // A faulty resolution stops the preview, which is not needed here.
        let text = graph_text("").replace("(1000, 1000), resolution: 33", &format!("{size}, resolution: 1"));
        user.file = write(&folder, &format!("{index}.ron"), text);
        user.drop_file(&user.file.clone());
        user.key(Key::Tab);
        user.enter(kind);
        assert_mentions(node(&user.saved(), kind), settings);
    }
}

#[test]
fn a_wire_goes_around_a_node_that_is_in_its_way() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise"), "soft": (kind: "blur", inputs: {"field": "land"}),
        "sum": (kind: "combine", inputs: {"a": "soft", "b": "land"}),"#;
    let layout = r#"version: 1, layout: {"land": (0, 0), "soft": (200, 0), "sum": (400, 0)},"#;
    write(&folder, "g.ron", graph_text(nodes).replace("version: 1,", layout));
    let mut user = User::start(&folder, Some("g.ron"));
    user.click_with(user.rect("Node soft").center_top() - vec2(0.0, 8.0), PointerButton::Primary);
    user.expect(r#"Into the input "b" of "sum""#);
}

#[test]
fn a_deleted_terrain_does_not_show_behind_the_next_nodes_error() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, r#""land": (kind: "noise"),"#);
    user.key(Key::Delete);
    user.settle();
    let corner = |picture: Picture| picture.at(picture.width / 2, picture.pixels.len() / picture.width * 3 / 4);
    let empty = corner(user.picture("Land view"));
    user.key(Key::Tab);
    user.enter("sketch");
    user.settle();
    assert_eq!(corner(user.picture("Land view")), empty);
}
