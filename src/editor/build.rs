//! The Build window. It runs the same build as `cuesta build`, on a thread of its own so that the preview goes on.

use std::path::{Path, PathBuf};
use std::time::Instant;

use egui::Ui;

use super::commands::Command;
use super::files::Purpose;
use super::model::Model;
use super::tasks::Task;
use super::{Graphics, faults, theme};
use crate::engine::handover::Handover;
use crate::formats::Gate;
use crate::{BuildOptions, Error, FaultKind, Graph, Report, Result, Status};

/// A tiled build can write thousands of files, so the window lists only this many.
const MAX_LISTED_FILES: usize = 24;

pub struct Builder {
    pub graphics: Graphics,
    pub is_open: bool,
    /// The output folder as typed: absolute, or relative to the graph's folder.
    pub out: String,
    wants_tiles: bool,
    /// Columns and rows.
    tile_count: [u32; 2],
    overwrite_inputs: bool,
    running: Option<Task<Report>>,
    result: Option<Result<Report>>,
}

/// The name of each export that is not bypassed, and the path that it writes.
fn exports(graph: &Graph) -> impl Iterator<Item = (&str, String)> {
    graph.nodes.iter().filter(|(_, node)| node.is_export() && !node.bypassed).map(|(name, node)| {
        let path = node.params.get("path").and_then(|path| graph.bound(path).ok());
        let path = path.or_else(|| graph.kind_of(node)?.default_of("path", None).cloned());
        (name.as_str(), path.as_ref().and_then(crate::Value::text).unwrap_or("no path").to_owned())
    })
}

fn command_line(file: &Path, out: &Path, tiles: Option<[u32; 2]>) -> String {
    let quoted = |path: &Path| match path.to_string_lossy() {
        text if cfg!(windows) => format!("\"{text}\""),
        text => shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into),
    };
    let tiles = tiles.map_or(String::new(), |[columns, rows]| format!(" --tiles {columns}x{rows}"));
    format!("cuesta build {} --out {}{tiles}", quoted(file), quoted(out))
}

impl Builder {
    pub fn new(graphics: Graphics) -> Self {
        Self {
            graphics,
            is_open: false,
            out: "out".to_owned(),
            wants_tiles: false,
            tile_count: [2; 2],
            overwrite_inputs: false,
            running: None,
            result: None,
        }
    }

    /// Whether the last build succeeded.
    pub fn has_built(&self) -> bool {
        matches!(self.result, Some(Ok(_)))
    }

    /// Forgets how the last build went, because another graph is opened.
    pub fn forget_result(&mut self) {
        self.result = None;
    }

    fn tiles(&self, graph: &Graph) -> Option<[u32; 2]> {
        (self.wants_tiles && !graph.world().is_planet()).then_some(self.tile_count)
    }

    /// Builds the exports that no fault stops, starting from the results of the `preview`.
    pub fn start(&mut self, model: &Model, folder: &Path, preview: Handover) {
        if self.running.is_some() {
            return;
        }
        let (whole, health) = (model.graph(), &model.results.health);
        let runnable = exports(&whole).map(|(name, _)| name).filter(|name| !health.is_stopped(name));
        let graph = Some(whole.part(whole.upstream(runnable)))
            .filter(|part| !part.nodes.is_empty())
            .unwrap_or_else(|| Graph::clone(&whole));
        let mut options =
            BuildOptions::new(folder.join(&self.out)).overwrite_inputs(std::mem::take(&mut self.overwrite_inputs));
        if let Some([columns, rows]) = self.tiles(&graph) {
            options = options.tiles(columns, rows);
        }
        let graphics = self.graphics.clone();
        let task = Task::start("Taking over the preview's results", move |control, stage| {
            let started = Instant::now();
            // Files that only the nodes left out of this build read must not be overwritten either.
            options.gate = Some(Gate::reading(whole.inputs(&whole.resolve())));
            let mut engine = graphics.build_engine(preview, &graph, exports(&graph).map(|(name, _)| name), control)?;
            stage.set("Building", 0.0);
            let report = engine.build(&graph, &options, control)?;
            Ok(Report { seconds: started.elapsed().as_secs_f64(), ..report })
        });
        (self.running, self.result) = (Some(task), None);
    }

    /// A relative output folder starts from `folder`.
    pub fn show(&mut self, context: &egui::Context, model: &mut Model, folder: PathBuf, area: egui::Rect) {
        if let Some(result) = self.running.as_mut().and_then(|running| running.poll(context)) {
            (self.running, self.result, self.is_open) = (None, Some(result), true);
        }
        let mut is_open = self.is_open;
        let window = theme::window(context, "Build the exports", &mut is_open);
        window.pivot(egui::Align2::RIGHT_TOP).default_pos(area.right_top() + egui::vec2(-78.0, 42.0)).show(
            context,
            |ui| {
                ui.set_width(340.0);
                ui.spacing_mut().item_spacing.y = 7.0;
                self.contents(ui, model, &folder);
            },
        );
        self.is_open =
            is_open && !(self.running.is_none() && context.input(|input| input.key_pressed(egui::Key::Escape)));
    }

    fn contents(&mut self, ui: &mut Ui, model: &mut Model, folder: &Path) {
        let graph = model.graph();
        if exports(&graph).next().is_none() && self.running.is_none() {
            theme::hint(ui, "A build writes one file for each export node, and this graph has none yet.");
            return model
                .commands
                .extend(theme::main_button(ui, "Export what is in view").clicked().then_some(Command::AddExport));
        }
        egui::ScrollArea::vertical().max_height(120.0).show(ui, |ui| {
            for (name, path) in exports(&graph) {
                match model.results.health.cause(&graph, name) {
                    Some(fault) => {
                        let cause = faults::describe_with_place(&fault);
                        ui.colored_label(theme::ERROR, format!("\"{name}\" is left out: {cause}"))
                    }
                    None if crate::build::engines::Target::of(&graph.nodes[name].kind).is_some() => {
                        ui.label(format!("{path}/"))
                    }
                    None => ui.label(format!("{path}, at resolution {}", graph.world().resolution)),
                };
            }
        });
        ui.add_enabled_ui(self.running.is_none(), |ui| {
            ui.horizontal(|ui| self.folder_row(ui, model, folder));
            if !graph.world().is_planet() {
                ui.horizontal(|ui| self.tiles_row(ui));
            }
        });
        if let Some(running) = &self.running {
            ui.add(running.progress_bar());
            if ui.button("Cancel the build").clicked() {
                running.cancel();
            }
            return;
        }
        ui.horizontal(|ui| self.buttons(ui, model, folder));
        self.outcome(ui, model);
    }

    fn folder_row(&mut self, ui: &mut Ui, model: &mut Model, folder: &Path) {
        ui.label("Folder");
        let full_path = folder.join(&self.out).display().to_string();
        theme::named(ui.add(egui::TextEdit::singleline(&mut self.out).desired_width(250.0)), "Output folder")
            .on_hover_text(full_path);
        let browse = ui.button("🗁").on_hover_text("Choose a folder");
        model.commands.extend(browse.clicked().then_some(Command::Pick(Purpose::OutputFolder)));
    }

    fn tiles_row(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.wants_tiles, "Split into tiles")
            .on_hover_text("Writes each export as a grid of files. A later build keeps the tiles that are finished.");
        let labels = [("Tile columns", "columns"), ("Tile rows", "rows")];
        for (number, (name, unit)) in self.tile_count.iter_mut().zip(labels) {
            // A count that is too large is refused by the build, whose message gives the limit.
            let field = egui::DragValue::new(number).range(1..=u32::MAX).speed(0.05).update_while_editing(false);
            theme::named(ui.add_enabled(self.wants_tiles, field), name);
            theme::hint(ui, unit);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, model: &mut Model, folder: &Path) {
        let graph = model.graph();
        let can_build = exports(&graph).any(|(name, _)| !model.results.health.is_stopped(name));
        let build = ui.add_enabled_ui(can_build, |ui| theme::main_button(ui, "Build now")).inner;
        model.commands.extend(build.clicked().then_some(Command::Build));
        let file = graph.file().filter(|_| !model.document.has_changes());
        let label = if file.is_some() { "Copy the command line" } else { "Save to get a command line" };
        let copy = ui.add_enabled(file.is_some(), egui::Button::new(label));
        if let Some(file) = file.filter(|_| copy.clicked()) {
            ui.ctx().copy_text(command_line(file, &folder.join(&self.out), self.tiles(&graph)));
            let caveat = if model.results.health.faults.is_empty() {
                ""
            } else {
                " It builds nothing until every fault in the graph is fixed."
            };
            model.show_notice(format!("The command is on the clipboard.{caveat}"));
        }
    }

    fn outcome(&mut self, ui: &mut Ui, model: &mut Model) {
        let Some(result) = &self.result else { return };
        ui.separator();
        egui::ScrollArea::vertical().id_salt("outcome").max_height(240.0).show(ui, |ui| match result {
            Ok(report) => show_report(ui, report, model.graph().file()),
            Err(Error::Cancelled) => theme::hint(ui, "Cancelled. The files of earlier builds are unchanged."),
            Err(error) => drop(ui.colored_label(theme::ERROR, faults::describe_error(error))),
        });
        let Err(error) = result else { return };
        if faults::kinds(error).any(|kind| kind == FaultKind::OverwritesInput) {
            ui.checkbox(&mut self.overwrite_inputs, faults::OVERWRITE_INPUTS);
        }
        let remedy = faults::kinds(error).find_map(faults::remedy);
        model.commands.extend(remedy.filter(|command| ui.button(command.describe().0).clicked()));
    }
}

/// A message without the graph's file and line in front. The editor shows nodes rather than a file's text.
fn without_file<'a>(message: &'a str, file: Option<&Path>) -> &'a str {
    let rest = file.and_then(|file| message.strip_prefix(&format!("{}:", file.display())));
    rest.and_then(|rest| rest.split_once(' ')).map_or(message, |(_line, rest)| rest)
}

fn show_report(ui: &mut Ui, report: &Report, graph_file: Option<&Path>) {
    let (steps, ran) = (report.nodes.len(), report.nodes.iter().filter(|row| row.status == Status::Ran).count());
    // A tiled build that finds all its tiles finished has no steps.
    let work = if steps == 0 { String::new() } else { format!(". Steps: {ran} ran, {} cached", steps - ran) };
    ui.label(format!("Built in {:.1} s{work}", report.seconds));
    for warning in &report.warnings {
        ui.colored_label(theme::ACCENT, without_file(warning, graph_file));
    }
    for note in &report.notes {
        ui.add(egui::Label::new(without_file(note, graph_file)).selectable(true));
    }
    let mut files = report.files.iter().filter(|file| crate::formats::ending(file) != "json");
    for file in files.by_ref().take(MAX_LISTED_FILES) {
        let path = egui::RichText::new(file.display().to_string()).color(theme::FAINT);
        ui.add(egui::Label::new(path).selectable(true));
    }
    if let more @ 1.. = files.count() {
        theme::hint(ui, &format!("and {more} more"));
    }
}
