//! `carve`, `flatten` and `stamp`: changes to the land that also look at a whole input, on one level.

use super::segments::Segments;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::drawing::geometry;
use crate::gpu::Field;
use crate::{Grid, Result};

/// A bed is graded on this level whatever is asked for, so that it lies the same in preview and build.
const SURVEY_CELLS: u32 = 256;
/// Grading takes the square of a route's points.
const ROUTE_POINTS: f32 = 1500.0;

pub struct Carve;
pub struct Flatten;
pub struct Stamp;

/// The land and the mask on `grid`, and the whole of `input` on the lattice with `cells`, called `name`.
fn needs(context: NodeContext<'_>, grid: Grid, input: &str, cells: u32, name: &str) -> Vec<Need> {
    let whole = context.input(input, context.world.whole(cells)).map(|need| need.named(name));
    context.inputs(&["height", "mask"], grid).into_iter().chain(whole).collect()
}

impl Solver for Flatten {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        needs(context, grid, "height", SURVEY_CELLS, "whole")
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        Ok(vec![job.pointwise("flatten.wgsl", job.grid, true)?.draw(job.gpu, 100.0)?])
    }
}

impl Solver for Stamp {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        // The level whose samples, once shrunk, are about as dense as the grid's.
        let cells = (context.number("size") / context.cell_m(grid)).clamp(4.0, 4096.0) as u32;
        needs(context, grid, "stamp", cells.next_power_of_two(), "whole")
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        Ok(vec![job.pointwise("stamp.wgsl", job.grid, true)?.draw(job.gpu, 16.0)?])
    }
}

impl Solver for Carve {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        if part == Part::Output(0) {
            needs(context, grid, "height", SURVEY_CELLS, "survey")
        } else {
            context.inputs(&["mask"], grid)
        }
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, is_land) = (job.context, job.part == Part::Output(0));
        let span_m = context.world.longer_m();
        let banks = if is_land { context.optional("reach").unwrap_or(0.08 * span_m) } else { context.cell_m(job.grid) };
        let (mut segments, mut points, mut routes) = (Segments::new(context.world), Vec::new(), Vec::new());
        for curve in context.curves()? {
            let line = curve.line(span_m as f32 / 400.0);
            let line = geometry::resampled(&line, (geometry::length(&line) / ROUTE_POINTS).max(span_m as f32 / 400.0));
            let numbers: Vec<_> = (0..line.len()).map(|index| (points.len() + index) as f32).collect();
            segments.add(&line, &numbers, (context.number("width") / 2.0 + banks) as f32, false)?;
            routes.push((points.len() as u32, line.len() as u32));
            points
                .extend(line.iter().zip(geometry::distances(&line)).map(|(point, gone)| [point.x, point.y, gone, 0.0]));
        }
        let mut pass = job.pointwise(if is_land { "carve.wgsl" } else { "carve_mask.wgsl" }, job.grid, is_land)?;
        segments.bind(job.gpu, &mut pass)?;
        if is_land {
            pass.args.set("points", &job.gpu.upload_words(bytemuck::cast_slice(&points))?);
            pass.args.set("bed", &job.gpu.buffer(points.len() as u64 + 1)?);
            for (first, count) in routes {
                pass.args.set("route.first", first);
                pass.args.set("route.count", count);
                pass.run_threads(job.gpu, "sound", [count, 1], 16.0)?;
                pass.run_threads(job.gpu, "grade", [count, 1], f64::from(count) * 8.0)?;
            }
        }
        Ok(vec![pass.draw(job.gpu, 100.0)?])
    }
}
