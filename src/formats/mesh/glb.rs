//! Binary glTF 2.0.

use std::io::{self, Write};

use glam::Vec3;
use rayon::prelude::*;
use serde_json::json;

use super::Triangles;

// glTF's codes for component types, buffer targets and the clamp-to-edge wrap mode.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const CLAMP: u32 = 33071;

fn bytes_of<const N: usize>(mesh: &dyn Triangles, values: impl Fn(usize) -> [f32; N] + Sync) -> Vec<u8> {
    (0..mesh.vertex_count())
        .into_par_iter()
        .flat_map_iter(|vertex| values(vertex).into_iter().flat_map(f32::to_le_bytes))
        .collect()
}

/// `picture` is a PNG of the land's colours.
pub fn encode(out: &mut dyn Write, mesh: &dyn Triangles, picture: Option<Vec<u8>>) -> io::Result<()> {
    let (count, is_coloured) = (mesh.vertex_count(), picture.is_some());
    let mut parts = vec![
        bytes_of(mesh, |vertex| mesh.position(vertex).into()),
        bytes_of(mesh, |vertex| mesh.normal(vertex).into()),
        bytes_of(mesh, |vertex| mesh.texel(vertex)),
        mesh.triangles().iter().flatten().flat_map(|index| index.to_le_bytes()).collect(),
    ];
    parts.extend(picture);
    let (mut views, mut length) = (Vec::new(), 0);
    for (part, index) in parts.iter().zip(0..) {
        views.push(json!({"buffer": 0, "byteOffset": length, "byteLength": part.len()}));
        if let Some(target) = [VERTICES, VERTICES, VERTICES, INDICES].get(index) {
            views[index]["target"] = json!(target);
        }
        length += part.len().next_multiple_of(4);
    }
    let widen =
        |(low, high): (Vec3, Vec3), vertex: usize| (low.min(mesh.position(vertex)), high.max(mesh.position(vertex)));
    let (low, high) = (0..count).fold((Vec3::MAX, Vec3::MIN), widen);
    let mut document = json!({
        "asset": {"version": "2.0", "generator": "Cuesta"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "terrain", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0}]}],
        "materials": [{"name": "land", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [
            {"bufferView": 0, "componentType": FLOAT, "count": count, "type": "VEC3", "min": low.to_array(), "max": high.to_array()},
            {"bufferView": 1, "componentType": FLOAT, "count": count, "type": "VEC3"},
            {"bufferView": 2, "componentType": FLOAT, "count": count, "type": "VEC2"},
            {"bufferView": 3, "componentType": UNSIGNED_INT, "count": 3 * mesh.triangles().len(), "type": "SCALAR"},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": length}],
    });
    if is_coloured {
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        document["textures"] = json!([{"source": 0, "sampler": 0}]);
        document["samplers"] = json!([{"wrapS": CLAMP, "wrapT": CLAMP}]);
        document["images"] = json!([{"bufferView": 4, "mimeType": "image/png"}]);
    }
    let mut text = serde_json::to_vec(&document)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let too_large = |_| io::Error::other("the mesh is past glTF's limit of 4 GiB; raise `error`, or set `triangles`");
    let total = u32::try_from(28 + text.len() + length).map_err(too_large)?;
    let head = [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"];
    out.write_all(&[head.as_flattened(), &text, &(length as u32).to_le_bytes(), b"BIN\0"].concat())?;
    parts.iter().try_for_each(|part| {
        out.write_all(part)?;
        out.write_all(&[0; 3][..part.len().next_multiple_of(4) - part.len()])
    })
}
