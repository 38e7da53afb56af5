//! Finds the frame that is drawn round a map.

use glam::Vec2;

use super::geometry::Rect;
use super::mask::Mask;

/// As fractions of the sheet: how far a frame may be from the edge, and how far a hand-drawn line may wander.
const MAX_DEPTH: f32 = 0.16;
const WANDER: f32 = 0.004;
const PROBES: usize = 100;

/// The distance from one edge of the sheet to the innermost straight line along that edge. `place` maps a fraction of
/// the way along the edge and a depth in pixels to a pixel.
fn depth([drawn, widened]: [&Mask; 2], wander: usize, deepest: usize, place: impl Fn(f32, f32) -> Vec2) -> Option<f32> {
    let coverage = |ink: &Mask, depth: usize, tilt: f32| {
        let shares = (0..PROBES).map(|probe| probe as f32 / (PROBES - 1) as f32 - 0.5);
        let is_inked = |share: &f32| ink.under(place(0.5 + 0.7 * share, depth as f32 + 1.4 * tilt * share));
        shares.filter(is_inked).count() as f32 / PROBES as f32
    };
    let tilts = || [0, 1, -1, 2, -2, 3, -3, 4, -4].into_iter().map(|step| (step * wander as i32) as f32);
    let is_line = |depth: usize, tilt: f32| {
        coverage(widened, depth, tilt) > 0.92 && coverage(widened, depth + 3 * wander, tilt) < 0.6
        // Among dense lines, only a line drawn with a ruler counts as a frame.
        || coverage(drawn, depth, tilt) > 0.85 && coverage(drawn, depth + wander, tilt) < 0.5
    };
    let (depth, tilt) =
        (0..deepest).rev().find_map(|depth| Some((depth, tilts().find(|tilt| is_line(depth, *tilt))?)))?;
    Some((depth + wander) as f32 + tilt.abs())
}

/// The part of a picture inside its frame, if straight lines run along at least three of its edges.
pub fn inside(drawn: &Mask) -> Option<Rect> {
    let size = drawn.size();
    let wander = (WANDER * size.max_element()).ceil() as usize;
    let (ink, deepest) = (drawn.grown(wander), (MAX_DEPTH * size).as_uvec2());
    let depths = [
        depth([drawn, &ink], wander, deepest.x as usize, |along, depth| Vec2::new(depth, along * size.y)),
        depth([drawn, &ink], wander, deepest.y as usize, |along, depth| Vec2::new(along * size.x, depth)),
        depth([drawn, &ink], wander, deepest.x as usize, |along, depth| Vec2::new(size.x - depth, along * size.y)),
        depth([drawn, &ink], wander, deepest.y as usize, |along, depth| Vec2::new(along * size.x, size.y - depth)),
    ];
    let [left, top, right, bottom] = depths.map(Option::unwrap_or_default);
    let inside = Rect { min: Vec2::new(left, top), max: size - Vec2::new(right, bottom) };
    (depths.iter().flatten().count() >= 3 && inside.size().cmpgt(size / 2.0).all()).then_some(inside)
}

/// The ink within `area`.
pub fn cropped(drawn: &Mask, area: Rect) -> Mask {
    drawn.like(|at| drawn.values[at] && area.margin(drawn.centre(at)) > 0.0)
}
