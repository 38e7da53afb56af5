//! glTF lines, in the axes of a terrain mesh: x east, y up and z south.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::json;

use crate::formats::mesh::Glb;
use crate::shapes::{Shape, Shapes};

// glTF's codes for the ways in which vertices are joined.
const POINTS: u32 = 0;
const LINE_STRIP: u32 = 3;

/// Each shape is a node with its role and name as extras, and each vertex has its width as the attribute `_WIDTH`.
pub fn write(out: &mut dyn Write, shapes: &Shapes) -> io::Result<()> {
    let mut glb = Glb::default();
    let mesh = |(Shape { role, name, vertices, .. }, number): (&Shape, u32)| {
        let position = |at: usize| Vec3::new(vertices[at].place.x, vertices[at].height, -vertices[at].place.y);
        let attributes = json!({
            "POSITION": glb.positions(vertices.len(), position),
            "_WIDTH": glb.attribute(vertices.len(), |at| [vertices[at].width]),
        });
        let primitive =
            json!({"attributes": attributes, "mode": if vertices.len() == 1 { POINTS } else { LINE_STRIP }});
        let title = if name.is_empty() { format!("{} {number}", role.name()) } else { name.clone() };
        (title, json!({"primitives": [primitive], "extras": {"role": role.name(), "name": name}}))
    };
    let meshes = shapes.list.iter().zip(1..).map(mesh).collect();
    glb.write(out, meshes, json!({}))
}
