//! A kind's presets as pictures to choose from, if the manual has them.

use egui::{Ui, vec2};

use crate::catalog::Kind;
use crate::editor::pictures::{Picture, title};

const COLUMNS: f32 = 3.0;
const GAP: f32 = 3.0;
const ASPECT: f32 = 16.0 / 9.0;

/// Returns the preset that was clicked.
pub fn show(ui: &mut Ui, kind: &Kind, current: Option<&str>) -> Option<String> {
    let pictured = |name: &str| Picture::find(&format!("presets/{}/{name}", kind.name));
    let pictures: Vec<_> = kind.presets.iter().filter_map(|(name, _)| Some((name, pictured(name)?))).collect();
    if pictures.is_empty() {
        return None;
    }
    let width = ((ui.available_width() + GAP) / COLUMNS - GAP).floor();
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        for (name, picture) in pictures {
            if picture.card(ui, vec2(width, width / ASPECT), &title(name), current == Some(name)).clicked() {
                chosen = Some(name.clone());
            }
        }
    });
    chosen
}
