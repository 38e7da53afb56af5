//! One file into another, with no graph and no GPU.

use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::{mesh, raster};
use crate::formats::geo::Georef;
use crate::formats::mesh::Ground;
use crate::formats::write::{Format, Image};
use crate::formats::{self, Gate};
use crate::solvers::Land;
use crate::{Control, Fault, Result};

/// Writes every sample of `land`, and gives the files, the notes and the warnings. Without a `range`, floats hold
/// metres, and whole numbers keep the range that they had or else fit the data.
pub fn write(
    land: &Land,
    gate: &Gate,
    out: &Path,
    range: Option<[f64; 2]>,
    bits: Option<u32>,
) -> Result<(Vec<PathBuf>, Vec<String>, Vec<String>)> {
    let (control, plane) = (Control::default(), land.raster());
    let (output, name) = gate.beside(out)?;
    let mut folder = Folder::new(&output, &control);
    if mesh::is_mesh(out) {
        let unknown = || {
            Fault::in_file(
                out,
                "a mesh needs the size of the file's cells, which nothing gives; pass --set cell=EAST,NORTH",
            )
        };
        let cell_m = land.cell_m.ok_or_else(unknown)?;
        let simplified =
            mesh::simplify(&mut folder, Ground::whole(plane, cell_m), [None; 2], formats::extremes(&plane.samples))?;
        mesh::write(&mut folder, name, &simplified, None)?;
    } else {
        let format = Format::of(out, bits).map_err(|reason| Fault::in_file(out, reason))?;
        let holds = |[low, high]: &[f64; 2]| {
            land.whole.bits < 32 && *low as f32 <= land.extremes[0] && land.extremes[1] <= *high as f32
        };
        let usual = if format.is_float() { Some([0.0, 1.0]) } else { land.whole.range.filter(holds) };
        let range = range.or(usual).unwrap_or_else(|| raster::fitted(formats::extremes(&plane.samples)));
        let georef = land.georef.clone().or(land.cell_m.map(|cell_m| Georef::local(plane.size, cell_m)));
        folder.raster(
            name,
            format,
            &Image { planes: &[plane], range, georef: georef.as_ref(), is_measured: true },
            land.cell_m,
            None,
        )?;
    }
    Ok((output.commit(folder.staged)?, folder.notes, folder.warnings))
}
