//! Watching and steering a time-stepped node.

use egui::{Key, vec2};

use super::drawing::on_map;
use super::driver::{User, node};
use crate::support::*;

fn step(user: &User) -> u32 {
    user.texts().iter().find_map(|text| text.strip_prefix("Step ")?.split(' ').next()?.parse().ok()).unwrap()
}

#[test]
fn a_run_plays_pauses_steps_and_is_built_as_it_was_stopped() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, r#""isle": (kind: "lava"),"#);
    user.expect("Step 320 of 320");
    let whole = user.picture("Land view");
    user.click("Play");
    user.wait_until(|user| (5..320).contains(&step(user)));
    user.key(Key::Space);
    user.settle();
    let paused = step(&user);
    user.click("Step");
    user.key(Key::Period);
    user.settle();
    assert!(paused < 300 && step(&user) == paused + 2);

    user.click("Restart");
    user.settle();
    user.expect("Step 0 of 320, 0:00:00");
    user.click("Timeline");
    user.settle();
    user.hover(user.empty_space());
    let (middle, watched) = (step(&user), user.picture("Land view"));
    assert!((150..170).contains(&middle) && watched != whole);

    user.click("Stop here");
    user.settle();
    assert_mentions(node(&user.saved(), "isle"), &[&format!("\"steps\": {middle}}}"), "\"cell_size\": 31.3"]);
    // The notice lies over the lower part of the view.
    let upper = |picture: Picture| picture.pixels[..picture.pixels.len() * 7 / 10].to_vec();
    assert!(step(&user) == middle && upper(user.picture("Land view")) == upper(watched));
    user.control(Key::Z);
    user.settle();
    user.expect("Step 320 of 320");
}

#[test]
fn springs_are_listed_dragged_and_kept_within_the_world() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise", params: {"height": 0}),
        "wet": (kind: "water", inputs: {"height": "land"}, params: {"duration": 3000, "rain": 0}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node wet");
    user.click("Add a spring");
    let place = on_map(&mut user);
    user.key(Key::Space);
    user.wait_until(|user| (1..500).contains(&step(user)));
    user.drag(user.at("Handle of spring 1"), place(200.0, -100.0));
    user.key(Key::Space);
    user.settle();
    user.click("Lengthen");
    user.drag(user.at("Handle of spring 1.2"), place(500.0, 300.0) + vec2(40.0, 0.0));
    user.settle();
    let saved = user.saved();
    let numbers = saved.split_once("\"points\": ").unwrap().1.split(|letter: char| "[](), }".contains(letter));
    let numbers: Vec<f64> = numbers.filter_map(|number| number.parse().ok()).take(4).collect();
    assert!(
        numbers.iter().zip([200.0, -100.0, 500.0, 300.0]).all(|(found, wanted)| (found - wanted).abs() < 2.0),
        "{numbers:?}"
    );
    user.click("Remove spring 1");
    assert_mentions(&user.saved(), &["\"springs\": []"]);
}
