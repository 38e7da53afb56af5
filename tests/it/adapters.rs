//! The program's choice of adapter, and what it says of their memory. Made-up adapters are tested in `src/gpu`.

use assert_cmd::prelude::*;

use crate::support::*;

const NODES: &str = r#""land": (kind: "noise"),
    "out": (kind: "export", inputs: {"field": "land"}, params: {"path": "h.r32"}),"#;

/// The option that lets a farm's job run on this machine, whether it has a GPU or not.
pub fn any_adapter() -> &'static str {
    if is_software() { "--adapter=software" } else { "--require-gpu" }
}

#[test]
fn devices_shows_each_adapters_memory_and_default_budget() {
    let listed = cuesta(&folder(), "devices", 0).0;
    listed.lines().for_each(|line| assert_mentions(line, &[", memory ", ", default budget ", "iB"]));
    assert!(listed.lines().filter(|line| line.contains("(Vulkan")).all(|line| !line.contains("unknown")));
    assert!(listed.starts_with(&with_engine(|engine| engine.adapter().name.clone())));
}

#[test]
fn a_job_without_a_card_fails_unless_it_asks_for_software() {
    let folder = folder();
    write(&folder, "g.ron", graph_text(NODES));
    let job = |more: &str| {
        let line = cuesta(&folder, &format!("jobs g.ron --seeds 1..1{more}"), 0).0;
        let words = shlex::split(line.split_once(" && ").unwrap().1).unwrap();
        program(&folder).args(&words[1..]).env("CUDA_VISIBLE_DEVICES", "").assert()
    };
    for more in ["", " -- --require-gpu", " -- --farm-job"] {
        assert_mentions(&String::from_utf8_lossy(&job(more).code(1).get_output().stderr), &["a real GPU is required"]);
    }
    assert!(!folder.path().join("out/seed_1/h.r32").exists());
    let has_software = cuesta(&folder, "devices", 0).0.contains(", software;");
    job(" -- --adapter software").code(i32::from(!has_software));
    assert_eq!(folder.path().join("out/seed_1/h.r32").exists(), has_software);
    // Outside a farm the variable is meant for other programs.
    program(&folder).args(["build", "g.ron"]).env("CUDA_VISIBLE_DEVICES", "").assert().success();
}

#[test]
fn the_editor_takes_its_options_with_or_without_the_word_edit() {
    let folder = folder();
    for start in ["", "edit "] {
        assert_mentions(&cuesta(&folder, &format!("{start}g.ron --memory lots"), 2).1, &["such as 512M"]);
        // The options are accepted, and the missing file is the fault.
        cuesta(&folder, &format!("{start}g.ron --memory 1G --adapter any"), 1);
    }
}
