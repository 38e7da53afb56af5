//! The panel of settings: a node's, a frame's, or with nothing selected the world's.

mod curve;
mod drawing;
mod formula;
mod gradient;
mod import;
mod layers;
mod layouts;
mod node;
mod presets;
mod profiles;
mod sketch;
mod sources;
mod splat_layers;
mod value;
mod world;

use egui::{Id, Response, RichText, Ui, vec2};

pub use gradient::paint as paint_gradient;

use super::commands::Command;
use super::files::Purpose;
use super::model::{Model, Selection};
use super::{faults, theme};
use crate::Fault;
use crate::graph::{Edit, Frame};

const LABEL_WIDTH: f32 = 96.0;
const BUTTON_WIDTH: f32 = 22.0;

/// The field that holds the name of what is selected.
fn name_field() -> Id {
    Id::new("name field")
}

/// Puts the cursor in that field, with its text selected.
pub fn rename(context: &egui::Context) {
    let mut state = egui::text_edit::TextEditState::default();
    let whole = egui::text::CCursorRange::two(egui::text::CCursor::new(0), egui::text::CCursor::new(1 << 20));
    state.cursor.set_char_range(Some(whole));
    state.store(context, name_field());
    context.memory_mut(|memory| memory.request_focus(name_field()));
}

pub fn show(ui: &mut Ui, model: &mut Model) {
    egui::ScrollArea::vertical().id_salt(format!("{:?}", model.selection)).auto_shrink(false).show(ui, |ui| {
        egui::Frame::NONE.inner_margin(12).show(ui, |ui| match model.selection.clone() {
            Selection::Nothing => world::show(ui, model),
            Selection::Nodes(names) if names.len() == 1 => {
                names.iter().for_each(|name| drop(ui.push_id(name, |ui| node::show(ui, model, name))))
            }
            Selection::Nodes(names) => {
                ui.heading(format!("{} nodes", names.len()));
                buttons(
                    ui,
                    model,
                    &[
                        Command::Pick(Purpose::Recipe),
                        Command::AddFrame,
                        Command::Duplicate,
                        Command::Bypass,
                        Command::Delete,
                    ],
                );
            }
            Selection::Frame(index) => frame(ui, model, index),
            Selection::Wire(node, input) => {
                ui.heading("Wire");
                theme::hint(ui, &format!("Into the input \"{input}\" of \"{node}\"."));
                buttons(ui, model, &[Command::Delete]);
            }
        });
    });
}

fn frame(ui: &mut Ui, model: &mut Model, index: usize) {
    let Some(Frame { mut title, mut note, position, size }) = model.graph().frames.get(index).cloned() else { return };
    let heading = egui::TextEdit::singleline(&mut title).id(name_field()).font(egui::TextStyle::Heading);
    let retitled = theme::named(ui.add(heading.desired_width(f32::INFINITY)), "Title").changed();
    let field =
        egui::TextEdit::multiline(&mut note).hint_text("A note, shown in the frame").desired_width(f32::INFINITY);
    if theme::named(ui.add(field), "Note").changed() || retitled {
        model.edit(Edit::Frame { index, frame: Some(Frame { title, note, position, size }) });
    }
    theme::hint(ui, "Drag the frame by its title to move the nodes within it, and by its corner to resize it.");
    buttons(ui, model, &[Command::Delete]);
}

fn buttons(ui: &mut Ui, model: &mut Model, commands: &[Command]) {
    ui.horizontal_wrapped(|ui| {
        let clicked =
            |command: &&Command| ui.button(command.describe().0).on_hover_text(command.keys(ui.ctx())).clicked();
        model.commands.extend(commands.iter().filter(clicked).cloned());
    });
}

/// A text field whose value is committed only when the typing ends. Returns the new text then.
fn typed(
    ui: &mut Ui,
    id: Id,
    name: &str,
    current: &str,
    style: impl FnOnce(egui::TextEdit<'_>) -> egui::TextEdit<'_>,
) -> Option<String> {
    // A draft belongs to the text that it started from. The same field may show another value by now.
    let draft = ui.data_mut(|data| data.remove_temp::<(String, String)>(id)).filter(|(began, _)| began == current);
    let mut text = draft.map_or_else(|| current.to_owned(), |(_, text)| text);
    let response = theme::named(ui.add(style(egui::TextEdit::singleline(&mut text).id(id))), name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, (current.to_owned(), text.clone())));
    }
    let kept = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (kept && text != current).then_some(text)
}

/// A line with a label in the first column.
fn row<T>(ui: &mut Ui, label: RichText, help: &str, contents: impl FnOnce(&mut Ui) -> T) -> (Response, T) {
    let shown = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(label).truncate().sense(egui::Sense::CLICK))
        });
        (if help.is_empty() { label.inner } else { label.inner.on_hover_text(help) }, contents(ui))
    });
    shown.inner
}

/// The button at the end of a row, which opens its menu.
fn more_button(ui: &mut Ui, name: &str) -> Response {
    ui.spacing_mut().button_padding.x = 0.0;
    let button = egui::Button::new("…").frame_when_inactive(false);
    theme::named(ui.add_sized(vec2(BUTTON_WIDTH, ui.spacing().interact_size.y), button), &format!("More for {name}"))
}

fn faults<'a>(ui: &mut Ui, faults: impl Iterator<Item = &'a Fault>) {
    let mut faults = faults.peekable();
    // Both branches use one id, so that a fault which appears does not take the focus from a field below.
    if faults.peek().is_none() {
        return ui.skip_ahead_auto_ids(1);
    }
    ui.scope(|ui| {
        faults.for_each(|fault| drop(ui.colored_label(theme::ERROR, format!("⚠ {}", faults::describe(fault)))))
    });
}
