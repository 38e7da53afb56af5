//! `carve`, `flatten` and `stamp`: changes to the land that also read the whole of one input, on one level.

use serde::Deserialize;

use super::segments::{Limits, Segments};
use super::shapes::SHAPES;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::drawing::geometry;
use crate::gpu::Field;
use crate::{Grid, Result};

/// The land is surveyed on this level at every resolution, so that a bed or a site is the same in preview and build.
const SURVEY_CELLS: u32 = 256;
/// The coarsest and finest level from which a stamp is read.
const STAMP_CELLS: [f64; 2] = [4.0, 4096.0];
/// The most points on a route. The cost of grading grows with their square.
const ROUTE_POINTS: f32 = 1500.0;
/// A route's points are no closer than the world's longer side divided by this.
const POINTS_ACROSS_WORLD: f32 = 400.0;
/// How far banks reach by default, as a fraction of the world's longer side.
const DEFAULT_REACH: f64 = 0.08;

// Costs of a dispatch, in samples of a simple pass.
const FLATTEN_COST: f64 = 100.0;
const STAMP_COST: f64 = 16.0;
const CARVE_COST: f64 = 100.0;
const SOUNDING_COST: f64 = 16.0;
const GRADING_COST_PER_POINT: f64 = 8.0;

/// The shader inputs that read the whole of an input: that of `flatten` and `stamp`, and that of `carve`.
const WHOLE: &str = "whole";
const SURVEY: &str = "survey";

#[derive(Deserialize)]
struct StampParams {
    size: f64,
}

#[derive(Deserialize)]
struct CarveParams {
    width: f64,
    reach: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum CarveOutput {
    Height,
    Bed,
}

const CARVE_OUTPUTS: [(&str, CarveOutput); 2] = [("height", CarveOutput::Height), ("bed", CarveOutput::Bed)];

pub struct Carve;
pub struct Flatten;
pub struct Stamp;

/// The land and the mask on `grid`, and, under `name`, the whole of `input` on the level with `cells`.
fn needs(context: NodeContext<'_>, grid: Grid, input: &str, cells: u32, name: &str) -> Vec<Need> {
    let whole = context.input(input, context.world.whole(cells)).map(|need| need.named(name));
    context.inputs(&["height", "mask"], grid).into_iter().chain(whole).collect()
}

fn run_with_whole(job: &mut Job<'_, '_>, shader: &str, cost: f64) -> Result<Vec<Field>> {
    let mut pass = job.pointwise(shader, job.grid, true)?;
    job.bind_need(&mut pass, WHOLE);
    Ok(vec![pass.evaluate(job.gpu, cost)?])
}

impl Solver for Flatten {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        needs(context, grid, "height", SURVEY_CELLS, WHOLE)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        run_with_whole(job, "flatten.wgsl", FLATTEN_COST)
    }
}

impl Solver for Stamp {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        // The level whose samples, shrunk to the stamp's size, are about as dense as the grid's.
        let (StampParams { size }, [coarsest, finest]) = (context.params(), STAMP_CELLS);
        let cells = (size / context.cell_m(grid)).clamp(coarsest, finest) as u32;
        needs(context, grid, "stamp", cells.next_power_of_two(), WHOLE)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        run_with_whole(job, "stamp.wgsl", STAMP_COST)
    }
}

impl Solver for Carve {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let maps = match context.output_in(&CARVE_OUTPUTS, part) {
            Some(CarveOutput::Height) => needs(context, grid, "height", SURVEY_CELLS, SURVEY),
            _ => context.inputs(&["mask"], grid),
        };
        maps.into_iter().chain(context.input(SHAPES, grid)).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, CarveParams { width, reach }) = (job.context, job.context.params());
        let is_land = context.output_in(&CARVE_OUTPUTS, job.part) == Some(CarveOutput::Height);
        let span_m = context.world.longer_m();
        let banks_m = if is_land { reach.unwrap_or(DEFAULT_REACH * span_m) } else { context.cell_m(job.grid) };
        let least_spacing_m = span_m as f32 / POINTS_ACROSS_WORLD;
        let (mut segments, mut points, mut routes) =
            (Segments::new(context.world, Limits::DRAWING), Vec::new(), Vec::new());
        for curve in job.curves()? {
            let line = curve.line(least_spacing_m);
            let line = geometry::resampled(&line, (geometry::length(&line) / ROUTE_POINTS).max(least_spacing_m));
            let numbers: Vec<_> = (0..line.len()).map(|index| (points.len() + index) as f32).collect();
            segments.add(&line, &numbers, |_| 1.0, (width / 2.0 + banks_m) as f32, false)?;
            routes.push((points.len() as u32, line.len() as u32));
            let distances = geometry::distances(&line);
            points.extend(line.iter().zip(distances).map(|(point, distance)| [point.x, point.y, distance, 0.0]));
        }
        let mut pass = job.pointwise(if is_land { "carve.wgsl" } else { "carve_mask.wgsl" }, job.grid, is_land)?;
        segments.bind(job.gpu, &mut pass)?;
        if is_land {
            job.bind_need(&mut pass, SURVEY);
            pass.args.set("points", &job.gpu.upload_words(bytemuck::cast_slice(&points))?);
            pass.args.set("bed", &job.gpu.buffer(points.len() as u64 + 1)?);
            for (first, count) in routes {
                pass.args.set("route.first", first);
                pass.args.set("route.count", count);
                pass.run_threads(job.gpu, "sound", [count, 1], SOUNDING_COST)?;
                pass.run_threads(job.gpu, "grade", [count, 1], f64::from(count) * GRADING_COST_PER_POINT)?;
            }
        }
        Ok(vec![pass.evaluate(job.gpu, CARVE_COST)?])
    }
}
