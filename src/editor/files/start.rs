//! The start screen: the gallery, other examples, and the recent files.

use egui::{Align2, FontId, Sense, Ui, vec2};

use super::Files;
use crate::base::embedded;
use crate::editor::commands::Command;
use crate::editor::files::Purpose;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::{Graph, Node, World};

/// The named example as an untitled graph. Without a name, a graph with a single noise node.
pub fn example(name: Option<&str>) -> Graph {
    let found = embedded::examples().find(|(known, _)| Some(*known) == name);
    let mut graph = found.and_then(|(_, text)| Graph::parse(text).ok()).unwrap_or_else(|| {
        let mut graph = Graph::new(World::new([10_000.0; 2], 1025));
        graph.add("noise", Node::new("noise").param("height", 2500).param("wavelength", 5000));
        graph
    });
    graph.forget_lines();
    graph
}

/// The first sentence of the comment that an example opens with.
fn summary(text: &str) -> String {
    let comment = text.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join(" ");
    comment.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
}

fn choice(ui: &mut Ui, title: &str, summary: &str) -> bool {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, title));
    let painter = ui.painter_at(area);
    painter.rect_filled(
        area,
        6,
        if response.hovered() || response.has_focus() { ui.visuals().widgets.hovered.bg_fill } else { theme::CARD },
    );
    painter.text(area.min + vec2(12.0, 6.0), Align2::LEFT_TOP, title, FontId::proportional(15.0), theme::TEXT);
    painter.text(area.min + vec2(12.0, 26.0), Align2::LEFT_TOP, summary, FontId::proportional(12.0), theme::FAINT);
    response.clicked()
}

/// The name and JPEG of each example that is in the gallery.
static GALLERY: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/gallery.rs"));
const CARD: egui::Vec2 = vec2(208.0, 117.0);

fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}

/// Decodes each picture once, and at most one per frame, so that the screen opens immediately.
fn picture(context: &egui::Context, name: &str, jpeg: &[u8], may_decode: &mut bool) -> Option<egui::TextureHandle> {
    let id = egui::Id::new(("gallery", name));
    if context.data(|data| data.get_temp::<egui::TextureHandle>(id)).is_none() && std::mem::take(may_decode) {
        let image = image::load_from_memory(jpeg).ok()?.into_rgb8();
        let image = egui::ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image);
        let texture = context.load_texture(name, halved(&image), egui::TextureOptions::LINEAR);
        context.data_mut(|data| data.insert_temp(id, texture));
        context.request_repaint();
    }
    context.data(|data| data.get_temp(id))
}

/// egui has no mipmaps, so the full-size picture would alias.
fn halved(image: &egui::ColorImage) -> egui::ColorImage {
    let size = image.size.map(|side| side / 2);
    let pixel = |index: usize| {
        let (x, y) = (index % size[0] * 2, index / size[0] * 2);
        let row = |y: usize| image[(x, y)].lerp_to_gamma(image[(x + 1, y)], 0.5);
        row(y).lerp_to_gamma(row(y + 1), 0.5)
    };
    egui::ColorImage::new(size, (0..size[0] * size[1]).map(pixel).collect())
}

fn card(ui: &mut Ui, title: &str, summary: &str, texture: Option<egui::TextureHandle>) -> bool {
    let (area, response) = ui.allocate_exact_size(CARD, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, title));
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 0, theme::CARD);
    if let Some(texture) = texture {
        painter.image(
            texture.id(),
            area,
            egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0)),
            egui::Color32::WHITE,
        );
    }
    painter.rect_filled(area.with_min_y(area.bottom() - 22.0), 0, theme::SHADE);
    painter.text(
        area.left_bottom() + vec2(8.0, -11.0),
        Align2::LEFT_CENTER,
        title,
        FontId::proportional(13.0),
        theme::TEXT,
    );
    if response.hovered() || response.has_focus() {
        painter.rect_stroke(area, 0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
    }
    response.on_hover_text(summary).clicked()
}

impl Files {
    /// Returns whether the screen stays open.
    pub(super) fn start_screen(&self, context: &egui::Context, model: &mut Model) -> bool {
        let asked = model.commands.len();
        let shown = theme::dialog(context, "Start a terrain", 4.0 * CARD.x + 30.0, |ui| {
            ui.spacing_mut().item_spacing.y = 5.0;
            egui::ScrollArea::vertical().max_height(context.content_rect().height() - 220.0).show(ui, |ui| {
                let plain =
                    choice(ui, "Plain noise", "Then press Tab to add erode, Tab again to add export, and Build.");
                model.commands.extend(plain.then_some(Command::Example(None)));
                if !self.recent().is_empty() {
                    theme::section(ui, "Recent");
                    ui.horizontal_wrapped(|ui| self.recent_items(ui, model));
                }
                theme::section(ui, "Gallery");
                let (jpeg_of, mut may_decode) = (|name: &str| GALLERY.iter().find(|(known, _)| *known == name), true);
                ui.horizontal_wrapped(|ui| {
                    for ((name, text), (_, jpeg)) in
                        embedded::examples().filter_map(|example| Some((example, jpeg_of(example.0)?)))
                    {
                        let texture = picture(context, name, jpeg, &mut may_decode);
                        model.commands.extend(
                            card(ui, &title(name), &summary(text), texture).then_some(Command::Example(Some(name))),
                        );
                    }
                });
                theme::section(ui, "More examples");
                for (name, text) in embedded::examples().filter(|(name, _)| jpeg_of(name).is_none()) {
                    model
                        .commands
                        .extend(choice(ui, &title(name), &summary(text)).then_some(Command::Example(Some(name))));
                }
            });
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                model.commands.extend(ui.button("Open a file…").clicked().then_some(Command::Pick(Purpose::Open)));
                ui.button("Close").clicked()
            })
            .inner
        });
        !(shown.inner || shown.should_close() || model.commands.len() > asked)
    }

    pub fn recent_items(&self, ui: &mut Ui, model: &mut Model) {
        for file in self.recent() {
            let response = ui
                .button(file.file_name().unwrap_or_default().to_string_lossy())
                .on_hover_text(file.display().to_string());
            model.commands.extend(response.clicked().then(|| Command::Open(file.clone())));
        }
    }
}
