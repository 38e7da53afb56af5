//! Turns springs and vents into the list of samples that `stepped/pour.wgsl` feeds.

use std::collections::BTreeMap;

use glam::DVec2;

use super::SLOW_STEPS;
use crate::gpu::Recorder;
use crate::solvers::Site;
use crate::solvers::pass::Pass;
use crate::{Grid, Result, Source};

const GRAVITY: f64 = 9.81;
/// The share of a cell that a wave crosses in a step: the root of `PUSH` in `stepped/pipes.wgsl`.
const COURANT: f64 = 0.49;
/// A narrower source could fall between the samples.
const LEAST_RADIUS_CELLS: f64 = 1.5;

/// How space and time are cut up for a fluid. Its speeds follow from the world's size alone, so that
/// every level shows the same events at the same moments.
#[derive(Clone, Copy)]
pub struct Pace {
    half: DVec2,
    last: DVec2,
    cell_m: f64,
    span_m: f64,
    /// A cell a step, in metres a second.
    speed: f64,
}

impl Pace {
    pub fn new(site: Site<'_>, grid: Grid, span_m: f64) -> Self {
        Self {
            half: DVec2::from(site.world.size) / 2.0,
            last: grid.last().map(f64::from).into(),
            cell_m: site.cell_m(grid),
            span_m,
            speed: (GRAVITY * span_m / 1024.0).sqrt() / COURANT,
        }
    }

    pub fn step_s(&self) -> f64 {
        self.cell_m / self.speed
    }

    /// The rate of a source at whose rim the fluid stands `depth_m` deep, for each metre of radius.
    fn outflow(&self, depth_m: f64) -> f64 {
        2.5 * depth_m * self.speed
    }

    fn radius_m(&self, source: &Source) -> f64 {
        let needed = || (source.rate.unwrap_or(0.0) / self.outflow(self.span_m / 1024.0)).min(self.span_m / 8.0);
        source.radius.unwrap_or_else(needed).max(LEAST_RADIUS_CELLS * self.cell_m)
    }

    /// The nearest place within the world.
    pub fn inside(&self, place: DVec2) -> DVec2 {
        place.clamp(-self.half, self.half)
    }

    pub fn place_of(&self, index: usize) -> DVec2 {
        let width = self.last.x as usize + 1;
        let offset = DVec2::new((index % width) as f64, (index / width) as f64) * self.cell_m;
        self.inside((offset - self.half) * DVec2::new(1.0, -1.0))
    }

    pub fn check(&self, source: &Source) -> Result<(), String> {
        if let Some([east, north]) =
            source.points.iter().find(|place| self.inside((**place).into()) != (**place).into())
        {
            let DVec2 { x, y } = self.half;
            return Err(format!(
                "({east}, {north}) is outside the world, which reaches {x} m east and west and {y} m north and south"
            ));
        }
        let (radius_m, rate) = (self.radius_m(source), source.rate.unwrap_or(0.0));
        let most = self.outflow(self.span_m / 8.0) * radius_m;
        if rate > most {
            return Err(format!(
                "{rate} m³/s cannot flow away from a radius of {radius_m:.1} m; widen it, or lower the rate to {most:.0}"
            ));
        }
        Ok(())
    }

    /// Adds the metres that `source` gives to each sample in [`SLOW_STEPS`] steps.
    fn spread(&self, source: &Source, metres: &mut BTreeMap<u32, f64>) {
        let radius = self.radius_m(source) / self.cell_m;
        let sample = |place: &[f64; 2]| (DVec2::new(place[0], -place[1]) + self.half) / self.cell_m;
        let points: Vec<_> = source.points.iter().map(sample).collect();
        let mut weights = BTreeMap::<u32, f64>::new();
        for (from, to) in points.iter().zip(points.iter().skip(usize::from(points.len() > 1))) {
            let [low, high] = [from.min(*to) - radius, from.max(*to) + radius]
                .map(|corner| corner.round().clamp(DVec2::ZERO, self.last).as_uvec2());
            for (row, column) in (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| (row, column))) {
                let (offset, line) = (DVec2::new(column.into(), row.into()) - *from, to - from);
                let along = (offset.dot(line) / line.length_squared().max(1e-12)).clamp(0.0, 1.0);
                let nearness = 1.0 - (offset - line * along).length_squared() / (radius * radius);
                if nearness > 0.0 {
                    let weight = weights.entry(row * (self.last.x as u32 + 1) + column).or_default();
                    *weight = weight.max(nearness);
                }
            }
        }
        let volume = source.rate.unwrap_or(0.0) * self.step_s() * f64::from(SLOW_STEPS);
        let scale = volume / (self.cell_m * self.cell_m * weights.values().sum::<f64>());
        weights.into_iter().for_each(|(index, weight)| *metres.entry(index).or_default() += weight * scale);
    }
}

/// The list on the GPU, which is made again only when the sources change.
pub struct Spout {
    pub pace: Pace,
    listed: Vec<Source>,
    samples: u32,
}

impl Spout {
    pub fn new(pace: Pace) -> Self {
        Self { pace, listed: Vec::new(), samples: 0 }
    }

    pub fn pour(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, sources: Vec<Source>) -> Result<()> {
        if sources != self.listed {
            let mut metres = BTreeMap::new();
            sources.iter().for_each(|source| self.pace.spread(source, &mut metres));
            let words: Vec<_> =
                metres.iter().flat_map(|(index, metres)| [*index, (*metres as f32).to_bits()]).collect();
            pass.args.set("poured", &gpu.upload_words(&words)?);
            (self.listed, self.samples) = (sources, metres.len() as u32);
            pass.args.set("pouring.count", self.samples);
        }
        pass.run_threads(gpu, "pour", [64, self.samples.div_ceil(64)], 1.0)
    }
}
