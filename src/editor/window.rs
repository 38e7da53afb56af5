//! The native window, on the adapter and with the limits that a build would have. If its device is lost, another
//! window on a new device replaces it.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use eframe::{EframeWinitApplication, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::lost_device::{Losses, RECENT};
use super::settings::{GpuSettings, SettingsPanel};
use super::{Editor, Graphics, files, log_file};
use crate::{Cache, Error, Graph, Result, gpu};

/// If this variable is set, F12 destroys the window's device, so that a test can lose it.
const LOSE_DEVICE_VARIABLE: &str = "CUESTA_TEST_LOSE_DEVICE";

/// Why adapters were skipped, or why none works. eframe does not pass these errors on.
type Selection = Arc<OnceLock<Result<Vec<String>>>>;

/// How eframe is to choose an adapter and open its device.
pub fn wgpu_setup() -> WgpuSetup {
    setup_for(None, None, Selection::default())
}

/// The adapter that is `required` must start. One that is only `preferred` may have been removed since it was chosen.
fn setup_for(required: Option<String>, preferred: Option<String>, selection: Selection) -> WgpuSetup {
    let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface<'_>>| {
        let mut candidates = gpu::candidates(adapters);
        candidates.retain(|found| surface.is_none_or(|surface| found.adapter.is_surface_supported(surface)));
        // eframe gives up if its one attempt fails, so each adapter is tried here first.
        let start = |name: Option<String>| {
            let choice = gpu::Choice { name, ..gpu::Choice::default() };
            let started = choice.start_first([candidates.clone()], |found| gpu::open_device(found).map(drop))?;
            Ok::<_, Error>((started.candidate.adapter, started.failures))
        };
        let started = match (&required, &preferred) {
            (None, Some(name)) => start(Some(name.clone())).or_else(|_| {
                let (adapter, failures) = start(None)?;
                Ok((adapter, [vec![format!("{name} from the GPU settings is not available")], failures].concat()))
            }),
            _ => start(required.clone()),
        };
        selection.get_or_init(|| started.clone().map(|(_, failures)| failures));
        started.map(|(adapter, _)| adapter).map_err(|error| error.to_string())
    };
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        instance_descriptor: gpu::instance_descriptor(),
        native_adapter_selector: Some(Arc::new(choose)),
        device_descriptor: Arc::new(gpu::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}

/// What outlives a window, whose device may be lost.
struct Session {
    /// The graph to open, until the editor has started.
    graph: Option<Graph>,
    editor: Option<Editor>,
    folder: PathBuf,
    overrides: GpuSettings,
    /// The window's last size and place, for the next window.
    viewport: egui::ViewportBuilder,
    /// When the editor last moved to a new device.
    moved_at: Option<Instant>,
}

impl Session {
    /// Starts the editor in a new window, or moves it there. `failures` says why better adapters were skipped.
    fn enter(&mut self, creation: &eframe::CreationContext<'_>, failures: &[String]) -> Result<()> {
        let (context, settings) =
            (&creation.egui_ctx, SettingsPanel::new(creation, &self.folder, self.overrides.clone()));
        let graphics = Graphics::of(creation, &settings, Cache::of_user())?;
        let editor = match &mut self.editor {
            Some(editor) => {
                editor.move_to_device(
                    context,
                    graphics,
                    settings,
                    self.moved_at.is_some_and(|at| at.elapsed() < RECENT),
                )?;
                self.moved_at = Some(Instant::now());
                editor
            }
            none => {
                none.insert(Editor::new(context, graphics, settings, self.graph.take(), self.folder.clone(), true)?)
            }
        };
        log::info!("the window is on {}", editor.adapter);
        if !failures.is_empty() {
            editor.model.show_refusal(format!("Using {} instead: {}", editor.adapter, failures.join("; ")));
        }
        Ok(())
    }
}

/// eframe drops its app with the window, so the app only borrows the session.
struct App<'a>(&'a RefCell<Session>);

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let Session { editor: Some(editor), viewport, .. } = &mut *self.0.borrow_mut() else { return };
        let (window, zoom) = (ui.input(|input| input.viewport().clone()), ui.ctx().zoom_factor());
        viewport.inner_size = Some(ui.ctx().viewport_rect().size() * zoom);
        (viewport.position, viewport.maximized) = (window.outer_rect.map(|rect| rect.min * zoom), window.maximized);
        if ui.input(|input| input.key_pressed(egui::Key::F12)) && std::env::var_os(LOSE_DEVICE_VARIABLE).is_some() {
            editor.graphics.device.destroy();
        }
        editor.show(ui);
    }
}

/// A window's device, once it has one.
#[derive(Default)]
struct DeviceWatch {
    device: OnceCell<wgpu::Device>,
    is_lost: Arc<AtomicBool>,
}

impl DeviceWatch {
    fn start(&self, creation: &eframe::CreationContext<'_>) {
        let Some(state) = &creation.wgpu_render_state else { return };
        let (context, is_lost) = (creation.egui_ctx.clone(), self.is_lost.clone());
        self.device.get_or_init(|| state.device.clone()).set_device_lost_callback(move |reason, message| {
            log::warn!("the device was lost ({reason:?}): {message}");
            is_lost.store(true, Ordering::Relaxed);
            context.request_repaint();
        });
    }

    fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Runs `work`, and lets it panic only while the device is alive. egui panics if the device is lost within a
    /// frame, perhaps before a poll has reported that.
    fn guard(&self, work: impl FnOnce()) {
        let Err(panic) = catch_unwind(AssertUnwindSafe(work)) else { return };
        let _ = self.device.get().map(gpu::finish);
        if !self.is_lost() {
            resume_unwind(panic);
        }
    }
}

/// eframe's own event handler, which here ends the event loop when the device is lost. It also pauses the worker
/// threads while it resizes the surface, because wgpu refuses to do that if another thread submits work meanwhile.
struct Handler<'a> {
    eframe: EframeWinitApplication<'a>,
    watch: &'a DeviceWatch,
}

impl<'a> Handler<'a> {
    fn pass_on(&mut self, event_loop: &ActiveEventLoop, event: impl FnOnce(&mut EframeWinitApplication<'a>)) {
        if !self.watch.is_lost() {
            self.watch.guard(|| event(&mut self.eframe));
        }
        if self.watch.is_lost() {
            event_loop.exit();
        }
    }
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $type:ty),*);)+) => {$(
        fn $method(&mut self, event_loop: &ActiveEventLoop, $($name: $type),*) {
            self.pass_on(event_loop, |eframe| eframe.$method(event_loop, $($name),*));
        }
    )+};
}

impl ApplicationHandler<UserEvent> for Handler<'_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let _held = matches!(event, WindowEvent::Resized(_)).then(|| gpu::SUBMISSIONS.write());
        self.pass_on(event_loop, |eframe| eframe.window_event(event_loop, window, event));
    }

    /// eframe closes the window here, which it must do even if the device is lost.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.watch.guard(|| self.eframe.exiting(event_loop));
    }

    pass_on! {
        resumed();
        suspended();
        new_events(cause: StartCause);
        user_event(event: UserEvent);
        device_event(device: DeviceId, event: DeviceEvent);
        about_to_wait();
    }
}

fn no_window(cause: &str) -> Error {
    Error::Gpu(format!("cannot open a window: {cause}. `cuesta build` and `cuesta render` need none"))
}

/// winit gives the cause only as text, after a location in its own source, which is cut off here.
fn event_loop_error(error: winit::error::EventLoopError) -> Error {
    no_window(error.to_string().rsplit(": ").next().unwrap_or_default())
}

/// Why a window ended.
enum End {
    Closed,
    DeviceLost,
}

/// Opens a window on a new device, and runs the session in it.
fn run_window(event_loop: &mut EventLoop<UserEvent>, session: &RefCell<Session>) -> Result<End> {
    let (selection, watch) = (Selection::default(), DeviceWatch::default());
    let mut options = eframe::NativeOptions { viewport: session.borrow().viewport.clone(), ..Default::default() };
    let (required, saved) = (session.borrow().overrides.adapter.clone(), GpuSettings::load(&session.borrow().folder));
    options.wgpu_options.wgpu_setup = setup_for(required, saved.adapter, selection.clone());
    let entered = OnceCell::new();
    let create = |creation: &eframe::CreationContext<'_>| {
        watch.start(creation);
        let failures = selection.get().cloned().and_then(Result::ok).unwrap_or_default();
        entered.get_or_init(|| session.borrow_mut().enter(creation, &failures)).clone()?;
        Ok(Box::new(App(session)) as Box<dyn eframe::App>)
    };
    let eframe = eframe::create_native("Cuesta", options, Box::new(create), event_loop);
    event_loop.run_app_on_demand(&mut Handler { eframe, watch: &watch }).map_err(event_loop_error)?;
    match (selection.get(), entered.into_inner()) {
        (Some(Err(error)), _) => Err(error.clone()),
        (_, None) => Err(no_window(&format!("nothing can draw to it: {}", gpu::NO_ADAPTER))),
        (_, Some(entered)) => entered.map(|()| if watch.is_lost() { End::DeviceLost } else { End::Closed }),
    }
}

/// Where the editor keeps its settings, unsaved work and logs.
pub(super) fn data_folder() -> PathBuf {
    crate::catalog::library::data_folder().unwrap_or_else(|| std::env::temp_dir().join("cuesta"))
}

fn icon() -> egui::IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../packaging/cuesta.png")).unwrap_or_default()
}

/// Runs the editor for a program that has no terminal, and returns its exit code. A failure is shown in a dialog.
pub fn main(file: Option<&Path>) -> u8 {
    let Err(error) = run(file, GpuSettings::default()) else { return 0 };
    eprintln!("error: {error}");
    let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
    dialog.set_title("Cuesta").set_description(error.to_string()).show();
    1
}

/// Runs the editor until its window is closed. `overrides` replaces the saved settings for this run only.
pub fn run(file: Option<&Path>, overrides: GpuSettings) -> Result<()> {
    let folder = data_folder();
    log_file::start(&folder);
    run_in(folder, file, overrides).inspect_err(|error| log::error!("{error}"))
}

fn run_in(folder: PathBuf, file: Option<&Path>, overrides: GpuSettings) -> Result<()> {
    let graph = file.map(files::load).transpose()?;
    if cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().all(|name| std::env::var_os(name).is_none())
    {
        return Err(no_window("there is no display"));
    }
    let mut event_loop = EventLoop::with_user_event().build().map_err(event_loop_error)?;
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("cuesta")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([960.0, 560.0])
        .with_icon(icon());
    let session = RefCell::new(Session { graph, editor: None, folder, overrides, viewport, moved_at: None });
    let mut losses = Losses::default();
    loop {
        let ended = run_window(&mut event_loop, &session);
        let mut session = session.borrow_mut();
        // An error is final only if the editor never started. Later, the driver may still be resetting.
        let is_over = matches!(ended, Ok(End::Closed));
        let Some(editor) = session.editor.as_mut().filter(|editor| !is_over && !editor.is_quitting) else {
            return ended.map(drop);
        };
        editor.files.keep_for_recovery(&editor.model);
        let gave_up = "the GPU was lost and does not come back; start Cuesta again, and it offers any unsaved work";
        std::thread::sleep(losses.record().ok_or_else(|| Error::Gpu(gave_up.to_owned()))?);
    }
}
