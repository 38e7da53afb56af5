//! The start screen: the gallery, other examples, and the recent files.

use egui::{Align2, FontId, Sense, Ui, vec2};

use super::Files;
use crate::base::embedded;
use crate::catalog::title_of;
use crate::editor::commands::Command;
use crate::editor::files::Purpose;
use crate::editor::model::Model;
use crate::editor::pictures::Picture;
use crate::editor::{kinds, theme};
use crate::{Graph, Node, World};

pub fn empty() -> Graph {
    Graph::new(World::new([10_000.0; 2], 1025))
}

/// The named example as an untitled graph. Without a name, a graph with a single noise node.
pub fn example(name: Option<&str>) -> Graph {
    let found = embedded::examples().find(|(known, _)| Some(*known) == name);
    let mut graph = found.and_then(|(_, text)| Graph::parse(text).ok()).unwrap_or_else(|| {
        let mut graph = empty();
        graph.add("noise", Node::new(kinds::NOISE).param("height", 2500).param("wavelength", 5000));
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

const CARD: egui::Vec2 = vec2(208.0, 117.0);

impl Files {
    /// Returns whether the screen stays open.
    pub(super) fn start_screen(&self, context: &egui::Context, model: &mut Model) -> bool {
        let asked = model.commands.len();
        let shown = theme::dialog(context, "Start a terrain", 4.0 * CARD.x + 30.0, |ui| {
            ui.spacing_mut().item_spacing.y = 5.0;
            egui::ScrollArea::vertical().max_height(context.content_rect().height() - 220.0).show(ui, |ui| {
                let starts = [
                    ("Guided first project", "From nothing to a heightmap, in five minutes.", Command::FirstProject),
                    ("Plain noise", "One noise node, ready to erode.", Command::Example(None)),
                    ("Empty graph", "A world of 10 km, with no nodes.", Command::Empty),
                ];
                ui.columns(starts.len(), |columns| {
                    for (ui, (title, summary, command)) in columns.iter_mut().zip(starts) {
                        model.commands.extend(choice(ui, title, summary).then_some(command));
                    }
                });
                if !self.recent().is_empty() {
                    theme::section(ui, "Recent");
                    ui.horizontal_wrapped(|ui| self.recent_items(ui, model));
                }
                theme::section(ui, "Gallery");
                let picture_of = |name: &str| Picture::find(&format!("gallery/{name}"));
                ui.horizontal_wrapped(|ui| {
                    for (name, text) in embedded::examples() {
                        let Some(picture) = picture_of(name) else { continue };
                        let card = picture.card(ui, CARD, &title_of(name), false).on_hover_text(summary(text));
                        model.commands.extend(card.clicked().then_some(Command::Example(Some(name))));
                    }
                });
                theme::section(ui, "More examples");
                for (name, text) in embedded::examples().filter(|(name, _)| picture_of(name).is_none()) {
                    model
                        .commands
                        .extend(choice(ui, &title_of(name), &summary(text)).then_some(Command::Example(Some(name))));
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
