//! A `freeze` node that has a file. Its samples are resampled on the host, so every adapter gets the same values.

use super::{Imported, Job, Need, NodeContext, Part, Solver};
use crate::catalog::Layer;
use crate::formats::resample::{self, Axis};
use crate::formats::{self, frozen};
use crate::gpu::Field;
use crate::{Fault, Grid, Result};

pub struct Frozen;

impl Solver for Frozen {
    fn needs(&self, _: NodeContext<'_>, _: Part, _: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn allocates_only_its_result(&self) -> bool {
        true
    }

    fn check_file(&self, context: NodeContext<'_>, _: &str, imported: &Imported) -> Result<()> {
        frozen::read(&imported.file).map(drop).map_err(|error| error.at(&context.node.place))
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (imported, grid) = (&job.files["path"], job.grid);
        if job.context.is_shapes(job.part) {
            return job.result_of(frozen::read_shapes(&imported.file)?);
        }
        let levels = imported.frozen.get_or_init(|| frozen::read(&imported.file)).as_ref().map_err(Clone::clone)?;
        let frozen::Level { cells, planes } =
            levels.iter().find(|level| level.cells == grid.cells).unwrap_or(&levels[0]);
        // Refused here if it is too large, before the host spends memory on it.
        drop(job.gpu.field(grid)?);
        let step = f64::from(*cells) / f64::from(grid.cells);
        let axes = [0, 1].map(|axis| {
            Axis::repeating(
                0.0,
                step,
                grid.origin[axis]..grid.last()[axis] + 1,
                job.context.world.period(grid.cells)[axis],
            )
        });
        // The node's first output is the frozen one, and each further output is a layer. Each map has one plane.
        let maps = job.context.node.kind.outputs.iter().filter(|output| output.layer.is_some_and(Layer::is_map));
        let own = planes.len().saturating_sub(maps.count());
        let wanted = if let Part::Output(output @ 1..) = job.part { own + output - 1..own + output } else { 0..own };
        let changed = || Fault::in_file(&imported.file.path, "the file changed while it was being read");
        let planes = planes.get(wanted).filter(|planes| !planes.is_empty()).ok_or_else(changed)?;
        let window = |plane| resample::window(plane, &axes, formats::extremes(&plane.samples));
        planes.iter().map(|plane| job.gpu.upload(grid, &window(plane))).collect()
    }
}
