//! glTF and OBJ meshes, as heights seen from above.

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::{DMat4, DVec2, DVec3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;

use super::source::{Input, Part, as_text};
use super::{Reading, Scale, Stored, damaged};
use crate::base::text;
use crate::formats::mesh::Soup;
use crate::formats::{ending, read_file};

const GLTF: &str = "glTF file";
/// With every instance of a mesh counted.
const MAX_VERTICES: usize = 1 << 26;
const MAX_BYTES: u64 = u32::MAX as u64;
/// The cells along the longer side, unless the user gives a size.
const CELLS: [u32; 2] = [1024, 8192];
/// A mesh is a sheet along an axis if its net area, seen along that axis, is this much of the area of all its faces.
const SHEET: f64 = 0.9;
const COMPRESSIONS: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];

/// The axis of a mesh that points up.
#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    Y,
    Z,
}

fn parse(bytes: Vec<u8>) -> Result<gltf::Gltf, String> {
    let bytes = match bytes.starts_with(b"glTF") {
        true => bytes,
        false => text::decode(bytes).ok_or_else(|| damaged(GLTF, "it is not UTF-8"))?.into_bytes(),
    };
    gltf::Gltf::from_slice_without_validation(&bytes).map_err(|error| damaged(GLTF, error))
}

/// The file that a buffer's `uri` names. Only a `.bin` beside the glTF file is allowed, so that a file from a stranger
/// cannot have others read or packed.
fn buffer_file(gltf: &Path, uri: &str) -> Option<PathBuf> {
    let name = urlencoding::decode(uri.trim_start_matches("./")).ok()?;
    let is_plain = !name.contains(['/', '\\', ':']) && ending(Path::new(&*name)) == "bin";
    is_plain.then(|| gltf.with_file_name(&*name))
}

/// The files that hold the buffers of the glTF file at `path`. Any other file has none.
pub(super) fn buffer_files(path: &Path) -> Vec<PathBuf> {
    let bytes = (ending(path) == "gltf").then(|| read_file(path, MAX_BYTES).ok()).flatten();
    let Some(gltf) = bytes.and_then(|bytes| parse(bytes).ok()) else { return Vec::new() };
    gltf.as_json().buffers.iter().filter_map(|buffer| buffer_file(path, buffer.uri.as_ref()?)).collect()
}

/// The document without its materials and animations, whose extensions then do not matter.
fn geometry_of(document: gltf::Document) -> Result<gltf::Document, String> {
    let mut json = document.into_json();
    if let Some(name) = json.extensions_required.drain(..).find(|name| COMPRESSIONS.contains(&name.as_str())) {
        return Err(format!("its mesh is compressed ({name}); export it again without compression"));
    }
    (json.materials, json.textures, json.images, json.animations) = Default::default();
    for primitive in json.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        // The validator looks these up before it checks them.
        if primitive.attributes.values().any(|accessor| accessor.value() >= json.accessors.len()) {
            return Err(damaged(GLTF, "a mesh names data that is not there"));
        }
    }
    gltf::Document::from_json(json).map_err(|error| damaged(GLTF, error))
}

fn add_primitive(
    soup: &mut Soup,
    primitive: &gltf::Primitive<'_>,
    buffers: &[Vec<u8>],
    to_scene: DMat4,
) -> Result<(), String> {
    let has_faces = matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(positions) = primitive.get(&gltf::Semantic::Positions).filter(|_| has_faces) else { return Ok(()) };
    let (first, count) = (soup.positions.len(), primitive.indices().map_or(positions.count(), |all| all.count()));
    if positions.count() > MAX_VERTICES - first
        || count > 6 * MAX_VERTICES - 3 * soup.triangles.len().min(2 * MAX_VERTICES)
    {
        return Err(format!("it is past the limit of {MAX_VERTICES} vertices"));
    }
    let is_list_of_indices = |all: gltf::Accessor<'_>| {
        all.dimensions() == Dimensions::Scalar
            && matches!(all.data_type(), DataType::U8 | DataType::U16 | DataType::U32)
    };
    let overlaps =
        |all: &gltf::Accessor<'_>| all.view().and_then(|view| view.stride()).is_some_and(|by| by < all.size());
    if [Some(positions.clone()), primitive.indices()].iter().flatten().any(overlaps)
        || (positions.data_type(), positions.dimensions()) != (DataType::F32, Dimensions::Vec3)
        || !primitive.indices().is_none_or(is_list_of_indices)
    {
        return Err(damaged(GLTF, "a mesh has data of the wrong type"));
    }
    if positions.count() == 0 || count == 0 {
        return Ok(());
    }
    let (reader, missing) =
        (primitive.reader(|buffer| Some(&buffers[buffer.index()])), || damaged(GLTF, "a buffer is too short"));
    let placed = |position| to_scene.transform_point3(Vec3::from(position).as_dvec3());
    soup.positions.extend(reader.read_positions().ok_or_else(missing)?.map(placed));
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(missing)?.into_u32().collect(),
        None => (0..count as u32).collect(),
    };
    if indices.iter().any(|index| *index as usize >= soup.positions.len() - first) {
        return Err(damaged(GLTF, "a face uses a vertex that is not there"));
    }
    let triangle = |at: usize| match primitive.mode() {
        Mode::TriangleStrip => Some([at, at + 1 + at % 2, at + 2 - at % 2]),
        Mode::TriangleFan => Some([0, at + 1, at + 2]),
        _ => at.is_multiple_of(3).then_some([at, at + 1, at + 2]),
    };
    let triangles = (0..indices.len().saturating_sub(2)).filter_map(triangle);
    soup.triangles.extend(triangles.map(|corners| corners.map(|at| first as u32 + indices[at])));
    Ok(())
}

pub fn decode_gltf(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| damaged(GLTF, error))?;
    let gltf::Gltf { document, mut blob } = parse(bytes)?;
    let document = geometry_of(document)?;
    let contents = |buffer: gltf::Buffer<'_>| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let file = buffer_file(&part.file, uri).filter(|file| part.buffers.iter().any(|(known, _)| known == file));
            let elsewhere =
                || format!("its data, {uri:?}, is not a .bin file beside it; move it there, or export a .glb");
            read_file(&file.ok_or_else(elsewhere)?, MAX_BYTES).map_err(|fault| fault.to_string())
        }
        source => {
            let data = gltf::buffer::Data::from_source_and_blob(source, None, &mut blob);
            data.map(|data| data.0).map_err(|error| damaged(GLTF, error))
        }
    };
    let buffers = document.buffers().map(contents).collect::<Result<Vec<_>, _>>()?;
    let roots = document.default_scene().or(document.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
    let mut open: Vec<_> = roots.map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut soup, mut seen) = (Soup::default(), vec![false; document.nodes().len()]);
    while let Some((node, outer)) = open.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(damaged(GLTF, "a node has two parents"));
        }
        let to_scene = outer * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            add_primitive(&mut soup, &primitive, &buffers, to_scene)?;
        }
        open.extend(node.children().map(|child| (child, to_scene)));
    }
    from_above(soup, true, reading)
}

pub fn decode_obj(input: Input, _: &Part, reading: &Reading) -> Result<Stored, String> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    let read = tobj::load_obj_buf(&mut as_text(input), &options, |_| Ok(Default::default()));
    let mut soup = Soup::default();
    for tobj::Model { mesh, .. } in read.map_err(|error| damaged("OBJ file", error))?.0 {
        let first = soup.positions.len() as u32;
        soup.positions.extend(mesh.positions.as_chunks().0.iter().copied().map(DVec3::from));
        soup.triangles.extend(mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| first + at)));
    }
    from_above(soup, false, reading)
}

/// The axis that is up in a mesh whose user has not said. It is y by convention, but terrain from a GIS or a survey has
/// z up. Such terrain is an open sheet whose faces all point the same way along z, and not along y.
fn guess_up(soup: &Soup, is_gltf: bool, notes: &mut Vec<String>, warnings: &mut Vec<String>) -> Result<Up, String> {
    let normals = || soup.corners().map(|[a, b, c]| (b - a).cross(c - a));
    let (net, gross) = (normals().sum::<DVec3>().abs(), normals().map(DVec3::abs).sum::<DVec3>());
    let (is_sheet, [low, high]) = (net.cmpgt(SHEET * gross), soup.bounds());
    if is_sheet.z && net.z > net.y && !is_sheet.y {
        notes.push("its faces point along z, so that is taken to be up".to_owned());
        return Ok(Up::Z);
    }
    if is_sheet.z && net.z > net.y && !is_gltf {
        return Err("it is either a steep slope with y up or a gentle one with z up; set `up`".to_owned());
    }
    if !is_sheet.y && 2.0 * (high - low).z < (high - low).truncate().min_element() {
        warnings.push("y is taken to be up, but the mesh is flattest along z; if that is up, set `up`".to_owned());
    }
    Ok(Up::Y)
}

/// `soup` is still in the file's own axes.
fn from_above(mut soup: Soup, is_gltf: bool, reading: &Reading) -> Result<Stored, String> {
    soup.check()?;
    let (mut notes, mut warnings) = (Vec::new(), Vec::new());
    let up = reading.up.map_or_else(|| guess_up(&soup, is_gltf, &mut notes, &mut warnings), Ok)?;
    if up == Up::Y {
        soup.positions.iter_mut().for_each(|at| *at = DVec3::new(at.x, -at.z, at.y));
    }
    let [low, high] = soup.bounds();
    let extent = (high - low).truncate();
    if extent.min_element() < 1e-6 {
        return Err("seen from above, the mesh covers no ground; `up` may be wrong".to_owned());
    }
    let cells = (2 * soup.positions.len().isqrt() as u32).next_power_of_two().clamp(CELLS[0], CELLS[1]);
    let fitted = (extent / extent.max_element() * f64::from(cells)).round().as_uvec2() + 1;
    let size = reading.size.unwrap_or(fitted.into()).map(|side| side.max(2));
    let cell_m = extent / (DVec2::from(size.map(f64::from)) - 1.0);
    let raster = soup.heights(DVec2::new(low.x, high.y), cell_m, size)?;
    let format = format!("{} mesh, {} triangles", if is_gltf { "glTF" } else { "OBJ" }, soup.triangles.len());
    let stored = Stored::new(raster, Scale::Length { is_whole: false }, format);
    Ok(Stored { cell_m: Some(cell_m.into()), floor: Some(low.z as f32), notes, warnings, ..stored })
}
