//! A subject with all that the view adds to it: finer windows around the camera, trees, rocks and lines.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use wgpu::TextureView;

use super::level::Level;
use super::shadows::Cascade;
use super::square::Square;
use super::{Props, marks};
use crate::gpu::Bindings;
use crate::shapes::Shapes;
use crate::view::renderer::Kit;
use crate::view::{Camera, Quality, Subject, Sun};
use crate::{Grid, Result};

/// A window fades into the level before over this fraction of its side. That ends as far again from its edge, so that
/// it does not show which of the two a patch there is drawn from.
pub const FADE: f32 = 0.05;
/// A level is followed by a finer one once its cells are this many pixels wide.
const WIDEST_CELL_PIXELS: f32 = 2.5;
/// A window moves in steps of this fraction of its side.
const WINDOW_STEPS: u32 = 8;

/// What stands or lies on the land.
#[derive(Default)]
pub struct Dressing {
    pub props: Vec<Props>,
    /// The shapes that ride with the land. Only its roads are drawn.
    pub built: Option<Arc<Shapes>>,
}

pub struct Scenery {
    pub subject: Arc<Subject>,
    /// Whether the camera stays above water. Otherwise it may go down to the bed.
    pub has_water: bool,
    /// Windows of finer levels, from coarse to fine.
    details: Vec<Arc<Subject>>,
    pub(super) dressing: Arc<Dressing>,
    /// Shapes to draw as thin lines.
    lines: Option<Arc<Shapes>>,
    // The rest is made when it is first drawn.
    pub(super) levels: Vec<Level>,
    pub(super) indices: Option<wgpu::Buffer>,
    /// For each of the dressing's props.
    pub(super) points: Vec<TextureView>,
    pub(super) cascades: Vec<Cascade>,
    marks: Option<Bindings>,
}

impl Subject {
    /// The samples of a window that owe nothing to the level before: the first, and the last. At the world's edge a
    /// window does not fade.
    pub(super) fn unfaded(&self) -> [Vec2; 2] {
        let (grid, end) = (self.grid(), UVec2::from(self.world.whole(self.grid().cells).last()));
        let last = (UVec2::from(grid.size) - 1).as_vec2();
        let rim = Vec2::splat(2.0 * FADE * last.max_element());
        [
            Vec2::select(UVec2::from(grid.origin).cmpeq(UVec2::ZERO), Vec2::splat(-1e9), rim),
            Vec2::select(UVec2::from(grid.last()).cmpge(end), Vec2::splat(1e9), last - rim),
        ]
    }

    /// The same as `own_share` in `bake.wgsl`.
    fn own_share(&self, place: Vec2) -> f32 {
        let ([first, last], sample) = (self.unfaded(), self.sample(place));
        let side = UVec2::from(self.grid().size).max_element() as f32 - 1.0;
        1.0 - ((first - sample).max(sample - last).max_element() / (FADE * side)).clamp(0.0, 1.0)
    }

    /// The corners of its grid, east and south of the world's corner.
    fn corners(&self) -> [Vec2; 2] {
        [self.grid().origin, self.grid().last()].map(|sample| UVec2::from(sample).as_vec2() / self.cells())
    }
}

impl Scenery {
    pub fn new(subject: Arc<Subject>) -> Self {
        let (details, dressing, lines, levels, indices, points, cascades, marks) = Default::default();
        Self { subject, has_water: true, details, dressing, lines, levels, indices, points, cascades, marks }
    }

    /// The same scenery, for another renderer.
    #[cfg(feature = "editor")]
    pub fn unbaked(&self) -> Self {
        let (details, dressing, lines) = (self.details.clone(), self.dressing.clone(), self.lines.clone());
        Self { details, dressing, lines, ..Self::new(self.subject.clone()) }
    }

    /// Returns whether that changed the picture, as the next two do.
    pub fn set_details(&mut self, details: Vec<Arc<Subject>>) -> bool {
        let earlier = std::mem::replace(&mut self.details, details);
        !earlier.iter().map(Arc::as_ptr).eq(self.details.iter().map(Arc::as_ptr))
    }

    pub fn set_dressing(&mut self, dressing: Arc<Dressing>) -> bool {
        let is_bare = |dressing: &Dressing| dressing.props.is_empty() && dressing.built.is_none();
        let is_same = Arc::ptr_eq(&self.dressing, &dressing) || (is_bare(&self.dressing) && is_bare(&dressing));
        if !is_same {
            (self.dressing, self.points, self.cascades, self.marks) = (dressing, Vec::new(), Vec::new(), None);
        }
        !is_same
    }

    pub fn set_lines(&mut self, lines: Option<Arc<Shapes>>) -> bool {
        let is_new = self.lines.as_ref().map(Arc::as_ptr) != lines.as_ref().map(Arc::as_ptr);
        self.marks.take_if(|_| is_new);
        self.lines = lines;
        is_new
    }

    /// The finest subject that has all its own detail at a place.
    pub fn finest_at(&self, place: Vec2) -> &Subject {
        self.details.iter().rfind(|detail| detail.own_share(place) == 1.0).unwrap_or(&self.subject)
    }

    /// The height of the ground as it is drawn, or of any water on it other than the sea.
    pub fn height(&self, place: Vec2) -> f32 {
        let solid = self.details.iter().rposition(|detail| detail.own_share(place) == 1.0);
        let (first, finer) =
            solid.map_or((&self.subject, &self.details[..]), |at| (&self.details[at], &self.details[at + 1..]));
        let blend = |height: f32, detail: &Arc<Subject>| match detail.own_share(place) {
            0.0 => height,
            share => height + share * (detail.drawn_height(place, self.has_water) - height),
        };
        finer.iter().fold(first.drawn_height(place, self.has_water), blend)
    }

    /// The windows that `camera` needs of the levels after `cells`, up to the build's own, from coarse to fine.
    pub fn windows(&self, camera: &Camera, picture_height: u32, quality: Quality, cells: u32) -> Vec<Grid> {
        let (subject, eye, side) = (&self.subject, camera.eye(), quality.settings().window_cells);
        let ([low, high], built) = (subject.bounds(), subject.world.resolution.saturating_sub(1));
        // The nearest ground in the picture is at its lower edge. The whole world's heights decide, or a window that
        // arrived could make itself unwanted.
        let altitude = (eye.z - subject.height(eye.truncate())).max(0.0);
        let ahead = (altitude / (camera.pitch + 15.0).clamp(10.0, 89.0).to_radians().tan()).min(camera.distance);
        let heading = Vec2::from_angle(camera.bearing.to_radians());
        let focus = (eye.truncate() + ahead * Vec2::new(heading.y, heading.x)).max(low.truncate()).min(high.truncate());
        let distance = eye.distance(focus.extend(subject.height(focus)));
        let is_coarse =
            |cells: u32| Camera::focal_length() * picture_height as f32 > WIDEST_CELL_PIXELS * distance * cells as f32;
        let finer =
            |cells: &u32| (*cells < built && is_coarse(*cells)).then(|| (cells + 1).next_power_of_two().min(built));
        let window = |cells: u32| {
            let (whole, step) = (subject.world.whole(cells), side / WINDOW_STEPS);
            let size = whole.size.map(|samples| samples.min(side + 1));
            let first = ((subject.place_from_corner(focus) * cells as f32 - side as f32 / 2.0) / step as f32)
                .round()
                .as_uvec2()
                * step;
            whole.window([0, 1].map(|axis| first[axis].min(whole.size[axis] - size[axis])), size)
        };
        std::iter::successors(Some(cells), finer).skip(1).map(window).collect()
    }

    /// The finest level that has all of a square.
    pub(super) fn level_with(&self, square: Square) -> usize {
        let (first, last) = (square.corner(), square.corner() + square.side());
        let world_end = Vec2::from(self.subject.world.size.map(|side| side as f32)) / self.subject.span_m();
        let has_it = |level: &Level| {
            let [low, high] = level.subject.corners();
            low.cmple(first).all() && (high + 1e-6).cmpge(last.min(world_end)).all()
        };
        self.levels.iter().rposition(has_it).unwrap_or(0)
    }

    /// Whether a level after `level` has a part of a square.
    pub(super) fn has_finer(&self, square: Square, level: usize) -> bool {
        self.levels[level + 1..].iter().any(|finer| {
            let [low, high] = finer.subject.corners();
            low.cmplt(square.corner() + square.side()).all() && high.cmpgt(square.corner()).all()
        })
    }

    /// The bytes of GPU memory that it has taken, besides the engine's fields.
    pub fn bytes(&self) -> u64 {
        let texels = |view: &TextureView| u64::from(view.texture().width()) * u64::from(view.texture().height());
        let shadows = self.cascades.iter().map(|cascade| 4 * texels(&cascade.map));
        self.levels
            .iter()
            .map(Level::bytes)
            .chain(self.points.iter().map(|points| 16 * texels(points)))
            .chain(shadows)
            .sum()
    }

    /// Records the baking of whatever is new, and of shadows if there is a `sun`.
    pub(super) fn bake(
        &mut self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        bindings: &Bindings,
        sun: Option<Sun>,
    ) -> Result<()> {
        let (mut earlier, mut pass) =
            (std::mem::take(&mut self.levels), encoder.begin_compute_pass(&Default::default()));
        for subject in [&self.subject].into_iter().chain(&self.details) {
            let kept =
                earlier.iter().position(|level| Arc::ptr_eq(&level.subject, subject)).map(|at| earlier.swap_remove(at));
            if kept.is_none() {
                // The props stand on other ground now.
                self.cascades.iter_mut().for_each(Cascade::expire);
            }
            let mut level =
                kept.map_or_else(|| Level::new(kit, &mut pass, bindings, subject.clone(), &self.levels), Ok)?;
            sun.inspect(|sun| level.light(kit, &mut pass, bindings, *sun, &self.levels));
            self.levels.push(level);
        }
        if self.points.is_empty() {
            self.points = self.dressing.props.iter().map(|props| props.upload(kit)).collect();
        }
        Ok(())
    }

    pub(super) fn marks(&mut self, kit: &Kit) -> Bindings {
        let [built, lines] = [&self.dressing.built, &self.lines].map(Option::as_deref);
        self.marks.get_or_insert_with(|| marks::upload(kit, &self.subject, built, lines)).clone()
    }
}
