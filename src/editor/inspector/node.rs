//! A node's settings, generated from its manifest.

use egui::{RichText, Ui};

use super::value::{self, Change};
use super::{
    BUTTON_WIDTH, drawing, faults, import, layers, more_button, name_field, presets, profiles, row, sketch, sources,
    splat_layers, typed,
};
use crate::build::engines;
use crate::catalog::{Kind, Param, ParamType, PortType, Relay};
use crate::drawing::picture::CORNER_NAMES;
use crate::drawing::{Correction, Curve, Strokes};
use crate::editor::commands::Command;
use crate::editor::files::Purpose;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::editor::toolbox::corner_value;
use crate::graph::Edit;
use crate::world::SIZES_M;
use crate::{FaultKind, Node, Source, Value};

pub fn show(ui: &mut Ui, model: &mut Model, name: &str) {
    let graph = model.graph();
    let Some(node) = graph.nodes.get(name) else { return };
    let kind = model.kind(node);
    let renamed = typed(ui, name_field(), "Name", name, |field| {
        field.font(egui::TextStyle::Heading).desired_width(f32::INFINITY)
    });
    ui.horizontal(|ui| {
        let (called, category) = kind.as_ref().map_or((&node.kind, ""), |kind| (&kind.title, &kind.category));
        let tag = egui::Frame::NONE
            .fill(theme::category_color(category))
            .corner_radius(4)
            .inner_margin(egui::Margin::symmetric(7, 3));
        tag.show(ui, |ui| {
            ui.set_max_width(150.0);
            ui.add(egui::Label::new(called).truncate());
        });
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let help = ui.add_enabled(kind.is_some(), egui::Button::new("Help"));
            let help = theme::named(help, "Help for this node").on_hover_text(Command::Help.tip(ui.ctx()));
            model.commands.extend(help.clicked().then_some(Command::Help));
            let mut bypassed = node.bypassed;
            if ui.checkbox(&mut bypassed, "Bypass").on_hover_text("Passes the input on unchanged.").changed() {
                model.edit(Edit::Bypass { node: name.to_owned(), bypassed });
            }
        });
    });
    theme::hint(
        ui,
        kind.as_ref().map_or("This node is kept as it is, with its wires and settings.", |kind| &kind.help),
    );
    super::layouts::show(ui, model, name);
    let health = &model.results.health;
    faults(ui, health.faults_of(name).filter(|fault| fault.parameter.is_none()));
    if let Some(cause) = health.cause(&graph, name).filter(|_| health.faults_of(name).next().is_none()) {
        ui.colored_label(theme::ACCENT, format!("Waiting for {}", faults::describe_with_place(&cause)));
    }
    ui.separator();
    actions(ui, model, name, node);
    sketch::guide(ui, model, name);
    import::show(ui, model, name);

    // A parameter whose name starts with a preset's name is shown only under that preset.
    let preset = graph.preset_of(node);
    let applies = |(kind, param): &(&std::sync::Arc<Kind>, &Param)| {
        let owner = param.name.split_once('_').map(|(owner, _)| owner).filter(|_| kind.built_in);
        owner.is_none_or(|owner| preset.as_deref() == Some(owner) || kind.presets.iter().all(|(name, _)| name != owner))
    };
    for param in kind.iter().flat_map(|kind| kind.params.iter().map(move |param| (kind, param))).filter(applies) {
        ui.push_id(&param.1.name, |ui| Setting { model, name, node, kind: param.0, param: param.1 }.show(ui));
    }
    for (param, value) in
        node.params.iter().filter(|(param, _)| kind.as_ref().is_none_or(|kind| kind.param(param).is_none()))
    {
        let (_, removed) = row(ui, param.into(), "", |ui| {
            let removed = ui.button("Remove").clicked();
            ui.add(egui::Label::new(value.brief()).truncate());
            removed
        });
        faults(ui, model.results.health.faults_of(name).filter(|fault| fault.parameter.as_ref() == Some(param)));
        if removed {
            model.edit(Edit::Param { node: name.to_owned(), param: param.clone(), value: None });
        }
    }
    let makes_shapes = kind.iter().flat_map(|kind| &kind.outputs).any(|output| output.port_type == PortType::Shapes);
    model.results.shapes.iter().filter(|_| makes_shapes).for_each(|shapes| profiles::show(ui, shapes));
    ui.push_id("layer section", |ui| layers::show(ui, model, name, node));
    if kind.is_some_and(|kind| kind.is_export()) {
        ui.add_space(6.0);
        model.commands.extend(theme::main_button(ui, "Build…").clicked().then_some(Command::Build));
    }
    if let Some(to) = renamed {
        model.edit(Edit::Rename { from: name.to_owned(), to: to.trim().replace(' ', "_") });
    }
}

/// The buttons of a recipe, and of a node that freezes its input.
fn actions(ui: &mut Ui, model: &mut Model, name: &str, node: &Node) {
    if model.selected_recipe().is_some() {
        super::buttons(ui, model, &[Command::Enter, Command::KeepInLibrary]);
    } else if node.is_relay(Relay::Frozen) {
        let is_frozen = model.value(name, "path").is_some_and(|path| !path.is_auto());
        let lacks_file = model.results.health.faults_of(name).any(|fault| fault.kind() == FaultKind::NotFrozen);
        ui.horizontal(|ui| {
            let freeze = theme::main_button(ui, if is_frozen && !lacks_file { "Freeze again" } else { "Freeze" });
            model.commands.extend(freeze.clicked().then(|| Command::Freeze(name.to_owned())));
            if is_frozen && ui.button("Thaw").on_hover_text("Passes the input on again. The file is kept.").clicked() {
                model.set(name, "path", "auto".into());
            }
        });
    }
}

/// One parameter of one node.
struct Setting<'a> {
    model: &'a mut Model,
    name: &'a str,
    node: &'a Node,
    kind: &'a Kind,
    param: &'a Param,
}

impl Setting<'_> {
    fn edit(&self, value: Option<Value>) -> Edit {
        Edit::Param { node: self.name.to_owned(), param: self.param.name.clone(), value }
    }

    /// The label of one integer choice, or with `None` of "auto". A game engine's size also shows its cell size.
    fn describe(&self, size: Option<f64>) -> String {
        let (world, name) = (*self.model.graph().world(), size.map_or("auto".to_owned(), |size| size.to_string()));
        let Some(target) =
            engines::Target::of(&self.kind.name).filter(|_| world.size.iter().all(|side| SIZES_M.contains(side)))
        else {
            return name;
        };
        let samples = engines::samples(
            &world,
            size.filter(|size| self.param.whole_choices().contains(size)),
            self.param.whole_choices(),
        );
        let Ok(engines::Layout { size: sides, cell_m, .. }) = target.layout(&world, samples, [1; 2]) else {
            return name;
        };
        let samples = sides[0].max(sides[1]);
        format!(
            "{}{samples}, {} m a sample",
            if size.is_none() { "auto: " } else { "" },
            theme::figure(cell_m[0].max(cell_m[1]) as f32)
        )
    }

    fn show(&mut self, ui: &mut Ui) {
        let (graph, param) = (self.model.graph(), self.param);
        let written = self.node.params.get(&param.name);
        let binding = written.and_then(Value::binding).and_then(|name| graph.parameters.get_key_value(name));
        let default =
            self.kind.default_of(&param.name, graph.preset_of(self.node).as_deref().filter(|_| param.name != "preset"));
        let current =
            written.map(|written| graph.bound(written).unwrap_or_else(|_| written.clone())).or(default.cloned());
        let is_changed = current.as_ref() != default && default.is_some();
        // The layers that travel with terrain are another thing, and have a section in the same panel.
        let prefix = if param.param_type == ParamType::Layers { "splat " } else { "" };
        let (mut label, mut help) =
            (RichText::new(format!("{prefix}{}", param.name.replace('_', " "))), param.help.clone());
        if let Some((name, _)) = binding {
            (label, help) = (label.color(theme::ACCENT), format!("{help}\nThis is the graph parameter ${name}."));
        } else if !is_changed {
            label = label.color(theme::FAINT);
        }
        let narrowed = binding.map(|(_, parameter)| parameter.shown_as(param));
        let (spec, mut edits) = (narrowed.as_ref().unwrap_or(param), Vec::new());
        let (label, mut change) = row(ui, label, &help, |ui| {
            let width = ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x;
            let change = match param.whole_choices().is_empty() {
                true => value::inline(ui, spec, current.as_ref(), width),
                false => value::offered(ui, param, current.as_ref(), width, |size| self.describe(size)),
            };
            egui::Popup::menu(&more_button(ui, &param.name))
                .show(|ui| edits.extend(self.menu(ui, default, is_changed)));
            change
        });
        label.context_menu(|ui| edits.extend(self.menu(ui, default, is_changed)));
        let smooth = self.node.params.get("smooth") != Some(&Value::Bool(false));
        change = change.or(value::below(ui, spec, current.as_ref(), smooth));
        if param.param_type == ParamType::Choice {
            let chosen = presets::show(ui, self.kind, spec, current.as_ref().and_then(Value::text));
            change = change.or(chosen.map(|preset| Change::To(Value::Text(preset))));
        }
        if param.param_type == ParamType::Seed {
            row(ui, "".into(), "", |ui| {
                let mut locked = self.node.locked_seed.is_some();
                let lock = ui
                    .checkbox(&mut locked, "Lock")
                    .on_hover_text("Keeps this node's pattern when the world's seed changes.");
                edits.extend(lock.changed().then(|| Edit::LockSeed { node: self.name.to_owned(), locked }));
                let grid = ui.button("Pick from a grid…").clicked();
                self.model
                    .commands
                    .extend(grid.then(|| Command::Seeds(Some((self.name.to_owned(), param.name.clone())))));
            });
        }
        let drawn = match (param.param_type, &current) {
            (ParamType::Strokes, Some(value)) => {
                Strokes::read(value).ok().and_then(|strokes| drawing::brush(ui, self.model, param, &strokes))
            }
            (ParamType::Curves, Some(value)) => Curve::list(value).ok().and_then(|curves| {
                let before = Curve::list_value(&curves);
                Some(drawing::curves(ui, self.model, curves)).filter(|after| *after != before)
            }),
            (ParamType::Sources, Some(value)) => {
                Source::list(value).ok().and_then(|list| sources::show(ui, param, list, graph.world()))
            }
            (ParamType::Corrections, Some(value)) => {
                Correction::list(value).ok().and_then(|list| sketch::corrections(ui, self.model, self.name, &list))
            }
            _ => None,
        };
        change = change.or(drawn.map(Change::To));
        // When a corner of a sketch's paper is switched off auto, it starts at the detected position.
        if matches!(change, Some(Change::To(_)))
            && current.as_ref().is_some_and(Value::is_auto)
            && let Some(corner) = CORNER_NAMES.iter().position(|name| *name == param.name)
            && let Some(guide) = self.model.selected_guide()
        {
            change = Some(Change::To(corner_value(guide.corners[corner])));
        }
        if let (ParamType::Layers, Some(value)) = (param.param_type, &current) {
            splat_layers::show(ui, self.model, self.name, param, value);
        }
        faults(
            ui,
            self.model
                .results
                .health
                .faults_of(self.name)
                .filter(|fault| fault.parameter.as_ref() == Some(&param.name)),
        );

        match (change, binding) {
            (Some(Change::Browse), _) => {
                self.model.commands.push(Command::Pick(Purpose::Param(self.name.to_owned(), param.name.clone())))
            }
            (Some(Change::Photo), _) => {
                self.model.commands.push(Command::Pick(Purpose::Photo(self.name.to_owned(), param.name.clone())))
            }
            (Some(Change::To(value)), Some((name, _))) => edits.push(Edit::Parameter { name: name.clone(), value }),
            (Some(Change::To(Value::Text(preset))), None)
                if param.name == "preset" && param.param_type == ParamType::Choice =>
            {
                edits.push(Edit::Preset { node: self.name.to_owned(), preset });
            }
            (Some(Change::To(value)), None) => edits.push(self.edit(Some(value.escaped()))),
            (None, _) => {}
        }
        edits.into_iter().for_each(|edit| self.model.edit(edit));
    }

    fn menu(&self, ui: &mut Ui, default: Option<&Value>, is_changed: bool) -> Option<Edit> {
        let (graph, mut chosen) = (self.model.graph(), None);
        let binding = self.node.params.get(&self.param.name).and_then(Value::binding);
        let bound = binding.and_then(|name| graph.parameters.get_key_value(name));
        let reset = default
            .filter(|default| default.list().is_none())
            .map_or("Reset".to_owned(), |default| format!("Reset to {}", default.brief()));
        if ui.add_enabled(is_changed, egui::Button::new(reset)).clicked() {
            chosen = Some(
                match (bound.zip(default), default.and_then(Value::text).filter(|_| self.param.name == "preset")) {
                    (Some(((name, _), value)), _) => Edit::Parameter { name: name.clone(), value: value.clone() },
                    (None, Some(preset)) => Edit::Preset { node: self.name.to_owned(), preset: preset.to_owned() },
                    (None, None) => self.edit(None),
                },
            );
        }
        if let Some((name, parameter)) = bound {
            if ui.button(format!("Stop using ${name}")).clicked() {
                let last = (graph.users_of(name).count() == 1).then(|| Edit::RemoveParameter(name.clone()));
                chosen = last.or_else(|| Some(self.edit(Some(parameter.value.escaped()))));
            }
            return chosen;
        }
        if ui
            .button("Expose as a graph parameter")
            .on_hover_text(
                "Lists it with the world's settings. A command-line build can then set it, and in a recipe it becomes a setting of the node.",
            )
            .clicked()
        {
            chosen = Some(Edit::Expose { node: self.name.to_owned(), param: self.param.name.clone() });
        }
        for name in graph
            .parameters
            .iter()
            .filter(|(_, parameter)| self.param.check(&parameter.value).is_ok())
            .map(|(name, _)| name)
        {
            if ui.button(format!("Use ${name}")).clicked() {
                chosen = Some(self.edit(Some(format!("${name}").into())));
            }
        }
        chosen
    }
}
