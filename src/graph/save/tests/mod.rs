//! Exact texts after single edits. `random` tests runs of edits on randomly formatted graphs.

mod formatting;
mod random;

use std::time::{Duration, Instant};

use crate::graph::edit::Edit;
use crate::syntax::{Source, parse_value};
use crate::value::Layer;
use crate::{Graph, Node, Value, World};

const TEXT: &str = r#"// The heading.
Graph(
  version: 1,
  world: (size: (1e3, 900.0), resolution: 0x21, sea_level: "auto"), // No seed.
  parameters: {
    "z": (default: 1.50), // Listed first.
    "a": (default: 2),
  },
  nodes: {
    // Sources

    // About land.
    "land": (
      kind: r"noise",
      bypass: false,
      params: {
        // About height.
        "height": /* metres */ 9e2, // Still about height.
        "base": "$z"
      },
    ),
    "soft": (kind: "a.ron", inputs: {"field": "land"}, params: {"x": 1.0, "y": [1, /* two */ 2, 3]}), // Soft.
  },
)
// The end."#;

fn value(text: &str) -> Value {
    parse_value(text).unwrap()
}

fn param(node: &str, param: &str, text: Option<&str>) -> Edit {
    Edit::Param { node: node.to_owned(), param: param.to_owned(), value: text.map(value) }
}

fn add(name: &str, node: Node) -> Edit {
    Edit::Add { name: name.to_owned(), node, position: [1.0, 2.0] }
}

/// A graph as the editor holds it.
fn opened(text: &str) -> Graph {
    let mut graph = Graph::parse(text).unwrap();
    graph.pack_strokes();
    Graph { has_automatic_layout: true, ..graph }
}

fn with_nodes(nodes: &str) -> String {
    format!("(version: 1, world: (size: (9, 9), resolution: 3), nodes: {nodes})")
}

/// Asserts that the edit changes `text` by exactly these replacements.
#[track_caller]
fn assert_changes(text: &str, edit: Edit, replacements: &[(&str, &str)]) {
    let expected = replacements.iter().fold(text.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    });
    let saved = opened(text).edited(edit).unwrap().to_text();
    assert!(saved == expected, "saved:\n{saved}\nexpected:\n{expected}");
}

#[test]
fn a_changed_value_replaces_only_that_value() {
    assert_changes(TEXT, param("land", "height", Some("900")), &[]);
    assert_changes(TEXT, param("land", "height", Some("5")), &[("9e2", "5")]);
    assert_changes(TEXT, param("soft", "y", Some("[1, 7, 3]")), &[("*/ 2", "*/ 7")]);
    assert_changes(TEXT, param("soft", "y", Some("4")), &[("[1, /* two */ 2, 3]", "/* two */ 4")]);
    assert_changes(TEXT, Edit::Bypass { node: "land".into(), bypassed: true }, &[("false", "true")]);
    let world = World { seed: 1 << 52, sea_level: Some(3.0), size: [1000.0, 8.0], ..*opened(TEXT).world() };
    let changes = [("900.0", "8"), ("0x21,", "0x21, seed: 4503599627370496,"), ("\"auto\"", "3")];
    assert_changes(TEXT, Edit::World(world), &changes);
}

#[test]
fn a_new_entry_follows_the_style_of_its_siblings() {
    assert_changes(TEXT, param("land", "gain", Some("1")), &[("\"$z\"\n", "\"$z\",\n        \"gain\": 1\n")]);
    assert_changes(TEXT, param("soft", "a", Some("1")), &[("3]}", "3], \"a\": 1}")]);
    let node = || Node::new("b.ron").param("k", 1);
    let one_line = "// Soft.\n    \"new\": (kind: \"b.ron\", params: {\"k\": 1}),\n";
    assert_changes(TEXT, add("new", node()), &[("// Soft.\n", one_line)]);

    let tabs = "(\n\tversion: 1, world: (size: (9, 9), resolution: 3),\n\tnodes: (\n\t\ta: (\n\t\t\tkind: \"a.ron\",\n\t\t),\n\t),\n)";
    let lines = "\t\t),\n\t\tr#b-2: (\n\t\t\tkind: \"b.ron\",\n\t\t\tparams: {\n\t\t\t\t\"k\": 1,\n\t\t\t},\n\t\t),\n";
    assert_changes(tabs, add("b-2", node()), &[("\t\t),\n", lines)]);
}

#[test]
fn a_removed_entry_takes_its_own_comments_and_comma() {
    let lines = "        // About height.\n        \"height\": /* metres */ 9e2, // Still about height.\n";
    assert_changes(TEXT, param("land", "height", None), &[(lines, "")]);
    assert_changes(TEXT, param("soft", "x", None), &[("\"x\": 1.0, ", "")]);
    assert_changes(TEXT, param("soft", "y", None), &[(", \"y\": [1, /* two */ 2, 3]", "")]);
    let land = &TEXT[TEXT.find("    // About land").unwrap()..TEXT.find("    \"soft\"").unwrap()];
    assert_changes(TEXT, Edit::Remove(["land".into()].into()), &[(land, ""), ("inputs: {\"field\": \"land\"}, ", "")]);

    let text = with_nodes("{\"a\": (kind: \"a.ron\", params: {\n \"x\": 1,\n // \"y\": 2,\n})}");
    assert_changes(&text, param("a", "x", None), &[(" \"x\": 1,\n", "")]);
}

#[test]
fn renamed_entries_stay_in_place() {
    let rename = |from: &str, to: &str| Edit::Rename { from: from.into(), to: to.into() };
    let swap = Edit::All(vec![rename("land", "t"), rename("soft", "land"), rename("t", "soft")]);
    assert_changes(
        TEXT,
        swap,
        &[("\"land\"}", "\"soft\"}"), ("\"soft\": (", "\"land\": ("), ("\"land\": (\n", "\"soft\": (\n")],
    );
    let edit = Edit::RenameParameter { from: "z".into(), to: "m".into() };
    assert_changes(TEXT, edit, &[("\"z\"", "\"m\""), ("$z", "$m")]);
}

#[test]
fn an_unsorted_list_of_ignored_layers_loses_the_right_one() {
    let text = with_nodes(r#"{"a": (kind: "a.ron", ignore_layers: ["soil", /* why */ "guide"])}"#);
    let mut graph = opened(&text);
    graph.nodes.get_mut("a").unwrap().ignored_layers.remove(&Layer::Soil);
    assert_eq!(graph.to_text(), text.replace("\"soil\", ", ""));
}

#[test]
fn defaults_are_written_for_new_nodes_and_kept_in_nodes_that_list_them() {
    let defaults = |graph: &Graph| graph.kind_of(&Node::new("noise")).unwrap().params.len();
    let added = opened(TEXT).edited(add("new", Node::new("noise").param("base", 7))).unwrap().to_text();
    let graph = opened(&added);
    assert_eq!([&graph.nodes["new"], &graph.nodes["land"]].map(|node| node.params.len()), [defaults(&graph), 2]);
    assert_changes(&added, param("new", "base", None), &[("\"base\": 7", "\"base\": 0")]);

    let mut graph = Graph::new(World::new([9.0; 2], 3));
    graph.add("new", Node::new("noise"));
    assert_eq!(opened(&graph.to_text()).nodes["new"].params.len(), defaults(&graph));
}

#[test]
fn pasted_nodes_keep_their_comments_and_multiline_strings() {
    let from = opened(&TEXT.replace("\"a.ron\"", "\"formula\"").replace("1.0", "r\"1 +\n      2\""));
    let part = opened(&from.copy(&["land".to_owned(), "soft".to_owned()].into()));
    for text in [with_nodes("{}"), with_nodes("{\"land\": (kind: \"a.ron\")}"), TEXT.to_owned()] {
        let saved =
            opened(&text).edited(Edit::Paste { part: part.clone().into(), offset: [0.0; 2] }).unwrap().to_text();
        for piece in ["// About land.", "9e2, // Still about height.", "/* two */", "// Soft.", "r\"1 +\n      2\""] {
            assert_eq!(saved.matches(piece).count(), text.matches(piece).count() + 1, "{piece} in {saved}");
        }
        assert_eq!(saved.matches("// Listed first.").count(), 1, "{saved}");
    }
}

#[cfg(feature = "editor")]
#[test]
fn an_extracted_recipe_keeps_comments_and_the_order_of_parameters() {
    let graph = opened(&TEXT.replace("9e2", "\"$a\""));
    let (recipe, edit) = graph.extract(&["land".to_owned()].into(), "r.ron".as_ref()).unwrap();
    let recipe = recipe.to_text();
    let places =
        ["1.50), // Listed first.", "\"a\": (", "// About land.", "// About height."].map(|text| recipe.find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{recipe}");
    assert!(!graph.edited(edit).unwrap().to_text().contains("About"));
}

#[test]
fn a_text_that_cannot_be_patched_is_rewritten_with_all_its_comments() {
    // A struct has no way to spell a key with a space.
    let text = format!("\u{feff}// One.\r\n{}", with_nodes("{\"a\": (kind: \"a.ron\", params: (x: /* Two. */ 1))}"));
    let graph = opened(&text).edited(param("a", "b c", Some("2"))).unwrap();
    let saved = graph.to_text();
    assert!(saved.starts_with("\u{feff}// One.\r\n/* Two. */\r\nGraph(\r\n"), "{saved}");
    assert!(opened(&saved).has_same_content(&graph));
}

#[test]
fn unusual_syntax_is_patched_in_place() {
    let nodes =
        r##"{ r#"a"# : Node ( r#kind : "a.ron" , params : { 'c' : ',' , "\u{64}" : 1 , "e" : b')' , "f" : 1..3 } ) }"##;
    let text = format!("#![enable(implicit_some)] /* ( */ {}\r// Old line endings.\r", with_nodes(nodes));
    let edits = ["c", "d", "e"].map(|name| param("a", name, Some("5")));
    assert_changes(&text, Edit::All(edits.into()), &[("','", "5"), (": 1 ,", ": 5 ,"), ("b')'", "5")]);
}

/// The time to save `edit`, in units of the time to parse the text. A quadratic step would make this huge.
fn relative_saving_time(text: &str, edit: impl FnOnce(&mut Graph)) -> (String, f64) {
    let started = Instant::now();
    let mut graph = opened(text);
    let parsing = started.elapsed().max(Duration::from_millis(50));
    edit(&mut graph);
    let started = Instant::now();
    let Source { text: saved, .. } = graph.to_source();
    println!("{} bytes: parsed in {parsing:?}, saved in {:?}", text.len(), started.elapsed());
    (saved, started.elapsed().div_duration_f64(parsing))
}

#[test]
fn five_thousand_strokes_are_saved_in_linear_time() {
    let stroke = |index| format!("  (tool: \"raise\", radius: 5e1, points: [({index}.0, 1), (2, 3)]), // {index}\n");
    let text =
        |strokes: String| with_nodes(&format!("{{\"a\": (kind: \"sculpt\", params: {{\"strokes\": [\n{strokes}]}})}}"));
    let (saved, time) = relative_saving_time(&text((0..5000).map(stroke).collect()), |graph| {
        let strokes = value(&format!("[{}]", (1..5001).filter(|index| *index != 2500).map(stroke).collect::<String>()));
        graph.set("a.strokes", strokes).unwrap();
    });
    let kept: String = (1..5000).filter(|index| *index != 2500).map(stroke).collect();
    let added = "  (falloff: 1, points: [(5000, 1), (2, 3)], radius: 50, strength: 0.5, tool: \"raise\"),\n";
    assert!(saved == text(kept + added));
    assert!(time < 20.0, "{time}");
}

#[test]
fn ten_thousand_nodes_on_one_line_are_all_changed_in_linear_time() {
    let text = |number: u32| {
        let node = |index| format!("\"n{index}\": (kind: \"constant\", params: {{\"value\": {number}}}), ");
        with_nodes(&format!("{{{}}}", (0..10_000).map(node).collect::<String>()))
    };
    let (saved, time) = relative_saving_time(&text(1), |graph| {
        graph.nodes.values_mut().for_each(|node| drop(node.params.insert("value".into(), 2.into())));
    });
    assert!(saved == text(2));
    assert!(time < 20.0, "{time}");
}
