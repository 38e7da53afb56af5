//! Walking on the ground, at the height of a person's eyes.

use egui::{Key, Response};
use glam::Vec2;

use super::{Viewport, navigate};
use crate::value::Cover;
use crate::view::{Quality, Scenery};

/// Metres a second, for each unit of [`navigate::flight_keys`].
const SPEED: f32 = 4.0;
/// With Shift held, it is this many times more again.
const SPRINT: f32 = 3.0;
/// A walk that starts at no chosen place starts on the nearest dry ground that is less steep than this.
const GENTLE_DEGREES: f32 = 12.0;
/// Water stops moving this long after the pointer has, so that an idle window draws no frames.
const AWAKE_SECONDS: f32 = 10.0;
pub const HINT: &str = "W, A, S, D to walk, Shift to run, drag to look, Esc to stop";

/// Turns a bearing and a pitch by this frame's drag. Returns the metres to walk ahead and to the left.
pub fn steer(response: &Response, [bearing, pitch]: [&mut f32; 2]) -> Vec2 {
    let turn = response.drag_delta() * navigate::DEGREES_IN_FLIGHT;
    (*bearing, *pitch) = ((*bearing + turn.x).rem_euclid(360.0), (*pitch + turn.y).clamp(-80.0, 89.0));
    if !has_keys(response) {
        return Vec2::ZERO;
    }
    let keys = navigate::flight_keys(&response.ctx) * SPEED;
    Vec2::new(keys.y, -keys.x) * if response.ctx.input(|input| input.modifiers.shift) { SPRINT } else { 1.0 }
}

/// Searches outwards in a spiral.
fn gentle_place_near(scenery: &Scenery, centre: Vec2) -> Vec2 {
    let mut spiral = (0..2000).map(|step| centre + Vec2::from_angle(2.4 * step as f32) * 0.01 * (step as f32).sqrt());
    spiral
        .find(|place| scenery.is_dry(*place) && scenery.subject.slope_degrees(*place) < GENTLE_DEGREES)
        .unwrap_or(centre)
}

fn is_stepping(input: &egui::InputState) -> bool {
    !input.modifiers.command
        && [Key::W, Key::A, Key::S, Key::D].into_iter().any(|key| input.key_down(key) || input.key_pressed(key))
}

/// Letters move the walker while the pointer is over the view, and are shortcuts otherwise.
fn has_keys(response: &Response) -> bool {
    let is_pointed = response.contains_pointer() || response.is_pointer_button_down_on();
    is_pointed && !response.ctx.text_edit_focused() && response.ctx.input(|input| !input.modifiers.command)
}

impl Viewport {
    /// Starts to walk at the place under the pointer, or else near the camera's target. Or stops.
    pub fn toggle_walk(&mut self, pointer: Option<egui::Pos2>) {
        (self.is_walking, self.framing, self.cutting) = (!self.is_walking, false, false);
        let pointed = self
            .subject()
            .zip(pointer.filter(|at| self.area.contains(*at)))
            .and_then(|(subject, at)| self.place_at(&subject, at));
        let centre = if self.look.flat { self.look.map.centre } else { self.look.camera.target.truncate() };
        (self.look.flat, self.look.contours, self.look.figure) = (false, self.look.contours && !self.look.flat, None);
        self.flight.toggle_walk(self.is_walking);
        let Some(scenery) = &self.scenery else { return };
        if self.is_walking {
            self.before_walk = self.look.camera;
            self.look.camera.pitch = 0.0;
            self.look.walk(pointed.unwrap_or_else(|| gentle_place_near(scenery, centre)), scenery);
        } else {
            self.look.camera = self.before_walk;
        }
    }

    /// Whether letters are moving the camera, and so are not shortcuts.
    pub fn has_letters(&self, context: &egui::Context) -> bool {
        let is_pointed = context.pointer_hover_pos().is_some_and(|at| self.area.contains(at));
        self.is_flying || (self.is_walking && is_pointed && context.input(is_stepping))
    }

    /// Moves the water, and stops the walk if the user asks. Returns whether the walk goes on.
    pub(super) fn keep_walking(&mut self, response: &Response, has_water: bool) -> bool {
        self.is_flying = has_keys(response) && response.ctx.input(is_stepping);
        let is_awake =
            self.is_flying || response.ctx.input(|input| input.pointer.time_since_last_movement() < AWAKE_SECONDS);
        if has_keys(response) && response.ctx.input(|input| input.key_pressed(Key::Escape)) {
            self.toggle_walk(None);
        } else if has_water && self.look.water && self.quality > Quality::Low && is_awake && response.contains_pointer()
        {
            self.look.seconds = response.ctx.input(|input| input.time % 3600.0) as f32;
            response.ctx.request_repaint();
        }
        self.is_walking
    }

    /// Moves the walker on a flat world.
    pub(super) fn walk(&mut self, response: &Response) {
        let Some(subject) = self.subject() else { return };
        if !self.keep_walking(
            response,
            subject.sea().is_some() || subject.maps.has_water() || matches!(subject.cover, Some((Cover::Water, _))),
        ) {
            return;
        }
        let clicked =
            response.hover_pos().filter(|_| response.double_clicked()).and_then(|at| self.place_at(&subject, at));
        let (place, camera) = (self.look.camera.eye().truncate(), &mut self.look.camera);
        let before = *camera;
        let step = steer(response, [&mut camera.bearing, &mut camera.pitch]);
        let step = Vec2::from_angle((90.0 - camera.bearing).to_radians()).rotate(step) / subject.span_m();
        let Some(scenery) = &self.scenery else { return };
        self.look.walk(clicked.unwrap_or(place + step), scenery);
        // Rounding would otherwise move a walker who stands still, and the picture would never settle.
        let camera = &mut self.look.camera;
        let has_turned = (camera.bearing, camera.pitch) != (before.bearing, before.pitch);
        let is_level = (camera.target.z - before.target.z).abs() * subject.span_m() < 0.01;
        if step == Vec2::ZERO && clicked.is_none() && !has_turned && is_level {
            *camera = before;
        }
    }
}
