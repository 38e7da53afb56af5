//! The gradient editor.

use egui::{Color32, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::curve::{REACH, tidy};
use crate::Value;
use crate::catalog::MAX_CURVE_POINTS;
use crate::editor::theme;
use crate::value::color::Gradient;

/// Fills `area` with the gradient, from left to right.
pub fn paint(painter: &egui::Painter, area: Rect, gradient: &Gradient) {
    const STEPS: u32 = 96;
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let share = step as f32 / STEPS as f32;
        for y in [area.top(), area.bottom()] {
            mesh.colored_vertex(pos2(area.left() + area.width() * share, y), theme::srgb(gradient.at(share.into())));
        }
    }
    (0..2 * STEPS).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    painter.add(mesh);
}

/// Returns the gradient after this frame's input.
pub fn show(ui: &mut Ui, name: &str, mut gradient: Gradient) -> Option<Value> {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::click_and_drag());
    let response = theme::named(response, &format!("{name} stops"));
    let bar = area.shrink2(vec2(7.0, 0.0)).with_max_y(area.top() + 28.0);
    let x_of = |position: f64| bar.left() + bar.width() * position as f32;
    let mut chosen = ui.data(|data| data.get_temp::<usize>(response.id)).unwrap_or(0).min(gradient.0.len() - 1);
    let mut removes = false;
    if let Some(pointer) = response.interact_pointer_pos() {
        let position = tidy(((pointer.x - bar.left()) / bar.width()).clamp(0.0, 1.0));
        let distance = |index: &usize| (x_of(gradient.0[*index].0) - pointer.x).abs();
        let near = (0..gradient.0.len())
            .filter(|index| distance(index) < REACH)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let mut put = None;
        if ui.input(|input| input.pointer.primary_pressed()) {
            chosen = near.unwrap_or(chosen);
            put = (near.is_none() && gradient.0.len() < MAX_CURVE_POINTS).then(|| gradient.at(position));
        } else if response.dragged_by(egui::PointerButton::Primary) {
            put = Some(gradient.0.remove(chosen).1);
        } else if let Some(index) = near.filter(|_| response.secondary_clicked()) {
            (chosen, removes) = (index, true);
        }
        if let Some(color) = put {
            chosen = gradient.0.partition_point(|(other, _)| *other < position);
            gradient.0.insert(chosen, (position, color));
        }
    }
    paint(ui.painter(), bar, &gradient);
    for (index, (position, color)) in gradient.0.iter().enumerate() {
        let (x, edge) = (
            x_of(*position),
            Stroke::new(1.5, if index == chosen { Color32::WHITE } else { theme::FAINT.gamma_multiply(0.6) }),
        );
        ui.painter().vline(x, bar.bottom() - 5.0..=bar.bottom() + 4.0, edge);
        ui.painter().rect(
            Rect::from_center_size(pos2(x, bar.bottom() + 10.0), vec2(11.0, 12.0)),
            2,
            theme::srgb(*color),
            edge,
            StrokeKind::Outside,
        );
    }
    ui.horizontal(|ui| {
        theme::named(ui.color_edit_button_srgb(&mut gradient.0[chosen].1), "Colour of the stop");
        removes |= ui.add_enabled(gradient.0.len() > 2, egui::Button::new("Remove stop")).clicked();
        ui.label(egui::RichText::new("Click the bar to add one.").small().color(theme::FAINT));
    });
    if removes && gradient.0.len() > 2 {
        gradient.0.remove(chosen);
    }
    ui.data_mut(|data| data.insert_temp(response.id, chosen));
    Some(gradient.to_value())
}
