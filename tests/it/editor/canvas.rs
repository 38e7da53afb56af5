//! Gestures on the graph.

use egui::{Event, Key, Modifiers, PointerButton, vec2};

use super::CHAIN;
use super::driver::{User, node};
use crate::support::*;

#[test]
fn search_finds_by_name_by_slips_and_by_help() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    for (query, best) in [
        ("erod", "erode"),
        ("hghtmsk", "height_mask"),
        ("erosion", "erode"),
        ("nosie", "noise"),
        ("srtm", "import"),
        ("splat", "weights"),
    ] {
        user.key(Key::Tab);
        user.write(query);
        let offers: Vec<_> = user.texts().into_iter().filter(|text| text.starts_with("Add ")).collect();
        assert_eq!(offers.first(), Some(&format!("Add {best}")), "{query}");
        user.key(Key::Escape);
    }
    user.click_with(user.empty_space(), PointerButton::Secondary);
    user.enter("qqqq");
    user.expect("No node matches");
    user.key(Key::Escape);
    assert!(!user.sees("not saved"));

    user.click_with(user.empty_space(), PointerButton::Secondary);
    user.write("mask");
    user.click("Add slope_mask");
    assert!(!node(&user.saved(), "slope_mask").contains("inputs"));
}

#[test]
fn a_wire_dropped_on_nothing_offers_nodes_that_take_it() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.drag(user.at("Input spare.field"), user.empty_space());
    assert!(user.sees("Add noise") && !user.sees("Add export") && !user.sees("Add colorize"));
    user.enter("const");
    user.key(Key::Home);
    user.drag(user.at("Output land.height"), user.empty_space());
    assert!(!user.sees("Add noise"));
    user.enter("slope");
    let saved = user.saved();
    assert_mentions(node(&saved, "spare"), &[r#"{"field": "constant"}"#]);
    assert_mentions(node(&saved, "slope_mask"), &[r#"{"height": "land"}"#]);
    user.control(Key::Z);
    assert!(!user.saved().contains("slope_mask"));
}

#[test]
fn a_refused_wire_says_why_and_changes_nothing() {
    let folder = folder();
    let more = r#""last": (kind: "remap", inputs: {"field": "soft"}), "paint": (kind: "colorize", inputs: {"field": "land"}),"#;
    let mut user = User::with_nodes(&folder, &format!("{CHAIN}{more}"));
    for (from, to, reason) in [
        ("Output last.field", "Input soft.mask", "this would make a loop"),
        ("Output soft.field", "Input soft.mask", "cannot feed itself"),
        ("Output land.height", "Output soft.field", "both ends are outputs"),
        ("Output paint.color", "Input spare.field", "this is a colour"),
        ("Output soft.field", "Node land", "\"land\" has no input"),
    ] {
        user.carry(user.at(from), user.at(to), PointerButton::Primary);
        user.expect(reason);
        user.button(user.at(to), PointerButton::Primary, false);
        user.steps(2);
        assert!(user.texts().iter().any(|text| text.starts_with("Not wired") && text.contains(reason)));
        assert!(!user.sees("not saved"), "{from}");
    }
}

#[test]
fn a_node_dropped_on_a_wire_goes_into_it_and_deleting_it_heals_the_chain() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let before = user.saved();
    user.drag(user.at("Node spare"), user.at("Output land.height").lerp(user.at("Input soft.field"), 0.5));
    let saved = user.saved();
    assert_mentions(node(&saved, "spare"), &[r#"{"field": "land"}"#]);
    assert_mentions(node(&saved, "soft"), &[r#"{"field": "spare"}"#]);
    user.key(Key::Home);
    assert!(
        ["land", "soft"].iter().all(|other| !user.rect("Node spare").intersects(user.rect(&format!("Node {other}"))))
    );

    user.key(Key::Delete);
    assert_eq!(node(&user.saved(), "soft"), node(&before, "soft"));
    user.control(Key::Z);
    assert_eq!(user.saved(), saved);
    user.control(Key::Z);
    assert_eq!(user.saved(), before);
    user.keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(user.saved(), saved);
}

#[test]
fn wires_are_made_moved_and_removed_at_any_zoom() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let width = user.rect("Node land").width();
    for (points, zoom) in [(-250.0, 0.0..0.5), (285.0, 1.05..2.0)] {
        user.scroll(user.at("Graph canvas"), points);
        assert!(zoom.contains(&(user.rect("Node land").width() / width)));
        user.wire("Output land.height", "Input spare.field");
        assert_mentions(node(&user.saved(), "spare"), &[r#"{"field": "land"}"#]);
        user.wire("Input spare.field", "Input spare.mask");
        assert_mentions(node(&user.saved(), "spare"), &[r#"{"mask": "land"}"#]);
        user.drag(user.at("Input spare.mask"), user.empty_space());
        assert!(!node(&user.saved(), "spare").contains("inputs"));
    }
    user.click_with(user.at("Output soft.field").lerp(user.at("Input out.field"), 0.5), PointerButton::Primary);
    user.key(Key::Delete);
    assert!(!node(&user.saved(), "out").contains("inputs"));
}

#[test]
fn a_box_of_nodes_is_moved_duplicated_and_pasted_into_another_window() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let (soft, out, land) = (user.rect("Node soft"), user.rect("Node out"), user.rect("Node land"));
    user.drag(out.right_top() + vec2(8.0, -6.0), soft.center());
    user.expect("2 nodes");
    user.drag(soft.center(), soft.center() + vec2(60.0, 0.0));
    assert!((user.rect("Node out").left() - out.left() - 60.0).abs() < 1.0 && user.rect("Node land") == land);

    user.send(Event::Copy);
    user.control(Key::D);
    let saved = user.saved();
    assert_mentions(node(&saved, "soft_2"), &[r#"{"field": "land"}"#]);
    assert_mentions(node(&saved, "out_2"), &[r#"{"field": "soft_2"}"#, "h_2.r32"]);

    let elsewhere = crate::support::folder();
    let mut other = User::with_nodes(&elsewhere, r#""soft": (kind: "noise"),"#);
    other.send(Event::Paste("Dear Sir".to_owned()));
    other.steps(1);
    other.expect("The clipboard holds no nodes");
    other.send(Event::Paste(user.clipboard.clone()));
    let saved = other.saved();
    assert_mentions(node(&saved, "out"), &[r#"{"field": "soft_2"}"#]);
    assert!(node(&saved, "soft_2").contains("blur") && !node(&saved, "soft_2").contains("inputs"));
}

#[test]
fn renaming_bypassing_and_framing_are_saved_and_undone_one_by_one() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let mut history = vec![user.saved()];
    user.click("Node soft");
    user.key(Key::F2);
    user.enter("land");
    user.expect("the name \"land\" is taken");
    user.key(Key::F2);
    user.enter("smooth");
    history.push(user.saved());
    user.key(Key::B);
    history.push(user.saved());
    user.control(Key::G);
    history.push(user.saved());
    user.click("Note");
    user.write("Takes the ");
    user.write("edge off");
    user.key(Key::Escape);
    history.push(user.saved());
    assert_mentions(&history[4], &[r#"{"field": "smooth"}"#, "bypass: true", r#"note: "Takes the edge off""#]);

    let (node, title) = (user.rect("Node smooth"), user.at("Frame Frame"));
    user.drag(title, title + vec2(40.0, 12.0));
    assert!(user.at("Node smooth").distance(node.center() + vec2(40.0, 12.0)) < 1.0);
    for earlier in history.iter().rev() {
        user.control(Key::Z);
        assert_eq!(&user.saved(), earlier);
    }
}

#[test]
fn a_file_with_no_layout_opens_in_order_and_in_sight() {
    let folder = folder();
    let island = std::fs::read_to_string(project_file("graphs/island.ron")).unwrap();
    write(&folder, "g.ron", island.replace("1025", "17").replace("kind: \"erode\"", "kind: \"erode\", bypass: true"));
    let user = User::start(&folder, Some("g.ron"));
    let cards: Vec<_> =
        user.texts().iter().filter(|text| text.starts_with("Node ")).map(|name| user.rect(name)).collect();
    assert_eq!(cards.len(), 10);
    for (index, card) in cards.iter().enumerate() {
        assert!(
            user.rect("Graph canvas").contains_rect(*card)
                && !cards[..index].iter().any(|other| other.intersects(*card))
        );
    }
    assert!(
        ["dome", "outline", "massif", "valleys", "picture"].map(|name| user.at(&format!("Node {name}")).x).is_sorted()
    );
    assert!(!user.sees("not saved"));
}

#[test]
fn a_biome_leads_to_weights_and_an_engine_with_no_wire_drawn() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise"), "paint": (kind: "biome", inputs: {"height": "land", "wetness": "land"})"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node paint");
    for kind in ["weights", "export_unreal"] {
        user.key(Key::Tab);
        user.enter(kind);
    }
    let saved = user.saved();
    assert_mentions(node(&saved, "weights"), &[r#""water": "paint.water""#, r#""forest": "paint.forest""#, "grass"]);
    assert_mentions(node(&saved, "export_unreal"), &[r#""height": "land""#, r#""weights": "weights""#]);
    cuesta::Graph::load(&user.file).unwrap().check().unwrap();
}

#[test]
fn a_new_node_takes_the_land_under_an_output_that_is_not_land() {
    let cases = [
        ("lakes", "biome", r#"{"height": "land", "water": "it.mask", "wetness": "wetness"}"#),
        ("sea", "hillshade", r#"{"height": "land"}"#),
        ("flow", "normals", r#"{"height": "land"}"#),
        ("wetness", "biome", r#"{"height": "land", "wetness": "it"}"#),
        ("slope_mask", "terrace", r#"{"height": "land", "mask": "it"}"#),
        ("lakes", "blur", r#"{"field": "it"}"#),
    ];
    for (selected, added, inputs) in sweep(3, cases) {
        let folder = folder();
        let nodes = format!(r#""land": (kind: "noise"), "it": (kind: "{selected}", inputs: {{"height": "land"}})"#);
        let mut user = User::with_nodes(&folder, &nodes);
        user.click("Node it");
        user.key(Key::Tab);
        user.enter(added);
        assert_mentions(node(&user.saved(), added), &[inputs]);
    }
}

#[test]
fn lakes_put_into_a_wire_of_land_pass_on_their_surface() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, &CHAIN.replace("\"clamp\"", "\"lakes\""));
    user.drag(user.at("Node spare"), user.at("Output land.height").lerp(user.at("Input soft.field"), 0.5));
    assert_mentions(node(&user.saved(), "soft"), &[r#"{"field": "spare.surface"}"#]);
    user.key(Key::B);
    user.saved();
    let bypassed = cuesta::Graph::load(&user.file).unwrap();
    assert_eq!(evaluate(&bypassed, "spare.surface"), evaluate(&bypassed, "land"));
    user.key(Key::Delete);
    assert_mentions(node(&user.saved(), "soft"), &[r#"{"field": "land"}"#]);
}

#[test]
fn a_wire_from_an_input_for_land_finds_the_land_of_the_node_that_it_is_dropped_on() {
    let folder = folder();
    let nodes =
        r#""land": (kind: "noise"), "it": (kind: "lakes", inputs: {"height": "land"}), "shade": (kind: "hillshade")"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.drag(user.at("Input shade.height"), user.rect("Node it").center_top() + egui::vec2(0.0, 6.0));
    assert_mentions(node(&user.saved(), "shade"), &[r#"{"height": "it.surface"}"#]);
}

#[test]
fn real_land_keeps_its_valleys_and_an_engines_terrain_goes_back_as_it_came() {
    let folder = folder();
    write(&folder, "real.asc", "ncols 2\nnrows 2\nxllcorner 500\nyllcorner 500\ncellsize 30\n1 2\n3 4\n");
    write(&folder, "game_3x3.raw", [7u8; 18]);
    let nodes = r#""real": (kind: "import", params: {"path": "real.asc"}),
        "game": (kind: "import", params: {"path": "game_3x3.raw", "preset": "unity"}),
        "soft": (kind: "blur", inputs: {"field": "game"})"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node game");
    user.settle();
    assert!(!user.sees("Handle of"));
    for (from, kind) in [("soft", "export"), ("real", "erode")] {
        user.key(Key::Home);
        user.click(&format!("Node {from}"));
        user.settle();
        user.key(Key::Tab);
        user.enter(kind);
    }
    user.key(Key::Home);
    user.click("Node real");
    user.settle();
    user.click("Add fine detail");
    let saved = user.saved();
    assert_mentions(node(&saved, "refine"), &[r#""height": "real""#]);
    assert_mentions(node(&saved, "export"), &[r#""source": "game""#, r#""path": "game_3x3.raw""#]);
    assert_mentions(node(&saved, "erode"), &["detail_only", r#""reshape": false"#]);
}
