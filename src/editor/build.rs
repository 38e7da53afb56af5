//! The build window: runs the exports on a thread of their own, so that previews go on meanwhile.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use egui::Ui;

use super::commands::Command;
use super::files::Purpose;
use super::model::Model;
use super::{Graphics, theme};
use crate::{BuildOptions, Control, Error, Fault, Graph, Report, Result};

struct Running {
    control: Control,
    /// What is running, and the share that is done.
    progress: Arc<Mutex<(String, f32)>>,
    thread: JoinHandle<Result<Report>>,
}

pub struct Builder {
    graphics: Graphics,
    pub is_open: bool,
    /// The output folder as typed: from the graph's own, or in full.
    pub out: String,
    overwrite_inputs: bool,
    running: Option<Running>,
    result: Option<Result<Report>>,
}

/// The name of each export in use, and the path that it writes.
fn exports(graph: &Graph) -> impl Iterator<Item = (&str, String)> {
    graph.nodes.iter().filter(|(_, node)| node.is_export() && !node.bypassed).map(|(name, node)| {
        let path = node.params.get("path").and_then(|path| graph.bound(path).ok());
        let path = path.or_else(|| graph.kind_of(node)?.default_of("path", None).cloned());
        (name.as_str(), path.as_ref().and_then(crate::Value::text).unwrap_or("no path").to_owned())
    })
}

fn command_line(file: &Path, out: &Path) -> String {
    let quoted = |path: &Path| match path.to_string_lossy() {
        text if cfg!(windows) => format!("\"{text}\""),
        text => shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into),
    };
    format!("cuesta build {} --out {}", quoted(file), quoted(out))
}

impl Builder {
    pub fn new(graphics: Graphics) -> Self {
        Self { graphics, is_open: false, out: "out".to_owned(), overwrite_inputs: false, running: None, result: None }
    }

    /// Builds the exports that no fault stops.
    pub fn start(&mut self, context: &egui::Context, model: &Model, folder: &Path) {
        if self.running.is_some() {
            return;
        }
        let (graph, health) = (model.graph(), &model.results.health);
        let sound = exports(&graph).map(|(name, _)| name).filter(|name| !health.is_stopped(name));
        let graph = Some(graph.part(graph.upstream(sound)))
            .filter(|part| !part.nodes.is_empty())
            .unwrap_or_else(|| Graph::clone(&graph));
        let progress = Arc::new(Mutex::new(("Starting".to_owned(), 0.0)));
        let shared = progress.clone();
        let control = Control::default().on_progress(move |progress| {
            let doing = if progress.fraction < 1.0 {
                format!("{} at {}", progress.node, progress.resolution)
            } else {
                "Writing".to_owned()
            };
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = (doing, progress.fraction);
        });
        let (graphics, options, watched) = (
            self.graphics.clone(),
            BuildOptions::new(folder.join(&self.out)).overwrite_inputs(std::mem::take(&mut self.overwrite_inputs)),
            control.clone(),
        );
        let thread =
            std::thread::spawn(move || graphics.engine(Graphics::BUILD_WEIGHT)?.build(&graph, &options, &watched));
        (self.running, self.result) = (Some(Running { control, progress, thread }), None);
        context.request_repaint();
    }

    /// `folder` is the one that the output folder is named from.
    pub fn show(&mut self, context: &egui::Context, model: &mut Model, folder: PathBuf, area: egui::Rect) {
        if let Some(done) = self.running.take_if(|running| running.thread.is_finished()) {
            self.result = Some(
                done.thread
                    .join()
                    .unwrap_or_else(|_| Err(Fault::new("the build failed through a fault in Cuesta").into())),
            );
            self.is_open = true;
        }
        if self.running.is_some() {
            context.request_repaint_after(Duration::from_millis(200));
        }
        let mut is_open = self.is_open;
        let frame = egui::Frame::window(&context.global_style()).inner_margin(12);
        let window =
            egui::Window::new("Build the exports").open(&mut is_open).collapsible(false).resizable(false).frame(frame);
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
                    Some(fault) => ui.colored_label(theme::ERROR, format!("\"{name}\" is left out: {fault}")),
                    None if crate::build::engines::Target::of(&graph.nodes[name].kind).is_some() => {
                        ui.label(format!("{path}/"))
                    }
                    None => ui.label(format!("{path}, at resolution {}", graph.world().resolution)),
                };
            }
        });
        ui.horizontal(|ui| {
            ui.label("Folder");
            let whole = folder.join(&self.out).display().to_string();
            theme::named(ui.add(egui::TextEdit::singleline(&mut self.out).desired_width(250.0)), "Output folder")
                .on_hover_text(whole);
            model.commands.extend(
                ui.button("🗁")
                    .on_hover_text("Choose a folder")
                    .clicked()
                    .then_some(Command::Pick(Purpose::OutputFolder)),
            );
        });
        if let Some(running) = &self.running {
            let (doing, fraction) = running.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
            ui.add(egui::ProgressBar::new(fraction).corner_radius(4).text(doing));
            if ui.button("Cancel the build").clicked() {
                running.control.cancel();
            }
            return;
        }
        ui.horizontal(|ui| {
            let is_possible = exports(&graph).any(|(name, _)| !model.results.health.is_stopped(name));
            if ui.add_enabled_ui(is_possible, |ui| theme::main_button(ui, "Build now")).inner.clicked() {
                self.start(ui.ctx(), model, folder);
            }
            let file = graph.file().filter(|_| !model.document.has_changes());
            let copy = ui.add_enabled(
                file.is_some(),
                egui::Button::new(if file.is_some() { "Copy the command line" } else { "Save to get a command line" }),
            );
            if let Some(file) = file.filter(|_| copy.clicked()) {
                ui.ctx().copy_text(command_line(file, &folder.join(&self.out)));
                let faulty = if model.results.health.faults.is_empty() {
                    ""
                } else {
                    " It builds nothing until every fault in the graph is mended."
                };
                model.say(format!("The command is on the clipboard.{faulty}"));
            }
        });
        if matches!(&self.result, Some(Err(error)) if error.kind() == Some(crate::FaultKind::OverwritesInput)) {
            ui.checkbox(&mut self.overwrite_inputs, "Write over the graph's inputs, this once");
        }
        self.outcome(ui);
    }

    fn outcome(&self, ui: &mut Ui) {
        let Some(result) = &self.result else { return };
        ui.separator();
        egui::ScrollArea::vertical().id_salt("outcome").max_height(240.0).show(ui, |ui| match result {
            Ok(report) => {
                ui.label(format!("Built in {:.1} s", report.seconds));
                report.notes.iter().for_each(|note| drop(ui.add(egui::Label::new(note).selectable(true))));
                for file in report.files.iter().filter(|file| crate::formats::ending(file) != "json") {
                    ui.add(
                        egui::Label::new(egui::RichText::new(file.display().to_string()).color(theme::FAINT))
                            .selectable(true),
                    );
                }
                report.warnings.iter().for_each(|warning| drop(ui.colored_label(theme::ACCENT, warning)));
            }
            Err(Error::Cancelled) => theme::hint(ui, "Cancelled. Earlier files are as they were."),
            Err(error) => drop(ui.colored_label(theme::ERROR, error.to_string())),
        });
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            running.control.cancel();
            let _ = running.thread.join();
        }
    }
}
