//! The mesh exporter: a simplified triangle mesh as GLB or OBJ.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::Exporter;
use super::planet::PlanetExporter;
use crate::build::chunks::Channels;
use crate::build::output::ExportOutput;
use crate::build::tile::{self, Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths, planes};
use crate::formats::mesh::{self, Goal, Ground, Mesh, Triangles};
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Raster};
use crate::graph::{Program, Resolved};
use crate::{Fault, Result};

/// The error that is allowed by default, as a fraction of the relief.
const DEFAULT_ERROR: f64 = 0.002;
/// A tiled build measures the relief at this resolution at most. It only sets the default error, so it need not be
/// exact.
const RELIEF_RESOLUTION: u32 = 4097;
const PICTURE: Format = Format::new(Container::Png, 8);

pub fn is_mesh(path: &Path) -> bool {
    ["glb", "obj"].contains(&&*formats::ending(path))
}

/// The material file and texture of an OBJ. The format separates names with spaces, so these names have none.
fn companions(path: &Path) -> [PathBuf; 2] {
    let stem = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|letter: char| letter.is_whitespace() || letter == '#', "_");
    [".mtl", "_color.png"].map(|ending| path.with_file_name(format!("{stem}{ending}")))
}

/// The largest error in metres and the triangle budget that a node asks for.
pub fn requested_quality(node: &Resolved) -> [Option<f64>; 2] {
    ["error", "triangles"].map(|name| node.value(name).number())
}

/// Triangulates `ground`. `low` and `high` are the extremes of the whole terrain, not only of this tile.
pub fn simplify<'a>(
    output: &mut ExportOutput<'_>,
    ground: Ground<'a>,
    [error_m, budget]: [Option<f64>; 2],
    [low, high]: [f32; 2],
) -> Result<Mesh<'a>> {
    if ground.land.size.iter().any(|side| *side < 2) {
        return Err(Fault::new("a mesh needs at least 2 x 2 samples").into());
    }
    let default = DEFAULT_ERROR * f64::from(high - low);
    let goal = Goal {
        error_m: error_m.unwrap_or(if budget.is_some() { 0.0 } else { default }),
        triangles: budget.map_or(usize::MAX, |count| count as usize),
        edge_error_m: (ground.around.0.size != ground.land.size).then_some(error_m.unwrap_or(default)),
    };
    let mesh = Mesh::new(ground, goal, output.control)?;
    report_error_reached(output, mesh.triangles.len(), mesh.error_m, error_m);
    Ok(mesh)
}

/// Notes the error that a mesh reached, or warns if that is more than was requested.
pub fn report_error_reached(output: &mut ExportOutput<'_>, triangles: usize, reached_m: f64, requested_m: Option<f64>) {
    // The error is rounded up, so that the statement stays true.
    let reached = format!("{triangles} triangles, within {} m of every sample", (reached_m * 1e3).ceil() / 1e3);
    match requested_m.filter(|requested_m| reached_m > *requested_m) {
        Some(error_m) => output.warnings.push(format!("the budget ran out before an error of {error_m} m: {reached}")),
        None => output.notes.push(reached),
    }
}

pub fn write(
    output: &mut ExportOutput<'_>,
    path: &Path,
    mesh: &dyn Triangles,
    color: Option<Vec<Raster>>,
) -> Result<()> {
    if formats::ending(path) == "glb" {
        return output.file(path, |out| {
            let encode = |planes: Vec<Raster>| {
                let mut bytes = Cursor::new(Vec::new());
                Image::plain(&formats::rows_of(&planes[..3])).write(&mut bytes, PICTURE).map(|()| bytes.into_inner())
            };
            mesh::encode_glb(out, mesh, color.map(encode).transpose()?)
        });
    }
    let [materials, picture] = companions(path);
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    output.file(path, |out| mesh::encode_obj(out, mesh, color.as_ref().map(|_| name(&materials)).as_deref()))?;
    let Some(color) = color else { return Ok(()) };
    output.text(&materials, &mesh::material(&name(&picture)))?;
    output.picture(&picture, PICTURE, &color[..3])
}

pub struct MeshExporter;

impl Exporter for MeshExporter {
    fn files(&self, _: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        let path = paths::destination(node)?;
        if !is_mesh(&path) {
            return Err(node.fault_in("path", "a mesh's name must end in .glb or .obj"));
        }
        let has_companions = formats::ending(&path) == "obj" && node.wired("color").is_some();
        Ok([path.clone()].into_iter().chain(companions(&path).into_iter().filter(|_| has_companions)).collect())
    }

    fn plan<'a>(
        &self,
        program: &'a Program,
        node: &'a Resolved,
        tile: Tile,
        shared: &'a SharedByTiles,
    ) -> Result<Export<'a>> {
        let (world, path) = (&program.world, tile.name(&paths::destination(node)?));
        let (whole, input) = (
            world.grid(world.resolution),
            node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to this node"))?,
        );
        let window = tile.of(whole).map_err(|fault| fault.nested_in(&node.place))?;
        let ((wide, inset), cell_m) = (tile::widened(world, window, 1, whole), [world.cell_m(whole.cells); 2]);
        let write = move |mut inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
            let color = node
                .wired("color")
                .and_then(|wire| Some(planes::stored(inputs.pop()?.into_rasters(), program.port_type(wire))));
            let around = inputs.swap_remove(0).into_rasters().swap_remove(0);
            let cropped = (wide != window).then(|| around.window(inset, window.size));
            let centre = [0, 1].map(|axis| f64::from(whole.size[axis] - 1) / 2.0 - f64::from(window.origin[axis]));
            let ground = Ground { land: cropped.as_ref().unwrap_or(&around), cell_m, centre, around: (&around, inset) };
            let extremes = shared.extremes.get().copied().unwrap_or_else(|| formats::extremes(&around.samples));
            let mesh = simplify(output, ground, requested_quality(node), extremes)?;
            write(output, &path, &mesh, color)
        };
        Ok(Export {
            node,
            bounds: TileBounds { origin: window.origin, size: window.size, cell: cell_m },
            requests: [(input, wide)].into_iter().chain(node.wired("color").map(|wire| (wire, window))).collect(),
            needs_extremes_of: tile.is_named.then(|| (input, world.grid(world.resolution.min(RELIEF_RESOLUTION)))),
            convert: None,
            write: Box::new(write),
        })
    }

    fn for_planets(&'static self) -> Option<&'static dyn Exporter> {
        Some(&PlanetExporter::Globe)
    }
}
