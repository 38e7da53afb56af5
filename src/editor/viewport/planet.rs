//! The view of a planet: a camera that flies from orbit to the ground.

use std::sync::Arc;

use egui::{Align2, PointerButton, Response, Sense, TextureId, Ui, vec2};
use glam::{DVec2, DVec3};

use super::overlays::{MARGIN, tag};
use super::{Viewport, navigate, walk};
use crate::editor::{kinds, theme};
use crate::graph::Shot;
use crate::planet::{Globe, Pose, Scene};
use crate::view::{EYE_HEIGHT_M, FIGURE_OFFSET_M, Quality, figure_is_in_view};
use crate::world::sphere::{self, Ellipsoid};
use crate::{Node, Result, Sky, Viewpoint, World};

/// The camera's least height above the ground and the sea, and its greatest in planet radii.
const MIN_ALTITUDE_M: f64 = 1.0;
const MAX_RADII: f64 = 20.0;

#[derive(Default)]
pub struct Flight {
    pose: Option<Pose>,
    /// Above the ground or the sea.
    altitude: f64,
    /// The position of a figure's feet, during a walk.
    figure: Option<DVec3>,
    globe: Globe,
    drawn: Option<(Arc<Scene>, Viewpoint, Sky)>,
}

/// The world's planet, unless its radius or flattening is out of range, as they may be during typing.
pub fn of(world: &World) -> Option<Ellipsoid> {
    world
        .planet()
        .filter(|planet| sphere::RADII_M.contains(&planet.radius) && sphere::FLATTENINGS.contains(&planet.flattening))
}

impl Flight {
    /// Frees the last document's tiles.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn forget_renderer(&mut self) {
        (self.globe, self.drawn) = (Globe::default(), None);
    }

    /// A walk starts with a level gaze, and ends some way above the ground.
    pub fn toggle_walk(&mut self, is_walking: bool) {
        let Some(pose) = &mut self.pose else { return };
        (pose.pitch, pose.height, self.figure) = (if is_walking { 0.0 } else { 15.0 }, pose.height + 100.0, None);
    }

    /// `shot` with the camera's position and angles filled in.
    pub fn stored_in(&self, shot: Shot) -> Shot {
        let Some(pose) = self.pose else { return shot };
        let rounded = |value: f64, digits: i32| (value * 10f64.powi(digits)).round() / 10f64.powi(digits);
        Shot {
            camera: Some([pose.bearing, pose.pitch.clamp(0.0, 90.0)].map(|angle| rounded(angle, 2))),
            latitude: Some(rounded(pose.latitude, 7)),
            longitude: Some(rounded(pose.longitude, 7)),
            altitude: Some(rounded(self.altitude, 2)),
            target: None,
            distance: None,
            ..shot
        }
    }
}

impl Pose {
    /// The pose moved `metres` east and north, still looking the same way. Across a pole, that changes the bearing.
    fn travelled(self, planet: &Ellipsoid, metres: DVec2) -> Self {
        if metres == DVec2::ZERO {
            return self;
        }
        let [latitude, longitude] = planet.degrees(planet.beside(self.latitude, self.longitude, metres));
        let ahead = Ellipsoid::axes_at(latitude, longitude).transpose() * self.towards(self.bearing, 0.0);
        Self { latitude, longitude, bearing: ahead.x.atan2(ahead.y).to_degrees().rem_euclid(360.0), ..self }
    }
}

impl Viewport {
    pub(super) fn viewpoint(&self, planet: &Ellipsoid, size: [u32; 2]) -> Option<Viewpoint> {
        Some(self.flight.pose?.viewpoint(planet, size))
    }

    /// An export of the ground below the camera, about as wide as the camera is high.
    pub fn region_export(&self) -> Option<Node> {
        let (place, (scene, ..)) = (self.flight.stored_in(Shot::default()), self.flight.drawn.as_ref()?);
        let widest = scene.land.planet.face_m() / 2.0;
        let size = f64::from(crate::view::round_step((2.0 * self.flight.altitude).max(1000.0).min(widest) as f32));
        Some(
            Node::new(kinds::EXPORT_REGION)
                .param("latitude", place.latitude?)
                .param("longitude", place.longitude?)
                .param("size", (size, size)),
        )
    }

    /// Moves the camera at a speed proportional to its altitude. Until the user moves it, it shows the graph's saved
    /// view.
    pub(super) fn steer(&mut self, response: &Response, planet: &Ellipsoid, scene: Option<&Scene>) {
        let surface = |latitude, longitude| {
            scene
                .and_then(|scene| Some(scene.land.surface(scene.height(planet.direction(latitude, longitude))?)))
                .unwrap_or(0.0)
        };
        if self.is_walking
            && self.flight.pose.is_some()
            && self.keep_walking(response, scene.is_some_and(|scene| scene.land.sea.is_some()))
        {
            return self.walk_on(response, planet, &surface);
        }
        self.flight.figure = None;
        let kept = self.flight.pose.filter(|_| !self.framing);
        let Some(mut pose) =
            kept.or_else(|| Pose::of(&self.shot, planet, |latitude, longitude| Ok(surface(latitude, longitude))).ok())
        else {
            return;
        };
        let (context, before) = (&response.ctx, pose);
        let altitude = (pose.height - surface(pose.latitude, pose.longitude)).max(MIN_ALTITUDE_M);
        let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into());
        self.is_flying = navigate::is_flying(response);
        // The movement to the right, ahead and up, in multiples of the altitude.
        let mut step = DVec3::ZERO;
        if self.is_flying {
            pose.bearing = (pose.bearing + drag.x * f64::from(navigate::DEGREES_IN_FLIGHT)).rem_euclid(360.0);
            pose.pitch = (pose.pitch + drag.y * f64::from(navigate::DEGREES_IN_FLIGHT)).clamp(-80.0, 90.0);
            let (keys, (down, level)) = (navigate::flight_keys(context).as_dvec3(), pose.pitch.to_radians().sin_cos());
            step = DVec3::new(keys.x, keys.y * level, keys.z - keys.y * down);
        } else if response.dragged_by(PointerButton::Primary) || response.dragged_by(PointerButton::Middle) {
            let slant = 1.0 / pose.pitch.to_radians().sin().max(0.25);
            step = (drag * DVec2::new(-slant, slant * slant) / f64::from(self.area.height())).extend(0.0);
        }
        let zoomed =
            (altitude * f64::from(navigate::zoom(response)).powi(2)).clamp(MIN_ALTITUDE_M, MAX_RADII * planet.radius);
        if navigate::zoom(response) != 1.0 {
            // On the way down, the horizon comes into view.
            pose.pitch = (pose.pitch + Pose::usual_pitch(planet, zoomed) - Pose::usual_pitch(planet, altitude))
                .clamp(-80.0, 90.0);
            pose.height += zoomed - altitude;
        }
        pose = pose.travelled(
            planet,
            DVec2::from_angle(-pose.bearing.to_radians()).rotate(step.truncate()) * altitude.min(2.0 * planet.radius),
        );
        let ground = surface(pose.latitude, pose.longitude);
        self.framing &= pose == before && step == DVec3::ZERO;
        if !self.framing {
            pose.height =
                (pose.height + step.z * altitude).min(ground + MAX_RADII * planet.radius).max(ground + MIN_ALTITUDE_M);
        }
        (self.flight.pose, self.flight.altitude) = (Some(pose), pose.height - ground);
    }

    fn walk_on(&mut self, response: &Response, planet: &Ellipsoid, surface: &dyn Fn(f64, f64) -> f64) {
        let Some(mut pose) = self.flight.pose else { return };
        let [mut bearing, mut pitch] = [pose.bearing, pose.pitch].map(|angle| angle as f32);
        let step = walk::steer(response, [&mut bearing, &mut pitch]).as_dvec2();
        (pose.bearing, pose.pitch) = (bearing.into(), pitch.into());
        pose = pose.travelled(planet, DVec2::from_angle((90.0 - pose.bearing).to_radians()).rotate(step));
        pose.height = surface(pose.latitude, pose.longitude) + f64::from(EYE_HEIGHT_M);
        let eye = planet.position(planet.direction(pose.latitude, pose.longitude), pose.height);
        let offset = |figure: &DVec3| {
            DVec2::from([0.0, 90.0].map(|turn| pose.towards(pose.bearing - turn, 0.0).dot(*figure - eye)))
        };
        let stays = self.flight.figure.filter(|figure| figure_is_in_view(offset(figure).as_vec2()));
        let [latitude, longitude] = stays.map_or_else(
            || pose.beside(planet, FIGURE_OFFSET_M.as_dvec2()),
            |figure| planet.degrees(planet.below(figure).0),
        );
        let figure = planet.position(planet.direction(latitude, longitude), surface(latitude, longitude));
        // Rounding must not move a figure that stays, or the picture would never settle.
        self.flight.figure = stays.filter(|old| old.distance(figure) < 1e-3).or(Some(figure));
        (self.flight.pose, self.flight.altitude) = (Some(pose), EYE_HEIGHT_M.into());
    }

    pub(super) fn draw_planet(&mut self, ui: &Ui, scene: &Arc<Scene>) -> Result<Option<TextureId>> {
        let Some(pose) = self.flight.pose else { return Ok(None) };
        let size = self.pixels(match self.quality {
            Quality::Low => 0.5,
            Quality::Medium => self.medium_scale(),
            _ => 1.0,
        });
        let (view, mut sky) = (pose.viewpoint(&scene.land.planet, size), Sky::of(&self.look, &pose));
        sky.figure = self.flight.figure;
        let same_scene = self.flight.drawn.as_ref().filter(|drawn| Arc::ptr_eq(&drawn.0, scene));
        if same_scene.is_none() {
            self.renderer.stir();
        } else if self.renderer.is_settled() && same_scene.is_some_and(|drawn| (drawn.1, drawn.2) == (view, sky)) {
            return Ok(self.texture);
        }
        let picture = self.flight.globe.draw(&mut self.renderer, scene, &view, &sky)?;
        (self.flight.drawn, self.drawn) = (Some((scene.clone(), view, sky)), None);
        if !self.renderer.is_settled() {
            ui.ctx().request_repaint();
        }
        Ok(Some(self.present(&picture)))
    }

    pub(super) fn planet_overlays(&mut self, ui: &Ui) {
        let Some(Pose { latitude, longitude, height, .. }) = self.flight.pose else { return };
        let (painter, inside, altitude) = (ui.painter_at(self.area), self.area.shrink(MARGIN), self.flight.altitude);
        let angle =
            |degrees: f64, names: [char; 2]| format!("{:.5}° {}", degrees.abs(), names[usize::from(degrees < 0.0)]);
        let above = if altitude < 1e4 { format!("{altitude:.1} m") } else { format!("{:.0} km", altitude / 1e3) };
        let text = format!(
            "{}    {}    altitude {above}    ground {:.1} m",
            angle(latitude, ['N', 'S']),
            angle(longitude, ['E', 'W']),
            height - altitude
        );
        let area = tag(&painter, inside.left_bottom(), Align2::LEFT_BOTTOM, &text, 12.0);
        theme::named(ui.interact(area, ui.id().with("readout"), Sense::hover()), &text);
        if self.framing || self.is_walking {
            let hint = if self.is_walking {
                walk::HINT
            } else {
                "Drag to travel, scroll to descend, right button and WASD to fly"
            };
            tag(&painter, inside.left_top(), Align2::LEFT_TOP, hint, 12.0);
        }
        self.sun_dial(ui, inside.right_top() + vec2(-28.0, 28.0));
    }
}
