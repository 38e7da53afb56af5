//! For a raw file of unclear layout: a thumbnail of each candidate, which a click chooses.

use egui::{Align2, Color32, Pos2, Rect, Sense, TextStyle, Ui, Vec2, pos2, vec2};

use crate::editor::model::Model;
use crate::editor::theme;

const COLUMNS: usize = 2;
const PICTURE_HEIGHT: f32 = 84.0;
const CAPTION_HEIGHT: f32 = 44.0;
const MARGIN: f32 = 5.0;

/// Always uses one id, so that thumbnails which appear do not take the focus from a field below.
pub fn show(ui: &mut Ui, model: &mut Model, name: &str) {
    let Some(layouts) = model.results.layouts.as_ref().filter(|layouts| layouts.node == name) else {
        return ui.skip_ahead_auto_ids(1);
    };
    let mut chosen = None;
    ui.scope(|ui| {
        theme::hint(ui, "This raw file can be read in several ways. Click the one that looks right.");
        let width = (ui.available_width() - ui.spacing().item_spacing.x * (COLUMNS - 1) as f32) / COLUMNS as f32;
        for row in layouts.candidates.chunks(COLUMNS) {
            ui.horizontal(|ui| {
                for (layout, texture) in row {
                    let size = format!("{} × {}", layout.size[0], layout.size[1]);
                    let is_clicked = card(ui, width.floor(), texture, &size, &layout.describe_pixels());
                    chosen = chosen.or(is_clicked.then_some(*layout));
                }
            });
        }
        ui.separator();
    });
    if let Some(layout) = chosen {
        model.set_all(name, layout.settings().into_iter());
    }
}

/// A button with a picture above a title and a line of detail. Returns whether it was clicked.
fn card(ui: &mut Ui, width: f32, texture: &egui::TextureHandle, title: &str, detail: &str) -> bool {
    let room = vec2(width - 2.0 * MARGIN, PICTURE_HEIGHT);
    let (area, response) = ui.allocate_exact_size(vec2(width, room.y + CAPTION_HEIGHT + 2.0 * MARGIN), Sense::click());
    let response =
        theme::named(response, &format!("{title}, {detail}")).on_hover_cursor(egui::CursorIcon::PointingHand);
    let (look, painter) = (ui.style().interact(&response), ui.painter_at(area));
    painter.rect_filled(area, 4, look.weak_bg_fill);
    let frame = Rect::from_min_size(area.min + Vec2::splat(MARGIN), room);
    let shown = Rect::from_center_size(frame.center(), texture.size_vec2() * (room / texture.size_vec2()).min_elem());
    painter.image(texture.id(), shown, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    let [body, small] = [TextStyle::Body, TextStyle::Small].map(|style| style.resolve(ui.style()));
    let title =
        painter.text(frame.center_bottom() + vec2(0.0, 2.0), Align2::CENTER_TOP, title, body, look.text_color());
    let detail = painter.layout(detail.to_owned(), small, theme::FAINT, room.x);
    painter.galley(title.center_bottom() - vec2(detail.size().x / 2.0, 0.0), detail, theme::FAINT);
    response.clicked()
}
