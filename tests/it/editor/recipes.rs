//! Recipes, seeds, formulas, freezing and packing.

use std::fs;

use egui::{Key, Modifiers};

use super::CHAIN;
use super::driver::{User, node};
use crate::support::*;

/// The chain without its unwired node, which the library would refuse.
fn valid_chain() -> &'static str {
    CHAIN.rsplit_once('\n').unwrap().0
}

#[test]
fn a_recipe_is_made_entered_given_a_parameter_and_found_in_another_graph() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, valid_chain());
    let result = || evaluate(&cuesta::Graph::load(folder.path().join("g.ron")).unwrap(), "softened");
    let before = evaluate(&cuesta::Graph::load(&user.file).unwrap(), "soft");
    user.click("Node soft");
    user.control(Key::R);
    user.enter("softened");
    user.key(Key::L);

    let saved = user.saved();
    assert_mentions(node(&saved, "softened"), &["softened.ron", r#""land""#]);
    assert_mentions(node(&saved, "out"), &["softened"]);
    assert_eq!(result(), before);

    user.click("Node softened");
    user.click("Enter the recipe");
    user.settle();
    user.click("Node soft");
    user.click("More for radius");
    user.click("Expose as a graph parameter");
    user.control(Key::S);
    user.keys(Modifiers::ALT, Key::ArrowUp);
    user.settle();
    user.click("Node softened");
    user.fill("radius", "250");
    assert_mentions(node(&user.saved(), "softened"), &[r#""radius": 250"#]);
    assert_ne!(result(), before);

    user.click("Save to my library");
    fs::remove_file(folder.path().join("softened.ron")).unwrap();
    user.file = write(&folder, "other/h.ron", graph_text(r#""hill": (kind: "noise"),"#));
    user.drop_file(&user.file.clone());
    user.click("Node hill");
    user.key(Key::Tab);
    user.enter("softened");
    assert_mentions(node(&user.saved(), "softened"), &[r#""softened.ron""#, r#""hill""#]);
}

#[test]
fn a_missing_recipe_keeps_its_wires_and_works_once_it_is_back() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, &CHAIN.replace("\"blur\"", "\"mislaid.ron\""));
    user.click("Node soft");
    user.expect("no such file");
    let saved = user.saved();
    assert_mentions(node(&saved, "soft"), &["mislaid.ron", r#""field": "land""#]);
    assert_mentions(node(&saved, "out"), &[r#""field": "soft""#]);
    let nodes = r#""field": (kind: "input"), "same": (kind: "output", inputs: {"field": "field"}),"#;
    write(&folder, "mislaid.ron", graph_text(nodes));
    user.wait_until(|user| user.sees("Output soft.same") && !user.sees("no such file"));
}

#[test]
fn a_seed_is_picked_from_a_grid_and_a_node_can_keep_its_own() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.click("Node land");
    user.click("Lock");
    user.key(Key::G);
    user.wait_until(|user| user.sees("Seed 11") && !user.sees("not yet drawn"));
    user.click("Seed 5");
    user.key(Key::Escape);
    user.click("Pick from a grid…");
    user.click("More");
    user.wait_until(|user| user.sees("Seed 23") && !user.sees("not yet drawn"));
    let middle = |picture: Picture| (20..90).map(|x| picture.at(x, 40)).collect::<Vec<_>>();
    assert_ne!(middle(user.picture("Seed 14")), middle(user.picture("Seed 15")));
    user.click("Seed 14");
    let saved = user.saved();
    assert_mentions(&saved, &["seed: 5"]);
    assert_mentions(node(&saved, "land"), &["lock_seed: 0", r#""seed": 14"#]);
}

#[test]
fn a_formulas_fault_shows_as_it_is_typed() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, r#""sum": (kind: "formula", params: {"expression": "x"}),"#);
    user.click("Node sum");
    user.click("expression");
    user.write(" * hight");
    user.wait_until(|user| user.sees("`hight`"));
    user.control(Key::A);
    user.write("x * y");
    user.wait_until(|user| !user.sees("hight"));
    assert_mentions(&user.saved(), &[r#""expression": "x * y""#]);
}

#[test]
fn a_result_is_frozen_packed_and_thawed() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, &valid_chain().replace("\"blur\"", "\"freeze\""));
    let approved = evaluate(&cuesta::Graph::load(&user.file).unwrap(), "land");
    user.click("Node soft");
    let button = user.at("Freeze");
    user.hover(button);
    [true, false].into_iter().for_each(|pressed| user.button(button, egui::PointerButton::Primary, pressed));
    user.steps(1);
    user.expect("Freezing progress");
    user.wait_until(|user| user.sees("Freeze again"));
    user.click("File");
    user.click("Pack into a folder…");
    user.enter("pack");
    user.wait_until(|user| user.sees("Packed as"));
    let mut packed = cuesta::Graph::load(folder.path().join("pack/g.ron")).unwrap();
    packed.world_mut().seed = 5;
    assert_eq!(evaluate(&packed, "soft"), approved);
    user.click("Thaw");
    assert_mentions(node(&user.saved(), "soft"), &[r#""path": "auto""#]);
}

#[test]
fn a_gradient_is_taken_from_a_photo_and_the_view_is_kept() {
    let folder = folder();
    image::RgbImage::from_pixel(8, 8, image::Rgb([0x12, 0x34, 0x56])).save(folder.path().join("photo.png")).unwrap();
    let mut user = User::with_nodes(&folder, &valid_chain().replace("\"blur\"", "\"colorize\""));
    user.click("Node soft");
    user.click("Take it from a photo…");
    user.enter("photo.png");
    user.settle();
    user.click("View");
    user.click("Keep this view in the graph");
    let saved = user.saved();
    assert_mentions(node(&saved, "soft"), &[r##"(0, "#123456")"##, r##"(1, "#123456")"##]);
    assert_mentions(&saved, &[r#"view: (node: "soft", camera: ("#]);
}

#[test]
fn the_start_screen_opens_a_landscape_of_the_gallery() {
    let folder = folder();
    let mut user = User::start(&folder, None);
    user.click("Craters");
    user.expect("Output land.ejecta");
}
