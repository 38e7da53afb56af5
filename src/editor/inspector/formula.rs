//! The field for a formula.

use egui::Ui;

use crate::editor::theme;

/// Returns the new text after each key, so that the formula's fault or result shows while it is typed.
pub fn show(ui: &mut Ui, name: &str, present: &str) -> Option<String> {
    let mut text = present.to_owned();
    let field = egui::TextEdit::multiline(&mut text)
        .font(egui::TextStyle::Monospace)
        .desired_rows(3)
        .desired_width(f32::INFINITY);
    theme::named(ui.add(field), name).changed().then_some(text)
}
