//! The History window: the graph's snapshots, and its undo steps to click.

mod comparison;
mod labels;
mod snapshots;

use egui::{Rect, RichText, Ui, vec2};

pub use labels::describe;
pub use snapshots::Snapshots;

use self::comparison::Comparison;
use super::commands::Command;
use super::model::Model;
use super::viewport::Compare;
use super::{Editor, theme};

const WIDTH: f32 = 300.0;
const ROW_HEIGHT: f32 = 21.0;

#[derive(Default)]
pub struct HistoryPanel {
    pub is_open: bool,
    /// The name typed for the next snapshot.
    name: String,
    /// The step that the list last scrolled to.
    followed: Option<usize>,
    comparison: Option<Comparison>,
}

/// What the user asked of a snapshot.
enum Action {
    Compare,
    Return,
    Delete,
}

impl HistoryPanel {
    /// Cancels any comparison that is still being computed.
    pub fn stop_comparing(&mut self) {
        self.comparison = None;
    }

    /// Returns the index of a snapshot, and what to do with it.
    fn snapshots(&mut self, ui: &mut Ui, model: &mut Model) -> Option<(usize, Action)> {
        theme::section(ui, "Snapshots");
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.name).hint_text("Name").desired_width(170.0);
            let field = theme::named(ui.add(field), "Snapshot name");
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            let take = ui.button("Take snapshot").on_hover_text(Command::Snapshot.tip(ui.ctx()));
            model.commands.extend((entered || take.clicked()).then_some(Command::Snapshot));
        });
        let (snapshots, mut asked) = (&model.document.snapshots, None);
        egui::ScrollArea::vertical().id_salt("snapshots").max_height(130.0).show(ui, |ui| {
            for (index, snapshot) in snapshots.list.iter().enumerate().rev() {
                let action = ui.horizontal(|ui| self.snapshot_row(ui, model, &snapshot.name)).inner;
                asked = asked.take().or(action.map(|action| (index, action)));
            }
            for file in &snapshots.unreadable {
                ui.colored_label(theme::ERROR, format!("{} cannot be read as a graph.", file.display()));
            }
        });
        if let Some(task) = self.comparison.as_ref().and_then(|comparison| comparison.task.as_ref()) {
            ui.add(task.progress_bar());
        }
        if snapshots.list.is_empty() {
            theme::hint(ui, "A snapshot keeps the graph as it is now, to compare with or to return to.");
        } else if snapshots.has_unstored() {
            theme::hint(ui, "Save the graph to keep its snapshots.");
        }
        asked
    }

    fn snapshot_row(&self, ui: &mut Ui, model: &Model, name: &str) -> Option<Action> {
        let mut action = None;
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let delete = theme::named(ui.button("🗑"), &format!("Delete {name}"));
            egui::Popup::menu(&delete).show(|ui| {
                action = ui.button("Delete for good").clicked().then_some(Action::Delete);
            });
            let back = ui.button("Return").on_hover_text("Makes the graph as it was then. You can undo this.");
            if theme::named(back, &format!("Return to {name}")).clicked() {
                action = Some(Action::Return);
            }
            let is_compared = self.comparison.as_ref().is_some_and(|comparison| comparison.snapshot == name);
            let compare = egui::Button::new("Compare").selected(is_compared);
            let compare = ui.add_enabled(Command::Compare.is_possible(model), compare);
            let compare = compare.on_hover_text("Shows the snapshot's terrain on the left of the view.");
            if theme::named(compare, &format!("Compare with {name}")).clicked() {
                action = Some(Action::Compare);
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(name).truncate())
            });
        });
        action
    }

    /// The steps, the newest first. Those that have been undone are faint.
    fn steps(&mut self, ui: &mut Ui, model: &mut Model) {
        theme::section(ui, "Steps");
        ui.spacing_mut().item_spacing.y = 0.0;
        let (labels, present) = (model.document.step_labels(), model.document.steps_done());
        let (height, mut clicked) = (10.0 * ROW_HEIGHT, None);
        let mut list = egui::ScrollArea::vertical().id_salt("steps").max_height(height).auto_shrink([false, true]);
        let has_jumped = self.followed.replace(present) != Some(present);
        if has_jumped {
            let middle = (labels.len() - 1 - present) as f32 * ROW_HEIGHT - height / 2.0;
            list = list.vertical_scroll_offset(middle.max(0.0));
        }
        list.min_scrolled_height(height).show_rows(ui, ROW_HEIGHT, labels.len(), |ui, rows| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                for step in rows.map(|row| labels.len() - 1 - row) {
                    let text =
                        RichText::new(labels[step]).color(if step > present { theme::FAINT } else { theme::TEXT });
                    let text = if step > present { text.italics() } else { text };
                    if ui.add(egui::Button::selectable(step == present, text).truncate()).clicked() {
                        clicked = Some(step);
                    }
                }
            });
        });
        if let Some(step) = clicked {
            // The list stays where it is, under the pointer.
            self.followed = Some(step);
            model.commands.push(Command::GoToStep(step));
        }
    }
}

impl Editor {
    pub(super) fn take_snapshot(&mut self) {
        let graph = self.model.graph();
        self.model.document.snapshots.add(&std::mem::take(&mut self.history.name), graph);
        self.history.is_open = true;
        if let Err(error) = self.model.document.snapshots.store() {
            self.model.show_error(error);
        }
    }

    pub(super) fn show_history(&mut self, context: &egui::Context, area: Rect) {
        let Self { history, model, viewport, graphics, preview, .. } = self;
        history.comparison.take_if(|comparison| !comparison.poll(context, model, viewport));
        let mut is_open = history.is_open;
        // It opens over the graph, and leaves the view free for comparing.
        let window = theme::window(context, "History", &mut is_open).pivot(egui::Align2::RIGHT_BOTTOM);
        let window = window.default_pos(area.right_bottom() - vec2(12.0, 12.0));
        let shown = window.show(context, |ui| {
            ui.set_width(WIDTH);
            let asked = history.snapshots(ui, model);
            history.steps(ui, model);
            asked
        });
        history.is_open = is_open && !context.input(|input| input.key_pressed(egui::Key::Escape));
        let Some((index, action)) = shown.and_then(|shown| shown.inner?) else { return };
        let snapshot = &model.document.snapshots.list[index];
        let (name, graph) = (snapshot.name.clone(), snapshot.graph.clone());
        let is_compared = history.comparison.as_ref().is_some_and(|comparison| comparison.snapshot == name);
        if is_compared {
            history.stop_comparing();
            viewport.set_compare(Compare::Off);
        }
        match action {
            Action::Compare if is_compared => {}
            Action::Compare => {
                let wanted = viewport.wanted(model.graph().world());
                history.comparison = Some(Comparison::start(snapshot, model, wanted, graphics, preview));
            }
            Action::Return => model.replace_graph(|document| document.return_to(&graph, format!("Return to {name}"))),
            Action::Delete => model.document.snapshots.delete(&name).unwrap_or_else(|error| model.show_error(error)),
        }
        context.request_repaint();
    }
}
