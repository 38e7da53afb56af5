//! Traces inked pixels into lines. The ink is thinned to a skeleton and cut at junctions. The pieces are then joined
//! across junctions and gaps, wherever one continues into another.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::bins::Bins;
use super::geometry::{self, Rect};
use super::mask::Mask;

/// Lengths are in a picture's pixels. A branch shorter than this is a bulge of the pen, or a speck.
const SPUR: f32 = 12.0;
/// How many points back from an end its direction is measured.
const HEADING: usize = 14;
/// An end is compared with at most this many others, and keeps the best few as candidates.
const MAX_COMPARED: usize = 2000;
const MAX_CANDIDATES: usize = 8;

/// Pixels with a clear border around them.
struct Bitmap {
    width: usize,
    set: Vec<bool>,
}

impl Bitmap {
    /// Clockwise from the north.
    fn around(&self, at: usize) -> [usize; 8] {
        let (up, down) = (at - self.width, at + self.width);
        [up, up + 1, at + 1, down + 1, down, down - 1, at - 1, up - 1]
    }

    /// The set neighbours of a pixel. A diagonal neighbour is left out if a side neighbour already leads to it.
    fn links(&self, at: usize) -> Vec<usize> {
        let around = self.around(at);
        let is_link = |way: &usize| {
            self.set[around[*way]]
                && (way.is_multiple_of(2) || !(self.set[around[way - 1]] || self.set[around[(way + 1) % 8]]))
        };
        (0..8).filter(is_link).map(|way| around[way]).collect()
    }

    /// Peels pixels from alternate sides until lines are one pixel wide (Guo and Hall 1989).
    fn thin(&mut self) {
        let mut left: Vec<_> = (0..self.set.len()).filter(|at| self.set[*at]).collect();
        let mut idle = 0;
        for turn in [0, 4].into_iter().cycle() {
            let is_removable = |at: &usize| {
                let around = self.around(*at);
                let p = |way: usize| self.set[around[(way + turn) % 8]];
                let count = |test: &dyn Fn(usize) -> bool| [0, 2, 4, 6].into_iter().filter(|way| test(*way)).count();
                let neighbours = count(&|way| p(way + 7) || p(way)).min(count(&|way| p(way) || p(way + 1)));
                count(&|way| !p(way) && (p(way + 1) || p(way + 2))) == 1
                    && (2..=3).contains(&neighbours)
                    && !((p(4) || p(5) || !p(7)) && p(6))
            };
            let (gone, kept): (Vec<_>, _) = left.into_iter().partition(is_removable);
            gone.iter().for_each(|at| self.set[*at] = false);
            (left, idle) = (kept, if gone.is_empty() { idle + 1 } else { 0 });
            if idle == 2 {
                break;
            }
        }
    }

    /// The runs of pixels between ends and junctions, and the loops.
    fn chains(&self) -> Vec<Vec<Vec2>> {
        let pixels = || (0..self.set.len()).filter(|at| self.set[*at]);
        let (mut seen, mut chains) = (vec![false; self.set.len()], Vec::new());
        for start in pixels().filter(|at| self.links(*at).len() != 2).chain(pixels()) {
            for first in self.links(start) {
                let (mut chain, mut at) = (vec![start], first);
                while let [one, other] = self.links(at)[..]
                    && !std::mem::replace(&mut seen[at], true)
                    && at != start
                {
                    let before = chain[chain.len() - 1];
                    chain.push(at);
                    at = if one == before { other } else { one };
                }
                if chain.len() > 1 {
                    chains.push(
                        chain
                            .into_iter()
                            .chain([at])
                            .map(|at| Vec2::new((at % self.width) as f32, (at / self.width) as f32) - 0.5)
                            .collect(),
                    );
                }
            }
        }
        chains
    }
}

fn thinned(drawn: &Mask) -> Bitmap {
    let width = drawn.width;
    let mut bitmap = Bitmap { width: width + 2, set: vec![false; (width + 2) * (drawn.height() + 2)] };
    for (row, pixels) in drawn.values.chunks(width).enumerate() {
        bitmap.set[(row + 1) * (width + 2) + 1..][..width].copy_from_slice(pixels);
    }
    bitmap.thin();
    bitmap
}

/// The centre lines of the ink, one pixel wide.
pub fn skeleton(drawn: &Mask) -> Mask {
    let bitmap = thinned(drawn);
    Mask::from_fn(drawn.width, drawn.height(), |x, y| bitmap.set[(y + 1) * bitmap.width + x + 1])
}

/// The ink's centre lines as polylines, cut at junctions.
pub fn pieces(drawn: &Mask) -> Vec<Vec<Vec2>> {
    thinned(drawn).chains().into_iter().filter(|chain| geometry::length(chain) >= SPUR).collect()
}

/// The first or `last` end of a line, and the direction that it points in.
pub fn end(line: &[Vec2], last: bool) -> (Vec2, Vec2) {
    let from_end =
        |count: usize| line[if last { line.len() - 1 - count.min(line.len() - 1) } else { count.min(line.len() - 1) }];
    // Skip the last two points, which bend where the line enters a junction.
    (from_end(0), (from_end(2) - from_end(HEADING)).normalize_or_zero())
}

/// Joins ends up to `gap` apart, straightest first. The lines' points must be about a pixel apart. An end is left alone
/// if `is_final` is true for it.
pub fn joined(lines: Vec<Vec<Vec2>>, gap: f32, is_final: impl Fn(Vec2) -> bool) -> Vec<Vec<Vec2>> {
    let (rings, lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| geometry::is_ring(line));
    let ends: Vec<_> = lines.iter().flat_map(|line| [end(line, false), end(line, true)]).collect();
    let free = || ends.iter().copied().enumerate().filter(|(_, (place, _))| !is_final(*place));
    let (mut bins, gap) = (Bins::new(Rect::around(ends.iter().map(|(place, _)| *place)), 96), gap.max(SPUR));
    free().for_each(|(index, (place, _))| bins.insert(Rect::around([place]), index));
    let mut pairs = Vec::new();
    for (one, (from, heading)) in free() {
        let pair = |other: usize| {
            let (to, facing) = ends[other];
            let (far, way) = (from.distance(to), (to - from).normalize_or_zero());
            let is_ahead = far < SPUR || (heading.dot(way) > 0.3 && facing.dot(way) < -0.3);
            let is_ring = || one / 2 != other / 2 || geometry::length(&lines[one / 2]) > 3.0 * far;
            let fits = far <= gap && is_ahead && heading.dot(facing) < 0.6 && is_ring();
            fits.then(|| (far + 25.0 * (1.0 + heading.dot(facing)), one, other))
        };
        let others = bins.near(Rect::around([from]).grown(gap)).filter(|other| *other > one);
        let mut candidates: Vec<_> = others.take(MAX_COMPARED).filter_map(pair).collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.extend(candidates.into_iter().take(MAX_CANDIDATES));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partner = vec![None; ends.len()];
    for (_, one, other) in pairs {
        if partner[one].is_none() && partner[other].is_none() {
            (partner[one], partner[other]) = (Some(other), Some(one));
        }
    }
    rings.into_iter().chain(concatenated(&lines, &partner)).collect()
}

/// Joins lines where exactly two ends are in one place, as in a drawing that was exported segment by segment.
pub fn chained(lines: &[Vec<Vec2>]) -> Vec<Vec<Vec2>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    for (index, end) in lines.iter().flat_map(|line| geometry::ends(line)).enumerate() {
        places.entry((end * 100.0).round().as_ivec2()).or_default().push(index);
    }
    let mut partner = vec![None; 2 * lines.len()];
    for ends in places.values() {
        if let [one, other] = ends[..] {
            (partner[one], partner[other]) = (Some(other), Some(one));
        }
    }
    concatenated(lines, &partner)
}

/// Concatenates lines, given the `partner` that each end is joined to. Line `n` has the ends `2n` and `2n + 1`.
fn concatenated(lines: &[Vec<Vec2>], partner: &[Option<usize>]) -> Vec<Vec<Vec2>> {
    let (mut whole, mut used) = (Vec::new(), vec![false; lines.len()]);
    // Open lines are followed from a free end; whatever is left over is in rings.
    for start in (0..partner.len()).filter(|end| partner[*end].is_none()).chain(0..partner.len()) {
        let (mut line, mut next) = (Vec::new(), Some(start));
        while let Some(end) = next.filter(|end| !std::mem::replace(&mut used[end / 2], true)) {
            let piece = lines[end / 2].iter().copied();
            if end.is_multiple_of(2) {
                line.extend(piece)
            } else {
                line.extend(piece.rev())
            }
            next = partner[end ^ 1];
        }
        line.extend(line.first().copied().filter(|_| next.is_some()));
        whole.extend((!line.is_empty()).then_some(line));
    }
    whole
}

/// Smooths out pixel stair-steps and hand tremor, over about three times `spacing`.
pub fn smoothed(line: &[Vec2], spacing: f32) -> Vec<Vec2> {
    let (mut points, closed) = (geometry::resampled(line, spacing), geometry::is_ring(line));
    let last = points.len() - 1;
    for _ in 0..14 {
        let eased = |index: usize| match index {
            _ if index > 0 && index < last => (points[index - 1] + points[index + 1]) / 4.0 + points[index] / 2.0,
            _ if closed => (points[1] + points[last - 1]) / 4.0 + points[0] / 2.0,
            _ => points[index],
        };
        points = (0..=last).map(eased).collect();
    }
    points
}
