//! A kind's page of help: its picture, and everything that the reference says about it.

use egui::{Rect, RichText, Ui, vec2};

use super::model::Model;
use super::pictures::Picture;
use super::theme;
use crate::catalog::{Kind, reference};

const WIDTH: f32 = 560.0;
const PICTURE_WIDTH: f32 = 288.0;
/// The roles in [`reference::rows`], and their headings.
const SECTIONS: [(&str, &str); 4] =
    [("input", "Inputs"), ("output", "Outputs"), ("parameter", "Settings"), ("preset", "Presets")];

/// Shows the page that the model names, if any.
pub fn show(context: &egui::Context, model: &mut Model, area: Rect) {
    let Some(kind) = model.help.clone() else { return };
    let (mut is_open, height) = (true, (area.height() - 110.0).max(200.0));
    let window = theme::window(context, &format!("Help: {}", kind.title), &mut is_open).id(egui::Id::new("help"));
    let window = window.order(egui::Order::Foreground).pivot(egui::Align2::RIGHT_TOP);
    window.default_pos(area.right_top() + vec2(-12.0, 12.0)).show(context, |ui| {
        ui.set_width(WIDTH);
        let scrolled = egui::ScrollArea::vertical().id_salt(&kind.name).auto_shrink([false, true]);
        scrolled.max_height(height).min_scrolled_height(height).show(ui, |ui| page(ui, &kind));
    });
    model.help.take_if(|_| !is_open || context.input(|input| input.key_pressed(egui::Key::Escape)));
}

fn page(ui: &mut Ui, kind: &Kind) {
    ui.horizontal_top(|ui| {
        if let Some(picture) = Picture::of_kind(kind) {
            picture.show(ui, PICTURE_WIDTH, &kind.name);
        }
        ui.vertical(|ui| {
            theme::hint(ui, &format!("{}, in the category {}", kind.name, kind.category));
            ui.label(&kind.help);
            reference::keywords(kind).inspect(|line| theme::hint(ui, line));
        });
    });
    let rows = reference::rows(kind);
    for (role, heading) in SECTIONS {
        let mut rows = rows.iter().filter(|row| row[0] == role).peekable();
        if rows.peek().is_some() {
            theme::section(ui, heading);
        }
        for [_, name, accepted, default, help] in rows {
            let facts = match kind.param(name).map(|index| &kind.params[index]).filter(|_| role == "parameter") {
                // The reference gives a number's hard limits, which are too wide to tell an artist anything.
                Some(param) if param.default.is_some() => {
                    let unit = if param.allows_auto() { "" } else { &param.unit };
                    [param.choices.join(", "), format!("default {default} {unit}")]
                }
                _ => [accepted.clone(), default.clone()],
            };
            let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.horizontal_wrapped(|ui| {
                    ui.label(RichText::new(name.replace('_', " ")).color(theme::ACCENT));
                    ui.label(RichText::new(facts.join("; ")).small().color(theme::FAINT));
                });
                ui.label(help);
            });
        }
    }
}
