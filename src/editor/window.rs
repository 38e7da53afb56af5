//! The native window, on the adapter and with the limits that a build would have.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use eframe::{EframeWinitApplication, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use super::settings::{GpuSettings, SettingsPanel};
use super::{Editor, Graphics, files};
use crate::{Cache, Error, Result, gpu};

/// Whether the window's device is gone, as after a driver's reset. Nothing can be drawn then.
static IS_LOST: AtomicBool = AtomicBool::new(false);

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

/// eframe's own event handler, which here pauses the worker threads while it resizes the surface. wgpu refuses to do
/// that if another thread submits work meanwhile.
struct Handler<'a>(EframeWinitApplication<'a>);

macro_rules! pass_on {
    ($($method:ident($($name:ident: $type:ty),*);)+) => {$(
        fn $method(&mut self, event_loop: &ActiveEventLoop, $($name: $type),*) {
            self.0.$method(event_loop, $($name),*);
        }
    )+};
}

impl ApplicationHandler<UserEvent> for Handler<'_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if IS_LOST.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        let _held = matches!(event, WindowEvent::Resized(_)).then(|| gpu::SUBMISSIONS.write());
        self.0.window_event(event_loop, window, event);
    }

    pass_on! {
        resumed();
        suspended();
        new_events(cause: StartCause);
        user_event(event: UserEvent);
        device_event(device: DeviceId, event: DeviceEvent);
        about_to_wait();
        exiting();
    }
}

/// Runs the editor until its window is closed. `overrides` replaces the saved settings for this run only.
pub fn run(file: Option<&Path>, overrides: GpuSettings) -> Result<()> {
    let graph = file.map(files::load).transpose()?;
    let no_window = |cause: &str| {
        Error::Gpu(format!("cannot open a window: {cause}. `cuesta build` and `cuesta render` need none"))
    };
    if cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().all(|name| std::env::var_os(name).is_none())
    {
        return Err(no_window("there is no display"));
    }
    // winit gives the cause only as text, after a location in its own source, which is cut off here.
    let failed =
        |error: winit::error::EventLoopError| no_window(error.to_string().rsplit(": ").next().unwrap_or_default());
    let event_loop = EventLoop::with_user_event().build().map_err(failed)?;
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("cuesta")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([960.0, 560.0]);
    let mut options =
        eframe::NativeOptions { viewport: viewport.with_icon(egui::IconData::default()), ..Default::default() };
    let folder = crate::catalog::library::data_folder().unwrap_or_else(|| std::env::temp_dir().join("cuesta"));
    let selection = Selection::default();
    options.wgpu_options.wgpu_setup =
        setup_for(overrides.adapter.clone(), GpuSettings::load(&folder).adapter, selection.clone());
    let outcome = RefCell::new(Err(no_window(&format!("nothing can draw to it: {}", gpu::NO_ADAPTER))));
    let device = OnceCell::new();
    let create = |creation: &eframe::CreationContext<'_>| {
        if let Some(state) = &creation.wgpu_render_state {
            let context = creation.egui_ctx.clone();
            device.get_or_init(|| state.device.clone()).set_device_lost_callback(move |_, _| {
                IS_LOST.store(true, Ordering::Relaxed);
                context.request_repaint();
            });
        }
        let settings = SettingsPanel::new(creation, &folder, overrides);
        let mut editor = Graphics::of(creation, &settings, Cache::of_user())
            .and_then(|graphics| Editor::new(&creation.egui_ctx, graphics, settings, graph, folder, true));
        if let (Ok(editor), Some(Ok(failures))) = (&mut editor, selection.get())
            && !failures.is_empty()
        {
            editor.model.show_refusal(format!("Using {} instead: {}", editor.adapter, failures.join("; ")));
        }
        outcome.replace(editor.as_ref().map(drop).map_err(Error::clone)).ok();
        Ok(Box::new(editor?) as Box<dyn eframe::App>)
    };
    let mut handler = Handler(eframe::create_native("Cuesta", options, Box::new(create), &event_loop));
    // egui panics if the device is lost within a frame, perhaps before a poll has reported that.
    let ended = catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut handler)));
    if let (Err(_), Some(device)) = (&ended, device.get()) {
        let _ = gpu::finish(device);
    }
    let is_lost = IS_LOST.load(Ordering::Relaxed);
    drop(handler);
    if is_lost {
        return Err(Error::Gpu("the GPU was lost; start Cuesta again, and it offers any unsaved work".to_owned()));
    }
    ended.unwrap_or_else(|panic| resume_unwind(panic)).map_err(failed)?;
    if let Some(Err(error)) = selection.get() {
        return Err(error.clone());
    }
    outcome.into_inner()
}
