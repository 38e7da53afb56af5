//! Applies random edits to the project's graphs, as they are and randomly reformatted, and checks what is saved.

use std::collections::BTreeMap;

use super::formatting::{Formatted, KeyPath, Random};
use super::value;
use crate::base::embedded;
use crate::graph::edit::Edit;
use crate::graph::{Frame, Shot};
use crate::syntax::parse_value;
use crate::value::Layer;
use crate::{Graph, Node, Shape, Value, World};

/// Has every section, and lists of every shape.
const SMALL: &str = r##"Graph(
    version: 1,
    help: "Small.",
    world: (size: (100, 100), resolution: 33, seed: 3),
    view: (node: "a", haze: 0.5),
    parameters: {
        "p": (default: 4, range: (0, 9)),
    },
    nodes: {
        "a": (kind: "noise", bypass: true, lock_seed: 4, ignore_layers: ["soil", "guide"], params: {"base": "$p"}),
        "b": (kind: "curve", inputs: {"field": "a"}, params: {"points": [(0, 0), (0.3, 0.2), (0.6, 0.9), (1, 1)]}),
        "c": (kind: "curves", params: {"curves": [(role: "ridge", points: [(0, 1), (2, 3)]), (role: "river")]}),
    },
    layout: {
        "b": (1, 2),
        "a": (3, 4),
        "gone": (5, 6),
    },
    frames: [(title: "One", position: (0, 0), size: (9, 9)), (note: "Two", position: (1, 1), size: (8, 8))],
)
"##;

/// The current name of each node and parameter of the original text that still exists, by its path there.
type Names = BTreeMap<KeyPath, String>;

fn random_value(random: &mut Random) -> Value {
    let texts = ["0.125", "-7", "true", r#""a \"b\" // c\n""#, "(1, 2)", "[]", r#"[{"k": [1, 2, 3]}, {"k": 4}]"#];
    value(random.pick(texts).unwrap())
}

/// Inserts, removes or changes something within a value.
fn mutate(value: &mut Value, random: &mut Random) {
    match value {
        Value::List(items) if !items.is_empty() && !random.one_in(8) => {
            let (index, place) = (random.below(items.len()), random.below(items.len() + 1));
            match random.below(3) {
                0 => drop(items.remove(index)),
                1 => {
                    items.insert(place, items[index].clone());
                    mutate(&mut items[place], random);
                }
                _ => mutate(&mut items[index], random),
            }
        }
        Value::Map(entries) => match random.pick(entries.keys().cloned()).filter(|_| !random.one_in(3)) {
            Some(key) if random.one_in(3) => drop(entries.remove(&key)),
            Some(key) => mutate(entries.get_mut(&key).unwrap(), random),
            None => drop(entries.insert("extra".to_owned(), random_value(random))),
        },
        other => *other = random_value(random),
    }
}

fn random_edit(graph: &Graph, random: &mut Random) -> Option<Edit> {
    let (name, other) = (random.pick(graph.nodes.keys())?.clone(), random.pick(graph.nodes.keys())?.clone());
    let (mut node, parameter) = (graph.nodes[&name].clone(), random.pick(graph.parameters.keys().cloned()));
    let (param, position) = (random.pick(node.params.keys().cloned()), [random.below(9) as f64, -0.5]);
    let new_name = random.pick(["a", "b", "p", "new", "with-dash"])?.to_owned();
    Some(match random.below(20) {
        0 => Edit::Add { name: new_name, node: Node::new("blur").input("field", name), position },
        1 => Edit::Remove([name].into()),
        2 => Edit::Paste { part: graph.part([name, other]).into(), offset: position },
        3 => Edit::Paste { part: Graph::parse(&graph.copy(&[name].into())).unwrap().into(), offset: position },
        4 => Edit::Rename { from: name, to: new_name },
        5 => Edit::Move(vec![(name, position)]),
        6 => Edit::Bypass { node: name, bypassed: !node.bypassed },
        7 => Edit::LockSeed { node: name, locked: node.locked_seed.is_none() },
        8 => Edit::Wire { input: random.pick(node.inputs.keys())?.clone(), node: name, source: None },
        9 => Edit::Param { node: name, param: param?, value: None },
        10 => Edit::Param { node: name, param: new_name, value: Some(random_value(random)) },
        11 => Edit::Expose { node: name, param: param? },
        12 if random.one_in(2) => Edit::RenameParameter { from: parameter?, to: new_name },
        12 => Edit::RemoveParameter(parameter?),
        13 => {
            let shape = random.pick([Shape::Flat, Shape::Planet { radius: 5e5, flattening: 0.0 }])?;
            Edit::World(World { shape, seed: 9, sea_level: random.pick([None, Some(2.5)])?, ..*graph.world() })
        }
        14 if random.one_in(2) => Edit::Shot(Shot { sun: random.pick([None, Some([1.0, 2.0])])?, ..Shot::default() }),
        14 => Edit::Describe { help: String::new(), keywords: vec![new_name.clone()], category: new_name },
        15 => {
            let frame = Frame { note: new_name, position, ..Frame::default() };
            Edit::Frame { index: random.below(3), frame: random.one_in(2).then_some(frame) }
        }
        16 => {
            let layer = random.pick(Layer::all())?;
            _ = node.ignored_layers.remove(&layer) || node.ignored_layers.insert(layer);
            node.inputs.insert("mask".to_owned(), other);
            Edit::Replace { name, node }
        }
        _ => {
            mutate(node.params.get_mut(&param?)?, random);
            Edit::Replace { name, node }
        }
    })
}

fn follow_names(names: &mut Names, edit: &Edit) {
    let (section, from, to) = match edit {
        Edit::Rename { from, to } => ("nodes", from, Some(to)),
        Edit::Remove(removed) => ("nodes", removed.first().unwrap(), None),
        Edit::RenameParameter { from, to } => ("parameters", from, Some(to)),
        Edit::RemoveParameter(name) => ("parameters", name, None),
        _ => return,
    };
    names.retain(|path, name| path[0] != section || name != from || to.map(|to| name.clone_from(to)).is_some());
}

/// The original text and the saved text as plain values, for looking up what happened to an entry.
struct Outcome {
    before: Value,
    after: Value,
    names: Names,
}

impl Outcome {
    fn new_key<'a>(&'a self, path: &'a [String]) -> Option<&'a String> {
        match path {
            [section, _] if section == "parameters" || section == "nodes" => self.names.get(path),
            [section, name] if section == "layout" && name != "gone" => {
                self.names.get(&["nodes".into(), name.clone()][..])
            }
            _ => path.last(),
        }
    }

    /// The entry's old and new values, unless it was removed. The numbers of a tuple are followed by position. An
    /// item of any other list is followed only if it is unchanged and the list's items are distinct.
    fn find(&self, path: &[String]) -> Option<(&Value, &Value)> {
        let Some((key, parent)) = path.split_last() else { return Some((&self.before, &self.after)) };
        match self.find(parent)? {
            (Value::Map(old), Value::Map(new)) => Some((old.get(key)?, new.get(self.new_key(path)?)?)),
            (Value::List(old), Value::List(new)) => {
                let index: usize = key.parse().unwrap();
                let item = &old[index];
                if old.len() == new.len() && old.iter().all(|item| !matches!(item, Value::List(_) | Value::Map(_))) {
                    return Some((item, &new[index]));
                }
                let is_distinct =
                    |items: &[Value]| (0..items.len()).all(|index| !items[..index].contains(&items[index]));
                let [kept, found] =
                    [(old, new), (new, old)].map(|(a, b)| a.iter().filter(|item| b.contains(item)).collect::<Vec<_>>());
                let is_followed = is_distinct(old) && is_distinct(new) && kept == found && new.contains(item);
                (old == new || is_followed).then_some((item, item))
            }
            _ => None,
        }
    }

    fn keeps_key_and_brackets(&self, path: &KeyPath) -> bool {
        let is_alike = |(old, new): (&Value, &Value)| {
            std::mem::discriminant(old) == std::mem::discriminant(new) && !["[]", "{}"].contains(&&*new.to_string())
        };
        self.new_key(path) == path.last() && self.find(path).is_some_and(is_alike)
    }

    fn keeps_value(&self, path: &KeyPath) -> bool {
        self.new_key(path) == path.last() && self.find(path).is_some_and(|(old, new)| old == new)
    }
}

/// Returns how many lines were required to stay the same.
fn check_case(formatted: &Formatted, random: &mut Random) -> usize {
    let text = formatted.text();
    let original = Graph::parse(&text).unwrap_or_else(|error| panic!("{error} in {text}"));
    assert_eq!(original.to_text(), text);
    let sections =
        [("nodes", Vec::from_iter(original.nodes.keys())), ("parameters", original.parameters.keys().collect())];
    let named = |(section, names): (&str, Vec<&String>)| -> Vec<_> {
        names.into_iter().map(|name| (vec![section.to_owned(), name.clone()], name.clone())).collect()
    };
    let (mut names, mut graph): (Names, _) = (sections.into_iter().flat_map(named).collect(), original.clone());
    for _ in 0..1 + random.below(10) {
        let Some(edit) = random_edit(&graph, random) else { continue };
        if let Ok(edited) = graph.edited(edit.clone()) {
            follow_names(&mut names, &edit);
            graph = edited;
        }
    }
    let saved = graph.to_text();
    let context = format!("before:\n{text}\nsaved:\n{saved}");

    // The saved text is the edited graph, with defaults only in new nodes or where the text had a value.
    let mut found = Graph::parse(&saved).unwrap_or_else(|error| panic!("{error}\n{context}"));
    assert_eq!(found.to_text(), saved);
    found.pack_strokes();
    graph.pack_strokes();
    for (name, node) in &mut found.nodes {
        let old = names.iter().find(|(path, now)| path[0] == "nodes" && *now == name);
        let may_be_default =
            |param: &String| old.is_none_or(|(path, _)| original.nodes[&path[1]].params.contains_key(param));
        node.params.retain(|param, _| graph.nodes[name].params.contains_key(param) || !may_be_default(param));
    }
    assert!(found.has_same_content(&graph), "{context}");

    let [before, after] = [&text, &saved].map(|text| parse_value(&crate::base::text::normalized(text)).unwrap());
    let outcome = Outcome { before, after, names };
    for (path, name) in outcome.names.iter().filter(|(path, _)| path[0] == "nodes") {
        let is_unedited = original.nodes[&path[1]] == graph.nodes[name];
        assert!(!is_unedited || outcome.find(path).is_some_and(|(old, new)| old == new), "{name} changed\n{context}");
    }
    for (comment, path) in &formatted.comments {
        assert!(outcome.find(path).is_none() || saved.contains(comment), "{comment} of {path:?} is lost\n{context}");
    }
    // The lines of unchanged entries are a subsequence of the saved lines, so a line diff leaves them all alone.
    let unchanged = formatted.lines.iter().filter(|line| {
        line.values.iter().all(|path| outcome.keeps_value(path))
            && line.parts.iter().all(|path| outcome.keeps_key_and_brackets(path))
            && !line.text.is_empty()
    });
    let mut saved_lines = saved.split_inclusive('\n');
    let check = |line: &&super::formatting::Line| {
        assert!(saved_lines.any(|saved| saved == line.text), "the line {:?} changed\n{context}", line.text);
    };
    unchanged.inspect(check).count()
}

#[test]
fn random_edits_change_only_their_own_lines() {
    let compat =
        [include_str!("../../../../tests/compat/v1/flat.ron"), include_str!("../../../../tests/compat/v1/planet.ron")];
    let files = embedded::examples().map(|(_, text)| text).chain(compat).map(|text| (text, 2));
    let mut unchanged_lines = 0;
    for (text, cases) in files.chain([(SMALL, 300)]) {
        let root = parse_value(text).unwrap();
        for case in 0..cases {
            let random = &mut Random(case * 1_000_003 + text.len() as u64);
            let formatted = if case % 8 == 0 { Formatted::of_file(text) } else { Formatted::randomly(&root, random) };
            unchanged_lines += check_case(&formatted, random);
        }
    }
    assert!(unchanged_lines > 10_000, "{unchanged_lines}");
}
