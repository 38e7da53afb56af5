//! Directs each river towards its outlet, and gives it heights that fall all the way there.

use glam::Vec2;

use super::coasts::Coasts;
use super::{Setting, Shaped, typed};
use crate::drawing::geometry::{self, Rect, ends, nearest};
use crate::drawing::{Curve, Role};

/// If there is a coast, the map's edge counts as this much farther from a river, as a fraction of the world's longer
/// side. A lake always counts as twice that much farther. Rivers then prefer the sea.
const SEA_PREFERENCE: f32 = 0.02;
/// A river is extended to an outlet that is within this fraction of the world's longer side.
const EXTENSION: f32 = 0.12;
/// The mean slope of a river that has no height of its own.
const USUAL_SLOPE: f32 = 0.035;
/// Such a river rises high enough that the ground from its source up to any summit is no steeper than this.
const HEADWALL_SLOPE: f32 = 0.8;

#[derive(Clone, Copy, Default)]
struct Outlet {
    far: f32,
    place: Vec2,
    height: f32,
}

/// The shore and the level of each lake that has a level.
fn lakes(shaped: &[Shaped]) -> Vec<(Vec<Vec2>, f32)> {
    let lakes = shaped.iter().filter(|one| one.role == Role::Lake);
    let shore = |line: &[Vec2]| geometry::simplified(line, Rect::around(line.iter().copied()).size().length() / 2000.0);
    lakes.filter_map(|lake| Some((shore(&lake.line), lake.height?))).collect()
}

/// An outlet is the sea, a lake, the map's edge, or a river that already has an outlet.
pub fn shape(shaped: &mut [Shaped], curves: &[Curve], coasts: &Coasts, setting: &Setting) {
    let mut waiting: Vec<_> = (0..shaped.len()).filter(|index| shaped[*index].role == Role::River).collect();
    let (lakes, preference) = (lakes(shaped), SEA_PREFERENCE * setting.span());
    let nearest_outlet = |point: Vec2| {
        let far = setting.margin(point).max(0.0);
        let edge = Outlet {
            far: far + if coasts.is_empty() { 0.0 } else { preference },
            place: point + setting.world().outward_normal(point) * far,
            height: setting.low,
        };
        let sea = coasts.nearest_water(point).map(|(far, place, height)| Outlet { far, place, height });
        let lakes = lakes.iter().map(|(shore, level)| {
            let (piece, far) = nearest(shore, point);
            let (far, place) = if geometry::contains(shore, point) { (0.0, point) } else { (far, shore[piece]) };
            Outlet { far: far + 2.0 * preference, place, height: *level }
        });
        sea.into_iter().chain(lakes).fold(edge, |best, other| if other.far < best.far { other } else { best })
    };
    let summits = shaped.iter().filter(|one| one.role == Role::Summit);
    let summits: Vec<_> =
        summits.map(|one| (one.line[0], one.height.unwrap_or(setting.low + setting.relief))).collect();
    let flank = |point: Vec2| {
        summits.iter().map(|(top, height)| height - HEADWALL_SLOPE * top.distance(point)).fold(f32::MIN, f32::max)
    };
    let outlets_of = |one: &Shaped| (one.role == Role::River).then(|| ends(&one.line).map(nearest_outlet));
    let mut outlets: Vec<_> = shaped.iter().map(|one| outlets_of(one).unwrap_or_default()).collect();
    while !waiting.is_empty() {
        let gap = |index: usize| outlets[index][0].far.min(outlets[index][1].far);
        let next = (0..waiting.len()).min_by(|a, b| gap(waiting[*a]).total_cmp(&gap(waiting[*b]))).unwrap_or(0);
        let index = waiting.remove(next);
        descend(&mut shaped[index], &curves[index], outlets[index], &lakes, &flank, setting);
        let (river, bounds) = (&shaped[index], Rect::around(shaped[index].line.iter().copied()));
        for &other in &waiting {
            for (outlet, end) in outlets[other].iter_mut().zip(ends(&shaped[other].line)) {
                if -bounds.margin(end) > outlet.far {
                    continue;
                }
                let (piece, far) = nearest(&river.line, end);
                if far < outlet.far {
                    *outlet = Outlet { far, place: river.line[piece + 1], height: river.heights[piece + 1] };
                }
            }
        }
    }
}

/// The heights that the river must have: those typed at its points, and the levels of the lakes that it crosses.
fn fixed_heights(river: &Shaped, curve: &Curve, lakes: &[(Vec<Vec2>, f32)]) -> Vec<Option<f32>> {
    let in_lake = |point: &Vec2| lakes.iter().find(|(shore, _)| geometry::contains(shore, *point)).map(|lake| lake.1);
    let own = river.nearest_to(typed(curve, |knot| knot.height));
    river.line.iter().zip(own).map(|(point, own)| in_lake(point).or(own)).collect()
}

/// `outlets` are those nearest to the river's two ends. `flank` is the least height of a source at a place.
fn descend(
    river: &mut Shaped,
    curve: &Curve,
    outlets: [Outlet; 2],
    lakes: &[(Vec<Vec2>, f32)],
    flank: &dyn Fn(Vec2) -> f32,
    setting: &Setting,
) {
    let fixed: Vec<_> = fixed_heights(river, curve, lakes).into_iter().flatten().collect();
    let is_reversed = match (fixed.first(), fixed.last()) {
        (Some(first), Some(last)) if first != last => first < last,
        _ => outlets[0].far < outlets[1].far,
    };
    if is_reversed {
        river.line.reverse();
    }
    let outlet = outlets[usize::from(!is_reversed)];
    if outlet.far < EXTENSION * setting.span() {
        river.line.push(outlet.place);
    }
    let (mut fixed, along) = (fixed_heights(river, curve, lakes), geometry::distances(&river.line));
    let last = fixed.len() - 1;
    let lowest = fixed.iter().flatten().copied().fold(outlet.height, f32::min);
    fixed[last].get_or_insert(lowest);
    let (first, below) = (0..=last).find_map(|index| Some((index, fixed[index]?))).unwrap_or((last, lowest));
    let (run, headroom) = (along[first].max(1e-9) * setting.steepness(), (setting.bounds[1] - below).max(0.0));
    let source = river.height.unwrap_or((below + (USUAL_SLOPE * run).min(0.25 * headroom)).max(flank(river.line[0])));
    let source = *fixed[0].get_or_insert(source.max(below + (1e-3 * run).min(0.25 * headroom)));
    river.heights = vec![source];
    let known: Vec<_> = fixed.iter().enumerate().filter_map(|(index, height)| Some((index, (*height)?))).collect();
    for reach in known.windows(2) {
        let ((start, upper), (end, lower)) = (reach[0], reach[1]);
        // Steep near the source and gentle near the mouth, as real rivers are, but nowhere level.
        let left = (start + 1..=end).map(|at| 1.0 - (along[at] - along[start]) / (along[end] - along[start]).max(1e-9));
        river.heights.extend(left.map(|left| lower + (upper - lower) * left * (0.35 + 0.65 * left)));
    }
    (river.height, river.closed) = (Some(source), false);
}
