//! `cuesta pack`.

use std::fs;

use assert_cmd::prelude::*;

use super::*;

#[test]
fn a_pack_builds_the_same_bytes_once_all_that_it_came_from_is_gone() {
    let (home, elsewhere) = (folder(), folder());
    // Two files of one name, a recipe from a library, and within that a shader and a file of its own.
    Map::from_fn(4, 4, |x, y| (x * y) as f32).import(&home, "art/base");
    Map::from_fn(4, 4, |x, _| x as f32 * 90.0).import(&home, "team/base");
    for name in ["steps.ron", "steps.wgsl"] {
        write(&home, &format!("team/kinds/{name}"), fs::read(project_file("examples/custom_node").join(name)).unwrap());
    }
    let inner = r#""file": (kind: "import", params: {"path": "base.r32"}),
        "it": (kind: "kinds/steps.ron", inputs: {"height": "file"}),"#;
    write(&home, "team/stairs.ron", recipe(inner));
    let nodes = r#"// Why it is here.
        "file": (kind: "import", params: {"path": "../art/base.r32"}),
        "stairs": (kind: "stairs.ron"),
        "sum": (kind: "combine", inputs: {"a": "file", "b": "stairs"}),
        "out": (kind: "export", inputs: {"field": "sum"}, params: {"path": "h.r32"}),"#;
    write(&home, "work/g.ron", graph_text(nodes));
    let pack = elsewhere.path().join("pack");
    for arguments in [&["build", "work/g.ron"][..], &["pack", "work/g.ron", "--out", pack.to_str().unwrap()]] {
        program(&home).env("CUESTA_PATH", home.path().join("team")).args(arguments).assert().success();
    }
    let built = contents(&home, "out/h.r32");
    drop(home);
    fs::rename(pack, elsewhere.path().join("moved")).unwrap();
    cuesta(&elsewhere, "build moved/g.ron", 0);
    assert!(contents(&elsewhere, "out/h.r32") == built);
    assert_mentions(&String::from_utf8(contents(&elsewhere, "moved/g.ron")).unwrap(), &["// Why it is here."]);
}

#[test]
fn a_pack_is_made_whole_or_not_at_all_and_over_nothing() {
    let folder = folder();
    write(&folder, "g.ron", graph_text(r#""file": (kind: "import", params: {"path": "lost.png"}),"#));
    assert_mentions(&cuesta(&folder, "pack g.ron --out pack", 1).1, &["lost.png"]);
    assert!(!folder.path().join("pack").exists());
    stored(&folder, NOISE);
    write(&folder, "pack/g.ron", "mine");
    assert_mentions(&cuesta(&folder, "pack g.ron --out pack", 1).1, &["exists already"]);
    assert_eq!(contents(&folder, "pack/g.ron"), b"mine");
}

/// Every file below `folder`, by name.
fn names_below(folder: &std::path::Path) -> Vec<String> {
    let names = |path: std::path::PathBuf| match path.is_dir() {
        true => names_below(&path),
        false => vec![path.file_name().unwrap().to_str().unwrap().to_owned()],
    };
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().flat_map(|entry| names(entry.unwrap().path())).collect();
    names.sort();
    names
}

#[test]
fn a_pack_lists_its_files_and_takes_from_elsewhere_only_what_the_graph_uses() {
    let folder = folder();
    for name in ["mine/used", "mine/unused", "work/spare"] {
        Map::from_fn(4, 4, |x, y| (x * y) as f32).import(&folder, name);
    }
    let secret = write(&folder, "mine/diary.txt", "private");
    write(&folder, "mine/used.json", "private");
    #[cfg(unix)]
    for link in ["work/spare.prj", "mine/used.prj"] {
        std::os::unix::fs::symlink(&secret, folder.path().join(link)).unwrap();
    }
    let nodes = r#""land": (kind: "import", params: {"path": "../mine/used.r32"}),
        "all": (kind: "import", bypass: true, params: {"path": "../mine/*"}),
        "loose": (kind: "import", params: {"path": "../mine/unused.r32"}),
        "spare": (kind: "import", params: {"path": "spare.r32"}),
        "sum": (kind: "combine", inputs: {"a": "land", "b": "all"}),
        "out": (kind: "export", inputs: {"field": "sum"}, params: {"path": "h.r32"}),"#;
    write(&folder, "work/g.ron", graph_text(nodes));
    let told = cuesta(&folder, "pack work/g.ron --out pack", 0).1;
    assert_mentions(&told, &["mine/used.r32 as files/used.r32", "left out work/../mine/*", "bypassed \"loose\""]);
    assert_eq!(names_below(&folder.path().join("pack")), ["g.ron", "spare.r32", "used.r32"]);
    cuesta(&folder, "build pack/g.ron", 0);
    cuesta(&folder, "build work/g.ron --out unpacked", 0);
    assert!(contents(&folder, "out/h.r32") == contents(&folder, "unpacked/h.r32"));

    // Wiring a file in does not make it a heightmap, nor does naming it make it a shader.
    write(&folder, "work/g.ron", graph_text(&nodes.replace("/used.r32", "/diary.txt")));
    assert_mentions(&cuesta(&folder, "pack work/g.ron --out wired", 1).1, &["diary.txt", "unknown format"]);
    let manifest = fs::read_to_string(project_file("examples/custom_node/steps.ron")).unwrap();
    write(&folder, "work/steps.ron", manifest.replace("\"steps.wgsl\"", &format!("{secret:?}")));
    let unused = r#""it": (kind: "steps.ron", bypass: true, inputs: {"height": "land"}),"#;
    write(&folder, "work/g.ron", graph_text(&[nodes, unused].concat()));
    assert_mentions(
        &cuesta(&folder, "pack work/g.ron --out shader", 1).1,
        &["diary.txt", "outside the graph's folder"],
    );
}

#[test]
fn a_pack_rewrites_only_the_paths_that_would_not_lead_to_their_files() {
    let folder = folder();
    for name in ["work/art/base", "work/in$", "work/other/unused"] {
        Map::from_fn(4, 4, |x, y| (x * y) as f32).import(&folder, name);
    }
    let kept = ["./art/../art/base.r32", "art//./base.r32", "in$.r32", "in$$.r32"].map(|path| (path, path));
    let rewritten = ["other/../art/base.r32", "../work/art/base.r32"].map(|path| (path, "art/base.r32"));
    for (index, (written, packed)) in kept.into_iter().chain(rewritten).enumerate() {
        let text = |path: &str| graph_text(&format!(r#""file": (kind: "import", params: {{"path": "{path}"}}),"#));
        write(&folder, "work/g.ron", text(written));
        cuesta(&folder, &format!("pack work/g.ron --out pack{index}"), 0);
        assert_eq!(String::from_utf8(contents(&folder, &format!("pack{index}/g.ron"))).unwrap(), text(packed));
        cuesta(&folder, &format!("check pack{index}/g.ron"), 0);
    }
}
