//! Polyline geometry. A closed polyline, or *ring*, repeats its first point at the end.

use std::f32::consts::TAU;

use glam::Vec2;

/// A side of a line, looking along it with y up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const NAMES: &[(&str, Self)] = &[("left", Self::Left), ("right", Self::Right)];

    /// Left for a positive cross product or area.
    pub fn of(sign: f32) -> Self {
        if sign >= 0.0 { Self::Left } else { Self::Right }
    }

    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn opposite(self) -> Self {
        Self::of(-self.sign())
    }
}

/// An axis-aligned rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    /// The bounding box of some points.
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        points.fold(Self { min: first, max: first }, |all, at| Self { min: all.min.min(at), max: all.max.max(at) })
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The signed distance from `point` to the nearest side: positive inside, negative outside.
    pub fn margin(self, point: Vec2) -> f32 {
        (point - self.min).min(self.max - point).min_element()
    }

    /// The outward normal of the side nearest to `point`.
    pub fn outward_normal(self, point: Vec2) -> Vec2 {
        let (room, sign) = ((point - self.min).min(self.max - point), (point - self.centre()).signum());
        if room.x < room.y { Vec2::X * sign } else { Vec2::Y * sign }
    }
}

pub fn ends(line: &[Vec2]) -> [Vec2; 2] {
    [line[0], line[line.len() - 1]]
}

pub fn is_ring(line: &[Vec2]) -> bool {
    line.first() == line.last()
}

/// The line's segments, as pairs of points.
pub fn pieces(line: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + Clone {
    line.windows(2).map(|ends| (ends[0], ends[1]))
}

pub fn length(line: &[Vec2]) -> f32 {
    pieces(line).map(|(from, to)| from.distance(to)).sum()
}

/// The distance along the line to each of its points.
pub fn distances(line: &[Vec2]) -> Vec<f32> {
    let running = pieces(line).scan(0.0, |total, (from, to)| {
        *total += from.distance(to);
        Some(*total)
    });
    std::iter::once(0.0).chain(running).collect()
}

/// The fraction along a segment, from 0 to 1, of its point nearest to `point`.
pub fn share_along((from, to): (Vec2, Vec2), point: Vec2) -> f32 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0)
}

pub fn distance_to_segment((from, to): (Vec2, Vec2), point: Vec2) -> f32 {
    point.distance(from + (to - from) * share_along((from, to), point))
}

/// Fills the gaps in `values` by interpolating over the distances `along`. Past the first and last value, that value
/// continues. Returns `None` if there are only gaps.
pub fn filled_in(values: &[Option<f32>], along: &[f32]) -> Option<Vec<f32>> {
    let known: Vec<_> = values.iter().zip(along).filter_map(|(value, at)| Some((*at, (*value)?))).collect();
    let last = known.len().checked_sub(1)?;
    let value = |at: &f32| {
        let next = known.partition_point(|(known_at, _)| known_at < at);
        let ((start, from), (end, to)) = (known[next.saturating_sub(1)], known[next.min(last)]);
        if end > start { to + (from - to) * (end - at) / (end - start) } else { to }
    };
    Some(along.iter().map(value).collect())
}

/// The index of the segment nearest to `point`, and the distance to it.
pub fn nearest(line: &[Vec2], point: Vec2) -> (usize, f32) {
    let found =
        pieces(line).map(|piece| distance_to_segment(piece, point)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    found.unwrap_or((0, line.first().map_or(f32::MAX, |only| only.distance(point))))
}

/// The signed area of a ring: positive if it runs anticlockwise, with y up.
pub fn area(outline: &[Vec2]) -> f32 {
    pieces(outline).map(|(from, to)| from.perp_dot(to)).sum::<f32>() / 2.0
}

pub fn contains(outline: &[Vec2], point: Vec2) -> bool {
    let crosses = |(from, to): &(Vec2, Vec2)| {
        (from.y > point.y) != (to.y > point.y)
            && from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x) < point.x
    };
    pieces(outline).filter(crosses).count() % 2 == 1
}

/// Resamples a line at even distances of about `spacing`, keeping its ends.
pub fn resampled(line: &[Vec2], spacing: f32) -> Vec<Vec2> {
    let along = distances(line);
    let total = along[along.len() - 1];
    if total <= 0.0 {
        return vec![line[0]; 2];
    }
    let steps = (total / spacing).ceil().clamp(1.0, 4096.0) as usize;
    let at = |step: usize| {
        let distance = total * step as f32 / steps as f32;
        let next = along.partition_point(|known| *known <= distance).clamp(1, line.len() - 1);
        line[next - 1].lerp(line[next], (distance - along[next - 1]) / (along[next] - along[next - 1]).max(1e-20))
    };
    (0..steps).map(at).chain(line.last().copied()).collect()
}

/// Drops points while staying within `tolerance` of the line.
pub fn simplified(line: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    thinned(line, tolerance, |first, last, point| distance_to_segment((*first, *last), *point))
}

/// Drops the points whose `error` from the segment that replaces them is within `tolerance` (Douglas-Peucker).
pub fn thinned<T: Copy>(line: &[T], tolerance: f32, error: impl Fn(&T, &T, &T) -> f32) -> Vec<T> {
    let mut kept = vec![false; line.len()];
    let mut open = vec![(0, line.len() - 1)];
    while let Some((first, last)) = open.pop() {
        (kept[first], kept[last]) = (true, true);
        let strays = (first + 1..last).map(|index| (index, error(&line[first], &line[last], &line[index])));
        if let Some((index, _)) = strays.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error > tolerance) {
            open.extend([(first, index), (index, last)]);
        }
    }
    line.iter().zip(kept).filter(|(_, kept)| *kept).map(|(point, _)| *point).collect()
}

/// Where the infinite lines through two segments intersect, as a fraction of the way along each segment. Parallel
/// segments give infinities.
pub fn meeting((from, to): (Vec2, Vec2), (start, end): (Vec2, Vec2)) -> Vec2 {
    let (one, other, apart) = (to - from, end - start, start - from);
    Vec2::new(apart.perp_dot(other), apart.perp_dot(one)) / one.perp_dot(other)
}

pub fn cross(one: (Vec2, Vec2), other: (Vec2, Vec2)) -> bool {
    meeting(one, other).to_array().iter().all(|share| (0.0..=1.0).contains(share))
}

/// Reverses the loops of a ring that crosses itself, as a figure of eight does, so that their areas do not cancel.
pub fn uncross(ring: &mut [Vec2]) {
    let headings = || pieces(ring).map(|(from, to)| to - from).filter(|heading| *heading != Vec2::ZERO);
    let turning: f32 = headings().zip(headings().cycle().skip(1)).map(|(one, next)| one.angle_to(next)).sum();
    // A ring that turns through exactly 360° almost never crosses itself, so skip the slow search.
    if (turning.abs() - TAU).abs() < 1.0 {
        return;
    }
    for one in 0..ring.len() - 1 {
        for other in one + 2..ring.len() - 1 - usize::from(one == 0) {
            if cross((ring[one], ring[one + 1]), (ring[other], ring[other + 1])) {
                ring[one + 1..=other].reverse();
            }
        }
    }
}

/// Whether an open line seems meant to leave `area` at both ends, rather than to close on itself.
pub fn runs_off(line: &[Vec2], area: Rect) -> bool {
    let [first, last] = ends(line);
    first != last && area.margin(first).max(area.margin(last)) < 0.5 * first.distance(last)
}

/// Closes an open line by going round the outside of `within`, so that it encloses the ground on one `side`.
pub fn closed_outside(line: &[Vec2], within: Rect, side: Side) -> Vec<Vec2> {
    let centre = within.centre();
    let far = within.size().length() * 0.8 + line.iter().map(|point| point.distance(centre)).fold(0.0, f32::max);
    let [start, end] = ends(line).map(|point| point + within.outward_normal(point) * far);
    let [to, from] = [start, end].map(|point| (point - centre).to_angle());
    let turn = (to - from).rem_euclid(TAU) - if side == Side::Left { 0.0 } else { TAU };
    let around = (0..=16).map(|step| centre + Vec2::from_angle(from + turn * step as f32 / 16.0) * far);
    line.iter().copied().chain([end]).chain(around).chain([start, line[0]]).collect()
}

/// The area of the part of `outline` that lies inside the rectangle `within`.
pub fn area_within(outline: &[Vec2], within: Rect) -> f32 {
    area(&outline.iter().map(|point| point.clamp(within.min, within.max)).collect::<Vec<_>>()).abs()
}

/// For a line that crosses the rectangle `within`, the side with the smaller area.
pub fn smaller_side(line: &[Vec2], within: Rect) -> Side {
    let left = area_within(&closed_outside(line, within, Side::Left), within);
    Side::of(within.size().element_product() / 2.0 - left)
}
