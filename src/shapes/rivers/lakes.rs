//! Finds the hollows of a survey that hold lakes, and traces their shores.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::drawing::{Plane, Role, geometry};
use crate::shapes::drainage::{Drainage, NONE, Rules};
use crate::shapes::{Shape, State, Survey, Vertex};

pub const DRY: f32 = f32::MIN;
/// A lake has at least this many samples. Fewer are more often a narrow valley that the survey's cells have dammed.
const LEAST_SAMPLES: usize = 12;
/// It is at least this deep, or this fraction of the world's relief if that is less.
const LEAST_DEPTH_M: f32 = 4.0;
const LEAST_DEPTH_SHARE: f32 = 0.006;
/// A basin with no way out holds a lake this fraction of the relief deep.
const SINK_DEPTH_SHARE: f32 = 0.03;

pub struct Lakes {
    /// The level of the lake on each sample, whether drawn or found, or [`DRY`].
    pub levels: Vec<f32>,
    /// The level and the samples of each lake that was found.
    found: Vec<(f32, Vec<usize>)>,
}

impl Lakes {
    /// `heights` have the levels of the drawn lakes. No hollow fills to above its `ceilings`, or into a site.
    pub fn find(
        survey: &Survey,
        drainage: &Drainage,
        rules: &Rules,
        heights: &[f32],
        (ceilings, is_site): (&[f32], &[bool]),
        least_size: f32,
    ) -> Self {
        let ([lowest, highest], ground) = (survey.extremes(), &survey.heights);
        let is_drawn = |sample: usize| rules.pools[sample] != NONE;
        let mut flood: Vec<_> = ground.iter().map(|height| height.max(survey.sea)).collect();
        let mut levels = vec![DRY; ground.len()];
        for sample in (0..ground.len()).filter(|sample| is_drawn(*sample)) {
            (flood[sample], levels[sample]) = (heights[sample], heights[sample]);
        }
        // Each hollow, with the sample that it spills into. A sink spills into itself.
        let mut hollows: Vec<(usize, Vec<usize>)> = Vec::new();
        let (mut hollow_of, mut by_spill) = (vec![NONE; ground.len()], FxHashMap::default());
        for &sink in drainage.sinks.iter().filter(|sink| !is_drawn(**sink)) {
            (flood[sink], hollow_of[sink]) =
                (ground[sink] + SINK_DEPTH_SHARE * (highest - lowest), hollows.len() as u32);
            hollows.push((sink, vec![sink]));
        }
        for (sample, receiver) in drainage.links().filter(|(sample, _)| !is_drawn(*sample)) {
            // A drawn river drains the hollows on its way, except one that it ends in.
            let is_drained = rules.receivers[sample] != NONE && hollow_of[receiver] == NONE;
            if flood[receiver] <= flood[sample] || flood[receiver] > ceilings[sample] || is_drained {
                continue;
            }
            flood[sample] = flood[receiver];
            hollow_of[sample] = match hollow_of[receiver] {
                NONE => *by_spill.entry(receiver).or_insert_with(|| {
                    hollows.push((receiver, Vec::new()));
                    hollows.len() as u32 - 1
                }),
                known => known,
            };
            hollows[hollow_of[sample] as usize].1.push(sample);
        }
        let least_samples = ((least_size / survey.cell).powi(2) as usize).max(LEAST_SAMPLES);
        let least_depth = LEAST_DEPTH_M.min(LEAST_DEPTH_SHARE * (highest - lowest));
        let is_lake = |(spill, samples): &(usize, Vec<usize>)| {
            let is_deep = samples.iter().any(|sample| flood[*sample] - ground[*sample] > least_depth);
            let is_free = !is_drawn(*spill) && samples.iter().all(|sample| !is_site[*sample]);
            samples[0] == *spill || (samples.len() >= least_samples && is_deep && is_free)
        };
        let found: Vec<_> =
            hollows.into_iter().filter(is_lake).map(|(spill, samples)| (flood[spill], samples)).collect();
        found.iter().for_each(|(level, samples)| samples.iter().for_each(|sample| levels[*sample] = *level));
        Self { levels, found }
    }

    /// The shores of the lakes that were found.
    pub fn outlines(&self, survey: &Survey, state: State) -> Vec<Shape> {
        self.found.iter().flat_map(|(level, samples)| outlines(survey, *level, samples, state)).collect()
    }
}

/// The rings round the `samples`, through the places between them and their neighbours where the ground is at `level`.
fn shores(survey: &Survey, level: f32, samples: &[usize]) -> Vec<Vec<Vec2>> {
    let spots: Vec<_> = samples.iter().map(|at| survey.sample(samples[0]) + survey.offset(samples[0], *at)).collect();
    let first = spots.iter().copied().fold(IVec2::MAX, IVec2::min) - 1;
    let size = spots.iter().copied().fold(IVec2::MIN, IVec2::max) + 2 - first;
    let mut wet = Plane::<bool>::empty(size.as_vec2());
    spots.iter().map(|spot| spot - first).for_each(|at| wet.values[(at.y * size.x + at.x) as usize] = true);
    let crossing = |(from, to): (Vec2, Vec2)| {
        let out = -(to - from).perp();
        let inner = (from.midpoint(to) - 0.5 * out).floor() + first.as_vec2();
        let [below, above] = [inner, inner + out].map(|at| survey.height(survey.place(at)));
        let share = if above > level { (level - below) / (above - below) } else { 0.5 };
        survey.place(inner + share.clamp(0.1, 0.9) * out)
    };
    let ring = |steps: Vec<Vec2>| {
        let mut corners: Vec<_> = geometry::pieces(&steps).map(crossing).collect();
        corners.push(corners[0]);
        // Cutting each corner once rounds the shore.
        let cut = geometry::pieces(&corners).flat_map(|(from, to)| [from.lerp(to, 0.25), from.lerp(to, 0.75)]);
        let ring: Vec<_> = cut.clone().chain(cut.take(1)).collect();
        geometry::simplified(&ring, 0.03 * survey.cell)
    };
    wet.boundaries().into_iter().map(ring).filter(|ring| ring.len() > 3).collect()
}

fn outlines(survey: &Survey, level: f32, samples: &[usize], state: State) -> Vec<Shape> {
    // Rows run south, which turns the rings round: a lake's runs clockwise, and an island's anticlockwise.
    let (lakes, islands): (Vec<_>, Vec<_>) =
        shores(survey, level, samples).into_iter().partition(|ring| geometry::area(ring) < 0.0);
    let lake = |ring: Vec<Vec2>| {
        let holes = islands.iter().filter(|island| geometry::contains(&ring, island[0])).cloned().collect();
        let vertices = ring.iter().rev().map(|place| Vertex { depth: LEAST_DEPTH_M, ..Vertex::at(*place, level) });
        Shape { holes, ..Shape::new(Role::Lake, vertices.collect(), state) }
    };
    lakes.into_iter().map(lake).collect()
}
