//! Converts a heightmap file to another format, without a graph or a GPU.

use std::path::{Path, PathBuf};

use super::exporters::{mesh, raster};
use super::output::ExportOutput;
use crate::formats::geo::Georef;
use crate::formats::mesh::Ground;
use crate::formats::write::{Format, Image};
use crate::formats::{self, Gate};
use crate::solvers::Land;
use crate::{Control, Fault, Result};

/// Writes every sample of `land`, and returns the files, the notes and the warnings. Without a `range`, float formats
/// store metres, and integer formats keep the input's range or else fit the range to the data.
pub fn write(
    land: &Land,
    gate: &Gate,
    out: &Path,
    range: Option<[f64; 2]>,
    bits: Option<u32>,
) -> Result<(Vec<PathBuf>, Vec<String>, Vec<String>)> {
    let (control, plane) = (Control::default(), land.raster());
    let (destination, name) = gate.beside(out)?;
    let mut output = ExportOutput::new(&destination, &control);
    if mesh::is_mesh(out) {
        let unknown =
            || Fault::in_file(out, "a mesh needs a cell size, and the input file states none; set cell=EAST,NORTH");
        let cell_m = land.cell_m.ok_or_else(unknown)?;
        let simplified =
            mesh::simplify(&mut output, Ground::whole(plane, cell_m), [None; 2], formats::extremes(&plane.samples))?;
        mesh::write(&mut output, name, &simplified, None)?;
    } else {
        let format = Format::of(out, bits).map_err(|reason| Fault::in_file(out, reason))?;
        let covers_data = |[low, high]: &[f64; 2]| {
            land.whole.bits < 32 && *low as f32 <= land.extremes[0] && land.extremes[1] <= *high as f32
        };
        let default = if format.is_float() { Some([0.0, 1.0]) } else { land.whole.range.filter(covers_data) };
        let range = range.or(default).unwrap_or_else(|| raster::fitted(formats::extremes(&plane.samples)));
        let georef = land.georef.clone().or(land.cell_m.map(|cell_m| Georef::local(plane.size, cell_m)));
        output.raster(
            name,
            format,
            &Image { planes: &[plane], range, georef: georef.as_ref(), is_measured: true },
            land.cell_m,
            None,
        )?;
    }
    Ok((destination.commit(output.staged)?, output.notes, output.warnings))
}
