//! A planet's surface at one moment, for any camera.

use std::sync::Arc;

use glam::DVec3;

use super::key::Key;
use super::land::Land;
use super::patch::Patch;
use super::viewpoint::Culler;
use crate::Viewpoint;

pub struct Scene {
    pub land: Arc<Land>,
    /// The patches cover the planet with no overlap. The list is empty until the roots are shown.
    pub patches: Vec<Patch>,
    /// A lower bound on the surface's height.
    pub lowest: f64,
}

impl Scene {
    /// The patches that `view` may see, nearest first and grouped by tile.
    pub fn in_sight(&self, view: &Viewpoint) -> Vec<&Patch> {
        let culler = Culler::new(view, &self.land.planet, self.lowest);
        let mut seen: Vec<_> = self.patches.iter().filter(|patch| culler.is_visible(patch.bounds(), 1.0)).collect();
        seen.sort_by_cached_key(|patch| (patch.tile.quarters[0].centre.distance(view.eye).to_bits(), patch.tile.id));
        seen
    }

    /// The height of the ground as it is drawn.
    pub fn height(&self, direction: DVec3) -> Option<f64> {
        let squares: Vec<_> = (0..=self.land.last_depth() + 1).map(|depth| Key::under(direction, depth)).collect();
        self.patches.iter().find_map(|patch| {
            let (square, shares) = squares[usize::from(patch.square.depth)];
            (square == patch.square).then(|| patch.height(direction, shares))
        })
    }
}
