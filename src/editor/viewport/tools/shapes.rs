//! Shows the shapes that the selected node makes, and marks the places where demands conflict.

use egui::{Align2, Color32, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::Ground;
use crate::catalog::PortType;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::editor::viewport::overlays::tag;

/// No more points than this are drawn, or a frame would take too long. The largest rivers come first.
const MAX_POINTS: usize = 12_000;
/// Only this many conflicts are spelt out. The rest would hide the terrain.
const MAX_TAGS: usize = 4;

pub(super) fn show(ground: &Ground<'_>, ui: &Ui, model: &Model) {
    let Some(shapes) = &model.results.shapes else { return };
    let kind = model.only_selected().and_then(|node| model.kind_named(node));
    // A node that only records its drawing shows its curves already.
    let makes_shapes =
        |kind: &crate::catalog::Kind| kind.outputs.iter().any(|output| output.port_type == PortType::Shapes);
    if kind.is_some_and(|kind| {
        !kind.traits.draws_shapes
            && (makes_shapes(&kind) || kind.input_for(PortType::Shapes).is_some_and(|input| input.default.is_none()))
    }) {
        let (mut left, mut list) = (MAX_POINTS, Vec::from_iter(&shapes.list));
        list.sort_by_key(|shape| shape.role.is_channel());
        for shape in list {
            let Some(rest) = left.checked_sub(shape.vertices.len()) else { continue };
            left = rest;
            match shape.vertices[..] {
                [only] => ground.dot(only.place, 3.5, theme::srgb(shape.role.color())),
                _ => ground.line(shape.line(), 1.0, theme::srgb(shape.role.color())),
            }
        }
    }
    for (number, conflict) in shapes.conflicts.iter().enumerate() {
        ground.ring(conflict.place, 0.012 * ground.span(), 2.5, theme::ERROR);
        ground.dot(conflict.place, 3.0, Color32::WHITE);
        let Some(at) = ground.on_screen(conflict.place).filter(|_| number < MAX_TAGS) else { continue };
        let text = format!("Conflict: {}", conflict.message);
        let area = tag(&ground.painter, at + vec2(0.0, 14.0), Align2::CENTER_TOP, &text, 12.0);
        let response = ui.interact(area, ui.id().with(("conflict", number)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &text));
    }
}
