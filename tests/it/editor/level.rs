//! A level, made from an empty graph with the pointer and the keyboard alone.

use cuesta::Graph;
use egui::{Key, PointerButton, Pos2};

use super::drawing::on_map;
use super::driver::{User, node};
use crate::levels::assert_meets_the_brief;
use crate::support::*;

/// Clicks out a curve of this `role`, and leaves it selected.
fn draw(user: &mut User, role: &str, points: &[Pos2]) {
    user.click("Role of the next curve");
    user.click(role);
    points.iter().for_each(|point| user.click_with(*point, PointerButton::Primary));
    user.key(Key::Enter);
}

fn type_height(user: &mut User, height: &str) {
    user.click("curve height auto");
    user.fill("curve height", height);
}

fn add(user: &mut User, kind: &str) {
    user.hover(user.empty_space());
    user.key(Key::Tab);
    user.enter(kind);
}

#[test]
fn slow_a_level_is_made_through_the_editor_and_meets_its_brief() {
    let folder = folder();
    write(&folder, "g.ron", "Graph(version: 1, world: (size: (4000, 4000), resolution: 65, sea_level: 0), nodes: {})");
    let mut user = User::start(&folder, Some("g.ron"));
    add(&mut user, "curves");
    user.settle();
    let on_map = on_map(&mut user);
    let places = |points: &[[f32; 2]]| points.iter().map(|[x, y]| on_map(x / 4.0, y / 4.0)).collect::<Vec<_>>();
    draw(&mut user, "summit", &places(&[[-750.0, 1000.0]]));
    type_height(&mut user, "900");
    draw(&mut user, "coast", &places(&[[-1990.0, -1400.0], [0.0, -1600.0], [1990.0, -1400.0]]));
    draw(&mut user, "lake", &places(&[[-850.0, -150.0], [-200.0, -150.0], [-200.0, -550.0], [-850.0, -550.0]]));
    type_height(&mut user, "35");
    user.fill("Name of the curve", "Lake");
    draw(&mut user, "river", &places(&[[-550.0, 550.0], [-500.0, -350.0], [-450.0, -1300.0]]));
    user.fill("Name of the curve", "River");
    draw(&mut user, "site", &places(&[[300.0, -450.0], [900.0, -450.0], [900.0, -1000.0], [300.0, -1000.0]]));
    type_height(&mut user, "60");
    user.fill("Name of the curve", "Town");
    draw(&mut user, "road", &places(&[[600.0, -720.0], [750.0, 700.0], [1000.0, 1700.0]]));
    draw(&mut user, "pass", &places(&[[1400.0, 200.0]]));
    type_height(&mut user, "240");
    user.drag(places(&[[1400.0, 200.0]])[0], places(&[[750.0, 700.0]])[0]);
    ["erode", "rivers", "roads", "export_shapes"].into_iter().for_each(|kind| add(&mut user, kind));
    assert_mentions(node(&user.saved(), "export_shapes"), &[r#""shapes": "roads.shapes""#]);
    drop(user);

    let mut graph = Graph::load(folder.path().join("g.ron")).unwrap();
    graph.world_mut().resolution = 257;
    assert_meets_the_brief(&graph, "rivers", "roads");
}

#[test]
fn a_whole_shape_is_moved_turned_scaled_and_duplicated_and_a_conflict_is_shown() {
    let folder = folder();
    let site = r#"{"role": "site", "height": 20, "points": [(-100, -100), (100, -100), (100, 100), (-100, 100)]}"#;
    let mut user = User::with_nodes(&folder, &format!(r#""plan": (kind: "curves", params: {{"curves": [{site}]}}),"#));
    let place = on_map(&mut user);
    user.click("site 1");
    let handle = user.at("Handle of move");
    user.drag(handle, handle + (place(200.0, 100.0) - place(0.0, 0.0)));
    assert_mentions(&user.saved(), &["[(100, 0), (300, 0), (300, 200), (100, 200)]"]);
    let (handle, centre) = (user.at("Handle of scale"), place(200.0, 100.0));
    user.drag(handle, centre + (handle - centre) * 0.5);
    assert_mentions(&user.saved(), &["[(150, 50), (250, 50), (250, 150), (150, 150)]"]);
    let handle = user.at("Handle of turn");
    user.drag(handle, centre - (handle - centre));
    assert_mentions(&user.saved(), &["[(250, 150), (150, 150), (150, 50), (250, 50)]"]);
    user.click("Duplicate the curve");
    user.fill("curve height", "90");
    assert_eq!(user.saved().matches("\"site\"").count(), 2);
    user.wait_until(|user| user.sees("Conflict: the site at 20 m and the site at 90 m"));
}

#[test]
fn a_drawn_road_offers_its_node_and_lakes_are_shown_as_water() {
    let folder = folder();
    let nodes = r#""plan": (kind: "curves", params: {"curves": [{"role": "road", "points": [(-300, 0), (300, 0)]}]}),
        "pools": (kind: "lakes", inputs: {"height": "plan"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node plan");
    user.click("Build the roads");
    let saved = user.saved();
    assert_mentions(node(&saved, "roads"), &[r#""height": "plan""#]);
    assert_mentions(node(&saved, "pools"), &[r#""height": "roads""#]);
    user.click("Node plan");
    assert!(!user.sees("Build the roads"));

    user.click("Node pools");
    user.settle();
    user.hover(user.at("Land view"));
    assert!(user.sees("slope") && !user.sees("value "));
    user.key(egui::Key::W);
    user.fill("size x", "4 km");
    assert_mentions(&user.saved(), &["size: (4000, 4000)"]);
}
