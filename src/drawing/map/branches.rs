//! Splits a skeleton into main stems and their branches.

use std::cmp::Reverse;
use std::collections::VecDeque;

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::drawing::mask::Mask;

/// A breadth-first search from `root`. Returns each connected pixel, with the index of its parent in the same list.
fn search(skeleton: &Mask, root: usize) -> Vec<(usize, usize)> {
    let (mut order, mut queue) = (Vec::new(), VecDeque::from([root]));
    let mut parents = FxHashMap::from_iter([(root, 0)]);
    while let Some(at) = queue.pop_front() {
        for next in skeleton.neighbours(at, true).filter(|next| skeleton.values[*next]) {
            parents.entry(next).or_insert_with(|| {
                queue.push_back(next);
                order.len()
            });
        }
        order.push((at, parents[&at]));
    }
    order
}

/// The lines of each connected component, main stem first. The stem starts where `root_cost` is lowest, or at a far end
/// if the cost is the same everywhere. Each branch starts on an earlier line. Lines under `shortest` pixels are left
/// out.
pub fn trees(skeleton: &Mask, root_cost: impl Fn(Vec2) -> f32, shortest: f32) -> Vec<Vec<Vec<Vec2>>> {
    let tree = |part: Vec<usize>| {
        let costs = search(skeleton, part[0]).into_iter().rev().map(|(at, _)| (root_cost(skeleton.centre(at)), at));
        let order = search(skeleton, costs.min_by(|a, b| a.0.total_cmp(&b.0))?.1);
        // From each pixel, a line continues to the child with the longest path beyond it.
        let (mut beyond, mut onward) = (vec![0.0; order.len()], vec![None; order.len()]);
        for (index, &(at, parent)) in order.iter().enumerate().skip(1).rev() {
            let length = beyond[index] + skeleton.centre(at).distance(skeleton.centre(order[parent].0));
            if length > beyond[parent] {
                (beyond[parent], onward[parent]) = (length, Some(index));
            }
        }
        let starts = (0..order.len()).filter(|index| onward[order[*index].1] != Some(*index));
        let mut starts: Vec<_> = starts.filter(|index| beyond[*index] >= shortest).collect();
        starts.sort_by_key(|index| Reverse(beyond[*index].to_bits()));
        let line = |start: usize| {
            let path =
                std::iter::once(order[start].1).chain(std::iter::successors(Some(start), |index| onward[*index]));
            path.map(|index| skeleton.centre(order[index].0)).collect()
        };
        (!starts.is_empty()).then(|| starts.into_iter().map(line).collect())
    };
    skeleton.components(true).into_iter().filter_map(tree).collect()
}
