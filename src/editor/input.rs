//! Takes the user's input (keys, menus, dialogs and dropped files) and passes it to the right part of the editor.

use std::path::Path;

use egui::ViewportCommand;

use super::canvas::Canvas;
use super::commands::{self, Command};
use super::document::Document;
use super::files::{Next, Purpose};
use super::model::Selection;
use super::viewport::Compare;
use super::{Editor, inspector, kinds, seeds};
use crate::base::text;
use crate::graph::Edit;
use crate::value::color::Gradient;
use crate::{Graph, Node, formats, syntax};

impl Editor {
    /// Keys, the clipboard, dropped files and the window's close button.
    pub(super) fn take_input(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_quitting {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.model.commands.push(Command::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.files.close_start();
            let (path, is_ron) =
                (file.path(), file.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron")));
            let is_manifest = || {
                text::read(path)
                    .ok()
                    .and_then(|text| syntax::parse(&text).ok())
                    .is_some_and(|root| root.peek("shader").is_some())
            };
            // A recipe becomes a node if it is dropped on the graph, and is opened if it is dropped elsewhere.
            let is_used =
                || self.canvas.pointer(context).is_some() && Graph::load(path).is_ok_and(|graph| graph.is_recipe());
            if is_ron && !is_manifest() && !is_used() {
                self.files.open(&self.model, path)
            } else {
                self.canvas.add_file(context, &mut self.model, path, false)
            }
        }
        let pointer_is_busy = self.viewport.has_letters(context) || context.input(|input| input.pointer.primary_down());
        if self.files.is_asking() || self.shows_keys || self.canvas.is_searching() || pointer_is_busy {
            return;
        }
        self.model.commands.extend(commands::pressed(context));
        let pasted = |event: &egui::Event| if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None };
        if let Some(text) =
            context.input(|input| input.events.iter().find_map(pasted)).filter(|_| !context.text_edit_focused())
        {
            self.canvas.paste(context, &mut self.model, &text);
        }
    }

    pub(super) fn run_commands(&mut self, context: &egui::Context) {
        for command in std::mem::take(&mut self.model.commands) {
            if command.is_possible(&self.model) {
                // Each command is its own undo step, even if several come in one frame.
                self.model.document.end_gesture();
                self.run_command(context, command);
                context.request_repaint();
            }
        }
    }

    fn run_command(&mut self, context: &egui::Context, command: Command) {
        let Self { model, canvas, viewport, files, builder, preview, .. } = self;
        match command {
            Command::Start => files.start(),
            Command::Example(name) => files.example(model, name),
            Command::Empty => files.leave(model, Next::Document(Document::new(super::files::empty(), true))),
            Command::FirstProject => files.leave(model, Next::FirstProject),
            Command::Open(file) => files.open(model, &file),
            Command::Pick(purpose) => files.pick(context, model, purpose),
            Command::Save => files.save(context, model),
            Command::Build if builder.is_open => builder.start(model, &files.folder(model), preview.handover()),
            Command::Build => builder.is_open = true,
            Command::Quit => files.leave(model, Next::Quit),
            Command::Undo => model.step_history(Document::undo),
            Command::Redo => model.step_history(Document::redo),
            Command::History => self.history.is_open ^= true,
            Command::GoToStep(step) => model.replace_graph(|document| document.go_to_step(step)),
            Command::Snapshot => self.take_snapshot(),
            Command::Cut | Command::Copy => {
                context.copy_text(model.graph().copy(model.selected()));
                if command == Command::Cut {
                    model.toolbox.curve = None;
                    Canvas::delete(model);
                }
            }
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => canvas.duplicate(model),
            Command::Delete => Canvas::delete(model),
            Command::SelectAll => model.select(model.graph().nodes.keys().cloned().collect()),
            Command::Add => canvas.search(context, model),
            Command::Browse => canvas.toggle_browser(model),
            Command::AddExport => canvas.add_after(model, Node::new(kinds::EXPORT), None),
            Command::AddRefine(import) => canvas.add_after(model, Node::new(kinds::REFINE), Some(import)),
            Command::Insert(kind, after) => canvas.insert_after(model, Node::new(kind), &after),
            Command::CutOut => {
                // The region becomes a flat world, so it needs the terrain even if a colour is in view.
                let land = model.results.planet.as_ref().and_then(|scene| scene.land.ground_name());
                if let Some(export) = viewport.region_export() {
                    canvas.add_after(model, export, land);
                }
            }
            Command::Rename => inspector::rename(context),
            Command::Bypass => Canvas::bypass(model),
            Command::AddFrame => canvas.add_frame(context, model),
            Command::Arrange => canvas.arrange(model),
            Command::FrameAll => canvas.frame_all(),
            Command::World => model.selection = Selection::Nothing,
            Command::Walk => viewport.toggle_walk(context.pointer_hover_pos()),
            Command::Map => viewport.toggle_map(),
            Command::Pin => model.pinned = model.chosen.clone().filter(|_| model.pinned.is_none()),
            Command::Compare => {
                viewport.set_compare(if viewport.compare == Compare::Off { Compare::Input } else { Compare::Off })
            }
            Command::Section => viewport.cutting ^= true,
            Command::ResetCamera => viewport.reset_camera(),
            Command::Play | Command::Step | Command::Restart | Command::AsBuilt | Command::StopHere => {
                model.control_run(&command)
            }
            Command::Help => {
                model.help = model.only_selected().and_then(|node| model.kind_named(node));
                self.shows_keys = model.help.is_none();
            }
            Command::CopyLogPath => {
                let folder = super::log_file::folder(&super::window::data_folder());
                context.copy_text(folder.display().to_string());
                model
                    .show_notice(format!("Copied {}. Attach the newest file there to a bug report.", folder.display()));
            }
            Command::Keys => self.shows_keys = true,
            Command::Settings => self.settings.is_open = true,
            Command::Enter => self.enter_recipe(),
            Command::Leave => files.leave(model, Next::Outer),
            Command::KeepInLibrary => self.keep_in_library(),
            Command::Freeze(node) => self.freeze(node),
            Command::Seeds(of) => model.seeds = Some(seeds::Seeds::new(of)),
            Command::KeepView => {
                model.edit(Edit::Shot(viewport.shot(model.shown())));
                model.show_notice("The graph now opens, and renders, with this view.");
            }
        }
    }

    pub(super) fn picked(&mut self, context: &egui::Context, purpose: Purpose, path: &Path) {
        let graph = self.model.graph();
        match purpose {
            Purpose::OutputFolder => self.builder.out = graph.name_for(path),
            Purpose::Param(node, param) => self.model.set(&node, &param, graph.name_for(path).into()),
            Purpose::Recipe => self.make_recipe(path),
            Purpose::Pack => self.pack(path.to_owned()),
            Purpose::Photo(node, param) => {
                match formats::read_file(path, u32::MAX.into()).map(|bytes| Gradient::of_photo(&bytes)) {
                    Ok(Ok(gradient)) => self.model.set(&node, &param, gradient.to_value()),
                    Ok(Err(reason)) => self.model.show_refusal(reason),
                    Err(fault) => self.model.show_error(fault),
                }
            }
            _ => self.canvas.add_file(context, &mut self.model, path, purpose == Purpose::Import),
        }
    }
}
