//! The panel that shows the land. It draws again only when something in the picture has changed.

mod charts;
mod corners;
mod navigate;
mod overlays;
mod planet;
mod region;
mod toolbar;
mod tools;
mod walk;

use std::sync::Arc;

use egui::{Color32, Pos2, Rect, Sense, TextureId, Ui, pos2};
use glam::Vec2;

use super::model::Model;
use super::preview::{self, Picture, Wanted};
use super::{Graphics, faults};
use crate::graph::{Shot, node_of};
use crate::view::{Camera, Look, MapCamera, Quality, Renderer, Scenery, Subject};
use crate::{Grid, Result, World, gpu};

/// What the wipe shows on its left.
#[derive(Clone, Copy, PartialEq)]
pub enum Compare {
    Off,
    /// The input of the node that is shown.
    Input,
    /// The picture that was in view when the user chose this.
    Snapshot,
}

/// Everything that decides a picture's pixels, apart from the terrain itself.
type Drawn = (Look, [u32; 2], Option<f32>);

pub struct Viewport {
    graphics: Graphics,
    renderer: Renderer,
    texture: Option<TextureId>,
    drawn: Option<Drawn>,
    /// The quality that the user has chosen. The renderer takes it at the next frame.
    quality: Quality,
    scenery: Option<Scenery>,
    before: Option<Scenery>,
    /// The windows of finer levels that were last asked for.
    windows: Vec<Grid>,
    pub is_coarse: bool,
    is_draft: bool,
    histogram: Vec<f32>,
    look: Look,
    /// The view that is saved in the graph, until the user resets the camera.
    shot: Shot,
    /// Whether the cameras frame the terrain automatically. They do until the user moves them.
    framing: bool,
    /// The panel size that the cameras were last framed for.
    framed: Option<egui::Vec2>,
    pub compare: Compare,
    /// The fraction of the width that is left of the wipe.
    wipe: f32,
    /// Whether a drag draws the line of a cross-section.
    pub cutting: bool,
    section: Option<[Vec2; 2]>,
    /// The preview's greatest resolution.
    resolution: u32,
    /// The centre, in metres, of a region that is shown at the build's resolution.
    region: Option<[f64; 2]>,
    /// Whether the next click on the terrain chooses that region.
    choosing_region: bool,
    area: Rect,
    gesture: tools::Gesture,
    flight: planet::Flight,
    pixels_per_point: f32,
    /// Whether the letter keys are moving the camera.
    is_flying: bool,
    pub is_walking: bool,
    before_walk: Camera,
    pub is_software: bool,
}

impl Viewport {
    pub fn new(graphics: Graphics, shot: &Shot) -> Result<Self> {
        let is_software = gpu::is_software(&graphics.device.adapter_info());
        let quality = Quality::suiting(&graphics.device.adapter_info());
        let mut viewport = Self {
            shot: Shot::default(),
            renderer: Renderer::new(&graphics.device, &graphics.queue, quality)?,
            quality,
            graphics,
            texture: None,
            drawn: None,
            scenery: None,
            windows: Vec::new(),
            before: None,
            is_coarse: false,
            is_draft: false,
            histogram: Vec::new(),
            look: Look::default(),
            framing: true,
            framed: None,
            compare: Compare::Off,
            wipe: 0.5,
            cutting: false,
            section: None,
            resolution: if is_software { 257 } else { 1025 },
            region: None,
            choosing_region: false,
            area: Rect::NOTHING,
            gesture: tools::Gesture::None,
            flight: planet::Flight::default(),
            pixels_per_point: 1.0,
            is_flying: false,
            is_walking: false,
            before_walk: Camera::default(),
            is_software,
        };
        viewport.clear(shot);
        Ok(viewport)
    }

    /// What the preview should compute.
    pub fn wanted(&self, world: &World) -> Wanted {
        let view = planet::of(world).and_then(|planet| self.viewpoint(&planet, self.pixels(1.0)));
        Wanted {
            with_before: self.compare == Compare::Input,
            cells: self.cells(world),
            quality: self.quality,
            windows: self.windows.clone(),
            region: self.region(world).filter(|_| !world.is_planet()),
            flight: view.map(|view| preview::Flight { view, water: self.look.water }),
        }
    }

    fn cells(&self, world: &World) -> u32 {
        world.resolution.clamp(2, self.previewed(world, self.resolution)) - 1
    }

    /// Takes in what the worker has added to the picture, and once the worker is idle, chooses the finer windows. A
    /// software adapter would take minutes for those, so low quality has them only for a walk.
    fn surround(&mut self, model: &mut Model, world: &World) {
        let (cells, height, lines) = (self.cells(world), self.pixels(1.0)[1], tools::outlined(model));
        let Some(scenery) = &mut self.scenery else { return };
        scenery.has_water = self.look.water;
        let is_whole = scenery.subject.region.is_none();
        let mut has_changed = scenery.set_lines(lines.filter(|_| is_whole));
        if let Some((dressing, details)) = model.results.surroundings.take() {
            has_changed |= scenery.set_dressing(dressing) | scenery.set_details(details);
        }
        if has_changed {
            self.renderer.stir();
            self.drawn = None;
        }
        if world.resolution != scenery.subject.world.resolution
            || world.size != scenery.subject.world.size
            || self.look.flat
        {
            self.windows.clear();
        } else if !model.results.is_busy {
            self.windows = scenery.windows(&self.look.camera, height, self.quality, cells);
            self.windows.retain(|_| self.is_walking || self.quality > Quality::Low);
        }
        self.windows.retain(|window| window.cells > cells);
    }

    /// Starts a new renderer if the user has chosen another quality. Dropping one that is compiling would stall the window.
    fn follow_quality(&mut self) -> Result<()> {
        if self.quality != self.renderer.quality() && !self.is_compiling() {
            self.renderer = Renderer::new(&self.graphics.device, &self.graphics.queue, self.quality)?;
            [&mut self.scenery, &mut self.before]
                .into_iter()
                .flatten()
                .for_each(|scenery| *scenery = scenery.unbaked());
            self.flight.forget_renderer();
            self.drawn = None;
        }
        Ok(())
    }

    pub fn is_compiling(&self) -> bool {
        self.renderer.is_compiling()
    }

    /// A software adapter would take minutes to erode all six faces of a planet as finely.
    fn previewed(&self, world: &World, resolution: u32) -> u32 {
        if world.is_planet() && self.is_software { resolution / 4 + 1 } else { resolution }
    }

    pub fn subject(&self) -> Option<Arc<Subject>> {
        self.scenery.as_ref().map(|scenery| scenery.subject.clone())
    }

    /// The current output, camera and sun, in the form that the graph saves.
    pub fn shot(&self, shown: Option<&str>) -> Shot {
        let (Look { camera, sun, haze, .. }, span_m) = (self.look, self.subject().map(|subject| subject.span_m()));
        let rounded = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
        self.flight.stored_in(Shot {
            node: shown.map(str::to_owned),
            camera: Some([camera.bearing, camera.pitch.clamp(0.0, 90.0)].map(rounded)),
            target: span_m.map(|span_m| {
                let centre = self.subject().and_then(|subject| subject.region).unwrap_or_default();
                [0, 1].map(|axis| rounded((camera.target[axis] * span_m + centre[axis] as f32).clamp(-9e8, 9e8)))
            }),
            distance: span_m.map(|span_m| rounded((camera.distance * span_m).clamp(0.01, 9e9))),
            sun: Some([sun.bearing, sun.elevation.clamp(0.0, 90.0)].map(rounded)),
            haze: Some(rounded(haze.clamp(0.0, 1.0))),
            ..Shot::default()
        })
    }

    /// Drops the last document's terrain, and switches to the next document's saved view.
    pub fn clear(&mut self, shot: &Shot) {
        (self.scenery, self.section, self.cutting, self.windows) = (None, None, false, Vec::new());
        (self.region, self.choosing_region) = (None, false);
        self.flight.clear();
        self.set_compare(Compare::Off);
        self.reset_camera();
        self.look.light(shot);
        self.shot = shot.clone();
    }

    pub fn set_picture(&mut self, picture: Picture) {
        if self.subject().is_some_and(|last| last.region != picture.subject.region) {
            (self.section, self.before) = (None, None);
            self.reset_camera();
        }
        self.histogram = charts::histogram(&picture.subject);
        (self.scenery, self.is_coarse, self.drawn) = (Some(Scenery::new(picture.subject)), picture.is_coarse, None);
        self.renderer.forget();
        self.is_draft = picture.is_draft;
        if self.compare == Compare::Input {
            self.before = picture.before.map(Scenery::new);
        }
    }

    pub fn set_compare(&mut self, compare: Compare) {
        self.before = self.scenery.as_ref().filter(|_| compare == Compare::Snapshot).map(Scenery::unbaked);
        (self.compare, self.drawn) = (compare, None);
    }

    /// Shows `scenery` on the left of the wipe.
    pub fn compare_with(&mut self, scenery: Scenery) {
        (self.before, self.compare, self.drawn) = (Some(scenery), Compare::Snapshot, None);
    }

    pub fn toggle_map(&mut self) {
        if self.is_walking {
            self.toggle_walk(None);
        }
        self.look.flat ^= true;
        self.look.contours = self.look.flat;
    }

    pub fn reset_camera(&mut self) {
        (self.look.camera, self.framing, self.framed) = (Default::default(), true, None);
        (self.shot, self.is_walking, self.look.figure) = (Shot::default(), false, None);
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, is_paused: bool) {
        let bar = egui::Frame::NONE.fill(super::theme::PANEL).inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("view tools").frame(bar).show(ui, |ui| self.toolbar(ui, model));
        if model.moment().is_some() {
            egui::Panel::bottom("transport").frame(bar).show(ui, |ui| super::transport::bar(ui, model));
        }
        let (area, response) =
            ui.allocate_exact_size(ui.available_size().max(egui::Vec2::splat(1.0)), Sense::click_and_drag());
        let response = super::theme::named(response, "Land view");
        (self.area, self.pixels_per_point) = (area, ui.pixels_per_point());
        if corners::show(ui, area, model) {
            return;
        }
        let (graph, painter) = (model.graph(), ui.painter_at(area));
        let fault_in_view = model.shown().and_then(|shown| model.results.health.cause(&graph, node_of(shown)));
        let idle = match model.shown() {
            None => "Add a node, such as noise, to see land here.",
            Some(_) if is_paused => "Resume the preview to see land here.",
            Some(_) => "Working…",
        };
        let idle = fault_in_view.as_ref().map_or(idle.to_owned(), faults::describe_with_place);
        let paint = |texture| {
            let tint = if fault_in_view.is_some() { Color32::from_gray(90) } else { Color32::WHITE };
            painter.image(texture, area, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), tint);
        };
        if let Err(error) = self.follow_quality() {
            return overlays::message(&painter, &faults::describe_error(&error));
        }
        if self.is_compiling() {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(30));
            return overlays::message(&painter, "Compiling shaders…");
        }
        if graph.world().is_planet() {
            let scene = model.results.planet.clone().filter(|_| model.shown().is_some());
            (self.scenery, self.windows) = (None, Vec::new());
            planet::of(graph.world()).inspect(|planet| self.steer(&response, planet, scene.as_deref()));
            return match scene.map_or(Ok(None), |scene| self.draw_planet(ui, &scene)).map(|drawn| drawn.map(paint)) {
                Ok(Some(())) if fault_in_view.is_none() => self.planet_overlays(ui),
                Ok(_) => overlays::message(&painter, &idle),
                Err(error) => overlays::message(&painter, &faults::describe_error(&error)),
            };
        }
        model.results.planet = None;
        self.flight.clear();
        let Some(subject) = self.subject().filter(|_| model.shown().is_some()) else {
            return overlays::message(&painter, &idle);
        };
        self.frame(&subject, model);
        // The tools measure from the centre of the whole world.
        let has_tools = subject.region.is_none() && !self.choosing_region && !self.is_walking;
        let draws = has_tools && self.draws(ui.ctx(), model);
        self.surround(model, graph.world());
        if self.is_walking {
            self.walk(&response);
        } else {
            self.navigate(&response, &subject, draws);
        }
        self.before.iter().for_each(|before| self.look.camera.keep_above(before));
        match self.draw(ui, model.results.is_busy && self.windows.is_empty()) {
            Ok(texture) => paint(texture),
            Err(error) => return overlays::message(&painter, &faults::describe_error(&error)),
        }
        if has_tools {
            self.tools(ui, &response, &subject, model);
        } else if self.choosing_region {
            self.choose_region(&painter, &response, &subject, graph.world());
        }
        match fault_in_view {
            Some(fault) => overlays::message(&painter, &faults::describe_with_place(&fault)),
            None => self.overlays(ui, &response, &subject, &model.results, draws),
        }
    }

    /// Frames the terrain when it is new or has left the picture. Framing after every change would hide the change.
    fn frame(&mut self, subject: &Subject, model: &Model) {
        let [low, high] = subject.bounds();
        let lost = !(low.z - 0.15..=high.z + 0.15).contains(&self.look.camera.target.z) && !model.document.in_gesture();
        let is_due = self.framing && (lost || self.framed != Some(self.area.size()));
        if let Some(scenery) = self.scenery.as_ref().filter(|_| is_due) {
            if self.framed.is_some() {
                // The user may have turned the camera since.
                self.shot.camera = None;
            }
            self.look.aim(&self.shot, scenery, self.area.aspect_ratio());
            self.look.map = MapCamera::framing(subject, self.area.aspect_ratio());
            self.look.map.height *= 1.06;
            self.framed = Some(self.area.size()).filter(|_| !self.is_coarse);
        }
    }

    /// While the worker `is_making_picture`, no frames are spent on improving the one that it will replace.
    fn draw(&mut self, ui: &Ui, is_making_picture: bool) -> Result<TextureId> {
        // A slow adapter keeps up with a moving camera only at a smaller size.
        let is_moving =
            self.is_flying || ui.input(|input| input.pointer.is_decidedly_dragging() || input.is_scrolling());
        let scale = match self.quality {
            Quality::Low if is_moving || self.is_coarse => 0.5,
            Quality::Medium if is_moving || self.is_walking => self.medium_scale(),
            _ => 1.0,
        };
        let sharp = (self.look, self.pixels(1.0), self.before.as_ref().map(|_| self.wipe));
        let wanted = (sharp.0, self.pixels(scale), sharp.2);
        let is_drawn = self.drawn == Some(wanted) || self.drawn == Some(sharp);
        if let Some(texture) = self.texture.filter(|_| is_drawn && (is_making_picture || self.renderer.is_settled())) {
            return Ok(texture);
        }
        if self.drawn != Some(wanted) {
            self.renderer.stir();
        }
        let scenery = self.scenery.as_mut().ok_or_else(|| crate::Fault::new("there is nothing to show"))?;
        let picture = self.renderer.draw_flat(scenery, self.before.as_mut().zip(wanted.2), &self.look, wanted.1)?;
        self.drawn = Some(wanted);
        if !self.renderer.is_settled() {
            ui.ctx().request_repaint();
        } else if scale < 1.0 {
            ui.ctx().request_repaint_after_secs(0.25);
        }
        Ok(self.present(&picture))
    }

    /// The scale at which the picture has a million pixels at most.
    fn medium_scale(&self) -> f32 {
        (1e3 / self.area.area().sqrt() / self.pixels_per_point).min(1.0)
    }

    fn pixels(&self, scale: f32) -> [u32; 2] {
        [self.area.width(), self.area.height()]
            .map(|side| ((side * self.pixels_per_point * scale).round() as u32).max(1))
    }

    /// Hands a picture to egui.
    fn present(&mut self, picture: &wgpu::TextureView) -> TextureId {
        let (device, mut egui_renderer) = (&self.graphics.device, self.graphics.renderer.write());
        let linear = wgpu::FilterMode::Linear;
        let texture =
            *self.texture.get_or_insert_with(|| egui_renderer.register_native_texture(device, picture, linear));
        egui_renderer.update_egui_texture_from_wgpu_texture(device, picture, linear, texture);
        texture
    }

    /// Converts a screen position to the cameras' picture coordinates.
    fn in_picture(&self, at: Pos2) -> Vec2 {
        let offset = (at - self.area.center()) / self.area.height();
        Vec2::new(offset.x, -offset.y)
    }

    /// The place on the land that is drawn at `at`.
    fn place_at(&self, subject: &Subject, at: Pos2) -> Option<Vec2> {
        let (point, Look { camera, map, water, .. }) = (self.in_picture(at), self.look);
        if self.look.flat {
            Some(map.centre + point * map.height).filter(|place| subject.covers(*place))
        } else {
            subject.hit(camera.eye(), camera.ray(point), water)
        }
    }

    /// Where a place on the land is drawn.
    fn on_screen(&self, subject: &Subject, place: Vec2) -> Option<Pos2> {
        let Look { camera, map, water, .. } = self.look;
        let height = subject.height(place).max(subject.sea().filter(|_| water).unwrap_or(f32::MIN));
        let point =
            if self.look.flat { (place - map.centre) / map.height } else { camera.project(place.extend(height))? };
        Some(self.area.center() + egui::vec2(point.x, -point.y) * self.area.height())
    }
}
