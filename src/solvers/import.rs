//! `import`: the file stays on the host, and only the filtered window that is asked for is uploaded.

use std::sync::OnceLock;

use super::{Job, Need, Part, Site, Solver};
use crate::formats::resample::{self, Axis};
use crate::formats::{self, Raster, SourceFile};
use crate::gpu::Field;
use crate::{Fault, Grid, Result, World};

pub struct Import;

/// A file that a node reads. It is decoded only if a result is missing from the cache.
pub struct Imported {
    pub file: SourceFile,
    /// The heights and their extremes.
    decoded: OnceLock<(Raster, [f32; 2])>,
}

/// The raster's cell, if it is the grid that this very world exports. That grid starts at the
/// north-west corner and may end half a cell off the south or east edge, so fitting it would move it.
fn exported_cell_m(raster: &Raster, world: &World) -> Option<f64> {
    let grid = world.grid(raster.size[0].max(raster.size[1]));
    let cell_m = world.cell_m(grid.cells);
    (grid.size == raster.size && raster.cell_m?.iter().all(|side| (side / cell_m - 1.0).abs() < 1e-9)).then_some(cell_m)
}

impl Imported {
    pub fn new(file: SourceFile) -> Self {
        Self { file, decoded: OnceLock::new() }
    }

    fn decoded(&self, site: Site<'_>) -> Result<&(Raster, [f32; 2])> {
        if let Some(decoded) = self.decoded.get() {
            return Ok(decoded);
        }
        let size = site.node.value("size").pair();
        if size.is_some_and(|size| size.iter().any(|side| side.fract() != 0.0)) {
            return Err(Fault::new("`size` must be two whole numbers").into());
        }
        let size = size.map(|size| size.map(|side| side as u32));
        let raster = self.file.decode(site.node.value("range").pair(), size)?;
        let extremes = formats::extremes(&raster.samples);
        Ok(self.decoded.get_or_init(|| (raster, extremes)))
    }

    /// Metres between the file's columns and between its rows, once it is fitted to the world.
    pub fn spacing_m(&self, site: Site<'_>) -> Result<[f64; 2]> {
        let (raster, _) = self.decoded(site)?;
        if let Some(cell_m) = exported_cell_m(raster, site.world) {
            return Ok([cell_m; 2]);
        }
        let stretched = [0, 1].map(|axis| site.world.size[axis] / f64::from(raster.size[axis].max(2) - 1));
        let cell = raster.cell_m.unwrap_or([1.0, 1.0]);
        let scales = [0, 1].map(|axis| stretched[axis] / cell[axis]);
        Ok(match site.node.value("fit").text() {
            Some("fit") => cell.map(|side| side * scales[0].min(scales[1])),
            Some("fill") => cell.map(|side| side * scales[0].max(scales[1])),
            Some("true_scale") => raster.cell_m.ok_or_else(|| {
                Fault::new("\"true_scale\" needs the file's cell size: a sidecar's `cell`, or an SRTM name such as N44W072.hgt")
            })?,
            _ => stretched,
        })
    }
}

impl Solver for Import {
    fn needs(&self, _: Site<'_>, _: Part, _: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (site, grid, imported) = (job.site, job.grid, &job.files["path"]);
        let (raster, extremes) = imported.decoded(site)?;
        let spacing = imported.spacing_m(site)?;
        let axes = [0, 1].map(|axis| {
            let step = site.cell_m(grid) / spacing[axis];
            let centred = (f64::from(raster.size[axis] - 1) - site.world.size[axis] / spacing[axis]) / 2.0;
            let first = if exported_cell_m(raster, site.world).is_some() { 0.0 } else { centred };
            let samples = grid.origin[axis]..=grid.last()[axis];
            Axis { positions: samples.map(|sample| first + f64::from(sample) * step).collect(), step }
        });
        // Refused here if it is too large, before the host spends memory on it.
        drop(job.gpu.field(grid)?);
        Ok(vec![job.gpu.upload(grid, &resample::window(raster, &axes, *extremes))?])
    }
}
