//! Moving the cameras: orbit, pan, zoom and flight.

use egui::{Key, PointerButton, Response};
use glam::{Vec2, Vec3};

use super::Viewport;
use crate::view::{Camera, Subject};

const DEGREES_A_POINT: f32 = 0.3;
pub const DEGREES_IN_FLIGHT: f32 = 0.18;
/// The camera's least and greatest distance, in multiples of the world's longer side.
const DISTANCES: [f32; 2] = [0.0004, 12.0];

impl Viewport {
    pub(super) fn navigate(&mut self, response: &Response, subject: &Subject, draws: bool) {
        let context = &response.ctx;
        let shift = context.input(|input| input.modifiers.shift);
        let drag = Vec2::new(response.drag_delta().x, -response.drag_delta().y);
        let primary = response.dragged_by(PointerButton::Primary) && !self.cutting && !draws;
        if self.cutting && response.dragged_by(PointerButton::Primary) {
            self.cut(response, subject);
        }
        self.is_flying = !self.look.flat && is_flying(response);
        let pans = response.dragged_by(PointerButton::Middle) || (primary && (shift || self.look.flat));
        let factor = zoom(response);
        let pointed = response
            .hover_pos()
            .filter(|_| factor != 1.0 || (response.double_clicked() && !draws))
            .and_then(|at| self.place_at(subject, at));
        self.framing &= !(pans || self.is_flying || factor != 1.0 || pointed.is_some());

        let (camera, map, pan) = (&mut self.look.camera, &mut self.look.map, drag / self.area.height());
        let scaled = |distance: f32| (distance * factor).clamp(DISTANCES[0], DISTANCES[1]) / distance;
        if self.look.flat {
            map.centre -=
                if pans || response.dragged_by(PointerButton::Secondary) { pan * map.height } else { Vec2::ZERO };
            // The place under the pointer stays under it.
            let (factor, fixed) = (scaled(map.height), pointed.unwrap_or(map.centre));
            (map.centre, map.height) = (fixed + (map.centre - fixed) * factor, map.height * factor);
            return;
        }
        let pointed = pointed.map(|place| place.extend(subject.height(place)));
        if self.is_flying {
            fly(context, camera, drag, subject);
        } else if pans {
            let [_, right, up] = camera.axes();
            camera.target -= (right * pan.x + up * pan.y) * camera.distance / Camera::focal_length();
        } else if primary {
            camera.bearing = (camera.bearing + drag.x * DEGREES_A_POINT).rem_euclid(360.0);
            camera.pitch = (camera.pitch - drag.y * DEGREES_A_POINT).clamp(camera.pitch.min(1.0), 90.0);
        } else if let Some(point) = pointed.filter(|_| response.double_clicked()) {
            (camera.distance, camera.target) = (camera.eye().distance(point).max(DISTANCES[0]), point);
        } else if factor != 1.0 {
            let (factor, fixed) = (scaled(camera.distance), pointed.unwrap_or(camera.target));
            (camera.target, camera.distance) = (fixed + (camera.target - fixed) * factor, camera.distance * factor);
        }
        let Some(scenery) = &self.scenery else { return };
        // A tool's stroke may be what raises the land, and would then move the camera under the pointer.
        if !self.is_flying && (pans || primary || factor != 1.0) {
            camera.rise_to_see(scenery);
        }
        camera.keep_above(scenery);
    }

    fn cut(&mut self, response: &Response, subject: &Subject) {
        let place = |at: Option<egui::Pos2>| self.place_at(subject, at?);
        let end = place(response.interact_pointer_pos());
        let start = if response.drag_started() {
            place(response.ctx.input(|input| input.pointer.press_origin()))
        } else {
            self.section.map(|[start, _]| start)
        };
        // If the pointer leaves the terrain, the line ends at its last point on the terrain.
        self.section = start.or(end).map(|start| [start, end.or(self.section.map(|[_, end]| end)).unwrap_or(start)]);
    }
}

pub fn is_flying(response: &Response) -> bool {
    response.is_pointer_button_down_on() && response.ctx.input(|input| input.pointer.secondary_down())
}

/// The factor by which the wheel or a pinch scales distances in this frame.
pub fn zoom(response: &Response) -> f32 {
    let factor = response.ctx.input(|input| (-input.smooth_scroll_delta.y / 400.0).exp() / input.zoom_delta());
    if response.hovered() { factor } else { 1.0 }
}

/// This frame's movement to the right, forward and up, in multiples of the altitude.
pub fn flight_keys(context: &egui::Context) -> Vec3 {
    let step = context.input(|input| {
        let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
        let heading = Vec3::new(axis(Key::D, Key::A), axis(Key::W, Key::S), axis(Key::E, Key::Q));
        heading * input.stable_dt.min(0.1) * if input.modifiers.shift { 4.0 } else { 1.2 }
    });
    if step != Vec3::ZERO {
        context.request_repaint();
    }
    step
}

/// Turns the camera about its eye, and moves it with the keys at a speed proportional to its height.
fn fly(context: &egui::Context, camera: &mut Camera, drag: Vec2, subject: &Subject) {
    let mut eye = camera.eye();
    camera.bearing = (camera.bearing + drag.x * DEGREES_IN_FLIGHT).rem_euclid(360.0);
    camera.pitch = (camera.pitch - drag.y * DEGREES_IN_FLIGHT).clamp(-80.0, 90.0);
    let [forward, right, _] = camera.axes();
    let altitude = (eye.z - subject.height(eye.truncate())).abs().clamp(0.001, 1.0);
    let step = glam::Mat3::from_cols(right, forward, Vec3::Z) * flight_keys(context) * altitude;
    if step != Vec3::ZERO {
        eye = (eye + step).clamp_length_max(DISTANCES[1] + subject.floor().abs());
        camera.distance = camera.distance.min(3.0 * altitude);
    }
    camera.target = eye + forward * camera.distance;
}
