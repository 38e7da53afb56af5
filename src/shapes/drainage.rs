//! Where each sample of a survey drains. A flood climbs from the outlets and always takes the lowest sample next, so
//! water leaves a hollow along its floor and over its lowest saddle.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Survey;

/// A sample that has no receiver, or that belongs to no pool.
pub const NONE: u32 = u32::MAX;
/// Heights are sorted into this many steps.
const STEPS: usize = 1 << 16;

/// Where water must go, whatever the terrain says.
pub struct Rules {
    /// The receiver that each sample must have, or [`NONE`].
    pub receivers: Vec<u32>,
    /// The pool that each sample lies in, or [`NONE`]. A pool has a single outlet.
    pub pools: Vec<u32>,
    /// For each pool, whether it drains only through samples that have a receiver.
    pub has_outlet: Vec<bool>,
}

impl Rules {
    pub fn none(survey: &Survey) -> Self {
        let none = vec![NONE; survey.heights.len()];
        Self { receivers: none.clone(), pools: none, has_outlet: Vec::new() }
    }
}

pub struct Drainage {
    /// The neighbour that each sample drains to, or [`NONE`] at an outlet.
    pub receivers: Vec<u32>,
    /// Every sample, each after its receiver.
    pub order: Vec<u32>,
    /// The outlets that are neither sea nor border. Each is the lowest sample of a basin that has no way out.
    pub sinks: Vec<usize>,
}

/// Samples by height. Those of one step leave in the order in which they came, so level ground drains by short paths.
struct Queue {
    /// The first and last sample of each step, and the sample after each sample.
    ends: Vec<[u32; 2]>,
    next: Vec<u32>,
    /// A bit for each step that has samples, and the first word that may have one set.
    used: Vec<u64>,
    first_word: usize,
    lowest: f32,
    steps_per_metre: f32,
}

impl Queue {
    fn new(heights: &[f32]) -> Self {
        let [lowest, highest] = crate::formats::extremes(heights);
        let (ends, next, used) = (vec![[NONE; 2]; STEPS], vec![NONE; heights.len()], vec![0; STEPS / 64]);
        Self { ends, next, used, first_word: 0, lowest, steps_per_metre: STEPS as f32 / (highest - lowest).max(1e-9) }
    }

    fn push(&mut self, sample: usize, height: f32) {
        let step = (((height - self.lowest) * self.steps_per_metre) as usize).min(STEPS - 1);
        match self.ends[step] {
            [NONE, _] => self.ends[step][0] = sample as u32,
            [_, last] => self.next[last as usize] = sample as u32,
        }
        self.ends[step][1] = sample as u32;
        self.used[step / 64] |= 1 << (step % 64);
        self.first_word = self.first_word.min(step / 64);
    }

    fn pop(&mut self) -> Option<usize> {
        self.first_word += self.used[self.first_word..].iter().position(|word| *word != 0)?;
        let step = 64 * self.first_word + self.used[self.first_word].trailing_zeros() as usize;
        let sample = self.ends[step][0] as usize;
        self.ends[step][0] = self.next[sample];
        if self.next[sample] == NONE {
            self.used[step / 64] &= !(1 << (step % 64));
        }
        Some(sample)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Free,
    /// Only a rule lets the flood in.
    Ruled,
    Queued,
    Drained,
}

struct Flood<'a> {
    survey: &'a Survey,
    heights: &'a [f32],
    rules: &'a Rules,
    progress: Vec<Progress>,
    queue: Queue,
    found: Drainage,
}

impl Flood<'_> {
    /// Drains a sample downhill to one that already drains. If there is none, it keeps the sample from which the flood
    /// reached it. A diagonal step is taken by chance (Rho8, Fairfield and Leymarie 1991), so that rivers on a smooth
    /// slope run down it and not along the grid.
    fn choose_receiver(&mut self, sample: usize) {
        let chance = (FxBuildHasher.hash_one(sample * sample) % 256) as f32 / 256.0;
        let (mut steepest, nearness) = (0.0, [1.0, 1.0 / (1.0 + chance)]);
        self.survey.for_each_neighbour(sample, |other, number| {
            let fall = (self.heights[sample] - self.heights[other]) * nearness[number / 4];
            if fall > steepest && self.progress[other] == Progress::Drained {
                (steepest, self.found.receivers[sample]) = (fall, other as u32);
            }
        });
    }

    /// Marks a sample as drained, and with it all that the rules send to it.
    fn drain(&mut self, sample: usize) {
        let Self { survey, heights, rules, progress, queue, found } = self;
        let mut next = found.order.len();
        progress[sample] = Progress::Drained;
        found.order.push(sample as u32);
        while let Some(&here) = found.order.get(next) {
            let pool = rules.pools[here as usize];
            survey.for_each_neighbour(here as usize, |other, _| {
                let follows = match progress[other] {
                    Progress::Drained => return,
                    Progress::Ruled if rules.receivers[other] != NONE => rules.receivers[other] == here,
                    _ => pool != NONE && rules.pools[other] == pool,
                };
                if follows {
                    (progress[other], found.receivers[other]) = (Progress::Drained, here);
                    found.order.push(other as u32);
                } else if progress[other] == Progress::Free {
                    (progress[other], found.receivers[other]) = (Progress::Queued, here);
                    queue.push(other, heights[other]);
                }
            });
            next += 1;
        }
    }

    fn run(&mut self) {
        while let Some(sample) = self.queue.pop() {
            if self.progress[sample] != Progress::Drained {
                if self.found.receivers[sample] != NONE {
                    self.choose_receiver(sample);
                }
                self.drain(sample);
            }
        }
    }
}

impl Drainage {
    /// `heights` are the survey's, raised wherever water should keep away.
    pub fn new(survey: &Survey, heights: &[f32], rules: &Rules) -> Self {
        let count = heights.len();
        let found = Self { receivers: vec![NONE; count], order: Vec::with_capacity(count), sinks: Vec::new() };
        let (progress, queue) = (vec![Progress::Free; count], Queue::new(heights));
        let mut flood = Flood { survey, heights, rules, progress, queue, found };
        for (sample, &height) in heights.iter().enumerate() {
            let pool = rules.pools[sample];
            if rules.receivers[sample] != NONE || (pool != NONE && rules.has_outlet[pool as usize]) {
                flood.progress[sample] = Progress::Ruled;
            } else if (height <= survey.sea && pool == NONE) || survey.is_on_border(sample) {
                flood.progress[sample] = Progress::Queued;
                flood.queue.push(sample, height);
            }
        }
        flood.run();
        if flood.found.order.len() < count {
            let mut left: Vec<_> = (0..count).filter(|sample| flood.progress[*sample] != Progress::Drained).collect();
            left.sort_by(|a, b| heights[*a].total_cmp(&heights[*b]));
            for sink in left {
                if flood.progress[sink] != Progress::Drained {
                    flood.found.sinks.push(sink);
                    flood.drain(sink);
                    flood.run();
                }
            }
        }
        flood.found
    }

    /// Each sample that has a receiver, with that receiver. Those nearest to an outlet come first.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let linked = self.order.iter().map(|sample| (*sample as usize, self.receivers[*sample as usize]));
        linked.filter(|(_, receiver)| *receiver != NONE).map(|(sample, receiver)| (sample, receiver as usize))
    }
}
