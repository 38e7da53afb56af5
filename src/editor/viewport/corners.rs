//! Shows a sketch's whole picture in place of the land, with the paper's corners to drag.

use egui::{Align2, Color32, CursorIcon, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use super::overlays::tag;
use crate::drawing::picture::{self, CORNER_NAMES, Corners, WHOLE};
use crate::editor::model::Model;
use crate::editor::theme::{self, ACCENT};
use crate::editor::toolbox::{SketchTool, corner_value};

/// In screen points: the margin around the picture, and the size of a handle.
const MARGIN: f32 = 44.0;
const HANDLE: f32 = 24.0;

fn set(model: &mut Model, node: &str, corners: Option<Corners>) {
    let values = [0, 1, 2, 3].map(|index| corners.map_or("auto".into(), |corners| corner_value(corners[index])));
    model.set_all(node, CORNER_NAMES.into_iter().zip(values));
}

/// Shows the picture while the corners tool is on, and returns whether it did.
pub fn show(ui: &mut Ui, area: Rect, model: &mut Model) -> bool {
    let guide = model.selected_guide().filter(|_| model.toolbox.sketch_tool == Some(SketchTool::Corners));
    let Some((guide, texture)) = guide.zip(model.results.photo_texture.clone()) else { return false };
    let room = (area.size() - egui::Vec2::splat(2.0 * MARGIN)).max(egui::Vec2::splat(1.0));
    let shown = Rect::from_center_size(area.center(), texture.size_vec2() * (room / texture.size_vec2()).min_elem());
    let on_screen = |share: Vec2| shown.lerp_inside(vec2(share.x, share.y));
    let painter = ui.painter_at(area);
    painter.rect_filled(shown, 0.0, Color32::WHITE);
    painter.image(texture.id(), shown, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);

    let given = |index: usize| {
        Some(Vec2::from(model.value(&guide.node, CORNER_NAMES[index])?.pair()?.map(|share| share as f32)))
    };
    let mut corners = [0, 1, 2, 3].map(|index| given(index).unwrap_or(guide.corners[index]));
    let mut is_dropped = false;
    for (corner, name) in corners.iter_mut().zip(CORNER_NAMES) {
        // A corner may lie beyond the picture. Its handle stays within reach.
        let at = area.shrink(HANDLE / 2.0).clamp(on_screen(*corner));
        let handle =
            ui.interact(Rect::from_center_size(at, egui::Vec2::splat(HANDLE)), ui.id().with(name), Sense::drag());
        let handle = theme::named(handle, &format!("Handle of {name}")).on_hover_cursor(CursorIcon::Grab);
        let is_moved = handle.drag_stopped() || handle.dragged();
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| is_moved) {
            let share = (pointer - shown.min) / shown.size();
            *corner = Vec2::new(share.x, share.y).clamp(Vec2::NEG_ONE, Vec2::splat(2.0));
            // Reading a picture is slow, so the node changes only when the corner is dropped.
            is_dropped |= handle.drag_stopped();
        }
    }
    let outline: Vec<_> = corners.map(on_screen).into();
    let projection = picture::projection(corners);
    let color = if projection.is_ok() { ACCENT } else { Color32::RED };
    painter.add(Shape::closed_line(outline.clone(), Stroke::new(3.5, Color32::from_black_alpha(140))));
    painter.add(Shape::closed_line(outline.clone(), Stroke::new(1.5, color)));
    for (at, name) in outline.into_iter().zip(CORNER_NAMES) {
        let at = area.shrink(HANDLE / 2.0).clamp(at);
        painter.circle_stroke(at, 8.0, Stroke::new(4.0, Color32::from_black_alpha(140)));
        painter.circle_stroke(at, 8.0, Stroke::new(2.0, color));
        tag(&painter, at + vec2(0.0, 14.0), Align2::CENTER_TOP, &name.replace('_', " "), 11.0);
    }
    match projection {
        Ok(_) if is_dropped => set(model, &guide.node, Some(corners)),
        Err(reason) if is_dropped => model.show_refusal(reason),
        _ => {}
    }

    ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(8.0))).horizontal(|ui| {
        if theme::main_button(ui, "Done").clicked() {
            model.toolbox.sketch_tool = None;
        }
        if ui.button("Find the paper").clicked() {
            set(model, &guide.node, None);
        }
        if ui.button("Use the whole picture").clicked() {
            set(model, &guide.node, Some(WHOLE));
        }
    });
    true
}
