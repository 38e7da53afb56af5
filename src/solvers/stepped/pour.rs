//! Turns springs and vents into the line segments, called reaches, that `stepped/pour.wgsl` pours from.

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use super::SLOW_STEPS;
use crate::gpu::{Commands, list_words};
use crate::solvers::NodeContext;
use crate::solvers::pass::Pass;
use crate::{Grid, Result, Source};

const GRAVITY: f64 = 9.81;
/// The fraction of a cell that a wave crosses in a step: about the square root of `PUSH` in `stepped/pipes.wgsl`.
const COURANT: f64 = 0.49;
/// A narrower source could fall between the samples.
const LEAST_RADIUS_CELLS: f64 = 1.5;
/// Longer loops in a shader would stall the GPU, or be cut short by a software one.
const REACHES_PER_DISPATCH: usize = 1024;
/// The fastest waves are those in fluid as deep as the span divided by this. A source without a radius is made just
/// wide enough that the fluid at its rim is that deep.
const USUAL_DEPTH_DIVISOR: f64 = 1024.0;
/// Neither that radius nor the depth at any source's rim may exceed the span divided by this.
const LARGEST_SOURCE_DIVISOR: f64 = 8.0;
/// The flow out through a source's rim, as a multiple of radius × depth × speed.
const OUTFLOW_FACTOR: f64 = 2.5;

// The cost of pouring, in samples of a simple pass.
const POUR_COST: f64 = 2.0;
const COST_PER_REACH: f64 = 0.25;

/// The size of a reach in the shader.
const REACH_WORDS: usize = 6;

/// The cell size and time step of a fluid. Its speeds depend on the world's size alone, so that
/// every level shows the same events at the same moments.
#[derive(Clone, Copy)]
pub struct Pace {
    half: DVec2,
    last: DVec2,
    cell_m: f64,
    span_m: f64,
    /// The speed of one cell per step, in metres a second.
    speed: f64,
}

impl Pace {
    pub fn new(context: NodeContext<'_>, grid: Grid, span_m: f64) -> Self {
        Self {
            half: DVec2::from(context.world.size) / 2.0,
            last: grid.last().map(f64::from).into(),
            cell_m: context.cell_m(grid),
            span_m,
            speed: (GRAVITY * span_m / USUAL_DEPTH_DIVISOR).sqrt() / COURANT,
        }
    }

    pub fn step_s(&self) -> f64 {
        self.cell_m / self.speed
    }

    /// A source's rate per metre of radius, when the fluid at its rim is `depth_m` deep.
    fn outflow(&self, depth_m: f64) -> f64 {
        OUTFLOW_FACTOR * depth_m * self.speed
    }

    fn radius_m(&self, source: &Source) -> f64 {
        let needed = || {
            (source.rate.unwrap_or(0.0) / self.outflow(self.span_m / USUAL_DEPTH_DIVISOR))
                .min(self.span_m / LARGEST_SOURCE_DIVISOR)
        };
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
        let most = self.outflow(self.span_m / LARGEST_SOURCE_DIVISOR) * radius_m;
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

/// One segment of a source, in samples. It matches the struct in the shader.
struct Reach {
    start: DVec2,
    line: DVec2,
    radius: f64,
    metres: f64,
    /// The first and last sample of its bounding box.
    corners: [UVec2; 2],
}

impl Reach {
    /// The sum of the shader's weights. Dividing by it keeps the rate exact even on few samples or at the world's edge.
    fn samples_fed(&self) -> f64 {
        let ([low, high], back) = (self.corners, self.line / self.line.length_squared().max(1e-12));
        let weight = |column: u32, row: u32| {
            let offset = DVec2::new(column.into(), row.into()) - self.start;
            let aside = offset - self.line * offset.dot(back).clamp(0.0, 1.0);
            (1.0 - aside.length_squared() / (self.radius * self.radius)).max(0.0)
        };
        (low.y..=high.y).map(|row| (low.x..=high.x).map(|column| weight(column, row)).sum::<f64>()).sum()
    }

    fn words(&self) -> [u32; REACH_WORDS] {
        let Self { start, line, radius, metres, .. } = *self;
        [start.x, start.y, line.x, line.y, radius, metres].map(|number| (number as f32).to_bits())
    }
}

/// The number of points in all the node's sources.
pub fn source_points(context: NodeContext<'_>) -> usize {
    context.sources().unwrap_or_default().1.iter().map(|source| source.points.len()).sum()
}

/// Pours from the sources that are flowing. Their list is uploaded again only when they change.
pub struct Pourer {
    pace: Pace,
    /// No step of a build has sources with more points in total. A dry run allocates a list of this length.
    most_points: usize,
    listed: Vec<(Source, Vec<Reach>)>,
}

impl Pourer {
    pub fn new(pace: Pace, most_points: usize) -> Self {
        Self { pace, most_points, listed: Vec::new() }
    }

    pub fn pour(&mut self, gpu: &mut dyn Commands, pass: &mut Pass, sources: Vec<Source>) -> Result<()> {
        if gpu.is_dry_run() {
            pass.args.set("reaches", &gpu.buffer(list_words(self.most_points * REACH_WORDS))?);
            return Ok(());
        }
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
        for (some, first) in all.chunks(REACHES_PER_DISPATCH).zip((0u32..).step_by(REACHES_PER_DISPATCH)) {
            let widen =
                |[low, high]: [UVec2; 2], reach: &&Reach| [low.min(reach.corners[0]), high.max(reach.corners[1])];
            let [low, high] = some.iter().fold(some[0].corners, widen);
            pass.args.set("pouring.corner", low.to_array());
            pass.args.set("pouring.first", first);
            pass.args.set("pouring.end", first + some.len() as u32);
            pass.run_threads(gpu, "pour", (high - low + 1).to_array(), POUR_COST + some.len() as f64 * COST_PER_REACH)?;
        }
        Ok(())
    }
}
