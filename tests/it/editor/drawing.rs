//! Drawing in the view.

use assert_cmd::prelude::*;
use egui::{Key, PointerButton, Pos2, vec2};

use super::driver::{User, node};
use crate::support::*;

/// Switches to the map, and gives the way from metres to the screen.
pub fn on_map(user: &mut User) -> impl Fn(f32, f32) -> Pos2 + use<> {
    user.key(Key::V);
    user.settle();
    let view = user.rect("Land view");
    move |east, north| view.center() + vec2(east, -north) * view.height() / 1060.0
}

#[test]
fn strokes_are_drawn_in_3d_and_2d_undone_one_by_one_and_built_from_the_file() {
    let folder = folder();
    let nodes =
        r#""clay": (kind: "sculpt"), "out": (kind: "export", inputs: {"field": "clay"}, params: {"path": "h.r32"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node clay");
    user.fill("radius", "100");
    let centre = user.at("Land view");
    user.click("stamp");
    user.drag(centre + vec2(-90.0, 0.0), centre + vec2(-60.0, 10.0));
    let first = user.saved();
    user.click("raise");
    let place = on_map(&mut user);
    user.drag(place(250.0, -250.0), place(250.0, 250.0));
    user.click("lower");
    user.click_with(place(0.0, 0.0), PointerButton::Primary);
    user.expect("Clear the strokes (3)");
    user.control(Key::Z);
    assert_eq!(user.saved().matches("\"tool\"").count(), 2);

    program(&folder).args(["build", "g.ron", "--resolution", "201"]).assert().success();
    let bytes = std::fs::read(folder.path().join("out/h.r32")).unwrap();
    let land = Map {
        width: 201,
        height: 201,
        values: bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
    };
    assert!((60..140).all(|y| (land.at(150, y) - 25.0).abs() < 0.1) && land.at(175, 100) == 0.0);
    user.control(Key::Z);
    assert_eq!(user.saved(), first);
}

#[test]
fn curves_are_drawn_by_clicks_or_freehand_and_edited_by_their_points() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, r#""lines": (kind: "curves"),"#);
    let place = on_map(&mut user);
    for (east, north) in [(-300.0, -200.0), (0.0, 200.0), (300.0, -200.0)] {
        user.click_with(place(east, north), PointerButton::Primary);
    }
    user.key(Key::Enter);
    assert_mentions(&user.saved(), &[r#"{"points": [(-300, -200), (0, 200), (300, -200)], "role": "ridge"}"#]);
    user.drag(place(0.0, 200.0), place(0.0, 100.0));
    // The handle lies along the line between the neighbours, a third of the way to the next.
    user.drag(place(141.4, 100.0), place(100.0, 200.0));
    user.click("curve height auto");
    user.fill("curve height", "222");
    assert_mentions(&user.saved(), &[r#"{"height": 222, "points": [(-300, -200), [0, 100, 100, 100], (300, -200)]"#]);
    user.click_with(place(300.0, -200.0), PointerButton::Secondary);

    user.click("Role of the next curve");
    user.click("river");
    user.drag(place(-300.0, -400.0), place(400.0, -400.0));
    assert_mentions(
        &user.saved(),
        &[r#"100, 100]], "role": "ridge"}, {"points": [(-300, -400), (400, -400)], "role": "river"}"#],
    );
    user.key(Key::Delete);
    assert!(!node(&user.saved(), "lines").contains("river"));
}

#[test]
fn a_curve_given_another_role_takes_that_roles_defaults() {
    let folder = folder();
    let curve = r#"{"role": "ridge", "closed": true, "height": 1500, "width": 90, "slopes": (40, 40),
        "points": [(-300, -300), (300, -300), (0, 300)]}"#;
    let mut user =
        User::with_nodes(&folder, &format!(r#""lines": (kind: "curves", params: {{"curves": [{curve}]}}),"#));
    user.click("ridge 1");
    user.click("Role");
    user.click("coast");
    assert_mentions(
        &user.saved(),
        &[r#"{"closed": true, "points": [(-300, -300), (300, -300), (0, 300)], "role": "coast"}"#],
    );
    user.control(Key::Z);
    assert_mentions(&user.saved(), &[r#""height": 1500"#, r#""role": "ridge""#]);
}

#[test]
fn handles_move_scale_and_turn() {
    let folder = folder();
    let mut user = User::with_nodes(
        &folder,
        r#""land": (kind: "noise"), "site": (kind: "flatten", inputs: {"height": "land"}, params: {"size": 300}),"#,
    );
    user.click("Node site");
    let place = on_map(&mut user);
    user.drag(user.at("Handle of centre"), place(-100.0, -200.0));
    user.drag(user.at("Handle of size"), place(100.0, -200.0));
    user.drag(user.at("Handle of angle"), place(100.0, 0.0));
    assert_mentions(node(&user.saved(), "site"), &[r#""centre": (-100, -200)"#, r#""size": 400"#, r#""angle": 45"#]);
}

#[test]
fn a_sketch_becomes_curves_that_give_the_same_land() {
    let folder = folder();
    program(&folder).args(["new", "g.ron", "--from", "sketch_island"]).assert().success();
    let mut user = User::with_nodes(&folder, "");
    user.fill("size x", "10000");
    user.fill("size y", "10000");
    user.drop_file(&folder.path().join("art/island.svg"));
    user.settle();
    let land = |user: &mut User| {
        user.saved();
        evaluate(&cuesta::Graph::load(&user.file).unwrap(), "island")
    };
    let before = land(&mut user);
    user.click("Turn 8 lines into curves");
    assert!(land(&mut user).greatest_difference(&before) < 1.0);
    assert_mentions(
        node(&user.saved(), "island"),
        &["curves", r#""reference": "art/island.svg""#, r#""role": "coast""#, r#"{"height": "#],
    );
}

#[test]
fn nested_rings_are_offered_as_contours() {
    let folder = folder();
    let ring = |radius| format!(r#"<circle cx="50" cy="50" r="{radius}" fill="none" stroke="black"/>"#);
    let rings = [10, 25, 40].map(ring).concat();
    write(
        &folder,
        "hill.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{rings}</svg>"#),
    );
    let mut user = User::with_nodes(&folder, "");
    user.drop_file(&folder.path().join("hill.svg"));
    user.settle();
    user.click("Read them as contours");
    assert_mentions(node(&user.saved(), "hill"), &[r#""mode": "contours""#]);
    assert!(!user.sees("Read them as contours"));
}
