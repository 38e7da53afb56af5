//! Names an undo step by what it changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Graph, Node, Value};

/// The keys whose values differ, or that only one of the maps has.
fn changed<'a, T: PartialEq>(before: &'a BTreeMap<String, T>, after: &'a BTreeMap<String, T>) -> Vec<&'a str> {
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    keys.into_iter().filter(|key| before.get(*key) != after.get(*key)).map(String::as_str).collect()
}

fn nodes(names: &[&str]) -> String {
    if names.len() > 2 { format!("{} nodes", names.len()) } else { names.join(" and ") }
}

fn setting(name: &str, value: Option<&Value>) -> String {
    match value {
        None => format!("Reset {name}"),
        Some(Value::List(_) | Value::Strokes(_)) => format!("Edit {name}"),
        Some(value) => format!("Set {name} to {}", value.brief()),
    }
}

fn of_node(name: &str, before: &Node, after: &Node) -> String {
    let (params, inputs) = (changed(&before.params, &after.params), changed(&before.inputs, &after.inputs));
    match (&params[..], &inputs[..]) {
        _ if before.kind != after.kind => format!("Turn {name} into {}", after.kind),
        _ if before.bypassed != after.bypassed => {
            format!("{} {name}", if after.bypassed { "Bypass" } else { "Stop bypassing" })
        }
        // A preset also resets other settings.
        _ if params.contains(&"preset") => setting(&format!("{name}.preset"), after.params.get("preset")),
        ([param], []) => setting(&format!("{name}.{param}"), after.params.get(*param)),
        ([], [input]) => match after.inputs.get(*input) {
            Some(source) => format!("Wire {source} to {name}.{input}"),
            None => format!("Unwire {name}.{input}"),
        },
        ([], [_, ..]) => format!("Rewire {name}"),
        _ => format!("Change {name}"),
    }
}

fn of_world(before: &Graph, after: &Graph) -> String {
    let (before, after) = (before.world(), after.world());
    if before.seed != after.seed {
        format!("Set the world's seed to {}", after.seed)
    } else if before.resolution != after.resolution {
        format!("Set the resolution to {}", after.resolution)
    } else if before.size != after.size {
        "Resize the world".to_owned()
    } else {
        "Change the world".to_owned()
    }
}

/// Describes the most important difference between two graphs.
pub fn describe(before: &Graph, after: &Graph) -> String {
    let different = changed(&before.nodes, &after.nodes);
    let missing_from =
        |graph: &Graph| different.iter().copied().filter(|name| !graph.nodes.contains_key(*name)).collect::<Vec<_>>();
    let (added, removed) = (missing_from(before), missing_from(after));
    match (&added[..], &removed[..], &different[..]) {
        ([new], [old], _) if before.nodes[*old].kind == after.nodes[*new].kind => format!("Rename {old} to {new}"),
        ([_, ..], [_, ..], _) => format!("Replace {} with {}", nodes(&removed), nodes(&added)),
        ([_, ..], [], _) => format!("Add {}", nodes(&added)),
        ([], [_, ..], _) => format!("Delete {}", nodes(&removed)),
        (.., [name]) => of_node(name, &before.nodes[*name], &after.nodes[*name]),
        (.., [_, ..]) => format!("Change {}", nodes(&different)),
        _ => of_graph(before, after),
    }
}

/// Describes a change to anything but the nodes.
fn of_graph(before: &Graph, after: &Graph) -> String {
    match (&changed(&before.parameters, &after.parameters)[..], &changed(&before.layout, &after.layout)[..]) {
        _ if before.world() != after.world() => of_world(before, after),
        ([name], _) => match before.parameters.get(*name).zip(after.parameters.get(*name)) {
            Some((old, new)) if old.value != new.value => setting(&format!("${name}"), Some(&new.value)),
            _ => format!("Change ${name}"),
        },
        ([_, ..], _) => "Change the graph parameters".to_owned(),
        (_, moved @ [_, ..]) => format!("Move {}", nodes(moved)),
        _ if before.frames != after.frames => "Change a frame".to_owned(),
        _ if before.shot != after.shot => "Keep the view".to_owned(),
        _ => "Describe the recipe".to_owned(),
    }
}
