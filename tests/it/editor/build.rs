//! The editor's Build: it is the command line's build, and it starts from the preview's results.

use std::collections::BTreeMap;
use std::fs;

use assert_cmd::prelude::*;
use egui::Key;
use tempfile::TempDir;

use super::driver::User;
use crate::support::*;

const NODES: &str = r#""land": (kind: "noise", params: {"wavelength": 500, "height": 300}),
    "worn": (kind: "thermal", inputs: {"height": "land"}),
    "out": (kind: "export", inputs: {"field": "worn"}, params: {"path": "h.r32"}),"#;
/// The disk cache of an editor that a test starts.
const CACHE: &str = "state/cache";

/// Builds, and returns how many steps ran and how many were cached.
fn build(user: &mut User) -> [usize; 2] {
    user.click("Build now");
    user.wait_until(|user| user.sees("Built in"));
    let summary = user.texts().into_iter().find(|text| text.starts_with("Built in")).unwrap();
    let counts: Vec<usize> = summary.split_once(':').unwrap().1.split(' ').flat_map(str::parse).collect();
    counts.try_into().unwrap()
}

/// Builds on the command line, and returns how many steps ran and how many were cached.
fn build_on_command_line(folder: &TempDir, options: &str) -> [usize; 2] {
    cuesta(folder, &format!("build g.ron --report report.json {options}"), 0);
    let report: serde_json::Value = serde_json::from_slice(&contents(folder, "report.json")).unwrap();
    let rows = report["nodes"].as_array().unwrap();
    ["ran", "cached"].map(|status| rows.iter().filter(|row| row["status"] == status).count())
}

fn files_in(folder: &TempDir, name: &str) -> BTreeMap<String, Vec<u8>> {
    let paths = fs::read_dir(folder.path().join(name)).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.is_file());
    files.map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_build_reuses_the_preview_and_leaves_those_results_for_the_command_line() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, NODES);
    assert!(!folder.path().join(CACHE).exists(), "a preview must not write to disk");
    user.control(Key::B);
    let [ran, cached] = build(&mut user);
    assert_eq!([ran, cached], [0, build_on_command_line(&folder, "--no-cache --out cold")[0]]);
    assert_eq!(build_on_command_line(&folder, &format!("--cache {CACHE} --out warm")), [0, cached]);
    assert!(files_in(&folder, "out") == files_in(&folder, "cold"));
    assert!(files_in(&folder, "out") == files_in(&folder, "warm"));
}

#[test]
fn a_build_that_is_finer_than_the_preview_continues_from_its_coarse_levels() {
    let folder = folder();
    write(&folder, "g.ron", graph_text(NODES).replace("resolution: 33", "resolution: 130"));
    let mut user = User::start(&folder, Some("g.ron"));
    user.click("Preview size");
    user.click("129");
    user.fill("resolution", "300");
    user.settle();
    user.saved();
    user.control(Key::B);
    let [ran, cached] = build(&mut user);
    assert!(ran > 0 && cached > 0, "{ran} ran, {cached} cached");
    assert_eq!(build_on_command_line(&folder, "--no-cache --out cold"), [ran + cached, 0]);
    assert!(files_in(&folder, "out") == files_in(&folder, "cold"));
}

#[test]
fn a_build_finds_the_results_of_the_command_line() {
    let folder = folder();
    // The build is finer than the preview and has no solver, so the two share no step.
    let nodes = NODES.replace("thermal", "terrace");
    write(&folder, "g.ron", graph_text(&nodes).replace("resolution: 33", "resolution: 1100"));
    let mut user = User::start(&folder, Some("g.ron"));
    user.control(Key::B);
    let [ran, _] = build(&mut user);
    assert!(ran > 0);
    fs::remove_dir_all(folder.path().join(CACHE)).unwrap();
    assert_eq!(build_on_command_line(&folder, &format!("--cache {CACHE} --out first")), [ran, 0]);
    assert_eq!(build(&mut user), [0, ran]);
    assert!(files_in(&folder, "out") == files_in(&folder, "first"));
}

#[test]
fn tiles_equal_those_of_the_copied_command_line() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, NODES);
    user.control(Key::B);
    user.click("Split into tiles");
    user.fill("Tile columns", "4");
    assert_eq!(build(&mut user)[0], 0);
    let from_editor = files_in(&folder, "out");
    assert_eq!(from_editor.keys().filter(|name| name.ends_with(".r32")).count(), 8);
    assert!(from_editor.contains_key("h_x3_y1.r32"));
    fs::remove_dir_all(folder.path().join("out")).unwrap();
    user.click("Copy the command line");
    program(&folder).args(&shlex::split(&user.clipboard).unwrap()[1..]).assert().success();
    assert!(from_editor == files_in(&folder, "out"));
}

#[test]
fn the_preview_follows_edits_during_a_build() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, NODES);
    user.fill("resolution", "8193");
    user.click("Node land");
    user.settle();
    user.control(Key::B);
    user.click("Build now");
    let legend = |user: &User| user.texts().into_iter().find(|text| text.starts_with("Legend from")).unwrap();
    let before = legend(&user);
    user.fill("height", "900");
    user.wait_until(|user| legend(user) != before);
    user.click("Cancel the build");
    user.wait_until(|user| user.sees("Cancelled"));
    assert!(!folder.path().join("out/h.r32").exists());
}

#[test]
fn an_input_is_overwritten_only_after_ticking_the_box_that_the_advice_names() {
    let folder = folder();
    // No export depends on this import.
    let input = write(&folder, "out/h.r32", [0; 100]);
    let import = r#""old": (kind: "import", params: {"path": "out/h.r32", "size": (5, 5)}),"#;
    let mut user = User::with_nodes(&folder, &format!("{}{import}", NODES.replace("thermal", "terrace")));
    user.control(Key::B);
    user.click("Build now");
    user.wait_until(|user| user.sees("tick \"Write over the graph's inputs, this once\""));
    assert!(!user.sees("--") && fs::read(&input).unwrap() == [0; 100]);
    user.click("Write over the graph's inputs, this once");
    build(&mut user);
    assert_eq!(fs::read(&input).unwrap().len(), 33 * 33 * 4);
}

#[test]
fn advice_on_a_missing_frozen_file_and_a_small_budget_names_the_editors_controls() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise"),
        "ice": (kind: "freeze", inputs: {"field": "land"}, params: {"path": "gone.exr"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.click("Node ice");
    user.expect("press Freeze");
    user.click("Freeze");
    user.wait_until(|user| user.sees("Freeze again") && !user.sees("press Freeze"));
    drop(user);

    write(&folder, "state/gpu.json", r#"{"memory_bytes": 2000}"#);
    let mut user = User::with_nodes(&folder, r#""land": (kind: "noise"),"#);
    user.click("Node land");
    user.expect("GPU settings, raise the memory budget");
    assert!(!user.sees("--"));
}
