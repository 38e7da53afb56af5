//! No command replaces what it reads, writes through a link, mixes its files with another's, or leaves litter.

use std::fs;
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::*;

/// `g.ron` imports `land.png`, which has a sidecar, and exports `h.png`.
fn project() -> TempDir {
    let folder = folder();
    let export =
        |path: &str| format!(r#""h": (kind: "export", inputs: {{"field": "land"}}, params: {{"path": "{path}"}}),"#);
    write(&folder, "first.ron", graph_text(&[r#""land": (kind: "gradient"),"#, &export("land.png")].concat()));
    cuesta(&folder, "build first.ron --out .", 0);
    let import = r#""land": (kind: "import", params: {"path": "land.png"}),"#;
    write(&folder, "g.ron", graph_text(&[import, &export("h.png")].concat()));
    folder
}

#[test]
fn no_command_replaces_a_file_that_it_reads() {
    let folder = project();
    write(&folder, "rows.json", r#"[{"seed": 1}, {"seed": 2}]"#);
    write(&folder, "contact_sheet.png", contents(&folder, "land.png"));
    let inputs = ["g.ron", "land.png", "land.png.json", "rows.json", "contact_sheet.png"];
    let before = inputs.map(|name| contents(&folder, name));
    for (line, code) in [
        ("build g.ron --report g.ron", 1),
        ("build g.ron --report ./out/../g.ron --overwrite-inputs", 1),
        ("build g.ron --report land.png.json", 1),
        ("build g.ron --vars rows.json --report rows.json", 1),
        ("build g.ron --out . --set h.path=land.png", 1),
        ("build g.ron --out . --seeds 1..2 --set land.path=contact_sheet.png", 0),
        ("render g.ron --out land.png", 1),
        ("convert land.png land.png", 1),
    ] {
        assert_mentions(&cuesta(&folder, line, code).1, &["is an input"]);
        assert!(inputs.map(|name| contents(&folder, name)) == before, "{line}");
    }
    assert_mentions(&cuesta(&folder, "build g.ron --report out/h.png.json", 1).1, &["was written by an earlier build"]);
    assert_mentions(&String::from_utf8(contents(&folder, "out/h.png.json")).unwrap(), &["\"range\""]);
    cuesta(&folder, "build g.ron --out . --set h.path=land.png --set h.bits=8 --overwrite-inputs", 0);
    assert!(contents(&folder, "land.png") != before[1]);
}

#[cfg(unix)]
#[test]
fn no_link_in_the_place_of_a_lock_or_a_folder_is_written_through() {
    let folder = project();
    let kept = write(&folder, "elsewhere/kept", "mine");
    let link = |target: &std::path::Path, name: &str| {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    };
    for name in [".cuesta.lock", ".tiles/h.png.tiles.json.lock", ".tiles/h.png.tiles.json/current", ".cuesta-a.tmp"] {
        link(&kept, &format!("out/{name}"));
    }
    link(&kept.with_file_name("new"), "out/h.png.tiles.json");
    cuesta(&folder, "build g.ron --tiles 2x2", 0);

    let nodes = r#""land": (kind: "gradient"), "kept": (kind: "freeze", inputs: {"field": "land"}),"#;
    write(&folder, "work/g.ron", graph_text(nodes));
    ["work/g.frozen", "work/art", "work/0001"].iter().for_each(|name| link(kept.parent().unwrap(), name));
    write(
        &folder,
        "rain.ron",
        graph_text(r#""a": (kind: "gradient"), "b": (kind: "droplets", inputs: {"height": "a"}),"#),
    );
    for line in [
        "freeze work/g.ron",
        "new work/new.ron --from sketch_island",
        "render rain.ron --frames 1 --out work/{frame}/a.png",
    ] {
        assert_mentions(&cuesta(&folder, line, 1).1, &["leads out of"]);
    }
    assert_eq!((fs::read(&kept).unwrap(), kept.parent().unwrap().read_dir().unwrap().count()), (b"mine".to_vec(), 1));
}

#[test]
fn builds_at_once_into_one_folder_leave_the_files_of_one() {
    let folder = folder();
    let export = |n| {
        format!(r#""e{n}": (kind: "export", inputs: {{"field": "land"}}, params: {{"path": "{}/{n}.r16"}}),"#, n % 3)
    };
    write(
        &folder,
        "g.ron",
        graph_text(&(0..30).map(export).fold(r#""land": (kind: "noise"),"#.to_owned(), |a, b| a + &b)),
    );
    let files = |out: &str| -> Vec<_> {
        let names = (0..30).flat_map(|n| ["", ".json"].map(|end| format!("{out}/{}/{n}.r16{end}", n % 3)));
        names.map(|name| contents(&folder, &name)).collect()
    };
    let versions = ["1", "2", "3"].map(|seed| {
        cuesta(&folder, &format!("build g.ron --seed {seed} --out {seed}"), 0);
        files(seed)
    });
    for _ in 0..quick_or_full(2, 6) {
        let start = |seed| {
            let mut build = program(&folder);
            build.args(["build", "g.ron", "--seed", seed]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        };
        assert!(["1", "2", "3"].map(start).iter_mut().all(|build| build.wait().unwrap().success()));
        assert!(versions.contains(&files("out")));
    }
}

#[test]
fn the_next_command_removes_what_a_killed_one_left_but_not_what_another_is_writing() {
    let folder = project();
    let in_use = write(&folder, "out/.cuesta-2.tmp", "half");
    let writer = fs::File::open(&in_use).unwrap();
    writer.lock().unwrap();
    for line in ["build g.ron", "build g.ron --tiles 2x1", "convert land.png out/c.tif", "pack g.ron --out out/pack"] {
        let litter = ["out/.cuesta-1.tmp", "out/.cuesta-3.tmp/in_use"].map(|name| write(&folder, name, "half"));
        cuesta(&folder, line, 0);
        assert!(in_use.exists() && !litter.iter().any(|file| file.exists()), "{line}");
    }
}

#[test]
fn check_refuses_what_a_build_refuses() {
    let folder = project();
    let png = contents(&folder, "land.png");
    write(&folder, "cut.png", &png[..png.len() / 2]);
    write(&folder, "bad.svg", "<svg><path d=");
    let export = r#""out": (kind: "export", inputs: {"field": "it"}, params: {"path": "h.png"}),"#;
    for (nodes, cause) in [
        (r#""it": (kind: "import", params: {"path": "cut.png"}),"#, "cut short"),
        (r#""it": (kind: "import", params: {"path": "land.png", "crop_from": (900, 900)}),"#, "outside the file"),
        (r#""it": (kind: "sketch", params: {"path": "bad.svg"}),"#, "bad.svg"),
        (
            r#""a": (kind: "gradient"), "it": (kind: "colorize", inputs: {"field": "a"}, params: {"photo": "cut.png"}),"#,
            "cut.png",
        ),
    ] {
        write(&folder, "bad.ron", graph_text(&[nodes, export].concat()));
        ["check", "build"]
            .iter()
            .for_each(|command| assert_mentions(&cuesta(&folder, &format!("{command} bad.ron"), 1).1, &[cause]));
    }
    write(
        &folder,
        "mesh.ron",
        graph_text(r#""a": (kind: "gradient"), "m": (kind: "export_mesh", inputs: {"height": "a"}),"#),
    );
    for command in ["check", "build"] {
        assert_mentions(&cuesta(&folder, &format!("{command} mesh.ron --resolution 20000"), 1).1, &["past the limit"]);
    }
    cuesta(&folder, "check mesh.ron --resolution 20000 --tiles 2x2", 0);
}
