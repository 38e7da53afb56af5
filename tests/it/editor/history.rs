//! The undo history, and snapshots.

use std::fs;

use egui::{Key, Modifiers, vec2};

use super::CHAIN;
use super::driver::{User, node};
use super::view::{RAMP, lift};
use crate::support::*;

#[test]
fn a_click_in_the_history_goes_back_or_forward_to_that_step() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let first = user.saved();
    user.click("Node soft");
    user.fill("radius", "250");
    user.key(Key::B);
    user.click("Node spare");
    user.key(Key::Delete);
    let last = user.saved();
    user.key(Key::H);
    user.expect("Bypass soft");
    user.click("Set soft.radius to 250");
    let saved = user.saved();
    assert!(saved.contains(r#""radius": 250"#) && saved.contains("spare") && !saved.contains("bypass"), "{saved}");
    user.click("Start");
    assert_eq!(user.saved(), first);
    user.click("Delete spare");
    assert_eq!(user.saved(), last);
}

#[test]
fn a_snapshot_outlasts_the_editor_and_is_compared_returned_to_and_deleted() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, RAMP);
    user.click("History");
    user.fill("Snapshot name", "../low");
    user.key(Key::Escape);
    user.click("Node high");
    user.fill("value", "160");
    user.saved();
    drop(user);
    let file = folder.path().join("g.snapshots/___low.ron");
    assert!(file.exists());
    write(&folder, "g.snapshots/broken.ron", "Graph(");

    let mut user = User::start(&folder, Some("g.ron"));
    user.click("Node high");
    user.key(Key::V);
    user.key(Key::H);
    user.expect("broken.ron cannot be read");
    user.click("Compare with ___low");
    user.wait_until(|user| user.sees("Wipe"));
    assert_eq!([lift(&mut user, vec2(-40.0, 0.0)), lift(&mut user, vec2(40.0, 0.0))], [100.0, 160.0]);
    user.click("Return to ___low");
    assert!(!user.sees("Wipe"));
    assert_mentions(node(&user.saved(), "high"), &[r#""value": 100"#]);
    user.control(Key::Z);
    assert_mentions(node(&user.saved(), "high"), &[r#""value": 160"#]);
    user.click("Delete ___low");
    assert!(file.exists());
    user.click("Delete for good");
    assert!(!file.exists() && folder.path().join("g.snapshots/broken.ron").exists());
}

#[test]
fn snapshots_of_an_untitled_graph_count_as_unsaved_and_replace_no_others() {
    let folder = folder();
    let other = write(&folder, "g.snapshots/Snapshot.ron", graph_text(CHAIN));
    let mut user = User::start(&folder, None);
    user.click("Empty graph");
    user.keys(Modifiers::SHIFT, Key::H);
    user.expect("Save the graph to keep its snapshots");
    user.control(Key::Q);
    user.click("Cancel");
    user.control(Key::S);
    user.enter(folder.path().join("g").to_str().unwrap());
    assert!(!user.sees("not saved") && user.sees("Return to Snapshot 2"));
    assert_eq!(fs::read_to_string(other).unwrap(), graph_text(CHAIN));
    let stored = cuesta::Graph::load(folder.path().join("g.snapshots/Snapshot 2.ron")).unwrap();
    assert_eq!(stored.world().size, [10_000.0; 2]);
}
