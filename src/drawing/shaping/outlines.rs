//! Gives contour lines their heights, and rounds off the summits and hollows inside the innermost lines.

use glam::Vec2;

use super::{SUMMIT_RISE, Setting, Shaped};
use crate::drawing::bins::{Bins, Segment};
use crate::drawing::contours::{self, Neighbour};
use crate::drawing::geometry::{self, Side};
use crate::drawing::{Curve, Role};

/// Up to this many levels, the roughness is full. With more levels it is reduced, so that bumps stay smaller than a
/// step.
const ROUGH_LEVELS: f32 = 3.0;

/// A line leaves the world if it ends this near the edge, as a fraction of the world's longer side.
const AT_EDGE: f32 = 0.005;

/// What the outlines mean for the rest of the land.
pub struct Contours {
    /// Whether the outlines cover the whole world, so that no ground outside the lowest ones sinks to the lowland.
    pub cover_all: bool,
    /// The factor on the roughness between outlines.
    pub roughness: f32,
    /// How far the lowland may rise above `low` and still stay below the outlines.
    pub lowland_limit: f32,
}

/// The uphill side of a line, if both it and a neighbour have heights and those differ.
fn side_from_heights(own: Option<f32>, neighbours: &[Neighbour], heights: &[Option<f32>]) -> Option<Side> {
    let vote = |other: &Neighbour| {
        let rise = heights[other.line]? - own?;
        (rise != 0.0).then(|| rise.signum() * other.sides[0].sign() * other.length)
    };
    neighbours.iter().filter_map(vote).reduce(|sum, vote| sum + vote).map(Side::of)
}

/// Lines along the edge of the world, at heights that continue the slope from the nearest two contours. Without them,
/// the land would level out beyond the last contour that shows.
fn edges(lines: &[&[Vec2]], sides: &[Side], levels: &[i32], heights: &[f32], setting: &Setting) -> Vec<Shaped> {
    let bins = Bins::of_lines(lines);
    let continued = |point: Vec2| {
        let (far, Segment { line, ends: (from, to) }) = bins.nearest(point, |_| true)?;
        let is_above = Side::of((to - from).perp_dot(point - from)) == sides[line];
        let level_before = (is_above || levels[line] > 1).then_some(levels[line] + if is_above { -1 } else { 1 })?;
        let (gap, before) = bins.nearest(from.midpoint(to), |other| levels[other] == level_before)?;
        let steps = SUMMIT_RISE * (far / gap.max(1e-9) / SUMMIT_RISE).tanh();
        Some((point, heights[line] + steps * (heights[line] - heights[before.line])))
    };
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
        .map(|corner| Vec2::from(corner) * setting.half);
    let points =
        geometry::pieces(&corners).flat_map(|(from, to)| geometry::resampled(&[from, to], setting.span() / 250.0));
    let found: Vec<_> = points.map(continued).collect();
    let edge = |run: &[Option<(Vec2, f32)>]| {
        let (line, heights) = run.iter().flatten().copied().unzip();
        Shaped { heights, ..Shaped::open(Role::Outline, line) }
    };
    found.split(Option::is_none).filter(|run| run.len() > 1).map(edge).collect()
}

/// Shapes the outlines. Also returns the [`edges`], if the curves are a crop of a contour map.
pub fn shape(shaped: &mut [Shaped], curves: &[Curve], setting: &Setting) -> (Contours, Vec<Shaped>) {
    let (world, is_alone) = (setting.world(), curves.iter().all(|curve| curve.role == Role::Outline));
    let (mut all, curves): (Vec<_>, Vec<_>) =
        shaped.iter_mut().zip(curves).filter(|(one, _)| one.role == Role::Outline).unzip();
    for (one, curve) in all.iter_mut().zip(&curves) {
        if curve.closed || (curve.high_side.is_none() && !geometry::runs_off(&one.line, world)) {
            one.close_straight();
        }
    }
    // An open line that names its uphill side and ends within the map is a piece of a contour, and encloses nothing.
    let is_piece = |(one, curve): (&&mut Shaped, &&Curve)| {
        let ends_inside = geometry::ends(&one.line).iter().any(|end| world.margin(*end) > AT_EDGE * setting.span());
        curve.high_side.is_some() && ends_inside && !geometry::is_ring(&one.line)
    };
    let pieces: Vec<_> = all.iter().zip(&curves).map(is_piece).collect();
    let given: Vec<_> = all.iter().map(|one| one.height).collect();
    let lines: Vec<_> = all.iter().map(|one| &one.line[..]).collect();
    let neighbours = contours::neighbours(&lines);
    let known = |index: usize| {
        let is_open = !geometry::is_ring(lines[index]);
        curves[index]
            .high_side
            .or_else(|| side_from_heights(given[index].filter(|_| is_open), &neighbours[index], &given))
    };
    let sides = contours::high_sides(&lines, &neighbours, world, known);
    let levels = contours::levels(&neighbours, &sides);

    let top_level = levels.iter().copied().max().unwrap_or(1) as f32;
    let step = setting.relief / (top_level + SUMMIT_RISE);
    let heights: Vec<_> =
        given.iter().zip(&levels).map(|(given, level)| given.unwrap_or(setting.low + step * *level as f32)).collect();
    let mean_step = (heights.iter().copied().fold(setting.low, f32::max) - setting.low) / top_level;
    let lowest_count = levels.iter().filter(|level| **level == 1).count();

    // For each line that must be closed, the side that it encloses. If no line lies on that side, also the gap to the
    // previous line and the rise from it.
    let plan = |index: usize| {
        let (line, high, is_lowest) = (lines[index], sides[index], levels[index] == 1);
        let is_last = |side: Side| neighbours[index].iter().all(|other| other.sides[0] != side);
        let inside = match geometry::is_ring(line) {
            true => Side::of(geometry::area(line)),
            false if is_last(high.opposite()) && !(is_lowest && lowest_count == 1) => high.opposite(),
            false => high,
        };
        let before = neighbours[index].iter().filter(|other| levels[other.line] != levels[index]);
        let before = before.max_by(|a, b| a.length.total_cmp(&b.length)).map(|other| other.line);
        let rise = match before {
            Some(other) => heights[index] - heights[other],
            None if inside != high => -mean_step,
            None if is_lowest => heights[index] - setting.low,
            None => mean_step,
        };
        let gap = || before.map(|other| geometry::nearest(lines[other], setting.most_central(line)).1);
        (!pieces[index] && (is_lowest || is_last(inside))).then(|| (inside, is_last(inside).then(|| (gap(), rise))))
    };
    let plans: Vec<_> = (0..lines.len()).map(plan).collect();
    let is_crop = is_alone && lines.iter().any(|line| !geometry::is_ring(line));
    let edges = if is_crop { edges(&lines, &sides, &levels, &heights, setting) } else { Vec::new() };

    for (index, (one, plan)) in all.iter_mut().zip(plans).enumerate() {
        (one.height, one.closed) = (Some(heights[index]), false);
        // The shader treats the left of an open line as uphill.
        let Some((inside, last)) = plan else {
            if sides[index] == Side::Right {
                one.line.reverse();
            }
            continue;
        };
        let length = geometry::length(&one.line);
        one.enclose(inside, world);
        one.is_hollow = inside != sides[index];
        if let Some((gap, rise)) = last {
            let area =
                if curves[index].closed { geometry::area(&one.line) } else { geometry::area_within(&one.line, world) };
            let radius = (2.0 * area / length.max(1e-9)).max(1e-3 * setting.span());
            // The summit's dome starts at about the slope that led up to its outline, and stays below the next
            // contour's height.
            one.dome = (7.0 * radius / gap.unwrap_or(radius).max(1e-9)).min(7.5) / (radius * radius);
            one.summit = heights[index] + SUMMIT_RISE * rise;
        }
    }
    let feet: Vec<_> =
        all.iter().zip(&levels).filter(|(one, level)| one.closed && !one.is_hollow && **level == 1).collect();
    let is_enclosed = |point: Vec2| feet.iter().any(|(foot, _)| geometry::contains(&foot.line, point));
    let cover_all = (feet.is_empty() && !all.is_empty())
        || all.iter().zip(&pieces).any(|(one, is_piece)| *is_piece && !is_enclosed(one.middle()));
    let lowest = heights.iter().copied().reduce(f32::min).filter(|_| is_alone);
    let contours = Contours {
        cover_all,
        roughness: (ROUGH_LEVELS / top_level).min(1.0),
        lowland_limit: lowest.map_or(setting.relief, |lowest| ((1.0 - SUMMIT_RISE) * (lowest - setting.low)).max(0.0)),
    };
    (contours, edges)
}
