//! `blur`: a separable Gaussian. A wide blur is computed on a coarser level and enlarged, so that its cost does not
//! grow with its radius.

use serde::Deserialize;

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

/// The radius is this many standard deviations.
const DEVIATIONS_PER_RADIUS: f64 = 2.0;
/// A deviation of more cells than this moves the blur to a level on which it spans at least half as many.
const WIDEST_CELLS: f64 = 12.0;
/// The Gaussian is cut off at this many deviations.
const CUT_OFF: f64 = 3.5;
/// Keeps a radius of 0 from dividing by zero.
const LEAST_VARIANCE: f64 = 1e-6;
/// The variance in cells² that enlarging with a cubic B-spline adds, and the margin in samples that it reads.
const SPLINE_VARIANCE: f64 = 1.0 / 3.0;
const SPLINE_MARGIN: f64 = 2.0;
/// How many radii the taps of `blur/planet.wgsl` reach.
const RADII_ON_PLANETS: f64 = 2.0;

// Costs of a dispatch, in samples of a simple pass.
const ENLARGE_COST: f64 = 8.0;
const PLANET_COST: f64 = 1000.0;

/// The shader input that each pass reads.
const SOURCE: &str = "source";

#[derive(Deserialize)]
struct Params {
    radius: f64,
}

pub struct Blur;

struct Layout {
    /// The window that is blurred: the job's own, or the window of a coarser level that covers it.
    blurred: Grid,
    deviation_cells: f64,
    taps: f64,
}

fn layout(context: NodeContext<'_>, grid: Grid) -> Layout {
    let deviation_m = context.params::<Params>().radius / DEVIATIONS_PER_RADIUS;
    let cells = 1 << (WIDEST_CELLS * context.world.longer_m() / deviation_m).log2().floor().clamp(0.0, 30.0) as u32;
    let (blurred, deviation_cells) = if deviation_m / context.cell_m(grid) <= WIDEST_CELLS || cells >= grid.cells {
        (grid, deviation_m / context.cell_m(grid))
    } else {
        let variance = (deviation_m / context.world.cell_m(cells)).powi(2) - SPLINE_VARIANCE;
        (context.world.window_under(grid, cells, SPLINE_MARGIN), variance.sqrt())
    };
    Layout { blurred, deviation_cells, taps: (deviation_cells * CUT_OFF).ceil().min(blurred.cells.into()) }
}

impl Solver for Blur {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn reach_on_planets(&self) -> Option<(&'static str, f64)> {
        Some(("radius", RADII_ON_PLANETS))
    }

    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        if context.world.is_planet() {
            let reach_m = RADII_ON_PLANETS * context.params::<Params>().radius;
            return [context.around_on_planet("field", grid, 1, reach_m), context.inputs(&["mask"], grid)].concat();
        }
        let Layout { blurred, taps, .. } = layout(context, grid);
        let source = context.input("field", context.world.window_under(blurred, blurred.cells, taps));
        context.inputs_for_mask(grid).into_iter().chain(source.map(|need| need.named(SOURCE))).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if job.context.world.is_planet() {
            return Ok(vec![job.pointwise("blur/planet.wgsl", job.grid, true)?.evaluate(job.gpu, PLANET_COST)?]);
        }
        let Layout { blurred, deviation_cells, taps } = layout(job.context, job.grid);
        let is_enlarged = blurred.cells != job.grid.cells;
        let around = job.context.world.window_under(blurred, blurred.cells, taps);
        let rows = blurred.window([blurred.origin[0], around.origin[1]], [blurred.size[0], around.size[1]]);
        let mut field = None;
        for (axis, grid, is_last) in [([1, 0], rows, false), ([0, 1], blurred, !is_enlarged)] {
            let mut pass = job.pointwise("blur/gaussian.wgsl", grid, is_last)?;
            match field.take() {
                Some(field) => pass.read(SOURCE, &field),
                None => job.bind_need(&mut pass, SOURCE),
            }
            pass.args.set("gaussian.axis", axis);
            pass.args.set("gaussian.taps", taps);
            pass.args.set("gaussian.falloff", -0.5 / deviation_cells.powi(2).max(LEAST_VARIANCE));
            field = Some(pass.evaluate(job.gpu, taps + 1.0)?);
        }
        if is_enlarged {
            let mut pass = job.pointwise("blur/enlarge.wgsl", job.grid, true)?;
            field.take().inspect(|field| pass.read(SOURCE, field));
            field = Some(pass.evaluate(job.gpu, ENLARGE_COST)?);
        }
        Ok(field.into_iter().collect())
    }
}
