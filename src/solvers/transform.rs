//! `transform`: moves, turns and scales a field, and asks only for the window that ends up in view.

use serde::Deserialize;

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::{Arg, Field};
use crate::{Grid, Result};

/// At this scale or below, the field is read from a coarser level, so that its detail does not alias.
const COARSER_LEVEL_SCALE: f64 = 0.7;
/// A smaller sine or cosine is taken as zero, so that quarter turns land exactly on samples.
const NEGLIGIBLE_SINE: f64 = 1e-12;
/// The margin in samples for the cubic filter's taps, and the relative rounding error of the shader's floats.
const FILTER_MARGIN: f64 = 3.0;
const FLOAT_ERROR: f64 = 1e-6;
/// The cost of the dispatch, in samples of a simple pass.
const COST: f64 = 8.0;

const SOURCE: &str = "source";
/// The input that shows past the edge of the moved field, which only a shifted landform has, and its name in the shader.
const REST: [&str; 2] = ["rest", "beyond"];

#[derive(Deserialize)]
struct Params {
    offset: [f64; 2],
    centre: [f64; 2],
    angle: f64,
    scale: f64,
}

pub struct Transform;

/// The coefficients of `a·column + b·row + c`, for the column and for the row of the source that a sample shows.
fn source_of(context: NodeContext<'_>, grid: Grid) -> [[f64; 3]; 2] {
    let (Params { offset, centre, angle, scale }, cell) = (context.params(), context.cell_m(grid));
    let [offset, centre] = [offset, centre].map(|[east, north]| [east / cell, -north / cell]);
    let pivot = [0, 1].map(|axis| context.world.size[axis] / 2.0 / cell + centre[axis]);
    let (sin, cos) = angle.to_radians().sin_cos();
    let [sin, cos] = [sin, cos].map(|part| if part.abs() < NEGLIGIBLE_SINE { 0.0 } else { part / scale });
    let row =
        |axis: usize, a: f64, b: f64| [a, b, pivot[axis] - a * (pivot[0] + offset[0]) - b * (pivot[1] + offset[1])];
    [row(0, cos, -sin), row(1, sin, cos)]
}

impl Solver for Transform {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        let Params { angle, scale, .. } = context.params();
        let cells = if scale > COARSER_LEVEL_SCALE {
            grid.cells
        } else {
            context.world.level_near(context.cell_m(grid) / scale).min(grid.cells)
        };
        let ratio = f64::from(cells) / f64::from(grid.cells);
        let spans = source_of(context, grid).map(|[a, b, c]| {
            let ends =
                |axis: usize, factor: f64| [grid.origin[axis], grid.last()[axis]].map(|end| factor * f64::from(end));
            let ([x0, x1], [y0, y1]) = (ends(0, a), ends(1, b));
            let margin = FILTER_MARGIN + (x1.abs() + y1.abs() + c.abs()) * ratio * FLOAT_ERROR;
            [(x0.min(x1) + y0.min(y1) + c) * ratio - margin, (x0.max(x1) + y0.max(y1) + c) * ratio + margin]
        });
        // Near a seam a sample is also evaluated from the far side. Only a pure translation reads the same place then.
        let window = match context.world.wraps() && (scale != 1.0 || angle != 0.0) {
            true => context.world.whole(cells),
            false => context.world.window_around(cells, spans.map(|span| span[0]), spans.map(|span| span[1])),
        };
        let mut needs = context.inputs_for_mask(grid);
        needs.extend(context.input("field", window).map(|need| need.named(SOURCE)));
        needs.extend(context.input(REST[0], grid).map(|need| need.named(REST[1])));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mut pass = job.pointwise("transform.wgsl", job.grid, true)?;
        job.bind_need(&mut pass, SOURCE);
        job.bind_need(&mut pass, REST[1]);
        for (name, [a, b, c]) in ["source_of.column", "source_of.row"].into_iter().zip(source_of(job.context, job.grid))
        {
            pass.args.set(name, Arg::Numbers([a, b, c, 0.0]));
        }
        Ok(vec![pass.evaluate(job.gpu, COST)?])
    }
}
