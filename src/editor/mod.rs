//! The editor: a view, the graph and an inspector over one document.

mod bench;
mod build;
mod canvas;
mod changes;
mod chrome;
mod commands;
mod document;
mod faults;
mod files;
mod first_project;
mod help;
mod history;
mod input;
mod inspector;
mod kinds;
mod log_file;
mod lost_device;
mod model;
mod pictures;
mod preview;
mod recipes;
mod seeds;
mod settings;
mod tasks;
mod theme;
mod toolbox;
mod transport;
mod viewport;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Frame, Margin, Panel, Ui, ViewportCommand};

pub use bench::bench;
pub use settings::GpuSettings;
pub use window::{main, run, wgpu_setup};

use self::build::Builder;
use self::canvas::Canvas;
use self::document::Document;
use self::files::{Files, Next, Outcome};
use self::history::HistoryPanel;
use self::model::Model;
use self::preview::Preview;
use self::settings::SettingsPanel;
use self::viewport::Viewport;
use crate::catalog::library;
use crate::{Cache, Engine, Error, Graph, Result, gpu};

/// The device that the window draws with, which the engine and the view share.
#[derive(Clone)]
struct Graphics {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Arc<egui::mutex::RwLock<eframe::egui_wgpu::Renderer>>,
    /// The memory budget that all engines on the device share.
    budget: gpu::Budget,
    /// Where builds and freezes keep their results.
    build_cache: Cache,
}

impl Graphics {
    /// While a build or a freeze runs, it gets three quarters of the budget and the preview one quarter.
    const PREVIEW_WEIGHT: u64 = 1;
    const BUILD_WEIGHT: u64 = 3;

    fn engine(&self, cache: Cache, weight: u64) -> Result<Engine> {
        Engine::sharing(self.device.clone(), self.queue.clone(), cache, &self.budget, weight)
    }

    fn of(creation: &eframe::CreationContext<'_>, settings: &SettingsPanel, build_cache: Cache) -> Result<Self> {
        let state = creation.wgpu_render_state.as_ref().ok_or_else(|| Error::Gpu(gpu::NO_ADAPTER.to_owned()))?;
        // By default wgpu panics on such an error, but one failed frame is no reason to lose the user's work.
        state.device.on_uncaptured_error(Arc::new(|error| {
            log::error!("a frame was not drawn: {error}");
            eprintln!("warning: a frame was not drawn: {error}");
        }));
        Ok(Self {
            device: state.device.clone(),
            queue: state.queue.clone(),
            renderer: state.renderer.clone(),
            budget: gpu::Budget::new(settings.limit()),
            build_cache,
        })
    }
}

struct Editor {
    model: Model,
    preview: Preview,
    canvas: Canvas,
    viewport: Viewport,
    files: Files,
    builder: Builder,
    settings: SettingsPanel,
    history: HistoryPanel,
    graphics: Graphics,
    outer: Vec<recipes::Outer>,
    adapter: String,
    title: String,
    /// The height of the view and the graph together, and the graph's share of it.
    graph_share: (f32, f32),
    shows_keys: bool,
    /// Whether nothing is evaluated, because the graph may be what keeps resetting the GPU.
    is_preview_paused: bool,
    is_quitting: bool,
}

/// The editor on a test harness's device. It keeps its recent files and unsaved work in `folder`, and its disk cache in
/// `folder/cache`. It asks for paths in its own window instead of a system dialog.
pub fn for_tests(
    creation: &eframe::CreationContext<'_>,
    file: Option<&Path>,
    folder: &Path,
) -> Result<impl eframe::App + use<>> {
    let settings = SettingsPanel::new(creation, folder, GpuSettings::default());
    Editor::new(
        &creation.egui_ctx,
        Graphics::of(creation, &settings, Cache::Disk(folder.join("cache")))?,
        settings,
        file.map(files::load).transpose()?,
        folder.to_owned(),
        false,
    )
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl Editor {
    fn new(
        context: &egui::Context,
        graphics: Graphics,
        settings: SettingsPanel,
        graph: Option<Graph>,
        folder: PathBuf,
        use_system_dialogs: bool,
    ) -> Result<Self> {
        theme::apply(context);
        library::add(&folder);
        let model = Self::model_of(files::document(graph.clone().unwrap_or_else(|| files::example(None)), true));
        let engine = graphics.engine(Cache::Memory, Graphics::PREVIEW_WEIGHT)?;
        Ok(Self {
            adapter: engine.adapter().name.clone(),
            viewport: Viewport::new(graphics.clone(), &model.graph().shot)?,
            files: Files::new(folder, use_system_dialogs, graph.as_ref().and_then(Graph::file)),
            model,
            preview: Preview::new(engine, context),
            canvas: Canvas::default(),
            builder: Builder::new(graphics.clone()),
            settings,
            history: HistoryPanel::default(),
            graphics,
            outer: Vec::new(),
            title: String::new(),
            graph_share: (0.0, 0.42),
            shows_keys: false,
            is_preview_paused: false,
            is_quitting: false,
        })
    }

    /// If the graph has only one node, it starts selected, so that the next node is wired after it.
    fn model_of(document: Document) -> Model {
        let mut model = Model::new(document);
        if model.graph().nodes.len() == 1 {
            model.select(model.graph().nodes.keys().cloned().collect());
        }
        model
    }

    fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        if let Some(picture) = self.preview.receive(context, &mut self.model) {
            self.viewport.set_picture(picture);
        }
        // The next node must neither show the deleted terrain while it loads, nor inherit its camera.
        if self.model.shown().is_none() && self.viewport.subject().is_some() {
            self.viewport.clear(&self.model.graph().shot);
        }
        self.take_input(context);
        match context.memory(|memory| memory.focused()).filter(|_| !self.model.commands.is_empty()) {
            // The text field commits its text in this frame, and the commands run after that.
            Some(field) if context.text_edit_focused() => context.memory_mut(|memory| memory.surrender_focus(field)),
            _ => self.run_commands(context),
        }

        let bar = |margin| Frame::NONE.fill(theme::PANEL).inner_margin(Margin::symmetric(8, margin));
        Panel::top("menus").frame(bar(5)).show(ui, |ui| self.menu_bar(ui));
        Panel::bottom("status").frame(bar(2)).show(ui, |ui| self.status_line(ui));
        let inspector = Panel::right("inspector")
            .frame(Frame::NONE.fill(theme::PANEL))
            .default_size(330.0)
            .size_range(320.0..=560.0);
        inspector.show(ui, |ui| inspector::show(ui, &mut self.model));
        let (area, backdrop) = (ui.available_rect_before_wrap(), Frame::NONE.fill(theme::CANVAS));
        // The graph keeps its share of the height when the window is resized.
        let (height, share) = self.graph_share;
        let sizes = if height == area.height() {
            120.0..=(height - 120.0).max(120.0)
        } else {
            area.height() * share..=area.height() * share
        };
        let graph = Panel::bottom("graph").frame(backdrop).resizable(true).size_range(sizes).show(ui, |ui| {
            Panel::top("graph tools").frame(bar(4)).show(ui, |ui| chrome::graph_tools(ui, &mut self.model));
            self.canvas.show(ui, &mut self.model);
        });
        self.graph_share = (area.height(), (graph.response.rect.height() / area.height().max(1.0)).clamp(0.1, 0.9));
        egui::CentralPanel::default()
            .frame(backdrop)
            .show(ui, |ui| self.viewport.show(ui, &mut self.model, self.is_preview_paused));

        let folder = self.files.folder(&self.model);
        self.builder.show(context, &mut self.model, folder, area);
        if self.settings.show(context, &mut self.model, &self.graphics.budget, area) {
            // Work that the old budget refused may fit now.
            self.preview.restart();
        }
        seeds::show(context, &mut self.model, area);
        self.show_history(context, area);
        self.canvas.show_browser(context, &mut self.model, area);
        help::show(context, &mut self.model, area);
        self.show_first_project(context, area);
        self.model.poll_task(context);
        self.shows_keys = self.shows_keys && chrome::keys(context);
        self.run_commands(context);
        self.finish(context);
        chrome::notice(context, &mut self.model, area);
    }

    fn replace_document(&mut self, document: Document) {
        self.files.note_open(document.graph().file());
        self.model = Self::model_of(document);
        self.canvas = self.canvas.blank();
        self.history.stop_comparing();
        self.builder.forget_result();
        self.is_preview_paused = false;
        self.preview.restart();
        self.viewport.clear(&self.model.graph().shot);
    }

    /// Ends a frame: runs the dialogs, closes the undo step if the gesture is over, and requests a preview.
    fn finish(&mut self, context: &egui::Context) {
        match self.files.show(context, &mut self.model) {
            // Each enclosing graph then asks about its own unsaved changes.
            Some(Outcome::Leave(next)) if !self.outer.is_empty() => {
                self.leave_recipe();
                if !matches!(next, Next::Outer) {
                    self.files.leave(&self.model, next);
                }
                context.request_repaint();
            }
            Some(Outcome::Leave(Next::Document(document))) => self.replace_document(document),
            Some(Outcome::Leave(Next::FirstProject)) => {
                self.replace_document(Document::new(files::empty(), true));
                self.model.first_project = Some(Default::default());
            }
            Some(Outcome::Leave(Next::Quit)) => {
                self.is_quitting = true;
                self.replace_document(Document::new(Graph::new(*self.model.graph().world()), true));
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            Some(Outcome::Picked(purpose, path)) => self.picked(context, purpose, &path),
            Some(Outcome::Leave(Next::Outer)) | None => {}
        }
        let wanted = self.viewport.wanted(self.model.graph().world());
        if !self.is_preview_paused {
            self.preview.request(context, &mut self.model, wanted);
        }
        let is_over = !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused();
        if self.model.document.in_gesture() && is_over || !self.model.commands.is_empty() {
            self.model.document.end_gesture();
            context.request_repaint();
        }
        let document = &self.model.document;
        let title = format!("{}{} - Cuesta", document.name(), if document.has_changes() { "*" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
