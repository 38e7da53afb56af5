//! The layers that a node takes, makes, moves or ignores, each with a checkbox that turns it off for the node.

use egui::Ui;

use super::drawing::help;
use crate::Node;
use crate::catalog::Layer;
use crate::editor::model::Model;
use crate::editor::preview::{LayerChange, NodeLayers};
use crate::editor::theme;
use crate::graph::Edit;

const CHECKBOX_WIDTH: f32 = 118.0;

/// A line for each thing that the node does with `layer`.
fn uses(layers: &NodeLayers, layer: Layer) -> Vec<String> {
    let feeds = layers.feeds.iter().filter(|feed| feed.layer == layer).map(|feed| feed.text.clone());
    let change = layers.changes.get(&layer).map(|change| match change {
        LayerChange::Makes => "Made by this node",
        LayerChange::Moves => "Moved with the ground",
        LayerChange::Merges => "Merged from the inputs",
        LayerChange::Scales => "Scaled with the heights",
    });
    feeds.chain(change.map(str::to_owned)).collect()
}

pub fn show(ui: &mut Ui, model: &mut Model, name: &str, node: &Node) {
    let known = model.results.layers.of_node(name);
    let row = |layer| match node.ignored_layers.contains(&layer) {
        true => Some((layer, vec!["Turned off for this node".to_owned()])),
        false => Some((layer, uses(known?, layer))).filter(|(_, lines)| !lines.is_empty()),
    };
    let rows: Vec<_> = Layer::all().filter_map(row).collect();
    if rows.is_empty() {
        return;
    }
    theme::section(ui, "Layers carried by the terrain");
    for (layer, lines) in rows {
        ui.horizontal_top(|ui| {
            let mut is_on = !node.ignored_layers.contains(&layer);
            let checkbox = ui.scope(|ui| {
                ui.set_width(CHECKBOX_WIDTH);
                ui.checkbox(&mut is_on, format!("{} layer", layer.name()))
            });
            let tip = "A layer travels with the terrain and feeds unwired inputs. \
                       Untick it, and this node neither uses nor changes the layer, but still passes it on.";
            if checkbox.inner.on_hover_text(tip).changed() {
                model.edit(Edit::IgnoreLayer { node: name.to_owned(), layer, ignored: !is_on });
            }
            ui.vertical(|ui| {
                // This puts the first line level with the checkbox's label.
                ui.add_space(4.0);
                ui.spacing_mut().item_spacing.y = 2.0;
                lines.iter().for_each(|line| help(ui, line));
            });
        });
    }
}
