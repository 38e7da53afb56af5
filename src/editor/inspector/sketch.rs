//! The inspector's part for a sketch: its picture, a suggested mode, the correction tools, and conversion to curves.

use egui::Ui;

use super::drawing::{help, number};
use super::world::setting;
use crate::Value;
use crate::catalog::ParamType;
use crate::drawing::{Correction, Curve, Meaning, Role};
use crate::editor::model::Model;
use crate::editor::preview::Guide;
use crate::editor::theme;
use crate::editor::toolbox::SketchTool;

/// This many strokes, all in one colour, are more likely a whole map than its ridges.
const MANY_RIDGES: usize = 12;

/// For a node with a picture: the picture's opacity, and the buttons that suit what was found in it.
pub fn guide(ui: &mut Ui, model: &mut Model, name: &str) {
    let Some(guide) = model.results.guide.clone().filter(|guide| guide.node == name) else { return };
    let opacity = setting(
        "show picture",
        ParamType::Number,
        "",
        [0.0, 1.0],
        [0.0, 1.0],
        "How strongly the picture shows over the land.",
    );
    model.toolbox.picture_opacity =
        number(ui, opacity, (f64::from(model.toolbox.picture_opacity) * 100.0).round() / 100.0) as f32;
    if model.value(name, "mode") == Some("strokes".into()) {
        other_mode(ui, model, &guide);
    }
    ui.horizontal_wrapped(|ui| {
        if guide.photo.is_some() {
            tool_button(
                ui,
                model,
                SketchTool::Corners,
                "Set the corners",
                "Shows the whole picture, with the paper's corners to drag.",
            );
        }
        let offer = egui::Button::new(format!("Turn {} lines into curves", guide.curves.len()));
        if !guide.curves.is_empty()
            && ui
                .add_enabled(!model.results.is_busy && guide.curves.len() <= Curve::MAX_COUNT, offer)
                .on_hover_text("Each curve then has its own points, height, width and slopes.")
                .on_disabled_hover_text(format!("A curves node can have at most {} lines.", Curve::MAX_COUNT))
                .clicked()
        {
            model.turn_into_curves(&guide);
        }
    });
    ui.separator();
}

/// Offers the mode that a drawing in one colour seems to be meant for.
fn other_mode(ui: &mut Ui, model: &mut Model, guide: &Guide) {
    let ridges = || guide.curves.iter().filter(|curve| curve.role == Role::Ridge);
    let rings = ridges().filter(|curve| curve.closed).count();
    let is_rings = rings >= 3 && 2 * rings > guide.curves.len();
    let is_one_ink = guide.curves.len() >= MANY_RIDGES && ridges().count() == guide.curves.len();
    if is_rings || is_one_ink {
        help(ui, if is_rings { "⚠ These rings are read as ridges." } else { "⚠ All these lines are read as ridges." });
        ui.horizontal_wrapped(|ui| {
            for (offer, mode) in [("Read them as contours", "contours"), ("Read them as a map", "map")] {
                if ui.button(offer).clicked() {
                    model.set(&guide.node, "mode", mode.into());
                }
            }
        });
    }
}

/// A button that turns a tool on or off.
fn tool_button(ui: &mut Ui, model: &mut Model, tool: SketchTool, label: &str, hint: &str) {
    let is_chosen = model.toolbox.sketch_tool == Some(tool);
    if ui.add(egui::Button::new(label).selected(is_chosen)).on_hover_text(hint).clicked() {
        model.toolbox.sketch_tool = (!is_chosen).then_some(tool);
    }
}

/// Shows the correction tools and the list of corrections. Returns the list if it has changed.
pub fn corrections(ui: &mut Ui, model: &mut Model, name: &str, before: &[Correction]) -> Option<Value> {
    let mode = model.value(name, "mode").unwrap_or_else(|| "strokes".into());
    let suits = |meaning: Meaning| match mode.text().unwrap_or_default() {
        "brightness" => false,
        "contours" => !matches!(meaning, Meaning::Line(Some(Role::Plateau | Role::Cliff | Role::Protected))),
        _ => !matches!(meaning, Meaning::Uphill | Meaning::Line(Some(Role::Outline))),
    };
    let hint = |meaning: Meaning| match meaning {
        Meaning::Land => "Click on ground that is land.",
        Meaning::Sea => "Click on ground that is sea.",
        Meaning::Uphill => "Click a contour to reverse it, or drag uphill across several. The ticks point downhill.",
        Meaning::Line(None) => "Click a line that is to be ignored.",
        Meaning::Line(_) => "Click a line to give it this role. Grey lines are currently ignored.",
    };
    let offered: Vec<_> = Meaning::names().into_iter().filter(|(_, meaning)| suits(*meaning)).collect();
    ui.horizontal_wrapped(|ui| {
        for &(name, meaning) in &offered {
            let label = if meaning == Meaning::Uphill { "reverse" } else { name };
            tool_button(
                ui,
                model,
                SketchTool::Correct(meaning),
                &format!("{}{}", label[..1].to_uppercase(), &label[1..]),
                hint(meaning),
            );
        }
    });
    model.toolbox.sketch_tool.take_if(|tool| matches!(*tool, SketchTool::Correct(meaning) if !suits(meaning)));
    match model.toolbox.sketch_tool {
        Some(SketchTool::Correct(meaning)) => help(ui, &format!("{} Alt-drag moves the camera.", hint(meaning))),
        _ if offered.is_empty() => help(ui, "A picture that is read by brightness has no lines to correct."),
        _ => help(ui, "Where the picture was misread, choose what is right and click it in the view."),
    }
    let (mut after, mut number) = (before.to_vec(), 0);
    ui.horizontal_wrapped(|ui| {
        after.retain(|correction| {
            number += 1;
            let button =
                ui.small_button(format!("{number} {} 🗙", correction.name())).on_hover_text("Removes this correction.");
            !theme::named(button, &format!("Remove correction {number}")).clicked()
        });
    });
    (after != before).then(|| Correction::list_value(&after))
}
