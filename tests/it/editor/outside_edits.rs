//! A graph's file is changed by another program while the editor has it open.

use std::fs;

use egui::{Key, Modifiers, vec2};
use tempfile::TempDir;

use super::CHAIN;
use super::driver::User;
use super::view::read_out;
use crate::support::*;

const QUESTION: &str = "The file changed on disk";

fn with_extra_node() -> String {
    graph_text(&format!(r#"{CHAIN} "extra": (kind: "noise"),"#))
}

fn text_of(folder: &TempDir, name: &str) -> String {
    String::from_utf8(contents(folder, name)).unwrap()
}

/// An editor with an unsaved seed, which is asking about a node that was added outside.
fn in_conflict(folder: &TempDir) -> User {
    let mut user = User::with_nodes(folder, CHAIN);
    user.fill("seed", "77");
    write(folder, "g.ron", with_extra_node());
    user.wait_until(|user| user.sees(QUESTION));
    user.steps(3);
    user
}

#[test]
fn a_graph_with_no_changes_is_reloaded_with_its_camera_and_selection() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    user.click("Node soft");
    user.key(Key::V);
    user.settle();
    let aside = user.at("Land view") + vec2(60.0, 0.0);
    user.scroll(aside + vec2(50.0, 0.0), 200.0);
    let east = read_out(&mut user, aside, "east");
    write(&folder, "g.ron", with_extra_node());
    user.wait_until(|user| user.sees("Node extra"));
    user.settle();
    assert_eq!(read_out(&mut user, aside, "east"), east);
    assert!(user.sees("More for radius") && !user.sees("not saved") && !user.sees(QUESTION));
    assert_eq!(text_of(&folder, "g.ron"), with_extra_node());
    user.control(Key::Z);
    assert!(!user.sees("Node extra") && user.sees("not saved"));
}

#[test]
fn a_half_written_or_removed_file_loses_nothing() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, CHAIN);
    let half = &with_extra_node()[..150];
    write(&folder, "g.ron", half);
    user.wait_until(|user| user.sees("cannot be read"));
    user.steps(1);
    assert!(user.sees("Node soft") && user.sees("not saved"));
    user.control(Key::S);
    assert!(user.sees(QUESTION) && !user.sees("Load the file"));
    user.key(Key::Escape);
    assert_eq!(text_of(&folder, "g.ron"), half);

    write(&folder, "g.ron", with_extra_node());
    user.wait_until(|user| user.sees("Node extra") && !user.sees("not saved"));
    fs::remove_file(&user.file).unwrap();
    user.wait_until(|user| user.sees("not saved"));
    assert_mentions(&user.saved(), &["extra"]);
}

#[test]
fn escape_and_enter_keep_the_work_of_both_sides() {
    let folder = folder();
    write(&folder, "g_2.ron", "an earlier copy");
    let mut user = in_conflict(&folder);
    user.key(Key::Escape);
    assert!(!user.sees(QUESTION) && user.sees("not saved"));
    user.control(Key::S);
    user.expect(QUESTION);
    user.key(Key::Enter);
    assert_eq!(text_of(&folder, "g.ron"), with_extra_node());
    assert_eq!(text_of(&folder, "g_2.ron"), "an earlier copy");
    assert_mentions(&text_of(&folder, "g_3.ron"), &["seed: 77"]);
    assert!(user.sees("g_3.ron") && !user.sees("not saved"));
}

#[test]
fn loading_the_file_over_unsaved_changes_can_be_undone() {
    let folder = folder();
    let mut user = in_conflict(&folder);
    user.click("Load the file");
    assert!(user.sees("Node extra") && !user.sees("not saved"));
    user.control(Key::Z);
    assert_mentions(&user.saved(), &["seed: 77"]);
}

#[test]
fn an_entered_recipe_and_the_graph_around_it_both_follow_their_files() {
    let folder = folder();
    let recipe = |more: &str| {
        let nodes = r#""field": (kind: "input"), "same": (kind: "output", inputs: {"field": "field"}),"#;
        graph_text(&format!("{nodes}{more}")).replace("1000", "50")
    };
    let outer = CHAIN.replace("\"blur\"", "\"r.ron\"");
    write(&folder, "r.ron", recipe(""));
    let mut user = User::with_nodes(&folder, &outer);
    user.click("Node soft");
    user.click("Enter the recipe");
    user.settle();
    write(&folder, "r.ron", recipe(r#""inner": (kind: "noise"),"#));
    write(&folder, "g.ron", graph_text(&format!(r#"{outer} "extra": (kind: "noise"),"#)));
    user.wait_until(|user| user.sees("Node inner"));
    user.key(Key::V);
    user.settle();
    // The caller's land, in the caller's world, still feeds it.
    let aside = user.at("Land view") + vec2(60.0, 0.0);
    assert!(read_out(&mut user, aside, "east").abs() > 50.0 && read_out(&mut user, aside, "height") != 0.0);
    user.keys(Modifiers::ALT, Key::ArrowUp);
    user.wait_until(|user| user.sees("Node extra"));
}

#[test]
fn enter_replaces_no_other_graph_or_recipe() {
    let folder = folder();
    write(&folder, "other.ron", "precious");
    let mut user = User::with_nodes(&folder, CHAIN);
    user.click("Node soft");
    for (modifiers, key) in [(Modifiers::COMMAND | Modifiers::SHIFT, Key::S), (Modifiers::COMMAND, Key::R)] {
        user.keys(modifiers, key);
        user.enter("other");
        user.expect("exists already");
        user.key(Key::Enter);
        assert!(!user.sees("exists already"));
        assert_eq!(text_of(&folder, "other.ron"), "precious");
    }
}

#[test]
fn recovered_work_is_not_saved_over_an_edit_made_after_the_crash() {
    let folder = folder();
    let mut first = User::with_nodes(&folder, CHAIN);
    first.fill("seed", "77");
    drop(first);
    let edited = fs::File::options().write(true).open(write(&folder, "g.ron", with_extra_node())).unwrap();
    edited.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(1)).unwrap();
    let mut second = User::start(&folder, None);
    second.click("Recover");
    second.expect("g_2.ron  (not saved)");
    second.control(Key::S);
    assert_mentions(&text_of(&folder, "g_2.ron"), &["seed: 77"]);
    assert_eq!(text_of(&folder, "g.ron"), with_extra_node());
}
