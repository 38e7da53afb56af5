//! The strip above the view: what is shown, and how.

use egui::{ComboBox, Slider, Ui};

use super::{Compare, Viewport};
use crate::World;
use crate::editor::commands::Command;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::graph::node_of;
use crate::view::{Quality, Surface};

const RESOLUTIONS: [u32; 6] = [129, 257, 513, 1025, 2049, 4097];

fn toggle(ui: &mut Ui, model: &mut Model, on: bool, text: &str, command: Command) {
    if ui.selectable_label(on, text).on_hover_text(command.tip(ui.ctx())).clicked() {
        model.commands.push(command);
    }
}

/// The name of the node in view, and the list of its outputs.
fn output(ui: &mut Ui, model: &mut Model) {
    let Some(shown) = model.shown().map(str::to_owned) else { return };
    let node = node_of(&shown);
    ui.scope(|ui| {
        ui.set_max_width(130.0);
        ui.add(egui::Label::new(node).truncate());
    });
    let Some(kind) = model.kind_named(node).filter(|kind| kind.outputs.len() > 1) else { return };
    let present = shown.split_once('.').map_or(kind.outputs[0].name.as_str(), |(_, output)| output);
    let list = ComboBox::from_id_salt("output").width(80.0).selected_text(present).show_ui(ui, |ui| {
        for output in &kind.outputs {
            if ui.selectable_label(output.name == present, &output.name).on_hover_text(&output.help).clicked() {
                model.show(format!("{node}.{}", output.name));
            }
        }
    });
    theme::named(list.response, "Output in view");
}

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, model: &mut Model) {
        ui.horizontal_wrapped(|ui| {
            let world = *model.graph().world();
            if world.is_planet() {
                toggle(ui, model, false, "Cut out", Command::CutOut);
            } else {
                self.flat_tools(ui, model);
            }
            toggle(ui, model, self.is_walking, "Walk", Command::Walk);
            let stays_open =
                egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::from_button(egui::Button::selectable(false, "Look"))
                .config(stays_open)
                .ui(ui, |ui| self.look_menu(ui, &world));
            toggle(ui, model, false, "Reset view", Command::ResetCamera);
            self.resolution_list(ui, &world);
            ui.separator();
            toggle(ui, model, model.pinned.is_some(), "📌 Pin", Command::Pin);
            output(ui, model);
        });
    }

    fn flat_tools(&mut self, ui: &mut Ui, model: &mut Model) {
        for (flat, text) in [(false, "3D"), (true, "2D")] {
            if ui.selectable_label(self.look.flat == flat, text).on_hover_text(Command::Map.tip(ui.ctx())).clicked()
                && self.look.flat != flat
            {
                self.toggle_map();
            }
        }
        ui.separator();
        toggle(ui, model, self.cutting, "Section", Command::Section);
        let compare = egui::Button::selectable(self.compare != Compare::Off, "Compare");
        egui::containers::menu::MenuButton::from_button(compare).ui(ui, |ui| self.compare_menu(ui, model));
    }

    fn compare_menu(&mut self, ui: &mut Ui, model: &mut Model) {
        if ui.button("With a snapshot…").clicked() {
            model.commands.push(Command::History);
        }
        let choices = [
            (Compare::Input, "With the node's input"),
            (Compare::Snapshot, "With how it looks now"),
            (Compare::Off, "Off"),
        ];
        for (compare, text) in choices {
            if ui.selectable_label(self.compare == compare, text).clicked()
                && (self.compare != compare || compare == Compare::Snapshot)
            {
                self.set_compare(compare);
            }
        }
    }

    fn look_menu(&mut self, ui: &mut Ui, world: &World) {
        let look = &mut self.look;
        ui.horizontal(|ui| {
            for (surface, text) in
                [(Surface::Natural, "Natural"), (Surface::Clay, "Clay"), (Surface::Heights, "Heights")]
            {
                ui.selectable_value(&mut look.surface, surface, text);
            }
        });
        ui.separator();
        ui.add(Slider::new(&mut look.sun.bearing, 0.0..=360.0).suffix("°").max_decimals(0).text("Sun's bearing"));
        ui.add(Slider::new(&mut look.sun.elevation, 1.0..=90.0).suffix("°").max_decimals(0).text("Sun's height"));
        ui.add(Slider::new(&mut look.haze, 0.0..=1.0).text("Haze"));
        ui.checkbox(&mut look.shadows, "Shadows");
        ui.checkbox(&mut look.water, "Water").on_hover_text("The sea, rivers and lakes.");
        ui.add_enabled(!world.is_planet(), egui::Checkbox::new(&mut look.props, "Trees and rocks"));
        ui.add_enabled(!world.is_planet(), egui::Checkbox::new(&mut look.contours, "Contours"));
        ui.separator();
        ui.horizontal(|ui| {
            ui.label("Quality");
            for (quality, text) in [(Quality::Low, "Low"), (Quality::Medium, "Medium"), (Quality::High, "High")] {
                ui.selectable_value(&mut self.quality, quality, text);
            }
        });
    }

    fn resolution_list(&mut self, ui: &mut Ui, world: &World) {
        let build = world.resolution;
        let list = ComboBox::from_id_salt("preview size")
            .width(0.0)
            .selected_text(format!("Preview {}", self.previewed(world, self.resolution).min(build)));
        let shown = list.show_ui(ui, |ui| {
            let finest = RESOLUTIONS[RESOLUTIONS.len() - 1];
            for resolution in RESOLUTIONS.into_iter().filter(|resolution| *resolution < build) {
                let shown = self.previewed(world, resolution);
                ui.selectable_value(&mut self.resolution, resolution, shown.to_string());
            }
            if build <= self.previewed(world, finest)
                && ui
                    .selectable_label(self.previewed(world, self.resolution) >= build, format!("{build}, as built"))
                    .clicked()
            {
                self.resolution = finest;
            }
        });
        theme::named(shown.response, "Preview size")
            .on_hover_text("Samples along the longer side in the view, or on which a planet's faces are eroded. Near the ground, the view adds the build's finer levels.");
        if build > self.resolution && !world.is_planet() {
            let is_on = self.choosing_region || self.region.is_some();
            let tip = "Then click the land, to see that part of it at the build's resolution.";
            if ui.selectable_label(is_on, "Region").on_hover_text(tip).clicked() {
                (self.region, self.choosing_region) = (None, !is_on);
            }
        }
    }
}
