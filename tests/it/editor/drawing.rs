//! Drawing in the view.

use assert_cmd::prelude::*;
use egui::{Key, PointerButton, Pos2, vec2};

use super::driver::{User, node};
use crate::support::*;

/// Switches to the map, and returns a function from metres east and north to a position on the screen.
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
        &[r#"{"role": "coast", "closed": true, "points": [(-300, -300), (300, -300), (0, 300)]}"#],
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

/// Starts the editor on a sketch, named `d`, of these SVG elements on a sheet 100 wide.
fn with_sketch(folder: &tempfile::TempDir, mode: &str, elements: &str) -> User {
    let group = format!(r#"<g fill="none" stroke="black" stroke-width="0.4">{elements}</g>"#);
    write(folder, "d.svg", format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{group}</svg>"#));
    let params = format!(r#"{{"path": "d.svg", "mode": "{mode}", "height": 150, "roughness": 0}}"#);
    let mut user = User::with_nodes(folder, &format!(r#""d": (kind: "sketch", params: {params}),"#));
    user.click("Node d");
    user.settle();
    user
}

/// A function from shares of the world's side to an output of the saved graph there.
fn saved_output(user: &mut User, output: &str) -> impl Fn(f32, f32) -> f32 + use<> {
    user.settle();
    user.saved();
    let map = evaluate(&cuesta::Graph::load(&user.file).unwrap(), output);
    move |x, y| map.at((x * (map.width - 1) as f32).round() as usize, (y * (map.height - 1) as f32).round() as usize)
}

#[test]
fn a_click_reverses_one_contour_and_a_drag_sets_several() {
    let folder = folder();
    let rings = [12, 25, 40].map(|radius| format!(r#"<circle cx="50" cy="50" r="{radius}"/>"#)).concat();
    let mut user = with_sketch(&folder, "contours", &rings);
    let place = on_map(&mut user);
    // Whether the ground rises inwards across the inner ring, and across the outer one.
    let rises = |user: &mut User| {
        let land = saved_output(user, "d");
        [land(0.5, 0.5) > land(0.62, 0.5), land(0.78, 0.5) > land(0.9, 0.5)]
    };
    user.click("Reverse");
    for expected in [[false, true], [true, true]] {
        user.click_with(place(0.0, 123.0), PointerButton::Primary);
        assert_eq!(rises(&mut user), expected);
    }
    user.drag(place(0.0, -20.0), place(0.0, -470.0));
    assert_eq!(rises(&mut user), [false, false]);
    user.control(Key::Z);
    assert_eq!(rises(&mut user), [true, true]);
    user.click("Remove correction 2");
    assert_eq!(rises(&mut user), [false, true]);
}

#[test]
fn clicks_say_which_side_is_land_and_what_a_line_is() {
    let folder = folder();
    let mut user = with_sketch(&folder, "map", r#"<path d="M40 0 Q50 50 40 100 M5 55 Q25 45 45 55"/>"#);
    let place = on_map(&mut user);
    let land = saved_output(&mut user, "d");
    assert!(land(0.2, 0.2) > 0.0 && land(0.8, 0.5) < 0.0);
    assert_eq!(saved_output(&mut user, "d.ridges")(0.25, 0.5), 0.0);
    user.click("Ridge");
    user.click_with(place(-250.0, 0.0), PointerButton::Primary);
    // The mask of a line is narrower than a cell of this grid.
    assert!(saved_output(&mut user, "d.ridges")(0.25, 0.5) > 0.2);
    user.click("Land");
    user.click_with(place(300.0, 0.0), PointerButton::Primary);
    assert_mentions(&user.saved(), &[r#"{"at": (0.8, 0.5), "is": "land"}"#]);
    // The correction stays on its part of the picture when that is turned.
    user.click("Land");
    user.drag(user.at("Handle of angle"), place(0.0, -300.0));
    let land = saved_output(&mut user, "d");
    assert!(land(0.2, 0.5) > 0.0 && land(0.8, 0.8) < 0.0);
    user.control(Key::Z);
    user.control(Key::Z);
    let saved = user.saved();
    assert!(saved.contains(r#""is": "ridge""#) && !saved.contains(r#""is": "land""#), "{saved}");
}

#[test]
fn the_corners_of_the_paper_are_found_and_can_be_dragged() {
    let folder = folder();
    let photo = image::GrayImage::from_fn(300, 300, |x, y| {
        let is_paper = (60..240).contains(&x) && (60..240).contains(&y);
        image::Luma([if is_paper && !((100..200).contains(&x) && (149..151).contains(&y)) { 235 } else { 50 }])
    });
    photo.save(folder.path().join("p.png")).unwrap();
    let mut user = User::with_nodes(&folder, r#""d": (kind: "sketch", params: {"path": "p.png"}),"#);
    user.click("Node d");
    user.settle();
    user.click("Set the corners");
    let [first, opposite] = ["Handle of top_left", "Handle of bottom_right"].map(|name| user.at(name));
    user.drag(first, first.lerp(opposite, -1.0 / 6.0));
    let corner = |user: &mut User, name: &str| {
        let saved = user.saved();
        let pair = saved.split_once(&format!(r#""{name}": ("#))?.1.split_once(')')?.0.split_once(", ")?;
        Some([pair.0, pair.1].map(|share| (share.parse::<f32>().unwrap() * 20.0).round() / 20.0))
    };
    assert_eq!([corner(&mut user, "top_left"), corner(&mut user, "top_right")], [Some([0.1, 0.1]), Some([0.8, 0.2])]);
    user.drag(user.at("Handle of top_left"), opposite + vec2(10.0, 10.0));
    user.expect("convex");
    user.control(Key::Z);
    assert_eq!(corner(&mut user, "top_left"), None);
    user.click("Use the whole picture");
    assert_eq!(corner(&mut user, "bottom_right"), Some([1.0, 1.0]));
}
