//! Divides the paper between lines into regions, even where the lines have gaps.
//!
//! A ball rolls over the paper and cannot pass a gap that is narrower than itself (trapped-ball segmentation, Zhang et al.
//! 2009). Smaller balls fill what is left. Neighbours then merge unless most of their border is ink.

use std::collections::BTreeMap;

use crate::drawing::Plane;
use crate::drawing::geometry::Rect;
use crate::drawing::mask::Mask;

/// In square sheet units: a smaller patch of paper is a gap in the ink.
const SMALLEST: usize = 40;
/// Two regions merge if more than this fraction of their border is bare paper.
const MAX_OPEN_FRACTION: f32 = 0.3;

/// The length of the border between two regions, and of the part of it that has no ink.
#[derive(Clone, Copy, Default)]
pub struct Border {
    pub length: f32,
    pub open: f32,
}

pub struct Segments {
    /// The region of each pixel. Pixels of ink and of the frame belong to the nearest region.
    pub labels: Plane<usize>,
    /// The pixels that are bare paper.
    pub paper: Mask,
    /// Each region's borders, by neighbour.
    pub borders: Vec<BTreeMap<usize, Border>>,
}

/// The patch that each pixel of paper is in, and the number of patches.
fn patches(paper: &Mask, radius: f32) -> (Plane<Option<usize>>, usize) {
    let (room, mut labels, mut count) = (paper.inverted().offsets_to_nearest(), paper.like(|_| None), 0);
    for radius in [radius, radius / 3.0, 0.0] {
        let centres = paper.like(|at| labels.values[at].is_none() && room.values[at].length() > radius);
        let mut front = Vec::new();
        for pixels in centres.components(false).into_iter().filter(|pixels| radius > 0.0 || pixels.len() >= SMALLEST) {
            pixels.iter().for_each(|at| labels.values[*at] = Some(count));
            front.extend(pixels);
            count += 1;
        }
        // Grow the centres to the paper that the ball covers. Alternating steps with and without diagonals make an
        // octagon.
        for step in 0..(1.2 * radius) as usize {
            for at in std::mem::take(&mut front) {
                for next in paper.neighbours(at, step % 2 == 0) {
                    if paper.values[next] && labels.values[next].is_none() {
                        labels.values[next] = labels.values[at];
                        front.push(next);
                    }
                }
            }
        }
    }
    (labels, count.max(1))
}

/// Merges the patches whose border is mostly open, longest opening first. Returns the patch that each one ends up in.
fn merged(borders: &mut [BTreeMap<usize, Border>]) -> Vec<usize> {
    let mut owners: Vec<_> = (0..borders.len()).collect();
    loop {
        let all = borders
            .iter()
            .enumerate()
            .flat_map(|(one, row)| row.range(one..).map(move |(other, border)| (one, *other, border)));
        let open = all.filter(|(.., border)| border.open > MAX_OPEN_FRACTION * border.length);
        let Some((kept, gone, _)) = open.max_by(|a, b| a.2.open.total_cmp(&b.2.open)) else { return owners };
        owners.iter_mut().filter(|owner| **owner == gone).for_each(|owner| *owner = kept);
        for (third, border) in std::mem::take(&mut borders[gone]) {
            borders[third].remove(&gone);
            if third != kept {
                let known = borders[kept].get(&third).copied().unwrap_or_default();
                let sum = Border { length: known.length + border.length, open: known.open + border.open };
                borders[kept].insert(third, sum);
                borders[third].insert(kept, sum);
            }
        }
    }
}

/// The regions within `area`. They do not leak through gaps of up to twice `radius`. Some regions have no pixels.
pub fn segments(barrier: &Mask, area: Rect, radius: f32) -> Segments {
    let walls = barrier.grown(1);
    let (patches, count) = patches(&walls.like(|at| !walls.values[at] && area.margin(walls.centre(at)) > 2.0), radius);
    let paper = patches.like(|at| patches.values[at].is_some());
    let ways = paper.offsets_to_nearest();
    let labels = patches.like(|at| patches.under(patches.centre(at) + ways.values[at]).unwrap_or_default());
    let mut borders = vec![BTreeMap::<usize, Border>::new(); count];
    for (at, &label) in labels.values.iter().enumerate().filter(|(at, _)| area.margin(labels.centre(*at)) > 0.0) {
        for next in paper
            .neighbours(at, false)
            .filter(|next| labels.values[*next] != label && area.margin(labels.centre(*next)) > 0.0)
        {
            let border = borders[label].entry(labels.values[next]).or_default();
            border.length += 1.0;
            border.open += f32::from(paper.values[at] && paper.values[next]);
        }
    }
    let owners = merged(&mut borders);
    Segments { labels: labels.like(|at| owners[labels.values[at]]), paper, borders }
}
