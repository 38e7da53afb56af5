//! `blur`: a separable Gaussian. A wide one is taken from a coarser level and enlarged, so that
//! its cost does not grow with its radius.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

/// A deviation of more cells than this moves the blur to a level where it spans at least half.
const WIDEST_CELLS: f64 = 12.0;
/// The Gaussian is cut off at this many deviations.
const CUT_OFF: f64 = 3.5;
/// The variance in cells² that enlarging with a cubic B-spline adds.
const SPLINE_VARIANCE: f64 = 1.0 / 3.0;

/// How far the taps of `blur/planet.wgsl` reach.
pub const RADII_ON_PLANETS: f64 = 2.0;

pub struct Blur;

struct Layout {
    /// The window that is blurred: the job's own, or that of a coarser level under it.
    blurred: Grid,
    deviation_cells: f64,
    taps: f64,
}

fn layout(context: NodeContext<'_>, grid: Grid) -> Layout {
    let deviation_m = context.number("radius") / 2.0;
    let cells = 1 << (WIDEST_CELLS * context.world.longer_m() / deviation_m).log2().floor().clamp(0.0, 30.0) as u32;
    let (blurred, deviation_cells) = if deviation_m / context.cell_m(grid) <= WIDEST_CELLS || cells >= grid.cells {
        (grid, deviation_m / context.cell_m(grid))
    } else {
        let variance = (deviation_m / context.world.cell_m(cells)).powi(2) - SPLINE_VARIANCE;
        (context.world.window_under(grid, cells, 2.0), variance.sqrt())
    };
    Layout { blurred, deviation_cells, taps: (deviation_cells * CUT_OFF).ceil().min(blurred.cells.into()) }
}

impl Solver for Blur {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        if context.world.is_planet() {
            return [
                context.around_on_planet("field", grid, 1, RADII_ON_PLANETS * context.number("radius")),
                context.inputs(&["mask"], grid),
            ]
            .concat();
        }
        let Layout { blurred, taps, .. } = layout(context, grid);
        let mut needs = if context.input("mask", grid).is_some() { context.all_inputs(grid) } else { Vec::new() };
        needs.extend(
            context
                .input("field", context.world.window_under(blurred, blurred.cells, taps))
                .map(|need| need.named("source")),
        );
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if job.context.world.is_planet() {
            return Ok(vec![job.pointwise("blur/planet.wgsl", job.grid, true)?.draw(job.gpu, 1000.0)?]);
        }
        let Layout { blurred, deviation_cells, taps } = layout(job.context, job.grid);
        let enlarged = blurred.cells != job.grid.cells;
        let around = job.context.world.window_under(blurred, blurred.cells, taps);
        let rows = blurred.window([blurred.origin[0], around.origin[1]], [blurred.size[0], around.size[1]]);
        let mut field = None;
        for (axis, grid, last) in [([1, 0], rows, false), ([0, 1], blurred, !enlarged)] {
            let mut pass = job.pointwise("blur/gaussian.wgsl", grid, last)?;
            field.take().inspect(|field| pass.read("source", field));
            pass.args.set("gaussian.axis", axis);
            pass.args.set("gaussian.taps", taps);
            pass.args.set("gaussian.falloff", -0.5 / deviation_cells.powi(2).max(1e-6));
            field = Some(pass.draw(job.gpu, taps + 1.0)?);
        }
        if enlarged {
            let mut pass = job.pointwise("blur/enlarge.wgsl", job.grid, true)?;
            field.take().inspect(|field| pass.read("source", field));
            field = Some(pass.draw(job.gpu, 8.0)?);
        }
        Ok(field.into_iter().collect())
    }
}
