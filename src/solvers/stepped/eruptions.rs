//! When, where and how strongly `lava` erupts.
//!
//! One vent alone builds a round mound. Here the vents move on in stages, as over a hot spot, and at each
//! stage eruptions break out along three rifts, which gives the land its arms and bays.

use std::f64::consts::{GOLDEN_RATIO, TAU};
use std::ops::Range;

use glam::DVec2;

use super::SLOW_STEPS;
use super::pour::Pace;
use crate::solvers::NodeContext;
use crate::{Fault, Result, Source};

/// The share of a run that an eruption lasts, if there are enough to fill it.
const SHORTEST: f64 = 0.08;
/// How many times stronger one eruption may be than its neighbour, and the first than the last.
const SPREAD: f64 = 6.0;
const WANING: f64 = 45.0;
/// A mask erupts at no fewer places than this in all, so that one eruption already covers it.
const MASK_PLACES: usize = 48;

struct Eruption {
    steps: Range<u32>,
    /// Cubic metres a second, from all its places together.
    rate: f64,
    /// From a vent to the place where it breaks out.
    offset: DVec2,
    /// The part of a fissure that opens, in shares of its reaches.
    stretch: [f64; 2],
    /// Where it breaks out instead, if there is a mask.
    on_mask: Vec<DVec2>,
}

pub struct Eruptions {
    pace: Pace,
    list: Vec<Eruption>,
}

/// Repeatable numbers from 0 up to 1.
struct Dice(blake3::OutputReader);

impl Dice {
    fn new(seed: u32, purpose: u32) -> Self {
        Self(blake3::Hasher::new().update(&seed.to_le_bytes()).update(&purpose.to_le_bytes()).finalize_xof())
    }

    fn roll(&mut self) -> f64 {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        f64::from(u32::from_le_bytes(bytes)) / 2f64.powi(32)
    }
}

/// From a vent to the eruption that comes when `progress` of them are over, in shares of the world's side.
fn offset(context: NodeContext<'_>, seed: u32, progress: f64, dice: &mut Dice) -> DVec2 {
    let (drift, rifts) = (context.number("drift"), context.number("rifts"));
    let stages = (drift / (2.4 * rifts).max(0.1)).ceil() + 1.0;
    // The last, weak eruptions come from any stage.
    let stage = (stages * if progress < 0.7 { progress / 0.7 } else { dice.roll().sqrt() }).floor();
    let heading = DVec2::from_angle(TAU * Dice::new(seed, u32::MAX).roll());
    let mut own = Dice::new(seed, 1 + stage as u32);
    let along = if stages > 1.0 { stage / (stages - 1.0) - 0.5 } else { 0.0 };
    let centre = heading.rotate(DVec2::new(along, (own.roll() - 0.5) * 0.5 / stages)) * drift;
    let turn = own.roll();
    let arms = [0.0, 1.0, 2.0]
        .map(|arm| DVec2::from_angle(TAU * (turn + (arm + 0.3 * (own.roll() - 0.5)) / 3.0)) * (0.7 + 0.3 * own.roll()));
    let (arm, reach) = (arms[(dice.roll() * 3.0) as usize], dice.roll());
    centre + arm.rotate(DVec2::new(reach, 0.11 * (dice.roll() - dice.roll()))) * rifts
}

fn part_of(line: &[[f64; 2]], stretch: [f64; 2]) -> impl Iterator<Item = DVec2> {
    let [from, to] = stretch.map(|share| share * (line.len() - 1) as f64);
    let point = |index: f64| DVec2::from(line[(index as usize).min(line.len() - 1)]);
    let between = (from as u32 + 1..to.ceil() as u32).map(f64::from);
    let places = [from].into_iter().chain(between).chain((to > from).then_some(to));
    places.map(move |place| point(place).lerp(point(place + 1.0), place.fract()))
}

impl Eruptions {
    /// `mask` has a value for each sample.
    pub fn new(context: NodeContext<'_>, pace: Pace, side_m: f64, length: f64, mask: Option<Vec<f32>>) -> Result<Self> {
        let (seed, count) = (context.mixed_seed(context.node.value("seed")), context.number("eruptions") as usize);
        let mut total = 0.0;
        let running = |weight: f32| {
            total += f64::from(weight.clamp(0.0, 1.0));
            total
        };
        let totals: Vec<_> = mask.into_iter().flatten().map(running).collect();
        if !totals.is_empty() && total <= 0.0 {
            return Err(Fault::new("the input \"vents\" is 0 everywhere, so nothing could erupt").into());
        }
        let (mut dice, lasts) = (Dice::new(seed, 0), (1.0 / count as f64).max(SHORTEST));
        let step = |share: f64| (share * length / f64::from(SLOW_STEPS)).round() as u32 * SLOW_STEPS;
        let mut list = Vec::new();
        for number in 0..count {
            // They thin out and weaken, so that sheets build the island, and then streams and narrow flows shape it.
            let progress = number as f64 / (count - 1).max(1) as f64;
            let begins = (1.0 - lasts) * progress.midpoint(progress.powi(5));
            let places = if totals.is_empty() { 0 } else { MASK_PLACES.div_ceil(count) };
            let on_mask = (0..places).map(|place| total * (place as f64 + dice.roll()) / places as f64);
            // A whole fissure at every eruption would build a ridge as straight as a roof.
            let (opens, along) = ((3.0 / count as f64).clamp(0.08, 1.0), (number as f64 * GOLDEN_RATIO).fract());
            list.push(Eruption {
                stretch: [along * (1.0 - opens), along * (1.0 - opens) + opens],
                on_mask: on_mask.map(|draw| pace.place_of(totals.partition_point(|sum| *sum <= draw))).collect(),
                steps: step(begins)..step(begins + lasts).max(step(begins) + SLOW_STEPS),
                rate: SPREAD.powf(dice.roll()) / WANING.powf(progress.powi(3)),
                offset: offset(context, seed, number as f64 / count as f64, &mut dice) * side_m,
            });
        }
        let poured: f64 = list.iter().map(|eruption| eruption.rate * eruption.steps.len() as f64 * pace.step_s()).sum();
        let scale = context.number("volume") * (side_m / 10.0).powi(3) / poured;
        list.iter_mut().for_each(|eruption| eruption.rate *= scale);
        Ok(Self { pace, list })
    }

    /// All that flows at a step: the steady ones of `vents`, and the eruptions from the others.
    pub fn flowing(&self, vents: &[Source], step: u32) -> Vec<Source> {
        let (mut flowing, sites): (Vec<_>, Vec<_>) = vents.iter().cloned().partition(|vent| vent.rate.is_some());
        for eruption in self.list.iter().filter(|eruption| eruption.steps.contains(&step)) {
            let Eruption { rate, offset, stretch, on_mask, .. } = eruption;
            flowing.extend(on_mask.iter().map(|place| Source::new(place.to_array(), rate / on_mask.len() as f64)));
            flowing.extend(sites.iter().filter(|_| on_mask.is_empty()).map(|site| Source {
                points: part_of(&site.points, *stretch).map(|point| self.pace.inside(point + offset).into()).collect(),
                radius: site.radius,
                rate: Some(rate / sites.len() as f64),
            }));
        }
        flowing
    }
}
