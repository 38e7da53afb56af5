//! Long work on a thread of its own, so that the window stays responsive: building, freezing and packing.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::model::Model;
use super::{Editor, Graphics, theme};
use crate::build;
use crate::engine::handover::Handover;
use crate::graph::node_of;
use crate::{Control, Engine, Error, Fault, Graph, Result};

/// How often the window is redrawn while a task runs.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// What a task is doing, and the fraction of it that is done.
#[derive(Clone, Default)]
pub struct Stage(Arc<Mutex<(String, f32)>>);

impl Stage {
    pub fn set(&self, text: impl Into<String>, fraction: f32) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (text.into(), fraction);
    }
}

/// Dropping a task cancels it and waits for its thread.
pub struct Task<T> {
    control: Control,
    stage: Stage,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Task<T> {
    /// The progress bar reads `text` until the work evaluates a node, or sets a stage itself.
    pub fn start(text: &str, work: impl FnOnce(&Control, &Stage) -> Result<T> + Send + 'static) -> Self {
        let stage = Stage::default();
        stage.set(text, 0.0);
        let (reported, own) = (stage.clone(), stage.clone());
        let control = Control::default().on_progress(move |progress| match progress.fraction {
            ..1.0 => reported.set(format!("{} at {}", progress.node, progress.resolution), progress.fraction),
            _ => reported.set("Finishing", 1.0),
        });
        Self { control: control.clone(), stage, thread: Some(std::thread::spawn(move || work(&control, &own))) }
    }

    pub fn progress_bar(&self) -> egui::ProgressBar {
        let (text, fraction) = self.stage.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        egui::ProgressBar::new(fraction).corner_radius(4).text(text)
    }

    pub fn cancel(&self) {
        self.control.cancel();
    }

    /// Returns the result if the work has ended, and otherwise asks for another frame.
    pub fn poll(&mut self, context: &egui::Context) -> Option<Result<T>> {
        context.request_repaint_after(POLL_INTERVAL);
        let thread = self.thread.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(Fault::new("this failed because of a bug in Cuesta").into())))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Graphics {
    /// An engine for building or freezing the inputs of `nodes`. It uses the command line's disk cache, and starts with
    /// copies of the preview's results. The preview's own engine never touches the disk, which would slow a slider.
    pub(super) fn build_engine<'a>(
        &self,
        preview: Handover,
        graph: &Graph,
        nodes: impl IntoIterator<Item = &'a str>,
        control: &Control,
    ) -> Result<Engine> {
        let mut engine = self.engine(self.build_cache.clone(), Self::BUILD_WEIGHT)?;
        let nodes = nodes.into_iter().filter_map(|name| graph.nodes.get(name));
        let sources: Vec<_> = nodes.flat_map(|node| node.inputs.values()).collect();
        let needed = graph.part(graph.upstream(sources.iter().map(|source| node_of(source))));
        // If there are faults, the caller's own evaluation reports them.
        if let Ok(program) = crate::build::checked(&needed) {
            let wires: Vec<_> = sources.iter().filter_map(|source| program.wire(source).ok()).collect();
            engine.take_over(preview, &program, &wires, control)?;
        }
        Ok(engine)
    }
}

/// The result of a freeze or a pack.
struct Finished {
    message: String,
    /// The node that was frozen, and the file that now holds its result.
    frozen: Option<(String, PathBuf)>,
}

/// A freeze or a pack that is running.
pub struct Chore {
    activity: &'static str,
    can_cancel: bool,
    task: Task<Finished>,
}

impl Chore {
    /// Its part of the status line.
    pub fn show(&self, ui: &mut egui::Ui) {
        ui.label(egui::RichText::new(self.activity).small());
        theme::named(ui.add(self.task.progress_bar().desired_width(220.0)), &format!("{} progress", self.activity));
        if self.can_cancel && ui.small_button("Cancel").clicked() {
            self.task.cancel();
        }
    }
}

impl Model {
    fn start_task(&mut self, start: impl FnOnce() -> Chore) {
        if self.task.is_some() {
            return self.show_refusal("Wait until the last freeze or pack is done");
        }
        self.task = Some(start());
    }

    pub fn poll_task(&mut self, context: &egui::Context) {
        let Some(result) = self.task.as_mut().and_then(|chore| chore.task.poll(context)) else { return };
        self.task = None;
        match result {
            Ok(Finished { message, frozen }) => {
                self.show_notice(message);
                if let Some((node, file)) = frozen {
                    self.set(&node, "path", self.graph().name_for(&file).into());
                }
            }
            Err(Error::Cancelled) => self.show_notice("Cancelled. Nothing was written."),
            Err(error) => self.show_error(error),
        }
    }
}

impl Editor {
    pub(super) fn freeze(&mut self, node: String) {
        let (graph, graphics, preview) = (self.model.graph(), self.graphics.clone(), self.preview.handover());
        if graph.file().is_none() {
            return self.model.show_refusal("Save the graph first: a frozen result is kept beside it");
        }
        let freeze = move |control: &Control, _: &Stage| {
            let file = graph.folder().join(build::new_frozen_name(&graph, &node));
            let mut engine = graphics.build_engine(preview, &graph, [node.as_str()], control)?;
            build::freeze(&mut engine, &graph, &node, &file, control)?;
            let message = format!("Frozen at resolution {}, in {}", graph.world().resolution, file.display());
            Ok(Finished { message, frozen: Some((node, file)) })
        };
        self.model.start_task(|| Chore {
            activity: "Freezing",
            can_cancel: true,
            task: Task::start("Starting", freeze),
        });
    }

    pub(super) fn pack(&mut self, folder: PathBuf) {
        let graph = self.model.graph();
        let pack = move |_: &Control, _: &Stage| {
            Ok(Finished { message: build::pack(&graph, &folder)?.summary(), frozen: None })
        };
        self.model.start_task(|| Chore {
            activity: "Packing",
            can_cancel: false,
            task: Task::start("Copying files", pack),
        });
    }
}
