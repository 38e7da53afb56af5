//! The list of a node's splat layers. Their wires follow them when they are renamed, moved or removed.

use egui::{Sense, Ui, vec2};

use super::typed;
use crate::Value;
use crate::catalog::{Param, layer_color, layer_names};
use crate::editor::model::Model;
use crate::editor::theme;
use crate::graph::Edit;

/// Each layer's new name, and the name that it had, if any.
type Layers<'a> = Vec<(String, Option<&'a str>)>;

fn row(ui: &mut Ui, layers: &mut Layers<'_>, index: usize) -> bool {
    let (name, last) = (layers[index].0.clone(), layers.len() - 1);
    let swatch = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover()).0;
    ui.painter().rect_filled(swatch, 3, theme::srgb(layer_color(&name, index)));
    let renamed = typed(ui, ui.id().with(index), &format!("Splat layer {}", index + 1), &name, |field| {
        field.desired_width(100.0)
    });
    let mut button = |sign: &str, verb: &str, is_possible| {
        let response = ui.add_enabled(is_possible, egui::Button::new(sign)).on_hover_text(verb);
        theme::named(response, &format!("{verb} {name}")).clicked()
    };
    match (
        button("⏶", "Raise", index > 0),
        button("⏷", "Lower", index < last),
        button("🗑", "Remove", last > 0),
        renamed,
    ) {
        (true, ..) => layers.swap(index, index - 1),
        (_, true, ..) => layers.swap(index, index + 1),
        (_, _, true, _) => drop(layers.remove(index)),
        (.., Some(renamed)) => layers[index].0 = renamed.trim().replace(' ', "_"),
        _ => {
            theme::hint(ui, if index == last { "the rest" } else { "" });
            return false;
        }
    }
    true
}

pub fn show(ui: &mut Ui, model: &mut Model, node: &str, param: &Param, value: &Value) {
    let Ok(before) = layer_names(value) else { return };
    let mut layers: Layers<'_> = before.iter().map(|name| ((*name).to_owned(), Some(*name))).collect();
    let mut has_changed = (0..before.len()).any(|index| ui.horizontal(|ui| row(ui, &mut layers, index)).inner);
    if ui.button("Add a splat layer").clicked() {
        let name = (1..).map(|number| format!("layer_{number}")).find(|name| !before.contains(&name.as_str()));
        layers.insert(layers.len() - 1, (name.unwrap_or_default(), None));
        has_changed = true;
    }
    let list = Value::List(layers.iter().map(|(name, _)| name.as_str().into()).collect());
    match param.check(&list) {
        Ok(()) if has_changed => {
            model.edit(rewired(model, node, &before, &layers, model.setting(node, &param.name, list)))
        }
        Ok(()) => {}
        Err(reason) => model.show_refusal(reason),
    }
}

/// The edit `setting`, after removing the wires of the old layers and before attaching them to the new ones.
fn rewired(model: &Model, node: &str, before: &[&str], layers: &Layers<'_>, setting: Edit) -> Edit {
    let (graph, mut off, mut on) = (model.graph(), Vec::new(), Vec::new());
    let wire = |node: &str, input: &str, source| Edit::Wire { node: node.to_owned(), input: input.to_owned(), source };
    for old in before {
        let found = layers.iter().position(|(_, was)| *was == Some(old));
        if let Some(source) = graph.nodes.get(node).and_then(|node| node.inputs.get(*old)) {
            off.push(wire(node, old, None));
            on.extend(
                found
                    .filter(|index| index + 1 < layers.len())
                    .map(|index| wire(node, &layers[index].0, Some(source.clone()))),
            );
        }
        let inputs = graph
            .nodes
            .iter()
            .flat_map(|(user, taker)| taker.inputs.iter().map(move |(input, source)| (user, input, source)));
        for (user, input, _) in inputs.filter(|(.., source)| source.split_once('.') == Some((node, old))) {
            on.push(wire(user, input, found.map(|index| format!("{node}.{}", layers[index].0))));
        }
    }
    Edit::All(off.into_iter().chain([setting]).chain(on).collect())
}
