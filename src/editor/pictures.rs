//! The manual's pictures that `build.rs` embeds, shown as cards to click.

use egui::{Align2, FontId, Sense, Ui, Vec2, vec2};

use super::theme;

/// Each JPEG, under its path below `docs` without the extension.
static PICTURES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/pictures.rs"));

#[derive(Clone, Copy)]
pub struct Picture {
    path: &'static str,
    jpeg: &'static [u8],
}

/// A name such as `old_hills`, written as a title.
pub fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}

impl Picture {
    pub fn find(path: &str) -> Option<Self> {
        PICTURES.iter().find(|(known, _)| *known == path).map(|&(path, jpeg)| Self { path, jpeg })
    }

    /// Decodes each picture once, and at most one per frame, so that a screen of them opens immediately.
    fn texture(self, context: &egui::Context, size: Vec2) -> Option<egui::TextureHandle> {
        let (id, last_decoded) = (egui::Id::new(("picture", self.path)), egui::Id::new("last decoded"));
        if let Some(texture) = context.data(|data| data.get_temp(id)) {
            return Some(texture);
        }
        context.request_repaint();
        let frame = context.cumulative_frame_nr();
        if context.data_mut(|data| data.get_temp_mut_or(last_decoded, None).replace(frame)) == Some(frame) {
            return None;
        }
        // egui has no mipmaps, so the full-size picture would alias.
        let [width, height] = [size.x, size.y].map(|side| (2.0 * side) as u32);
        let image = image::load_from_memory(self.jpeg).ok()?.thumbnail(width, height).into_rgb8();
        let image = egui::ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image);
        let texture = context.load_texture(self.path, image, egui::TextureOptions::LINEAR);
        context.data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    }

    pub fn card(self, ui: &mut Ui, size: Vec2, title: &str, is_chosen: bool) -> egui::Response {
        let (area, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| egui::WidgetInfo::selected(egui::WidgetType::Button, true, is_chosen, title));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0, theme::CARD);
        if let Some(texture) = self.texture(ui.ctx(), size) {
            let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0));
            painter.image(texture.id(), area, whole, egui::Color32::WHITE);
        }
        let font = (size.y / 5.0).clamp(11.0, 13.0);
        let label = area.with_min_y(area.bottom() - 1.6 * font);
        painter.rect_filled(label, 0, theme::SHADE);
        let start = label.left_center() + vec2(0.5 * font, 0.0);
        painter.text(start, Align2::LEFT_CENTER, title, FontId::proportional(font), theme::TEXT);
        if is_chosen || response.hovered() || response.has_focus() {
            painter.rect_stroke(area, 0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        response
    }
}
