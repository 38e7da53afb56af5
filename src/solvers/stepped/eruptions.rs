//! When, where and how strongly `lava` erupts.
//!
//! One fixed vent would build a round mound. So the vents move in stages, as over a hot spot, and at each
//! stage eruptions break out along three rifts, which gives the land its arms and bays.

use std::f64::consts::{GOLDEN_RATIO, TAU};
use std::ops::Range;

use glam::DVec2;

use super::SLOW_STEPS;
use super::lava::Params;
use super::pour::Pace;
use crate::solvers::NodeContext;
use crate::{Fault, Result, Source};

/// An eruption lasts at least this fraction of the run.
const SHORTEST: f64 = 0.08;
/// How many times stronger one eruption may be than the next, and the first than the last.
const SPREAD: f64 = 6.0;
const WANING: f64 = 45.0;
/// Eruptions become rarer and weaker with these powers of the progress.
const THINNING_POWER: i32 = 5;
const WANING_POWER: i32 = 3;
/// A mask erupts at no fewer places than this in total, so that even a single eruption covers it.
const MASK_PLACES: usize = 48;
/// Over a whole run each part of a fissure opens about this many times, and at least this fraction opens at once.
const OPENINGS: f64 = 3.0;
const LEAST_OPENING: f64 = 0.08;
/// `volume` is in cubes whose side is the world's shorter side divided by this.
const VOLUME_SIDE_DIVISOR: f64 = 10.0;
/// Stages are at most this many rift lengths apart, or `LEAST_STAGE_SPACING` of the world's side if that is more.
const STAGE_SPACING: f64 = 2.4;
const LEAST_STAGE_SPACING: f64 = 0.1;
/// How far a stage may lie to the side of the track, relative to the spacing of the stages.
const STAGE_SCATTER: f64 = 0.5;
/// This fraction of the eruptions goes through the stages in order. The last, weak ones come from any stage.
const ORDERED_FRACTION: f64 = 0.7;
/// How much a rift's direction varies, as a fraction of the angle between rifts.
const RIFT_TURN: f64 = 0.3;
/// A rift's length is the least plus up to the variation, as fractions of `rifts`.
const LEAST_RIFT_LENGTH: f64 = 0.7;
const RIFT_LENGTH_VARIATION: f64 = 0.3;
/// How far to the side of its rift an eruption may be, as a fraction of the rift's length.
const RIFT_WIDTH: f64 = 0.11;

struct Eruption {
    steps: Range<u32>,
    /// Cubic metres a second, from all its places together.
    rate: f64,
    /// The offset from a vent to the place where the eruption breaks out.
    offset: DVec2,
    /// The part of a fissure that opens, as fractions of its segments.
    stretch: [f64; 2],
    /// Where the eruption breaks out instead, if there is a mask.
    on_mask: Vec<DVec2>,
}

pub struct Eruptions {
    pace: Pace,
    list: Vec<Eruption>,
}

/// Repeatable random numbers from 0 up to 1.
struct Random(blake3::OutputReader);

impl Random {
    fn new(seed: u32, purpose: u32) -> Self {
        Self(blake3::Hasher::new().update(&seed.to_le_bytes()).update(&purpose.to_le_bytes()).finalize_xof())
    }

    fn uniform(&mut self) -> f64 {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        f64::from(u32::from_le_bytes(bytes)) / 2f64.powi(32)
    }
}

/// An eruption's offset from its vent, as a fraction of the world's side. `progress` is the fraction of eruptions
/// before it.
fn offset(context: NodeContext<'_>, seed: u32, progress: f64, random: &mut Random) -> DVec2 {
    let Params { drift, rifts, .. } = context.params();
    let stages = (drift / (STAGE_SPACING * rifts).max(LEAST_STAGE_SPACING)).ceil() + 1.0;
    let stage = (stages
        * if progress < ORDERED_FRACTION { progress / ORDERED_FRACTION } else { random.uniform().sqrt() })
    .floor();
    let heading = DVec2::from_angle(TAU * Random::new(seed, u32::MAX).uniform());
    let mut own = Random::new(seed, 1 + stage as u32);
    let along = if stages > 1.0 { stage / (stages - 1.0) - 0.5 } else { 0.0 };
    let centre = heading.rotate(DVec2::new(along, (own.uniform() - 0.5) * STAGE_SCATTER / stages)) * drift;
    let turn = own.uniform();
    let arms = [0.0, 1.0, 2.0].map(|arm| {
        DVec2::from_angle(TAU * (turn + (arm + RIFT_TURN * (own.uniform() - 0.5)) / 3.0))
            * (LEAST_RIFT_LENGTH + RIFT_LENGTH_VARIATION * own.uniform())
    });
    let (arm, reach) = (arms[(random.uniform() * 3.0) as usize], random.uniform());
    centre + arm.rotate(DVec2::new(reach, RIFT_WIDTH * (random.uniform() - random.uniform()))) * rifts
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
        let Params { eruptions, volume, .. } = context.params();
        let (seed, count) = (context.seed(), eruptions as usize);
        let mut total = 0.0;
        let running = |weight: f32| {
            total += f64::from(weight.clamp(0.0, 1.0));
            total
        };
        let totals: Vec<_> = mask.into_iter().flatten().map(running).collect();
        if !totals.is_empty() && total <= 0.0 {
            return Err(Fault::new("the input \"vents\" is 0 everywhere, so nothing could erupt").into());
        }
        let (mut random, lasts) = (Random::new(seed, 0), (1.0 / count as f64).max(SHORTEST));
        let step = |share: f64| (share * length / f64::from(SLOW_STEPS)).round() as u32 * SLOW_STEPS;
        let mut list = Vec::new();
        for number in 0..count {
            // Eruptions become rarer and weaker, so that sheets of lava build the island and narrow flows then shape
            // it.
            let progress = number as f64 / (count - 1).max(1) as f64;
            let begins = (1.0 - lasts) * progress.midpoint(progress.powi(THINNING_POWER));
            let places = if totals.is_empty() { 0 } else { MASK_PLACES.div_ceil(count) };
            let on_mask = (0..places).map(|place| total * (place as f64 + random.uniform()) / places as f64);
            // Opening the whole fissure at every eruption would build a ridge as straight as a roof.
            let (opens, along) =
                ((OPENINGS / count as f64).clamp(LEAST_OPENING, 1.0), (number as f64 * GOLDEN_RATIO).fract());
            list.push(Eruption {
                stretch: [along * (1.0 - opens), along * (1.0 - opens) + opens],
                on_mask: on_mask.map(|draw| pace.place_of(totals.partition_point(|sum| *sum <= draw))).collect(),
                steps: step(begins)..step(begins + lasts).max(step(begins) + SLOW_STEPS),
                rate: SPREAD.powf(random.uniform()) / WANING.powf(progress.powi(WANING_POWER)),
                offset: offset(context, seed, number as f64 / count as f64, &mut random) * side_m,
            });
        }
        let poured: f64 = list.iter().map(|eruption| eruption.rate * eruption.steps.len() as f64 * pace.step_s()).sum();
        let scale = volume * (side_m / VOLUME_SIDE_DIVISOR).powi(3) / poured;
        list.iter_mut().for_each(|eruption| eruption.rate *= scale);
        Ok(Self { pace, list })
    }

    /// An upper bound on the points in all the sources that flow at one step, if the vents have `vent_points`.
    pub fn most_points(&self, vent_points: usize) -> usize {
        // Eruptions start in order and end in order, and the most overlap at the start of one of them.
        let overlapping = |index: usize| {
            index + 1 - self.list.partition_point(|earlier| earlier.steps.end <= self.list[index].steps.start)
        };
        let most_eruptions = (0..self.list.len()).map(overlapping).max().unwrap_or(0);
        vent_points + most_eruptions * vent_points.max(MASK_PLACES.div_ceil(self.list.len().max(1)))
    }

    /// The sources that flow at `step`: the `vents` that have a steady rate, and the eruptions from the other vents.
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
