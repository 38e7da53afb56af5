//! Shows the shapes that the selected node makes, and marks the places where demands conflict.

use std::sync::Arc;

use egui::{Align2, Color32, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::Ground;
use crate::catalog::PortType;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::editor::viewport::overlays::tag;
use crate::shapes::Shapes;

/// Only this many conflicts are spelt out. The rest would hide the terrain.
const MAX_TAGS: usize = 4;

/// The shapes that the view draws as lines on the ground.
pub fn outlined(model: &Model) -> Option<Arc<Shapes>> {
    let kind = model.kind_named(model.only_selected()?)?;
    let makes_shapes = kind.outputs.iter().any(|output| output.port_type == PortType::Shapes);
    let needs_shapes = kind.input_for(PortType::Shapes).is_some_and(|input| input.default.is_none());
    // A node that only records its drawing shows its curves already.
    model.results.shapes.clone().filter(|_| !kind.traits.draws_shapes && (makes_shapes || needs_shapes))
}

pub(super) fn show(ground: &Ground<'_>, ui: &Ui, model: &Model) {
    let Some(shapes) = &model.results.shapes else { return };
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
