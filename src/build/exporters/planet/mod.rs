//! The exports of a planet: a map, the faces of a cube, a globe, and a region.

mod atlas;
mod mesh;
mod region;

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};

use self::atlas::Atlas;
use self::region::Region;
use super::{Exporter, raster};
use crate::build::chunks::Channels;
use crate::build::output::ExportOutput;
use crate::build::tile::{Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths, planes};
use crate::catalog::PortType;
use crate::formats::geo::{self, Georef, Keys, System};
use crate::formats::write::Image;
use crate::formats::{self, Raster, Sidecar};
use crate::graph::{Program, Resolved};
use crate::world::sphere::Ellipsoid;
use crate::{Fault, Grid, Result};

/// The faces of a cube map, in the axes of the globe mesh. Each has a name and its outward, right and down directions.
const CUBE_MAP: [(&str, [DVec3; 3]); 6] = [
    ("px", [DVec3::Y, DVec3::NEG_X, DVec3::NEG_Z]),
    ("nx", [DVec3::NEG_Y, DVec3::X, DVec3::NEG_Z]),
    ("py", [DVec3::Z, DVec3::Y, DVec3::X]),
    ("ny", [DVec3::NEG_Z, DVec3::Y, DVec3::NEG_X]),
    ("pz", [DVec3::X, DVec3::Y, DVec3::NEG_Z]),
    ("nz", [DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z]),
];
/// The resolution is limited because all six faces of a field are in memory at once.
const MAX_RESOLUTION: u32 = 4097;

#[derive(Clone, Copy)]
pub enum PlanetExporter {
    /// An equirectangular map. This is the raster exporter on a planet.
    Map,
    /// The six faces of a cube map.
    Faces,
    /// A mesh of the whole planet. This is the mesh exporter on a planet.
    Globe,
    /// A rectangle of the surface, as a raster or a mesh.
    Region,
}

/// What one node writes, once its parameters are known.
#[derive(Clone, Copy)]
enum Form {
    Map,
    Faces,
    Globe,
    Region(Region),
    RegionMesh(Region),
}

/// Also refuses the inputs and parameters that the form cannot use.
fn form(exporter: PlanetExporter, program: &Program, node: &Resolved) -> Result<(Ellipsoid, Form), Fault> {
    let name = node.kind.name.as_str();
    let planet = program
        .world
        .planet()
        .ok_or_else(|| node.place.with_message(format!("{name} is for planets, and this world is flat")))?;
    let form = match exporter {
        PlanetExporter::Map => Form::Map,
        PlanetExporter::Faces => Form::Faces,
        PlanetExporter::Globe => Form::Globe,
        PlanetExporter::Region if super::mesh::is_mesh(&paths::destination(node)?) => {
            Form::RegionMesh(Region::of(program, planet, node)?)
        }
        PlanetExporter::Region => Form::Region(Region::of(program, planet, node)?),
    };
    let is_mesh = matches!(form, Form::Globe | Form::RegionMesh(_));
    if is_mesh && node.inputs[0].is_some_and(|input| program.port_type(input).is_picture()) {
        return Err(node.place.with_message("a mesh is made from a height; wire its colours to \"color\""));
    }
    if matches!(form, Form::Globe) && super::mesh::requested_quality(node)[1].is_some_and(|budget| budget < 12.0) {
        return Err(node.fault_in("triangles", "a globe needs at least 12 triangles"));
    }
    if !is_mesh && node.wired("color").is_some() {
        return Err(node
            .place
            .with_message("only a mesh takes \"color\"; export the colours with a node of their own"));
    }
    if program.world.resolution > MAX_RESOLUTION && !matches!(form, Form::Region(_) | Form::RegionMesh(_)) {
        let message = format!(
            "a whole planet is exported at a resolution of {MAX_RESOLUTION} at most, which is a map 16384 wide; \
             use `export_region` for finer detail"
        );
        return Err(node.place.with_message(message));
    }
    Ok((planet, form))
}

/// The path of the starter graph that is written next to a region of heights. Other exports have none.
fn flat_graph(program: &Program, node: &Resolved, form: Form, path: &Path) -> Option<PathBuf> {
    let is_land = node.inputs[0].is_some_and(|input| program.port_type(input) == PortType::Height);
    (is_land && matches!(form, Form::Region(_))).then(|| path.with_extension("ron"))
}

/// One projection of the field: a map, a cube face or a region. Splat weights make several files of it.
struct View {
    face: Option<&'static str>,
    planes: Vec<Raster>,
    cell_m: Option<[f64; 2]>,
    georef: Option<Georef>,
}

fn views(planet: Ellipsoid, form: Form, resolution: u32, atlas: &Atlas) -> Vec<View> {
    let cells = f64::from(resolution - 1);
    match form {
        Form::Faces => {
            let face = |&(name, [out, right, down]): &(&'static str, [DVec3; 3])| {
                let along = |sample: u32| (2.0 * f64::from(sample) - cells) / cells;
                // A cube map is indexed by the direction from the centre, which on a flattened planet differs from the
                // direction used for sampling.
                let planes = atlas.project([resolution; 2], |column, row| {
                    (out + right * along(column) + down * along(row)) / planet.radii()
                });
                View { face: Some(name), planes, cell_m: None, georef: None }
            };
            CUBE_MAP.iter().map(face).collect()
        }
        Form::Region(region) | Form::RegionMesh(region) => {
            let (size, cell_m) = (region.size(), [region.cell_m(); 2]);
            let planes = atlas.project(size, |column, row| region.direction(DVec2::new(column.into(), row.into())));
            vec![View { face: None, planes, cell_m: Some(cell_m), georef: Some(Georef::local(size, cell_m)) }]
        }
        Form::Map | Form::Globe => {
            let step = 90.0 / cells;
            let origin = [step / 2.0 - 180.0, 90.0 - step / 2.0];
            let direction = |column: u32, row: u32| {
                planet.direction(origin[1] - f64::from(row) * step, origin[0] + f64::from(column) * step)
            };
            let system = System::new(Keys::of_planet([planet.radius, planet.radii().z]));
            let georef = Georef { transform: geo::facing_north(origin, [step; 2]), system };
            vec![View {
                face: None,
                planes: atlas.project([4, 2].map(|quarters| quarters * (resolution - 1)), direction),
                cell_m: None,
                georef: Some(georef),
            }]
        }
    }
}

fn write_rasters(output: &mut ExportOutput<'_>, program: &Program, node: &Resolved, views: Vec<View>) -> Result<()> {
    let (paths, port_type) =
        (raster::pictures(program, node)?, node.inputs[0].map_or(PortType::Any, |input| program.port_type(input)));
    let format = raster::format(program, node, &paths[0])?;
    let extremes = views
        .iter()
        .map(|view| formats::extremes(&view.planes[0].samples))
        .fold(formats::EMPTY_RANGE, formats::widened);
    let range = raster::fixed_range(node, format, port_type, None).unwrap_or(raster::fitted(extremes));
    for View { face, planes, cell_m, georef } in views {
        let planes = raster::stored(node, planes, port_type, format.container);
        for (planes, path) in formats::rows_of(&planes).chunks(planes.len() / paths.len()).zip(&paths) {
            let image = Image { planes, range, georef: georef.as_ref(), is_measured: !port_type.is_picture() };
            output.raster(
                &face.map_or(path.clone(), |face| paths::with_placeholder_filled(path, "{face}", face)),
                format,
                &image,
                cell_m,
                None,
            )?;
        }
    }
    Ok(())
}

impl Exporter for PlanetExporter {
    fn files(&self, program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        match form(*self, program, node)?.1 {
            Form::Globe | Form::RegionMesh(_) => super::mesh::MeshExporter.files(program, node),
            Form::Faces => {
                let pictures = raster::pictures(program, node)?;
                let faces = CUBE_MAP.iter().flat_map(|(face, _)| {
                    pictures.iter().map(|path| paths::with_placeholder_filled(path, "{face}", face))
                });
                Ok(faces.flat_map(|path| [Sidecar::path_for(&path), path]).collect())
            }
            form => Ok(raster::RasterExporter
                .files(program, node)?
                .into_iter()
                .chain(flat_graph(program, node, form, &paths::destination(node)?))
                .collect()),
        }
    }

    fn plan<'a>(&self, program: &'a Program, node: &'a Resolved, _: Tile, _: &'a SharedByTiles) -> Result<Export<'a>> {
        let ((planet, form), resolution, path) =
            (form(*self, program, node)?, program.world.resolution, paths::destination(node)?);
        let windows = match form {
            Form::Region(region) | Form::RegionMesh(region) => region.windows(),
            _ => program.world.faces(resolution),
        };
        let windows: Vec<Grid> = windows.into_iter().map(atlas::with_margin).collect();
        let wires = [node.inputs[0], node.wired("color")].into_iter().flatten();
        let requests = wires.flat_map(|wire| windows.iter().map(move |window| (wire, *window))).collect();
        let write = move |inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
            let mut inputs = inputs.into_iter().map(Channels::into_rasters);
            let mut next = || Atlas { windows: windows.iter().copied().zip(inputs.by_ref()).collect() };
            let (field, color) = (next(), node.wired("color").map(|wire| (next(), program.port_type(wire))));
            let project = |atlas: &Atlas| views(planet, form, resolution, atlas);
            let (curved, color) = match form {
                Form::Globe => {
                    let color = color.map(|(atlas, port_type)| planes::stored(mesh::colors(&atlas), port_type));
                    (mesh::globe(output, planet, &field, super::mesh::requested_quality(node))?, color)
                }
                Form::RegionMesh(region) => {
                    let color = color
                        .map(|(atlas, port_type)| planes::stored(project(&atlas).swap_remove(0).planes, port_type));
                    (
                        mesh::of_region(
                            output,
                            &region,
                            &project(&field)[0].planes[0],
                            super::mesh::requested_quality(node),
                        )?,
                        color,
                    )
                }
                _ => {
                    if let (Form::Region(region), Some(graph)) = (form, flat_graph(program, node, form, &path)) {
                        output.text_unless_present(&graph, &region.graph(&path))?;
                    }
                    return write_rasters(output, program, node, project(&field));
                }
            };
            super::mesh::write(output, &path, &curved, color)
        };
        // Only tile records use the bounds, and a planet is never cut into tiles.
        let bounds = TileBounds { origin: [0; 2], size: [0; 2], cell: [0.0; 2] };
        Ok(Export { node, bounds, requests, needs_extremes_of: None, convert: None, write: Box::new(write) })
    }

    fn for_planets(&'static self) -> Option<&'static dyn Exporter> {
        Some(self)
    }
}
