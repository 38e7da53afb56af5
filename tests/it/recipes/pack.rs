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
