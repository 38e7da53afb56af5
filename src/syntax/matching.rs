//! Decides which entry of an edited list corresponds to which entry of the old list.

use std::collections::HashMap;
use std::ops::Range;

use super::form::{Entry, Printer};

/// Above this many comparisons, changed entries are paired in order instead of by similarity.
const MAX_COMPARISONS: usize = 100_000;

/// For each entry of `new`, the index of its entry in `old`, or `None` if it was added. The indices increase.
pub fn match_items(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    // The numbers of a pair or a colour are known by their positions.
    if old.len() == new.len() && old.iter().all(|entry| entry.value.is_scalar()) {
        return (0..new.len()).map(Some).collect();
    }
    let is_equal = |(old, new): &(&Entry, &Entry)| old == new;
    let head = old.iter().zip(new).take_while(is_equal).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_equal).count();
    let [old_texts, new_texts] = [old, new].map(|entries| -> Vec<_> {
        entries[head..entries.len() - tail].iter().map(|entry| Printer::default().print(&entry.value, "")).collect()
    });
    let middle = match_texts(&old_texts, &new_texts).into_iter().map(|index| index.map(|index| index + head));
    (0..head).map(Some).chain(middle).chain((old.len() - tail..old.len()).map(Some)).collect()
}

/// Steps from one pair of equal texts to the nearest next pair, and pairs the changed texts in between.
fn match_texts(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut positions: HashMap<&str, Vec<usize>> = HashMap::new();
    new.iter().enumerate().for_each(|(index, text)| positions.entry(text).or_default().push(index));
    let (mut matches, mut old_start, mut new_start) = (vec![None; new.len()], 0, 0);
    while old_start < old.len() && new_start < new.len() {
        let mut next = (old.len(), new.len());
        for (index, text) in old.iter().enumerate().skip(old_start) {
            if index + new_start >= next.0 + next.1 {
                break;
            }
            let equal = positions.get(text.as_str()).and_then(|all| all.get(all.partition_point(|at| *at < new_start)));
            if let Some(&equal) = equal.filter(|equal| index + **equal < next.0 + next.1) {
                next = (index, equal);
            }
        }
        let (old_run, new_run) = (old_start..next.0, new_start..next.1);
        if old_run.len() <= new_run.len() {
            pair_by_similarity(old, old_run, new, new_run).for_each(|(old, new)| matches[new] = Some(old));
        } else {
            pair_by_similarity(new, new_run, old, old_run).for_each(|(new, old)| matches[new] = Some(old));
        }
        if let Some(equal) = matches.get_mut(next.1) {
            *equal = Some(next.0);
        }
        (old_start, new_start) = (next.0 + 1, next.1 + 1);
    }
    matches
}

/// Pairs each text of the shorter run with a text of the longer run, in order.
fn pair_by_similarity(
    short: &[String],
    short_run: Range<usize>,
    long: &[String],
    long_run: Range<usize>,
) -> impl Iterator<Item = (usize, usize)> {
    let spare = long_run.len() - short_run.len();
    let (mut spare, mut first) = (if short_run.len() * spare <= MAX_COMPARISONS { spare } else { 0 }, long_run.start);
    short_run.map(move |index| {
        let skipped = (0..=spare).rev().max_by_key(|skipped| similarity(&short[index], &long[first + skipped]));
        let skipped = skipped.unwrap_or(0);
        (spare, first) = (spare - skipped, first + skipped + 1);
        (index, first - 1)
    })
}

/// The number of bytes that two texts share at their starts and at their ends.
fn similarity(a: &str, b: &str) -> usize {
    let is_equal = |(a, b): &(u8, u8)| a == b;
    a.bytes().zip(b.bytes()).take_while(is_equal).count()
        + a.bytes().rev().zip(b.bytes().rev()).take_while(is_equal).count()
}
