//! A kind's presets, styles and other choices as pictures to choose from, if the manual has them.

use egui::{Ui, vec2};

use crate::catalog::{Kind, Param, title_of};
use crate::editor::pictures::{ASPECT, Picture};

const COLUMNS: f32 = 3.0;
const GAP: f32 = 3.0;

/// Returns the choice that was clicked.
pub fn show(ui: &mut Ui, kind: &Kind, param: &Param, current: Option<&str>) -> Option<String> {
    let pictured = |name| Some((name, Picture::of_choice(kind, &param.name, name)?));
    let pictures: Vec<_> = param.choices.iter().map(String::as_str).filter_map(pictured).collect();
    if pictures.is_empty() {
        return None;
    }
    let width = ((ui.available_width() + GAP) / COLUMNS - GAP).floor();
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        for (name, picture) in pictures {
            if picture.card(ui, vec2(width, width / ASPECT), &title_of(name), current == Some(name)).clicked() {
                chosen = Some(name.to_owned());
            }
        }
    });
    chosen
}
