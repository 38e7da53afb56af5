//! Finding kinds with `cuesta nodes`.

use crate::support::*;

fn first_words(listing: &str) -> Vec<&str> {
    listing.lines().filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn other_tools_words_find_the_right_kind_first() {
    let folder = folder();
    let cases = [
        ("spline", "curves"),
        ("splines", "curves"),
        ("splat", "weights"),
        ("Splat map", "weights"),
        ("satmap", "colorize"),
        ("blend", "combine"),
        ("ocean", "sea"),
        ("cache", "freeze"),
        ("bake", "freeze"),
        ("upscale", "refine"),
        ("upsc", "refine"),
        ("hydraulic erosion", "erode"),
        ("volcano", "lava"),
        ("dune", "wind"),
        ("river", "rivers"),
        ("peak", "mountain"),
        ("voronoi", "noise"),
        ("unreal", "export_unreal"),
        ("ao", "occlusion"),
        ("terace", "terrace"),
    ];
    for (query, best) in cases {
        assert_eq!(first_words(&cuesta(&folder, &format!("nodes {query}"), 0).0)[0], best, "{query}");
    }
    assert_mentions(&cuesta(&folder, "nodes qqqq", 1).1, &["qqqq"]);
    assert_mentions(&cuesta(&folder, "nodes missing.ron", 1).1, &["no such file"]);
    assert_mentions(&cuesta(&folder, "nodes curve", 0).0, &["Adjust with a curve", "Also found as: levels"]);
}

#[test]
fn every_kind_has_keywords_and_a_title_unlike_any_other() {
    let mut titles = std::collections::HashSet::new();
    for kind in kinds() {
        assert!(kind["keywords"][0].is_string(), "{}", kind["name"]);
        assert!(titles.insert(kind["title"].as_str().unwrap().trim_end_matches('s').to_owned()), "{}", kind["name"]);
    }
}

#[test]
fn recipes_in_a_library_are_listed_and_found_by_their_keywords() {
    let folder = folder();
    let recipe = graph_text(r#""land": (kind: "noise"), "out": (kind: "output", inputs: {"field": "land"})"#);
    let described = r#"version: 1, help: "Digs a pit.", keywords: ["open cast"],"#;
    write(&folder, "team/pits/quarry.ron", recipe.replace("version: 1,", described));
    write(&folder, "team/quarry.snapshots/old.ron", recipe.replace("version: 1,", described));
    write(&folder, "team/broken.ron", "Graph(");
    let nodes = |words: &[&str]| {
        let output = program(&folder).env("CUESTA_PATH", folder.path().join("team")).arg("nodes").args(words).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let all = nodes(&[]);
    assert!(all.ends_with("Digs a pit.\n") && !all.contains("broken.ron"), "{all}");
    assert_eq!(first_words(&nodes(&["opencast"])), ["pits/quarry.ron"]);
    let found: serde_json::Value = serde_json::from_str(&nodes(&["opencast", "--json"])).unwrap();
    assert_eq!([&found[0]["kind"], &found[0]["name"]], ["pits/quarry.ron", "quarry"]);
}
