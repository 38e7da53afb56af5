//! Play, pause, step, restart and "stop here", for the time-stepped node in view.

use egui::{Slider, Ui};

use super::commands::Command;
use super::model::Model;
use super::theme;
use crate::Value;
use crate::graph::node_of;

/// The playback that the user has asked for. Without one, the view shows the node's result as a build would.
#[derive(Debug, Clone, PartialEq)]
pub struct Watch {
    pub node: String,
    /// The step last jumped to. From there the worker tracks the position, so a pause needs no replay.
    pub from: u32,
    /// Counts the jumps, so that two jumps to the same step differ.
    pub jump: u64,
    pub playing: bool,
    /// Whether a source is being dragged, which a playing run follows as it goes.
    pub steering: bool,
    /// The node's `steps` when playback began. Changing it ends playback, so that its effect shows.
    stop: Option<Value>,
}

/// The point in a simulation that a picture shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Moment {
    pub node: String,
    pub step: u32,
    pub length: u32,
    pub seconds: Option<f64>,
    /// The parameter values that make a build stop at this step.
    pub stop: Vec<(&'static str, f64)>,
}

#[derive(Default)]
pub struct Transport {
    pub watch: Option<Watch>,
    jumps: u64,
    /// The step of a jump whose picture has not come yet.
    pub pending: Option<u32>,
}

impl Model {
    /// The moment in view, if it belongs to the node that should be shown.
    pub fn moment(&self) -> Option<&Moment> {
        let is_shown = |moment: &&Moment| self.shown().map(node_of) == Some(&moment.node);
        self.results.moment.as_ref().filter(is_shown).filter(|moment| self.results.health.can_run(&moment.node))
    }

    /// The current playback. Ends it first if another node is now shown or its `steps` have changed.
    pub fn watch(&mut self) -> Option<Watch> {
        let fits = |watch: &&Watch| {
            self.shown().map(node_of) == Some(&watch.node) && self.value(&watch.node, "steps") == watch.stop
        };
        self.transport.watch = self.transport.watch.as_ref().filter(fits).cloned();
        self.transport.pending.take_if(|_| self.transport.watch.is_none());
        self.transport.watch.clone()
    }

    fn jump(&mut self, node: String, from: u32, playing: bool) {
        let (stop, jump) = (self.value(&node, "steps"), self.transport.jumps + 1);
        let watch = Some(Watch { node, from, jump, playing, steering: false, stop });
        self.transport = Transport { watch, jumps: jump, pending: Some(from) };
    }

    pub fn control_run(&mut self, command: &Command) {
        let Some(Moment { node, step, length, stop, .. }) = self.moment().cloned() else { return };
        let (wanted, is_playing) = (self.transport.pending.unwrap_or(step), self.is_playing());
        match (command, &mut self.transport.watch) {
            (Command::Play, Some(watch)) if is_playing || wanted < length => watch.playing ^= true,
            (Command::Play, _) => self.jump(node, if wanted < length { wanted } else { 0 }, true),
            (Command::Step, _) => self.jump(node, wanted.saturating_add(1), false),
            (Command::Restart, _) => self.jump(node, 0, is_playing),
            (Command::StopHere, _) => {
                self.transport.watch = None;
                self.set_all(&node, stop.into_iter().map(|(param, number)| (param, number.into())));
                self.show_notice(format!(
                    "{node} now stops at step {step}. Set its steps and cell size to auto to run it to the end."
                ));
            }
            _ => self.transport.watch = None,
        }
    }

    fn is_playing(&self) -> bool {
        self.transport.watch.as_ref().is_some_and(|watch| watch.playing)
    }
}

fn clock(seconds: f64) -> String {
    let whole = seconds as u64;
    format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
}

fn button(ui: &mut Ui, model: &mut Model, text: &str, name: &str, command: Command) {
    let button = egui::Button::new(text).min_size(egui::vec2(30.0, 0.0));
    let response = ui.add_enabled(command.is_possible(model), button).on_hover_text(command.tip(ui.ctx()));
    model.commands.extend(theme::named(response, name).clicked().then_some(command));
}

/// The strip under the view.
pub fn bar(ui: &mut Ui, model: &mut Model) {
    let Some(moment) = model.moment().cloned() else { return };
    ui.horizontal(|ui| {
        let (sign, name) = if model.is_playing() { ("⏸", "Pause") } else { ("▶", "Play") };
        button(ui, model, "⏮", "Restart", Command::Restart);
        button(ui, model, sign, name, Command::Play);
        button(ui, model, "+1", "Step", Command::Step);
        button(ui, model, "⏭", "Show it as built", Command::AsBuilt);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            button(ui, model, "Stop here", "Stop here", Command::StopHere);
            let time = moment.seconds.map_or(String::new(), |seconds| format!(", {}", clock(seconds)));
            let place = egui::Label::new(format!("Step {} of {}{time}", moment.step, moment.length));
            ui.add_sized([180.0, ui.spacing().interact_size.y], place.truncate());
            let mut step = model.transport.pending.unwrap_or(moment.step);
            ui.spacing_mut().slider_width = ui.available_width().max(20.0);
            let slider = Slider::new(&mut step, 0..=moment.length.max(1)).clamping(egui::SliderClamping::Edits);
            if theme::named(ui.add(slider.show_value(false).smart_aim(false)), "Timeline").changed() {
                model.jump(moment.node, step, false);
            }
        });
    });
}
