//! Data that a program has provided from memory. As for a file, only the filtered window that is asked for is uploaded.

use glam::DVec2;

use super::shapes::import::looks_like_degrees;
use super::{Files, Job, Need, NodeContext, Part, Sampling, Solver};
use crate::catalog::Contents;
use crate::drawing::geometry::Rect;
use crate::formats::Raster;
use crate::formats::resample::{self, Axis};
use crate::gpu::Field;
use crate::{Fault, Grid, Result, World};

pub struct Provided;

/// The metres between the columns and between the rows of `plane`. A grid that the world exports may end half a cell
/// off its south or east edge, and a map of that size is not stretched to fit.
fn spacing_m(world: &World, plane: &Raster) -> [f64; 2] {
    let exported = world.grid(plane.size[0].max(plane.size[1]).max(2));
    if exported.size == plane.size {
        return [world.cell_m(exported.cells); 2];
    }
    [0, 1].map(|axis| world.size[axis] / f64::from(plane.size[axis].max(2) - 1))
}

impl Solver for Provided {
    fn needs(&self, _: NodeContext<'_>, _: Part, _: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn allocates_only_its_result(&self) -> bool {
        true
    }

    fn faults(&self, context: NodeContext<'_>) -> Vec<Fault> {
        let Some(Contents::Shapes(shapes)) = context.node.kind.contents() else { return Vec::new() };
        let Rect { min, max } = Rect::around(shapes.list.iter().flat_map(|shape| shape.line()));
        let ([low, high], world) = ([min, max].map(|corner| corner.as_dvec2()), DVec2::from(context.world.size));
        let is_outside = low.cmpgt(world / 2.0).any() || high.cmplt(-world / 2.0).any();
        let is_misplaced = is_outside || (low != high && looks_like_degrees([low, high], world));
        let cause = if is_outside { "lie outside the world" } else { "look like degrees" };
        let message = format!("the shapes {cause}; give them in metres from the world's centre");
        Vec::from_iter(is_misplaced.then(|| context.node.place.with_message(message)))
    }

    fn sampling(&self, context: NodeContext<'_>, _: &Files) -> Option<Sampling> {
        let Contents::Planes(planes) = context.node.kind.contents()? else { return None };
        let [east, north] = spacing_m(context.world, &planes[0].0);
        Some(Sampling { spacing_m: east.max(north), step_m: 0.0 })
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, grid) = (job.context, job.grid);
        let planes = match context.node.kind.contents().expect("only kinds with contents come here") {
            Contents::Shapes(shapes) => return job.result_of(shapes.clone()),
            Contents::Planes(planes) => planes,
        };
        // If the field is too large, this fails before the host spends memory on it.
        drop(job.gpu.field(grid)?);
        let (spacing_m, period) = (spacing_m(context.world, &planes[0].0), context.world.period(grid.cells));
        let axes = [0, 1].map(|axis| {
            let samples = grid.origin[axis]..grid.last()[axis] + 1;
            Axis::repeating(0.0, context.cell_m(grid) / spacing_m[axis], samples, period[axis])
        });
        planes
            .iter()
            .map(|(plane, extremes)| job.gpu.upload(grid, &resample::window(plane, &axes, *extremes)))
            .collect()
    }
}
