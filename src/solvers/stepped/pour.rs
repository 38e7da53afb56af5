//! Turns springs and vents into the reaches that `stepped/pour.wgsl` pours from.

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use super::SLOW_STEPS;
use crate::gpu::Recorder;
use crate::solvers::NodeContext;
use crate::solvers::pass::Pass;
use crate::{Grid, Result, Source};

const GRAVITY: f64 = 9.81;
/// The share of a cell that a wave crosses in a step: about the root of `PUSH` in `stepped/pipes.wgsl`.
const COURANT: f64 = 0.49;
/// A narrower source could fall between the samples.
const LEAST_RADIUS_CELLS: f64 = 1.5;
/// Longer loops in a shader would stall the GPU, or be cut short by a software one.
const REACHES_A_PASS: usize = 1024;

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
    pub fn new(context: NodeContext<'_>, grid: Grid, span_m: f64) -> Self {
        Self {
            half: DVec2::from(context.world.size) / 2.0,
            last: grid.last().map(f64::from).into(),
            cell_m: context.cell_m(grid),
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

    /// The reaches between the source's points, which share its rate by their lengths.
    fn reaches(&self, source: &Source) -> Vec<Reach> {
        let radius = self.radius_m(source) / self.cell_m;
        let sample = |place: &[f64; 2]| (DVec2::new(place[0], -place[1]) + self.half) / self.cell_m;
        let points: Vec<_> = source.points.iter().map(sample).collect();
        let reach = |(&start, &end): (&DVec2, &DVec2)| {
            let corners = [start.min(end) - radius, start.max(end) + radius];
            let corners = corners.map(|corner| corner.round().clamp(DVec2::ZERO, self.last).as_uvec2());
            Reach { start, line: end - start, radius, metres: 0.0, corners }
        };
        let mut reaches: Vec<_> = points.iter().zip(&points[usize::from(points.len() > 1)..]).map(reach).collect();
        let volume = source.rate.unwrap_or(0.0) * self.step_s() * f64::from(SLOW_STEPS);
        let metres = volume / (self.cell_m * self.cell_m * reaches.iter().map(Reach::samples_fed).sum::<f64>());
        reaches.iter_mut().for_each(|reach| reach.metres = metres);
        reaches
    }
}

/// As in the shader.
struct Reach {
    start: DVec2,
    line: DVec2,
    radius: f64,
    metres: f64,
    /// The first and last sample of the box that holds it.
    corners: [UVec2; 2],
}

impl Reach {
    /// The sum of the shader's weights, by which the rate is exact also on few samples or at the world's edge.
    fn samples_fed(&self) -> f64 {
        let ([low, high], back) = (self.corners, self.line / self.line.length_squared().max(1e-12));
        let weight = |column: u32, row: u32| {
            let offset = DVec2::new(column.into(), row.into()) - self.start;
            let aside = offset - self.line * offset.dot(back).clamp(0.0, 1.0);
            (1.0 - aside.length_squared() / (self.radius * self.radius)).max(0.0)
        };
        (low.y..=high.y).map(|row| (low.x..=high.x).map(|column| weight(column, row)).sum::<f64>()).sum()
    }

    fn words(&self) -> [u32; 6] {
        let Self { start, line, radius, metres, .. } = *self;
        [start.x, start.y, line.x, line.y, radius, metres].map(|number| (number as f32).to_bits())
    }
}

/// The sources that flow, whose list on the GPU is made again only when they change.
pub struct Spout {
    pace: Pace,
    listed: Vec<(Source, Vec<Reach>)>,
}

impl Spout {
    pub fn new(pace: Pace) -> Self {
        Self { pace, listed: Vec::new() }
    }

    pub fn pour(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, sources: Vec<Source>) -> Result<()> {
        let has_changed = !sources.iter().eq(self.listed.iter().map(|(source, _)| source));
        if has_changed {
            let key = |source: &Source| {
                [source.points[0][0], source.points[0][1], source.rate.unwrap_or(0.0)].map(f64::to_bits)
            };
            let mut known: HashMap<_, _> = self.listed.drain(..).map(|listed| (key(&listed.0), listed)).collect();
            let listed = |source: Source| {
                let found = known.remove(&key(&source)).filter(|(same, _)| *same == source);
                found.unwrap_or_else(|| (source.clone(), self.pace.reaches(&source)))
            };
            self.listed = sources.into_iter().map(listed).collect();
        }
        let all: Vec<_> = self.listed.iter().flat_map(|(_, reaches)| reaches).collect();
        if has_changed && !all.is_empty() {
            pass.args
                .set("reaches", &gpu.upload_words(&all.iter().flat_map(|reach| reach.words()).collect::<Vec<_>>())?);
        }
        for (some, first) in all.chunks(REACHES_A_PASS).zip((0u32..).step_by(REACHES_A_PASS)) {
            let widen =
                |[low, high]: [UVec2; 2], reach: &&Reach| [low.min(reach.corners[0]), high.max(reach.corners[1])];
            let [low, high] = some.iter().fold(some[0].corners, widen);
            pass.args.set("pouring.corner", low.to_array());
            pass.args.set("pouring.first", first);
            pass.args.set("pouring.end", first + some.len() as u32);
            pass.run_threads(gpu, "pour", (high - low + 1).to_array(), 2.0 + some.len() as f64 / 4.0)?;
        }
        Ok(())
    }
}
