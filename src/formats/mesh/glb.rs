//! Binary glTF 2.0.

use std::io::{self, Write};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::Triangles;

// glTF's codes for component types, buffer targets and the clamp-to-edge wrap mode.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const CLAMP: u32 = 33071;

/// The binary part of a file, and the views and accessors that describe it.
#[derive(Default)]
pub struct Glb {
    parts: Vec<Vec<u8>>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Glb {
    /// Adds bytes, and returns the number of their view.
    fn view(&mut self, bytes: Vec<u8>, target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.length, "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.length += bytes.len().next_multiple_of(4);
        self.views.push(view);
        self.parts.push(bytes);
        self.views.len() - 1
    }

    /// Adds `N` numbers for each of `count` vertices, and returns the number of their accessor.
    pub fn attribute<const N: usize>(&mut self, count: usize, values: impl Fn(usize) -> [f32; N] + Sync) -> usize {
        let bytes = (0..count).into_par_iter().flat_map_iter(|at| values(at).into_iter().flat_map(f32::to_le_bytes));
        let view = self.view(bytes.collect(), Some(VERTICES));
        let name = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        self.accessors.push(json!({"bufferView": view, "componentType": FLOAT, "count": count, "type": name}));
        self.accessors.len() - 1
    }

    /// The same for positions, whose accessor must give their bounds.
    pub fn positions(&mut self, count: usize, position: impl Fn(usize) -> glam::Vec3 + Sync) -> usize {
        let widen = |(low, high): (glam::Vec3, glam::Vec3), at| (low.min(position(at)), high.max(position(at)));
        let (low, high) = (0..count).fold((glam::Vec3::MAX, glam::Vec3::MIN), widen);
        let accessor = self.attribute(count, |at| position(at).into());
        self.accessors[accessor]["min"] = json!(low.to_array());
        self.accessors[accessor]["max"] = json!(high.to_array());
        accessor
    }

    pub fn triangles(&mut self, triangles: &[[u32; 3]]) -> usize {
        let view = self.view(triangles.iter().flatten().flat_map(|index| index.to_le_bytes()).collect(), Some(INDICES));
        let count = 3 * triangles.len();
        self.accessors
            .push(json!({"bufferView": view, "componentType": UNSIGNED_INT, "count": count, "type": "SCALAR"}));
        self.accessors.len() - 1
    }

    /// Writes a scene with a node for each of the named `meshes`. `document` has the rest, such as materials.
    pub fn write(self, out: &mut dyn Write, meshes: Vec<(String, Value)>, mut document: Value) -> io::Result<()> {
        document["asset"] = json!({"version": "2.0", "generator": "Cuesta"});
        (document["scene"], document["scenes"]) = (json!(0), json!([{}]));
        // glTF allows no empty list.
        if !meshes.is_empty() {
            let node = |(number, (name, mesh)): (usize, &(String, Value))| match mesh.get("extras") {
                Some(extras) => json!({"name": name, "mesh": number, "extras": extras}),
                None => json!({"name": name, "mesh": number}),
            };
            document["scenes"] = json!([{"nodes": Vec::from_iter(0..meshes.len())}]);
            document["nodes"] = meshes.iter().enumerate().map(node).collect();
            document["meshes"] = meshes.into_iter().map(|(_, mesh)| mesh).collect();
            (document["accessors"], document["bufferViews"]) = (self.accessors.into(), self.views.into());
            document["buffers"] = json!([{"byteLength": self.length}]);
        }
        let mut text = serde_json::to_vec(&document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let binary =
            if self.length > 0 { [&(self.length as u32).to_le_bytes(), &b"BIN\0"[..]].concat() } else { Vec::new() };
        let too_large =
            |_| io::Error::other("the mesh is past glTF's limit of 4 GiB; raise `error`, or set `triangles`");
        let total = u32::try_from(20 + text.len() + binary.len() + self.length).map_err(too_large)?;
        let head = [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"];
        out.write_all(&[head.as_flattened(), &text, &binary].concat())?;
        self.parts.iter().try_for_each(|part| {
            out.write_all(part)?;
            out.write_all(&[0; 3][..part.len().next_multiple_of(4) - part.len()])
        })
    }
}

/// `picture` is a PNG of the land's colours.
pub fn encode(out: &mut dyn Write, mesh: &dyn Triangles, picture: Option<Vec<u8>>) -> io::Result<()> {
    let (count, mut glb) = (mesh.vertex_count(), Glb::default());
    let attributes = json!({
        "POSITION": glb.positions(count, |vertex| mesh.position(vertex)),
        "NORMAL": glb.attribute(count, |vertex| mesh.normal(vertex).to_array()),
        "TEXCOORD_0": glb.attribute(count, |vertex| mesh.texel(vertex)),
    });
    let primitive = json!({"attributes": attributes, "indices": glb.triangles(mesh.triangles()), "material": 0});
    let mut document = json!({"materials": [{"name": "land", "pbrMetallicRoughness": {"metallicFactor": 0}}]});
    if let Some(picture) = picture {
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        document["textures"] = json!([{"source": 0, "sampler": 0}]);
        document["samplers"] = json!([{"wrapS": CLAMP, "wrapT": CLAMP}]);
        document["images"] = json!([{"bufferView": glb.view(picture, None), "mimeType": "image/png"}]);
    }
    glb.write(out, vec![("terrain".to_owned(), json!({"primitives": [primitive]}))], document)
}
