//! Wavefront OBJ.

use std::io::{self, Write};
use std::ops::Range;

use glam::Vec3;

use super::Triangles;
use crate::formats::write::in_bands;

const BAND_LINES: u32 = 4096;

/// The text of a material file that uses the file `picture` as the terrain's colour map.
pub fn material(picture: &str) -> String {
    format!("newmtl land\nKd 1 1 1\nKs 0 0 0\nmap_Kd {picture}\n")
}

/// `materials` is the name of the material file, if there is one.
pub fn encode(out: &mut dyn Write, mesh: &dyn Triangles, materials: Option<&str>) -> io::Result<()> {
    let head = materials.map_or("o terrain\n".to_owned(), |file| format!("mtllib {file}\no terrain\nusemtl land\n"));
    out.write_all(head.as_bytes())?;
    let vertex = |index: u32| {
        let vertex = index as usize;
        let (Vec3 { x, y, z }, normal, [u, v]) = (mesh.position(vertex), mesh.normal(vertex), mesh.texel(vertex));
        format!("v {x} {y} {z}\nvt {u} {}\nvn {:.4} {:.4} {:.4}\n", 1.0 - v, normal.x, normal.y, normal.z)
    };
    let face = |index: u32| {
        let [a, b, c] = mesh.triangles()[index as usize].map(|corner| corner + 1);
        format!("f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}\n")
    };
    let mut write = |count: usize, line: &(dyn Fn(u32) -> String + Sync)| {
        let lines = |band: Range<u32>| Ok(band.map(line).collect::<String>());
        in_bands(count as u32, BAND_LINES, lines, |text| out.write_all(text.as_bytes()))
    };
    write(mesh.vertex_count(), &vertex)?;
    write(mesh.triangles().len(), &face)
}
