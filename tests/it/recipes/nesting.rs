//! Graphs as nodes.

use assert_cmd::prelude::*;

use super::*;

const USE: &str = r#""it": (kind: "roughen.ron", inputs: {"height": "land"}, params: {"amount": 35}),"#;

fn ran_for(graph: &Graph) -> String {
    evaluate(graph, "it");
    with_engine(|engine| ran(engine.report()).join(" "))
}

#[test]
fn a_recipe_gives_what_its_nodes_give_in_the_open() {
    let folder = folder();
    write(&folder, "roughen.ron", ROUGHEN);
    let open = r#""bumps": (kind: "noise", params: {"wavelength": 150, "height": 35, "octaves": 3}),
        "sum": (kind: "combine", inputs: {"a": "land", "b": "bumps"}, params: {"mode": "add"}),"#;
    let graph = stored(&folder, &[NOISE, USE, open].concat());
    assert_eq!(evaluate(&graph, "it").bits(), evaluate(&graph, "sum").bits());
    assert_eq!(evaluate(&graph, "it.added").bits(), evaluate(&graph, "bumps").bits());
    let bypassed = stored(&folder, &[NOISE, &USE.replace("inputs", "bypass: true, inputs")].concat());
    assert_eq!(evaluate(&bypassed, "it"), evaluate(&bypassed, "land"));
}

#[test]
fn each_inner_node_is_cached_and_an_edited_recipe_updates_its_users() {
    let folder = folder();
    write(&folder, "parts/roughen.ron", ROUGHEN);
    write(&folder, "parts/twice.ron", recipe(&[r#""land": (kind: "input"),"#, USE].concat()));
    let mut graph =
        stored(&folder, &format!(r#"{NOISE} "it": (kind: "parts/twice.ron", inputs: {{"land": "land"}}),"#));
    assert_eq!(ran_for(&graph), "it/it/bumps it/it/sum land");
    assert_eq!(ran_for(&graph), "");
    graph.set("land.height", 310).unwrap();
    assert_eq!(ran_for(&graph), "it/it/sum land");
    let added = evaluate(&graph, "it").minus(&evaluate(&graph, "land"));
    write(&folder, "parts/roughen.ron", ROUGHEN.replace("\"add\"", "\"subtract\""));
    assert_eq!(ran_for(&graph), "it/it/sum");
    assert!(evaluate(&graph, "land").minus(&evaluate(&graph, "it")).greatest_difference(&added) < 1e-3);
}

#[test]
fn a_seed_shifts_those_inside_and_a_locked_node_ignores_the_worlds() {
    let folder = folder();
    write(&folder, "roughen.ron", ROUGHEN);
    let added = |extra: &str, own: u32, world: u64| {
        let mut graph = stored(&folder, &[NOISE, &USE.replace("inputs", &format!("{extra} inputs"))].concat());
        graph.set("it.seed", own).unwrap();
        graph.world_mut().seed = world;
        evaluate(&graph, "it.added")
    };
    for other in [added("", 1, 4), added("", 0, 5)] {
        assert!(other.minus(&added("", 0, 4)).rms() > 2.0);
    }
    assert_eq!(added("lock_seed: 4,", 0, 5), added("", 0, 4));
    assert_ne!(added("lock_seed: 4,", 1, 5), added("", 0, 4));
}

#[test]
fn files_and_gradients_can_be_exposed_and_each_file_is_found_from_its_own_graph() {
    let folder = folder();
    Map::from_fn(3, 3, |_, _| 0.0).import(&folder, "parts/own");
    Map::from_fn(3, 3, |_, _| 1000.0).import(&folder, "art/given");
    let nodes = r#""file": (kind: "import", params: {"path": "$source"}),
        "it": (kind: "colorize", inputs: {"field": "file"}, params: {"gradient": "$tint"}),"#;
    let exposed = r##"parameters: {"source": (default: "own.r32"), "tint": (default: [(0, "#ff0000"), (1, "#00ff00")])}, nodes:"##;
    write(&folder, "parts/tinted.ron", recipe(nodes).replace("nodes:", exposed));
    let blue = r##""source": "art/given.r32", "tint": [(0, "#000000"), (1, "#0000ff")]"##;
    for (params, color) in [("", [255, 0, 0]), (r#""source": "art/given.r32""#, [0, 255, 0]), (blue, [0, 0, 255])] {
        let graph = stored(&folder, &format!(r#""it": (kind: "parts/tinted.ron", params: {{{params}}}),"#));
        assert_eq!(exported(&graph, "it").at(9, 9), color, "{params}");
    }
}

#[test]
fn recipes_are_found_beside_the_graph_then_in_the_users_library_then_in_the_teams() {
    let folder = folder();
    stored(
        &folder,
        r#""it": (kind: "level.ron"), "out": (kind: "export", inputs: {"field": "it"}, params: {"path": "h.r32"}),"#,
    );
    assert_mentions(&cuesta(&folder, "check g.ron", 1).1, &["level.ron", "no such file", "CUESTA_PATH", "\"it\""]);
    let team = std::env::join_paths([folder.path().join("none"), folder.path().join("team")]).unwrap();
    for (place, level) in [("team", 1.0), ("user-data/cuesta/recipes", 2.0), (".", 3.0)] {
        let nodes = format!(r#""it": (kind: "constant", params: {{"value": {level}}}),"#);
        write(&folder, &format!("{place}/level.ron"), recipe(&nodes));
        program(&folder).env("CUESTA_PATH", &team).args(["build", "g.ron"]).assert().success();
        assert_eq!(floats(&contents(&folder, "out/h.r32"))[0], level);
    }
}

#[test]
fn a_broken_recipe_is_an_error_that_names_the_cause() {
    let folder = folder();
    let using = |name: &str| recipe(&format!(r#""it": (kind: "{name}.ron"),"#));
    write(&folder, "hen.ron", using("egg"));
    write(&folder, "egg.ron", using("hen"));
    write(&folder, "lost.ron", using("nowhere"));
    write(&folder, "plain.ron", graph_text(NOISE));
    write(&folder, "typo.ron", recipe(r#""it": (kind: "noise", params: {"hieght": 1}),"#));
    write(&folder, "roughen.ron", ROUGHEN);
    for level in 0..40 {
        let next = level + 1;
        write(&folder, &format!("deep{level}.ron"), using(&format!("deep{next}")));
        let both = format!(r#""it": (kind: "wide{next}.ron"), "again": (kind: "wide{next}.ron"),"#);
        write(
            &folder,
            &format!("wide{level}.ron"),
            recipe(if level == 25 { r#""it": (kind: "noise"),"# } else { &both }),
        );
    }
    let cases: [(&str, &[&str]); 8] = [
        (r#""hen.ron""#, &["circular: hen.ron uses egg.ron uses hen.ron"]),
        (r#""lost.ron""#, &["lost.ron:5", "nowhere.ron", "no such file"]),
        (r#""plain.ron""#, &["no node of kind \"output\""]),
        (r#""typo.ron""#, &["typo.ron:5", "hieght", "height"]),
        (r#""roughen.ron""#, &["\"height\""]),
        (r#""roughen.ron", inputs: {"height": "land"}, params: {"amount": 101}"#, &["amount", "101", "100"]),
        (r#""deep0.ron""#, &["limit of 32"]),
        (r#""wide0.ron""#, &["limit", "10000"]),
    ];
    for (node, parts) in cases {
        write(&folder, "g.ron", graph_text(&format!(r#"{NOISE} "mine": (kind: {node}),"#)));
        assert_mentions(&cuesta(&folder, "check g.ron", 1).1, &[&["g.ron"], parts].concat());
    }
}

#[test]
fn a_switch_computes_only_what_it_picks_and_a_reroute_nothing() {
    let nodes = r#""level": (kind: "constant", params: {"value": 7}),
        "bend": (kind: "reroute", inputs: {"field": "land"}),
        "it": (kind: "switch", inputs: {"a": "bend", "c": "level"}),"#;
    let mut graph = Graph::parse(&graph_text(&[NOISE, nodes].concat())).unwrap();
    assert_eq!(ran_for(&graph), "land");
    assert_eq!(evaluate(&graph, "it"), evaluate(&graph, "land"));
    graph.set("it.pick", "c").unwrap();
    assert_eq!((ran_for(&graph).as_str(), evaluate(&graph, "it").max()), ("level", 7.0));
    graph.set("it.pick", "b").unwrap();
    assert_mentions(&graph.check().unwrap_err().to_string(), &["pick", "nothing is wired", "\"b\""]);
}
