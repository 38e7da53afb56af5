//! `transform`: moves, turns and scales a field, asking only for the window that lands in view.

use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::{Arg, Field};
use crate::{Grid, Result};

pub struct Transform;

/// The column and row of the source that a sample shows are each `a·column + b·row + c`.
fn source_of(context: NodeContext<'_>, grid: Grid) -> [[f64; 3]; 2] {
    let cell = context.cell_m(grid);
    let in_samples =
        |name| context.node.value(name).pair().map_or([0.0; 2], |[east, north]| [east / cell, -north / cell]);
    let [offset, centre] = ["offset", "centre"].map(in_samples);
    let pivot = [0, 1].map(|axis| context.world.size[axis] / 2.0 / cell + centre[axis]);
    let (sin, cos) = context.number("angle").to_radians().sin_cos();
    // Quarter turns must land on samples exactly.
    let [sin, cos] = [sin, cos].map(|part| if part.abs() < 1e-12 { 0.0 } else { part / context.number("scale") });
    let row =
        |axis: usize, a: f64, b: f64| [a, b, pivot[axis] - a * (pivot[0] + offset[0]) - b * (pivot[1] + offset[1])];
    [row(0, cos, -sin), row(1, sin, cos)]
}

impl Solver for Transform {
    fn needs(&self, context: NodeContext<'_>, _: Part, grid: Grid) -> Vec<Need> {
        // What is shrunk comes from a coarser level, so that its detail does not alias.
        let scale = context.number("scale");
        let cells = if scale > 0.7 {
            grid.cells
        } else {
            context.world.level_near(context.cell_m(grid) / scale).min(grid.cells)
        };
        let ratio = f64::from(cells) / f64::from(grid.cells);
        let spans = source_of(context, grid).map(|[a, b, c]| {
            let ends =
                |axis: usize, factor: f64| [grid.origin[axis], grid.last()[axis]].map(|end| factor * f64::from(end));
            let ([x0, x1], [y0, y1]) = (ends(0, a), ends(1, b));
            // The cubic's taps, and the rounding of the shader's floats.
            let margin = 3.0 + (x1.abs() + y1.abs() + c.abs()) * ratio * 1e-6;
            [(x0.min(x1) + y0.min(y1) + c) * ratio - margin, (x0.max(x1) + y0.max(y1) + c) * ratio + margin]
        });
        // Near a seam a sample is also seen from the far side, which only a plain move takes to the same place.
        let window = match context.world.wraps() && (scale != 1.0 || context.number("angle") != 0.0) {
            true => context.world.whole(cells),
            false => context.world.window_around(cells, spans.map(|span| span[0]), spans.map(|span| span[1])),
        };
        let mut needs = if context.input("mask", grid).is_some() { context.all_inputs(grid) } else { Vec::new() };
        needs.extend(context.input("field", window).map(|need| need.named("source")));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mut pass = job.pointwise("transform.wgsl", job.grid, true)?;
        for (name, [a, b, c]) in ["source_of.column", "source_of.row"].into_iter().zip(source_of(job.context, job.grid))
        {
            pass.args.set(name, Arg::Numbers([a, b, c, 0.0]));
        }
        Ok(vec![pass.draw(job.gpu, 8.0)?])
    }
}
