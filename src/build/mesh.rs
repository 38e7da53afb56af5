//! `export_mesh`.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::chunks::Canvas;
use super::folder::Folder;
use super::tile::{self, Place, Tile};
use super::{Common, Export, paths, planes};
use crate::formats::mesh::{self, Goal, Ground, Mesh, Triangles};
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Raster};
use crate::graph::{Program, Resolved};
use crate::{Fault, Result};

/// The error that is allowed if nothing is asked for, as a share of the relief.
const USUAL_ERROR: f64 = 0.002;
/// Tiles take the relief from this resolution at most. It only sets the usual error, so it need not be exact.
const RELIEF_RESOLUTION: u32 = 4097;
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

/// The error in metres and the budget of triangles that a node asks for.
pub fn asked(node: &Resolved) -> [Option<f64>; 2] {
    ["error", "triangles"].map(|name| node.value(name).number())
}

/// The heights from `low` to `high` are those of the whole.
pub fn simplify<'a>(
    folder: &mut Folder<'_>,
    ground: Ground<'a>,
    [error_m, budget]: [Option<f64>; 2],
    [low, high]: [f32; 2],
) -> Result<Mesh<'a>> {
    if ground.land.size.iter().any(|side| *side < 2) {
        return Err(Fault::new("a mesh needs at least 2 x 2 samples").into());
    }
    let usual = USUAL_ERROR * f64::from(high - low);
    let goal = Goal {
        error_m: error_m.unwrap_or(if budget.is_some() { 0.0 } else { usual }),
        triangles: budget.map_or(usize::MAX, |count| count as usize),
        edge_error_m: (ground.around.0.size != ground.land.size).then_some(error_m.unwrap_or(usual)),
    };
    let mesh = Mesh::new(ground, goal, folder.control)?;
    tell(folder, mesh.triangles.len(), mesh.error_m, error_m);
    Ok(mesh)
}

/// Says what error a mesh reached, and warns if that is more than was asked for.
pub fn tell(folder: &mut Folder<'_>, triangles: usize, reached_m: f64, asked_m: Option<f64>) {
    // Rounded up, so that it stays true.
    let reached = format!("{triangles} triangles, within {} m of every sample", (reached_m * 1e3).ceil() / 1e3);
    match asked_m.filter(|asked_m| reached_m > *asked_m) {
        Some(error_m) => folder.warnings.push(format!("the budget ran out before an error of {error_m} m: {reached}")),
        None => folder.notes.push(reached),
    }
}

pub fn write(folder: &mut Folder<'_>, path: &Path, mesh: &dyn Triangles, color: Option<Vec<Raster>>) -> Result<()> {
    if formats::ending(path) == "glb" {
        return folder.file(path, |out| {
            let encode = |planes: Vec<Raster>| {
                let mut bytes = Cursor::new(Vec::new());
                Image::plain(&formats::rows_of(&planes[..3])).write(&mut bytes, PICTURE).map(|()| bytes.into_inner())
            };
            mesh::encode_glb(out, mesh, color.map(encode).transpose()?)
        });
    }
    let [materials, picture] = companions(path);
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    folder.file(path, |out| mesh::encode_obj(out, mesh, color.as_ref().map(|_| name(&materials)).as_deref()))?;
    let Some(color) = color else { return Ok(()) };
    folder.text(&materials, &mesh::material(&name(&picture)))?;
    folder.picture(&picture, PICTURE, &color[..3])
}

pub fn plan<'a>(program: &'a Program, node: &'a Resolved, tile: Tile, common: &'a Common) -> Result<Export<'a>> {
    let (world, path) = (&program.world, tile.name(&paths::destination(node)?));
    let (whole, input) = (
        world.grid(world.resolution),
        node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to it"))?,
    );
    let window = tile.of(whole).map_err(|fault| node.place.with_message(fault.message))?;
    let ((wide, inset), cell_m) = (tile::widened(world, window, 1, whole), [world.cell_m(whole.cells); 2]);
    let write = move |mut given: Vec<Canvas>, folder: &mut Folder<'_>| {
        let color =
            node.wired("color").and_then(|wire| Some(planes::stored(given.pop()?.held(), program.port_type(wire))));
        let around = given.swap_remove(0).held().swap_remove(0);
        let cropped = (wide != window).then(|| around.window(inset, window.size));
        let centre = [0, 1].map(|axis| f64::from(whole.size[axis] - 1) / 2.0 - f64::from(window.origin[axis]));
        let ground = Ground { land: cropped.as_ref().unwrap_or(&around), cell_m, centre, around: (&around, inset) };
        let extremes = common.extremes.get().copied().unwrap_or_else(|| formats::extremes(&around.samples));
        let mesh = simplify(folder, ground, asked(node), extremes)?;
        write(folder, &path, &mesh, color)
    };
    Ok(Export {
        node,
        place: Place { origin: window.origin, size: window.size, cell: cell_m },
        wants: [(input, wide)].into_iter().chain(node.wired("color").map(|wire| (wire, window))).collect(),
        survey: tile.is_named.then(|| (input, world.grid(world.resolution.min(RELIEF_RESOLUTION)))),
        convert: None,
        write: Box::new(write),
    })
}
