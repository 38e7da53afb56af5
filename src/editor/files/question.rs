//! A dialog that asks a question, with a row of buttons.

use crate::editor::theme;

#[derive(Clone, Copy)]
pub enum Reply {
    Save,
    SaveCopy,
    Load,
    Replace,
    Recover,
    Discard,
    /// Changes nothing.
    Cancel,
}

/// Returns the reply once the user has chosen. Enter chooses the first, which must lose no work, and Escape cancels.
pub fn ask(context: &egui::Context, title: &str, text: &str, replies: &[(&str, Reply)]) -> Option<Reply> {
    let shown = theme::dialog(context, title, 480.0, |ui| {
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| ui.add(egui::Label::new(text).selectable(true)));
        let buttons = |ui: &mut egui::Ui| {
            let mut pressed = None;
            for (index, (label, reply)) in replies.iter().enumerate() {
                let button = if index == 0 { theme::main_button(ui, label) } else { ui.button(*label) };
                pressed = pressed.or(button.clicked().then_some(*reply));
            }
            pressed
        };
        ui.horizontal_wrapped(buttons).inner
    });
    let entered = context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
    let first = replies.first().map(|(_, reply)| *reply).filter(|_| entered);
    shown.inner.or(first).or(shown.should_close().then_some(Reply::Cancel))
}
