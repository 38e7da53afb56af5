//! Orders contour lines by their neighbours: which side of each is uphill, and how many steps up it is.
//!
//! The inside of a ring is uphill. A line that runs off the map continues the slope of the lines that run beside it.
//! Where two slopes must meet, as between two hills, they do so where the lines are farthest apart.

use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec2;

use super::bins::{Bins, Segment};
use super::geometry::{self, Rect, Side};

/// The approximate limit on the rays that are cast to find neighbours.
const MAX_RAYS: usize = 200_000;
/// The weight of a line's own curvature, which votes as if the line were part of a ring. A half circle gets about 1. So
/// does a neighbour that runs beside the line for a length equal to the gap between them.
const BEND_VOTE: f32 = 8.0;
/// The weights of a tie-breaking vote, and of a side that is known for certain.
const LEAST_VOTE: f32 = 1e-3;
const CERTAIN: f32 = 1e6;

/// Two lines with no other between them, as seen from the first.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub line: usize,
    /// The side of the first line that faces the neighbour, and the side of the neighbour that faces back.
    pub sides: [Side; 2],
    /// The length along which they face each other.
    pub length: f32,
    /// The length along which they run parallel, divided by the gap between them.
    pub closeness: f32,
}

/// Closes each line that nearly closes. Any other line is extended to the edge of `sheet`, at the ends for which
/// `may_leave` is true. Contours never cross, so a line stays broken if completing it would cross another.
pub fn completed(lines: &[&[Vec2]], sheet: Rect, may_leave: impl Fn(Vec2) -> bool) -> Vec<Vec<Vec2>> {
    let bins = Bins::of_lines(lines);
    let complete = |(index, line): (usize, &&[Vec2])| {
        let is_clear = |from: Vec2, to: Vec2| {
            !bins
                .near(Rect::around([from, to]))
                .any(|other| other.line != index && geometry::cross((from, to), other.ends))
        };
        let [first, last] = geometry::ends(line);
        let exit = |end: Vec2| {
            let edge = end + sheet.outward_normal(end) * sheet.margin(end).max(0.0);
            (may_leave(end) && is_clear(end, edge)).then_some(edge)
        };
        let (exits, apart) = ([first, last].map(exit), first.distance(last));
        let is_leaving = !exits.contains(&None) && geometry::runs_off(line, sheet);
        if apart == 0.0 || (!is_leaving && apart < 0.3 * geometry::length(line) && is_clear(first, last)) {
            let mut ring: Vec<_> = line.iter().copied().chain((apart > 0.0).then_some(first)).collect();
            geometry::uncross(&mut ring);
            return ring;
        }
        let mut points: Vec<_> = exits[0].into_iter().chain(line.iter().copied()).chain(exits[1]).collect();
        points.dedup();
        points
    };
    lines.iter().enumerate().map(complete).collect()
}

/// The neighbours of each line, found by casting rays at right angles from it.
pub fn neighbours(lines: &[&[Vec2]]) -> Vec<Vec<Neighbour>> {
    let (bins, count) = (Bins::of_lines(lines), lines.iter().map(|line| line.len()).sum::<usize>());
    let (area, span) = (bins.area, bins.area.size().max_element());
    // The distance to the first segment that a ray hits, and that segment.
    let cast = |own: (Vec2, Vec2), start: Vec2, way: Vec2| {
        let reaches = (0..1024).map(|step| [step, step + 1].map(|end| end as f32 * bins.side));
        reaches.take_while(|[from, _]| area.margin(start + way * *from) > -bins.side).find_map(|[from, to]| {
            let hit = |other: Segment| {
                let shares = geometry::meeting((start, start + way * span), other.ends);
                let far = shares.x * span;
                (other.ends != own && far > 0.0 && far <= to && (0.0..=1.0).contains(&shares.y)).then_some((far, other))
            };
            let near = bins.near(Rect::around([start + way * from, start + way * to]));
            near.filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
        })
    };
    let (stride, mut found) = (2 * count / MAX_RAYS + 1, BTreeMap::<_, Vec2>::new());
    for (index, line) in lines.iter().enumerate() {
        for (from, to) in geometry::pieces(line).step_by(stride) {
            let (Some(heading), length) = ((to - from).try_normalize(), from.distance(to)) else { continue };
            for side in [Side::Left, Side::Right] {
                let way = heading.perp() * side.sign();
                let hit = cast((from, to), from.midpoint(to), way);
                let Some((far, other)) = hit.filter(|(_, other)| other.line != index) else { continue };
                let across = (other.ends.1 - other.ends.0).normalize_or_zero().perp_dot(-way);
                let closeness = stride as f32 * across.powi(8) / far.max(1e-3 * span);
                let (other, facing) = (other.line, Side::of(across));
                for key in [(index, other, [side, facing]), (other, index, [facing, side])] {
                    *found.entry(key).or_default() += Vec2::new(1.0, closeness) * length / 2.0;
                }
            }
        }
    }
    let mut neighbours = vec![Vec::new(); lines.len()];
    for ((index, line, sides), sums) in found {
        neighbours[index].push(Neighbour { line, sides, length: sums.x, closeness: sums.y });
    }
    neighbours
}

/// Gives each node a sign, so that a positive vote between two nodes makes them agree and a negative one differ.
/// The pair of groups with the strongest total vote merges first (greedy additive edge contraction).
fn signs(mut votes: Vec<BTreeMap<usize, f32>>) -> Vec<f32> {
    let mut signs = vec![1.0; votes.len()];
    let mut groups: Vec<_> = (0..votes.len()).map(|node| vec![node]).collect();
    // The bits of floats that are not negative sort as the floats do.
    let entry = |vote: f32, one: usize, other: usize| (vote.abs().to_bits(), one, other);
    let all = votes.iter().enumerate().flat_map(|(one, row)| row.iter().map(move |(to, vote)| entry(*vote, one, *to)));
    let mut queue: BinaryHeap<_> = all.collect();
    while let Some((strength, one, other)) = queue.pop() {
        let Some(vote) = votes[one].get(&other).copied().filter(|vote| vote.abs().to_bits() == strength) else {
            continue;
        };
        let (kept, merged) = if votes[one].len() > votes[other].len() { (one, other) } else { (other, one) };
        let members = std::mem::take(&mut groups[merged]);
        members.iter().for_each(|member| signs[*member] *= vote.signum());
        groups[kept].extend(members);
        for (third, moved) in std::mem::take(&mut votes[merged]) {
            votes[third].remove(&merged);
            if third != kept {
                let total = votes[kept].get(&third).unwrap_or(&0.0) + moved * vote.signum();
                votes[kept].insert(third, total);
                votes[third].insert(kept, total);
                queue.push(entry(total, kept, third));
            }
        }
    }
    signs
}

/// The uphill side of each line. `known` returns a line's side if it need not be guessed.
pub fn high_sides(
    lines: &[&[Vec2]],
    neighbours: &[Vec<Neighbour>],
    area: Rect,
    known: impl Fn(usize) -> Option<Side>,
) -> Vec<Side> {
    // One more node stands for "uphill is on the left".
    let (left, mut votes) = (lines.len(), vec![BTreeMap::new(); lines.len() + 1]);
    for (index, line) in lines.iter().enumerate() {
        let from_start: Vec<_> = line.iter().map(|point| point - line[0]).collect();
        let bend = geometry::area(&from_start) / geometry::length(line).powi(2).max(1e-12);
        let own = match known(index) {
            Some(side) => CERTAIN * side.sign(),
            None if geometry::is_ring(line) => CERTAIN * Side::of(bend).sign(),
            None if neighbours[index].is_empty() => geometry::smaller_side(line, area).sign(),
            None => BEND_VOTE * bend + LEAST_VOTE * geometry::smaller_side(line, area).sign(),
        };
        votes[index].insert(left, own);
        votes[left].insert(index, own);
        for Neighbour { line, sides, closeness, .. } in &neighbours[index] {
            *votes[index].entry(*line).or_default() -= sides[0].sign() * sides[1].sign() * closeness;
        }
    }
    let signs = signs(votes);
    signs[..left].iter().map(|sign| Side::of(sign * signs[left])).collect()
}

/// How many steps up each line is, from 1 for the lowest. Broken or crossing lines can disagree. The neighbours that
/// face each other over the greatest length then win (a maximum spanning tree).
pub fn levels(neighbours: &[Vec<Neighbour>], high_sides: &[Side]) -> Vec<i32> {
    let mut levels = vec![None; neighbours.len()];
    for start in 0..neighbours.len() {
        let (mut queue, mut reached) = (BinaryHeap::from([(0, start, 0)]), Vec::new());
        while let Some((_, index, level)) = queue.pop() {
            if levels[index].is_some() {
                continue;
            }
            levels[index] = Some(level);
            reached.push(index);
            queue.extend(neighbours[index].iter().map(|&Neighbour { line, sides, length, .. }| {
                let rise = i32::from(sides[0] == high_sides[index]) - i32::from(sides[1] == high_sides[line]);
                (length.to_bits(), line, level + rise)
            }));
        }
        let lowest = reached.iter().filter_map(|index| levels[*index]).min().unwrap_or_default();
        reached.into_iter().for_each(|index| levels[index] = levels[index].map(|level| level - lowest + 1));
    }
    levels.into_iter().flatten().collect()
}
