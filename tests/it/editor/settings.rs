//! The panel of GPU settings.

use egui::Key;

use super::driver::User;
use crate::support::*;

const NODES: &str = r#""land": (kind: "noise"),
    "out": (kind: "export", inputs: {"field": "land"}, params: {"path": "h.r32"}),"#;

#[test]
fn a_memory_budget_is_remembered_and_limits_the_editor_until_it_is_changed() {
    let folder = folder();
    write(&folder, "state/gpu.json", "{ damaged");
    let mut user = User::with_nodes(&folder, NODES);
    user.control(Key::Comma);
    user.click("At most");
    user.fill("Memory budget", "1.5");
    drop(user);
    let saved = || serde_json::from_slice::<serde_json::Value>(&contents(&folder, "state/gpu.json")).unwrap();
    assert_eq!(saved()["memory_bytes"], 3u64 << 29);

    write(&folder, "state/gpu.json", r#"{"memory_bytes": 2000, "adapter": "Abacus (Dx12)"}"#);
    let mut user = User::start(&folder, Some("g.ron"));
    user.expect("to fix");
    user.control(Key::Comma);
    user.expect("Abacus (Dx12), not found");
    let automatic = user.texts().into_iter().find(|text| text.starts_with("Automatic: ")).unwrap();
    user.click(&automatic);
    user.settle();
    assert!(saved()["memory_bytes"].is_null() && !user.sees("to fix"), "{:?}", user.texts());
    assert_eq!(saved()["adapter"], "Abacus (Dx12)");
    user.click("Build");
    user.click("Build now");
    user.wait_until(|user| user.sees("Built in"));
}
