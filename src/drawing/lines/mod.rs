//! The lines of a sketch, and how corrections change them.

mod read;

use glam::Vec2;

use super::geometry::{self, Rect, Side};
use super::picture::SIDE;
use super::{Correction, Meaning, Role, contours};

/// In sheet units: a correction applies to the nearest line within this distance.
const REACH: f32 = 0.015 * SIDE as f32;

/// A line of a sketch, in sheet units from the top left corner.
#[derive(Clone)]
pub struct Line {
    /// A line with no role is ignored, until a correction gives it one.
    pub role: Option<Role>,
    pub points: Vec<Vec2>,
    /// The uphill side of a contour or the land side of a coast, where that is known.
    pub high_side: Option<Side>,
}

impl Line {
    pub fn new(role: Option<Role>, points: Vec<Vec2>) -> Self {
        Self { role, points, high_side: None }
    }

    /// Which side of the line `direction` points to, at the segment nearest to `near`.
    fn side_towards(&self, near: Vec2, direction: impl Fn(Vec2) -> Vec2) -> Side {
        let (piece, _) = geometry::nearest(&self.points, near);
        let (from, to) = (self.points[piece], self.points[piece + 1]);
        Side::of((to - from).perp_dot(direction(from.midpoint(to))))
    }
}

#[derive(Clone)]
pub struct Lines {
    pub all: Vec<Line>,
    /// The part of the sheet that is inside any frame.
    pub area: Rect,
    pub sheet: Rect,
}

impl Lines {
    fn nearest(&self, point: Vec2, reach: f32, is_eligible: impl Fn(&Line) -> bool) -> Option<usize> {
        let eligible = self.all.iter().enumerate().filter(|(_, line)| is_eligible(line));
        let distances = eligible.map(|(index, line)| (index, geometry::nearest(&line.points, point).1));
        distances.filter(|(_, far)| *far < reach).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// Applies the corrections that set a line's role. One is skipped if the old or the new role `is_settled`.
    pub fn correct_roles(&mut self, corrections: &[Correction], is_settled: impl Fn(Option<Role>) -> bool) {
        for correction in corrections {
            if let Meaning::Line(role) = correction.meaning
                && let Some(index) = self.nearest(correction.from, REACH, |_| true)
                && !is_settled(role)
                && !is_settled(self.all[index].role)
            {
                self.all[index].role = role;
            }
        }
    }

    /// Sets the land side of the nearest coast. Land and sea alternate across coasts, so the last correction decides
    /// them all.
    pub fn correct_land(&mut self, corrections: &[Correction]) {
        let last = corrections.iter().rfind(|correction| matches!(correction.meaning, Meaning::Land | Meaning::Sea));
        if let Some(&Correction { meaning, from, .. }) = last
            && let Some(index) = self.nearest(from, f32::MAX, |line| line.role == Some(Role::Coast))
        {
            let side = self.all[index].side_towards(from, |coast| from - coast);
            self.all[index].high_side = Some(if meaning == Meaning::Land { side } else { side.opposite() });
        }
    }

    /// Finds the uphill side of each contour, and then applies the corrections to the lines that they cross.
    pub fn order_contours(&mut self, corrections: &[Correction]) {
        let is_contour = |line: &Line| line.role == Some(Role::Outline);
        let mut outlines: Vec<_> = self.all.iter_mut().filter(|line| is_contour(line)).collect();
        let points: Vec<_> = outlines.iter().map(|line| &line.points[..]).collect();
        let sides = contours::high_sides(&points, &contours::neighbours(&points), self.area, |_| None);
        outlines.iter_mut().zip(sides).for_each(|(line, side)| line.high_side = Some(side));

        for &Correction { from, to, .. } in corrections.iter().filter(|one| one.meaning == Meaning::Uphill) {
            let mut crossed_any = false;
            for line in self.all.iter_mut().filter(|line| is_contour(line)) {
                if let Some((start, end)) =
                    geometry::pieces(&line.points).find(|piece| geometry::cross(*piece, (from, to)))
                {
                    (line.high_side, crossed_any) = (Some(Side::of((end - start).perp_dot(to - from))), true);
                }
            }
            // A change to another setting may have moved the traced line slightly, so fall back to the nearest contour.
            if !crossed_any && let Some(index) = self.nearest(from, REACH, is_contour) {
                self.all[index].high_side = Some(self.all[index].side_towards(from, |_| to - from));
            }
        }
    }
}
