//! The manual's pictures that `build.rs` embeds, shown as cards to click.

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Ui, Vec2, vec2};

use super::theme;
use crate::catalog::Kind;

/// Each JPEG, under its path below `docs` without the extension.
static PICTURES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/pictures.rs"));

/// The width of each picture over its height.
pub const ASPECT: f32 = 16.0 / 9.0;
/// The folder of the pictures whose left half is a node's input, and whose right half is its output.
const BEFORE_AND_AFTER: &str = "nodes/before_after";

#[derive(Clone, Copy)]
pub struct Picture {
    path: &'static str,
    jpeg: &'static [u8],
}

impl Picture {
    pub fn find(path: &str) -> Option<Self> {
        PICTURES.iter().find(|(known, _)| *known == path).map(|&(path, jpeg)| Self { path, jpeg })
    }

    /// The picture of what a kind does. A user's kind has none, even if it has a built-in kind's name.
    pub fn of_kind(kind: &Kind) -> Option<Self> {
        let mut paths = ["nodes", BEFORE_AND_AFTER].into_iter().map(|folder| format!("{folder}/{}", kind.name));
        paths.find_map(|path| Self::find(&path)).filter(|_| kind.built_in)
    }

    /// The picture of one choice of a kind's parameter.
    pub fn of_choice(kind: &Kind, param: &str, choice: &str) -> Option<Self> {
        let folder = if param == "preset" { kind.name.clone() } else { format!("{}/{param}", kind.name) };
        Self::find(&format!("presets/{folder}/{choice}")).filter(|_| kind.built_in)
    }

    /// Decodes each picture once for each size, and at most one per frame, so that a screen of them opens immediately.
    fn texture(self, context: &egui::Context, size: Vec2) -> Option<egui::TextureHandle> {
        // egui has no mipmaps, so the full-size picture would alias. The widths are few, as a panel may be resized.
        let width = ((2.0 * size.x) as u32).next_multiple_of(64);
        let (id, last_decoded) = (egui::Id::new(("picture", self.path, width)), egui::Id::new("last decoded"));
        if let Some(texture) = context.data(|data| data.get_temp(id)) {
            return Some(texture);
        }
        context.request_repaint();
        let frame = context.cumulative_frame_nr();
        if context.data_mut(|data| data.get_temp_mut_or(last_decoded, None).replace(frame)) == Some(frame) {
            return None;
        }
        let image = image::load_from_memory(self.jpeg).ok()?;
        let image = if image.width() > width { image.thumbnail(width, width) } else { image }.into_rgb8();
        let image = egui::ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image);
        let texture = context.load_texture(self.path, image, egui::TextureOptions::LINEAR);
        context.data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    }

    fn paint(self, painter: &Painter, area: Rect) {
        painter.rect_filled(area, 0, theme::CARD);
        if let Some(texture) = self.texture(painter.ctx(), area.size()) {
            painter.image(texture.id(), area, Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0)), Color32::WHITE);
        }
        if self.path.starts_with(BEFORE_AND_AFTER) {
            painter.vline(area.center().x, area.y_range(), (1.0, Color32::WHITE));
            for (text, align, side) in [("before", Align2::RIGHT_TOP, -1.0), ("after", Align2::LEFT_TOP, 1.0)] {
                let text = painter.layout_no_wrap(text.to_owned(), FontId::proportional(10.0), theme::TEXT);
                let place = align.anchor_size(area.center_top() + vec2(4.0 * side, 0.0), text.size());
                painter.rect_filled(place.expand2(vec2(3.0, 1.0)), 0, theme::SHADE);
                painter.galley(place.min, text, theme::TEXT);
            }
        }
    }

    /// Shows the picture alone. `name` is for screen readers.
    pub fn show(self, ui: &mut Ui, width: f32, name: &str) {
        let (area, response) = ui.allocate_exact_size(vec2(width, width / ASPECT), Sense::hover());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, format!("Picture of {name}")));
        self.paint(&ui.painter_at(area), area);
    }

    pub fn card(self, ui: &mut Ui, size: Vec2, title: &str, is_chosen: bool) -> egui::Response {
        card(ui, size, title, is_chosen, |painter, area| self.paint(painter, area))
    }
}

/// A kind's card. Without a picture, it has the start of the kind's help on the colour of its category.
pub fn kind_card(ui: &mut Ui, width: f32, kind: &Kind, is_chosen: bool) -> egui::Response {
    card(ui, vec2(width, width / ASPECT), &kind.title, is_chosen, |painter, area| match Picture::of_kind(kind) {
        Some(picture) => picture.paint(painter, area),
        None => {
            painter.rect_filled(area, 0, theme::category_color(&kind.category).lerp_to_gamma(theme::CARD, 0.4));
            let (text, font) = (kind.summary().to_owned(), FontId::proportional(11.5));
            let mut job = egui::text::LayoutJob::simple(text, font, theme::TEXT, width - 14.0);
            job.wrap.max_rows = 4;
            painter.galley(area.min + vec2(7.0, 6.0), painter.layout_job(job), theme::TEXT);
        }
    })
}

fn card(ui: &mut Ui, size: Vec2, title: &str, is_chosen: bool, face: impl FnOnce(&Painter, Rect)) -> egui::Response {
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::WidgetType::Button, true, is_chosen, title));
    if !ui.is_rect_visible(area) {
        return response;
    }
    let painter = ui.painter_at(area);
    face(&painter, area);
    let font = (size.y / 5.0).clamp(11.0, 13.0);
    let label = area.with_min_y(area.bottom() - 1.6 * font);
    let (fill, ink) = if is_chosen { (theme::ACCENT, Color32::BLACK) } else { (theme::SHADE, theme::TEXT) };
    painter.rect_filled(label, 0, fill);
    let start = label.left_center() + vec2(0.5 * font, 0.0);
    painter.text(start, Align2::LEFT_CENTER, title, FontId::proportional(font), ink);
    if is_chosen {
        painter.rect_stroke(area, 0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
    } else if response.hovered() || response.has_focus() {
        painter.rect_stroke(area, 0, (1.0, theme::TEXT), egui::StrokeKind::Inside);
    }
    response
}
