//! What surrounds the panels: the menus, the status line, notices and the list of keys.

use std::time::Duration;

use egui::{Align, Layout, RichText, Ui, vec2};

use super::commands::{self, Command};
use super::model::{Message, Model};
use super::{Editor, faults, theme};

const NOTICE_TIME: Duration = Duration::from_secs(5);

fn button(ui: &mut Ui, model: &mut Model, text: &str, command: Command) {
    let response = ui.add_enabled(command.is_possible(model), egui::Button::selectable(false, text));
    model.commands.extend(response.on_hover_text(command.tip(ui.ctx())).clicked().then_some(command));
}

/// The strip above the graph.
pub fn graph_tools(ui: &mut Ui, model: &mut Model) {
    ui.horizontal(|ui| {
        model.commands.extend(
            ui.button("➕ Add node").on_hover_text(Command::Add.tip(ui.ctx())).clicked().then_some(Command::Add),
        );
        button(ui, model, "Browse nodes", Command::Browse);
        button(ui, model, "Tidy", Command::Arrange);
        button(ui, model, "Show all", Command::FrameAll);
        button(ui, model, "World", Command::World);
        button(ui, model, "Seeds", Command::Seeds(None));
        button(ui, model, "History", Command::History);
        if !model.trail.is_empty() {
            ui.add_space(14.0);
            let leave =
                theme::named(theme::main_button(ui, "⏴ Back"), "Back").on_hover_text(Command::Leave.tip(ui.ctx()));
            model.commands.extend(leave.clicked().then_some(Command::Leave));
            let text = format!("Inside {}, with its inputs and the recipe's own defaults", model.trail.join(" / "));
            ui.add(egui::Label::new(RichText::new(text).color(theme::ACCENT)).truncate());
        }
    });
}

/// Shows the model's notice at the bottom of `area` until it expires.
pub fn notice(context: &egui::Context, model: &mut Model, area: egui::Rect) {
    model.notice.take_if(|notice| notice.since.elapsed() > NOTICE_TIME);
    let Some(notice) = &model.notice else { return };
    context.request_repaint_after(NOTICE_TIME.saturating_sub(notice.since.elapsed()));
    let place = egui::Area::new(egui::Id::new("notice")).order(egui::Order::Tooltip).interactable(false).fade_in(false);
    place.pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(area.center_bottom() - vec2(0.0, 12.0)).show(context, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(vec2(12.0, 7.0)).show(ui, |ui| {
            ui.set_max_width(area.width().max(300.0) - 80.0);
            match &notice.message {
                Message::Info(text) => ui.colored_label(theme::TEXT, text),
                Message::Refusal(text) => ui.colored_label(theme::ERROR, text),
                Message::Error(error) => ui.colored_label(theme::ERROR, faults::describe_error(error)),
            };
        });
    });
}

/// Shows the list of shortcuts, and returns whether it stays open.
pub fn keys(context: &egui::Context) -> bool {
    let line = |ui: &mut Ui, what: &str, how: &str| {
        ui.label(what.trim_end_matches('…'));
        theme::hint(ui, how);
        ui.end_row();
    };
    let shown = theme::dialog(context, "Keys", 900.0, |ui| {
        let keyed: Vec<_> = commands::all().filter(|command| command.describe().1.is_some()).collect();
        ui.horizontal_top(|ui| {
            for (index, column) in keyed.chunks(keyed.len().div_ceil(2)).enumerate() {
                egui::Grid::new(index).spacing([14.0, 2.0]).show(ui, |ui| {
                    column.iter().for_each(|command| line(ui, command.describe().0, &command.keys(context)))
                });
                ui.add_space(18.0);
            }
            egui::Grid::new("gestures")
                .spacing([14.0, 2.0])
                .show(ui, |ui| commands::GESTURES.iter().for_each(|(what, how)| line(ui, what, how)));
        });
        ui.button("Close").clicked()
    });
    !(shown.inner || shown.should_close())
}

impl Editor {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        let model = &mut self.model;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            ui.menu_button("File", |ui| {
                let (opening, rest) = commands::FILE_MENU.split_at(2);
                commands::items(ui, model, opening);
                ui.add_enabled_ui(!self.files.recent().is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| self.files.recent_items(ui, model))
                });
                ui.separator();
                commands::items(ui, model, rest);
            });
            let menus = [
                ("Edit", commands::EDIT_MENU),
                ("Graph", commands::GRAPH_MENU),
                ("Recipe", commands::RECIPE_MENU),
                ("View", commands::VIEW_MENU),
                ("Run", commands::RUN_MENU),
                ("Help", commands::HELP_MENU),
            ];
            menus
                .into_iter()
                .for_each(|(title, items)| drop(ui.menu_button(title, |ui| commands::items(ui, model, items))));
            ui.add_space(14.0);
            theme::hint(
                ui,
                &format!(
                    "{}{}",
                    model.document.name(),
                    if model.document.has_changes() { "  (not saved)" } else { "" }
                ),
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding = vec2(16.0, 3.0);
                model.commands.extend(
                    theme::main_button(ui, "Build")
                        .on_hover_text(Command::Build.tip(ui.ctx()))
                        .clicked()
                        .then_some(Command::Build),
                );
            });
        });
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        let small = |text: String| RichText::new(text).small().color(theme::FAINT);
        let results = &self.model.results;
        let state = match &results.running {
            Some(running) => {
                format!("Running {} at {}: {:.0}%", running.node, running.resolution, running.fraction * 100.0)
            }
            None if results.is_busy || self.viewport.is_compiling() => "Working".to_owned(),
            None => "Ready".to_owned(),
        };
        let (faults, mut node_to_select) = (&results.health.faults, None);
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            if self.is_preview_paused {
                ui.label(RichText::new("The preview is paused").small().color(theme::ERROR));
                self.is_preview_paused = !ui.small_button("Resume the preview").clicked();
            } else {
                ui.label(small(state));
            }
            if let Some(chore) = &self.model.task {
                ui.separator();
                chore.show(ui);
            }
            if let Some(first) = faults.first() {
                let text = RichText::new(format!("⚠ {} to fix", faults.len())).small().color(theme::ERROR);
                let list = || faults.iter().take(8).map(faults::describe_with_place).collect::<Vec<_>>().join("\n\n");
                let response = ui.add(egui::Button::new(text).frame(false)).on_hover_ui(|ui| drop(ui.label(list())));
                node_to_select = response.clicked().then(|| first.node.clone());
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let slow =
                    if self.viewport.is_software { ": a software adapter, so previews are small and slow" } else { "" };
                ui.label(small(format!("{}{slow}", self.adapter)));
            });
        });
        if let Some(node) = node_to_select {
            self.model.select(node.into_iter().collect());
        }
    }
}
