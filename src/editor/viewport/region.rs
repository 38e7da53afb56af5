//! Choosing a part of a large world, to see it at the build's resolution.

use glam::Vec2;

use super::Viewport;
use crate::editor::theme;
use crate::view::Subject;
use crate::{Grid, World};

impl Viewport {
    /// A window of the build's grid around the chosen place, with as many samples as the preview has.
    pub fn region(&self, world: &World) -> Option<Grid> {
        let [east, north] = self.region.filter(|_| world.has_grid() && world.resolution > self.resolution)?;
        let (whole, cell_m) = (world.grid(world.resolution), world.cell_m(world.resolution - 1));
        let size = whole.size.map(|side| side.min(self.resolution));
        let first =
            |axis: usize| ([east, -north][axis] + world.size[axis] / 2.0) / cell_m - f64::from(size[axis] - 1) / 2.0;
        Some(whole.window([0, 1].map(|axis| (first(axis).round() as u32).min(whole.size[axis] - size[axis])), size))
    }

    /// Outlines the region under the pointer, and chooses it on a click.
    pub(super) fn choose_region(
        &mut self,
        painter: &egui::Painter,
        response: &egui::Response,
        subject: &Subject,
        world: &World,
    ) {
        let Some(place) = response.hover_pos().and_then(|at| self.place_at(subject, at)) else { return };
        let half = (self.resolution - 1) as f32 / (world.resolution.max(2) - 1) as f32 / 2.0;
        let [low, high] = subject.bounds().map(|corner| corner.truncate());
        let centre = place.max(low + half).min(high - half);
        let on_rim = |step: u32| {
            let way = Vec2::from_angle(step as f32 / 64.0 * std::f32::consts::TAU);
            self.on_screen(subject, (centre + way / way.abs().max_element() * half).clamp(low, high))
        };
        painter.line((0..=64).filter_map(on_rim).collect(), (2.0, theme::ACCENT));
        if response.clicked() {
            (self.region, self.choosing_region) = (Some((place * subject.span_m()).as_dvec2().into()), false);
        }
    }
}
