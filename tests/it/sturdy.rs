//! Builds that are killed, run at the same time, lose their device, or are given an untrusted graph.

use std::process::Stdio;
use std::time::Instant;

use cuesta::{BuildOptions, Control, Engine, EngineOptions, Graph};
use tempfile::TempDir;

use crate::support::*;

const FILES: [&str; 4] = ["out/a.r32", "out/a.r32.json", "out/b/b.png", "out/b/b.png.json"];

fn project() -> TempDir {
    let (folder, nodes) = (
        folder(),
        r#""land": (kind: "noise"), "soft": (kind: "blur", inputs: {"field": "land"}),
           "a": (kind: "export", inputs: {"field": "land"}, params: {"path": "a.r32"}),
           "b": (kind: "export", inputs: {"field": "soft"}, params: {"path": "b/b.png"}),"#,
    );
    write(&folder, "g.ron", graph_text(nodes));
    folder
}

fn built(folder: &TempDir, options: &str) -> [Vec<u8>; 4] {
    cuesta(folder, &format!("build g.ron {options}"), 0);
    FILES.map(|name| contents(folder, name))
}

#[test]
fn killed_builds_leave_every_file_whole_and_the_cache_usable() {
    let folder = project();
    let versions = [1, 2].map(|seed| built(&folder, &format!("--no-cache --seed {seed}")));
    let (started, mut killed) = (Instant::now(), 0);
    built(&folder, "--cache timed --seed 1");
    let whole = started.elapsed();
    let turns = quick_or_full(10, 100);
    for turn in 0..turns {
        let (seed, cache) = ((1 + turn % 2).to_string(), format!("cache{}", turn / 10));
        let mut child = program(&folder)
            .args(["build", "g.ron", "--seed", &seed, "--cache", &cache])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole.mul_f64(scattered_fraction(turn)));
        child.kill().unwrap();
        killed += u32::from(!child.wait().unwrap().success());
        for (index, name) in FILES.iter().enumerate() {
            assert!(
                versions.iter().any(|version| version[index] == contents(&folder, name)),
                "{name} after turn {turn}"
            );
        }
        if turn % 10 == 9 {
            assert!(built(&folder, &format!("--seed {seed} --cache {cache}")) == versions[1]);
        }
    }
    assert!(killed > turns / 10, "{killed}");
}

#[test]
fn eight_builds_share_one_cache_at_once() {
    let folder = project();
    let alone = built(&folder, "--no-cache");
    let start = |number: u32| {
        program(&folder)
            .args(["build", "g.ron", "--cache", "shared", "--out", &format!("{number}/out")])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for (child, number) in (0..8).map(start).collect::<Vec<_>>().into_iter().zip(0..) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"), "{output:?}");
        assert!(FILES.map(|name| contents(&folder, &format!("{number}/{name}"))) == alone);
    }
}

#[test]
fn a_device_that_is_destroyed_in_mid_build_is_an_error_and_the_last_files_stay() {
    let (folder, (device, queue)) = (project(), crate::library::plain_device());
    let before = built(&folder, "--seed 9");
    let mut engine = Engine::with_device(device.clone(), queue, EngineOptions::default()).unwrap();
    let control = Control::default().on_progress(move |progress| {
        if progress.node == "soft" {
            device.destroy();
        }
    });
    let graph = Graph::load(folder.path().join("g.ron")).unwrap();
    let error = engine.build(&graph, &BuildOptions::new(folder.path().join("out")), &control).unwrap_err();
    assert_mentions(&error.to_string(), &["GPU"]);
    assert!(FILES.map(|name| contents(&folder, name)) == before);
}

#[cfg(unix)]
#[test]
fn no_link_takes_a_build_out_of_its_folder() {
    for (link, options) in [("out/b", ""), ("out/.tiles", " --tiles 2x2")] {
        let folder = project();
        let kept = write(&folder, "elsewhere/kept", "mine");
        write(&folder, "out/note", "");
        std::os::unix::fs::symlink("../elsewhere", folder.path().join(link)).unwrap();
        std::os::unix::fs::symlink(&kept, folder.path().join("out/a.r32")).unwrap();
        assert_mentions(
            &cuesta(&folder, &format!("build g.ron{options}"), 1).1,
            &[link, "leads out of the output folder"],
        );
        std::fs::remove_file(folder.path().join(link)).unwrap();
        built(&folder, "--no-cache");
        assert_eq!(
            (contents(&folder, "elsewhere/kept"), kept.parent().unwrap().read_dir().unwrap().count()),
            (b"mine".to_vec(), 1)
        );
    }
}

#[cfg(unix)]
#[test]
fn untrusted_names_stay_text_in_job_lists_and_json_and_tables_hold_only_numbers() {
    const NAME: &str = r#"=1+1,'$(touch run)`touch run`";touch run;{}"#;
    let (folder, file) = (folder(), format!("{NAME}.ron"));
    let nodes = r#""land": (kind: "noise"), "a": (kind: "export", inputs: {"field": "land"}, params: {"path": "{name}.r32"}),
        "b": (kind: "scatter", inputs: {"height": "land"}, params: {"path": "{name}.csv", "spacing": 200}),"#;
    write(&folder, &file, graph_text(nodes));
    let jobs = program(&folder)
        .args(["jobs", &file, "--seeds=1..1", "--", "--report=r.json", crate::adapters::any_adapter()])
        .output()
        .unwrap();
    write(&folder, "jobs.sh", jobs.stdout);
    let ran = std::process::Command::new("sh").arg("jobs.sh").current_dir(&folder).output().unwrap();
    assert!(ran.status.success() && !folder.path().join("run").exists(), "{ran:?}");
    let report: serde_json::Value = serde_json::from_slice(&contents(&folder, "r.json")).unwrap();
    let files: Vec<_> = report["files"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()).collect();
    assert!(
        files.len() == 3
            && files.iter().all(|file| file.contains("$(touch run)") && folder.path().join(file).is_file()),
        "{files:?}"
    );
    let table = std::fs::read_to_string(files.iter().find(|file| file.ends_with(".csv")).unwrap()).unwrap();
    assert!(table.lines().skip(1).flat_map(|row| row.split(',')).all(|cell| cell.parse::<f64>().is_ok()));
}
