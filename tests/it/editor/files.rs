//! Opening, saving and building.

use std::fs;

use assert_cmd::prelude::*;
use egui::{Key, Modifiers};

use super::CHAIN;
use super::driver::{User, node};
use crate::support::*;

#[test]
fn a_graph_made_saved_and_reopened_builds_the_same_bytes_as_the_command_line() {
    let folder = folder();
    let mut user = User::start(&folder, None);
    user.click("Plain noise");
    user.click("World");
    user.fill("resolution", "50");
    user.key(Key::Tab);
    user.enter("thermal");
    user.key(Key::L);
    user.wire("Output noise.height", "Input thermal.height");
    user.click("Node thermal");
    user.fill("angle", "12");
    user.fill("angle", "44");
    user.control(Key::Z);
    user.key(Key::Tab);
    user.enter("export");
    user.control(Key::S);
    user.enter(folder.path().join("g").to_str().unwrap());
    let saved = user.saved();
    assert_mentions(node(&saved, "thermal"), &[r#"{"height": "noise"}"#, r#""angle": 12,"#]);
    drop(user);

    let mut user = User::start(&folder, None);
    user.click("g.ron");
    assert_eq!(user.saved(), saved);
    user.click("Build");
    user.click("Build now");
    user.wait_until(|user| user.sees("Built in"));
    let files =
        || ["height.png", "height.png.json"].map(|name| fs::read(folder.path().join("out").join(name)).unwrap());
    let from_editor = files();
    fs::remove_dir_all(folder.path().join("out")).unwrap();
    user.click("Copy the command line");
    program(&folder).args(&shlex::split(&user.clipboard).unwrap()[1..]).assert().success();
    assert!(from_editor == files() && from_editor[0].len() > 2000);
}

#[test]
fn a_build_can_be_cancelled() {
    let folder = folder();
    let mut user =
        User::with_nodes(&folder, &CHAIN.replace("\"blur\", inputs: {\"field\"", "\"thermal\", inputs: {\"height\""));
    user.fill("resolution", "4097");
    user.control(Key::B);
    user.click("Build now");
    user.click("Cancel the build");
    user.wait_until(|user| user.sees("Cancelled"));
    assert!(!folder.path().join("out/h.r32").exists());
}

#[test]
fn saving_keeps_comments_unknown_nodes_and_the_meaning_of_paths() {
    let folder = folder();
    Map::from_fn(5, 5, |x, _| x as f32).import(&folder, "art/$a");
    let nodes = r#"// Why it is here.
        "file": (kind: "import", params: {"path": "art/$$a.r32"}), /* An /* inner */ aside. */
        "later": (kind: "from_the_future", inputs: {"x": "file"}, params: {"url": "a//b", "deep": {"k": [1, (2, 3)]}}),
        "out": (kind: "export", inputs: {"field": "later.extra"}, params: {"path": "h.png"}),"#;
    let text = format!("// The heading.\n{}// The foot.", graph_text(nodes));
    write(&folder, "g.ron", &text);
    let mut user = User::start(&folder, Some("g.ron"));
    user.expect("Output later.extra");
    let saved = user.saved();
    assert_eq!(contents(&folder, "g.ron"), text.as_bytes());

    user.click("Node later");
    user.key(Key::Delete);
    user.keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    user.enter("art/moved.ron");
    user.control(Key::Z);
    user.file = folder.path().join("art/moved.ron");
    assert_eq!(user.saved(), saved.replace("art/$$a", "$$a"));
}

#[test]
fn a_file_that_will_not_open_gets_the_message_of_check_and_the_graph_stays() {
    let folder = folder();
    let broken = write(&folder, "broken.ron", graph_text(r#""a": (kind: "noise", parms: {}), "b": (kind: "nois"),"#));
    let check = program(&folder).arg("check").arg(&broken).output().unwrap().stderr;
    let mut user = User::with_nodes(&folder, CHAIN);
    user.control(Key::O);
    user.enter("broken.ron");
    let told = String::from_utf8_lossy(&check);
    let errors: Vec<_> = told.lines().filter_map(|line| line.strip_prefix("error: ")).collect();
    assert_eq!(errors.len(), 2);
    user.expect(&errors.join("\n"));
    user.click("OK");
    user.expect("Node soft");
    assert_eq!(program(&folder).arg("edit").arg(&broken).assert().code(1).get_output().stderr, check);
}

#[test]
fn nothing_unsaved_is_left_or_written_over_without_asking() {
    let folder = folder();
    let other = write(&folder, "other.ron", graph_text(r#""alone": (kind: "noise"),"#));
    let mut user = User::with_nodes(&folder, CHAIN);
    user.fill("seed", "77");
    user.drop_file(&other);
    user.click("Cancel");
    user.control(Key::Q);
    user.expect("Save the changes?");
    user.key(Key::Escape);
    user.keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    user.enter("other");
    user.expect("exists already");
    user.click("Cancel");
    user.keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    user.enter("missing/g.ron");
    user.expect("there is no folder");
    user.click("OK");

    write(&folder, "g.ron", "changed in a text editor");
    user.drop_file(&other);
    user.click("Save");
    user.expect("changed by another program");
    user.click("Replace the file");
    user.expect("Node alone");
    assert_mentions(&fs::read_to_string(&user.file).unwrap(), &["seed: 77"]);
    assert!(fs::read_to_string(other).unwrap().contains("alone"));
}

#[test]
fn work_is_offered_for_recovery_only_once_its_window_is_gone() {
    let folder = folder();
    let mut first = User::with_nodes(&folder, CHAIN);
    first.fill("seed", "77");
    first.wait_until(|_| fs::read_dir(folder.path().join("state/recovery")).is_ok_and(|entries| entries.count() == 2));
    assert!(!User::start(&folder, None).sees("Recover"));
    drop(first);
    let mut second = User::start(&folder, None);
    second.click("Recover");
    second.expect("g.ron  (not saved)");
    assert_mentions(&second.saved(), &["seed: 77"]);
    drop(second);
    assert!(!User::start(&folder, None).sees("Recover"));
}

#[test]
fn the_document_outlives_its_device_down_to_the_last_edit() {
    let folder = folder();
    let mut first = User::with_nodes(&folder, CHAIN);
    first.device.destroy();
    first.fill("seed", "76");
    first.wait_until(|user| user.sees("GPU failed or was lost"));
    first.settle();
    first.fill("seed", "77");
    assert_mentions(&first.saved(), &["seed: 77"]);
    first.settle();
    first.fill("seed", "78");
    first.settle();
    first.fill("seed", "79");
    drop(first);
    let mut second = User::start(&folder, None);
    second.click("Recover");
    assert_mentions(&second.saved(), &["seed: 79"]);
}
