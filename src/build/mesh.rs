//! `export_mesh`.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::{Export, paths, planes};
use crate::formats::mesh::{self, Goal, Mesh};
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Raster};
use crate::graph::{Program, Resolved};
use crate::{Fault, Result};

/// The error that is allowed if nothing is asked for, as a share of the relief.
const USUAL_ERROR: f64 = 0.002;
const PICTURE: Format = Format::new(Container::Png, 8);

pub fn is_mesh(path: &Path) -> bool {
    ["glb", "obj"].contains(&&*formats::ending(path))
}

/// An OBJ's materials and their picture. The format parts names by spaces, so these have none.
fn companions(path: &Path) -> [PathBuf; 2] {
    let stem = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|letter: char| letter.is_whitespace() || letter == '#', "_");
    [".mtl", "_color.png"].map(|ending| path.with_file_name(format!("{stem}{ending}")))
}

pub fn files(node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
    let path = paths::destination(node)?;
    if !is_mesh(&path) {
        return Err(node.fault_in("path", "a mesh's name must end in .glb or .obj"));
    }
    let has_companions = formats::ending(&path) == "obj" && node.wired("color").is_some();
    Ok([path.clone()].into_iter().chain(companions(&path).into_iter().filter(|_| has_companions)).collect())
}

/// `asked` is the error in metres and the budget of triangles.
pub fn write(
    folder: &mut Folder<'_>,
    path: &Path,
    land: &Raster,
    cell_m: [f64; 2],
    color: Option<Vec<Raster>>,
    asked: [Option<f64>; 2],
) -> Result<()> {
    if land.size.iter().any(|side| *side < 2) {
        return Err(Fault::new("a mesh needs at least 2 x 2 samples").into());
    }
    let ([low, high], [error_m, budget]) = (formats::extremes(&land.samples), asked);
    let usual = if budget.is_some() { 0.0 } else { USUAL_ERROR * f64::from(high - low) };
    let goal = Goal { error_m: error_m.unwrap_or(usual), triangles: budget.map_or(usize::MAX, |count| count as usize) };
    let mesh = Mesh::new(land, cell_m, goal, folder.control)?;
    // Rounded up, so that it stays true.
    let reached =
        format!("{} triangles, within {} m of every sample", mesh.triangles.len(), (mesh.error_m * 1e3).ceil() / 1e3);
    match error_m.filter(|error_m| mesh.error_m > *error_m) {
        Some(error_m) => folder.warnings.push(format!("the budget ran out before an error of {error_m} m: {reached}")),
        None => folder.notes.push(reached),
    }
    if formats::ending(path) == "glb" {
        return folder.file(path, |out| {
            let encode = |planes: Vec<Raster>| {
                let mut bytes = Cursor::new(Vec::new());
                Image::plain(&planes.iter().take(3).collect::<Vec<_>>())
                    .write(&mut bytes, PICTURE)
                    .map(|()| bytes.into_inner())
            };
            mesh::encode_glb(out, &mesh, color.map(encode).transpose()?)
        });
    }
    let [materials, picture] = companions(path);
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    folder.file(path, |out| mesh::encode_obj(out, &mesh, color.as_ref().map(|_| name(&materials)).as_deref()))?;
    let Some(color) = color else { return Ok(()) };
    folder.text(&materials, &mesh::material(&name(&picture)))?;
    folder.picture(&picture, PICTURE, &color[..3])
}

pub fn plan<'a>(program: &'a Program, node: &'a Resolved) -> Result<Export<'a>> {
    let (path, grid) = (paths::destination(node)?, program.world.grid(program.world.resolution));
    let write = move |mut given: Vec<Vec<Raster>>, folder: &mut Folder<'_>| {
        let color = node.wired("color").and_then(|wire| Some(planes::stored(given.pop()?, program.port_type(wire))));
        let asked = ["error", "triangles"].map(|name| node.value(name).number());
        write(folder, &path, &given[0][0], [program.world.cell_m(grid.cells); 2], color, asked)
    };
    Ok(Export { node, wants: node.inputs.iter().flatten().map(|wire| (*wire, grid)).collect(), write: Box::new(write) })
}
