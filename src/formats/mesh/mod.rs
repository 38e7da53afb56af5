//! Terrain as a triangle mesh: x east, y up and z south, in metres from the terrain's centre.

mod blocks;
mod glb;
mod obj;
mod overhead;
mod simplify;

use glam::Vec3;

pub use glb::{Glb, encode as encode_glb};
pub use obj::{encode as encode_obj, material};
pub use overhead::Soup;
pub use simplify::Goal;

use super::Raster;

/// The samples that a mesh is made from: the whole terrain, or one tile.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub land: &'a Raster,
    pub cell_m: [f64; 2],
    /// The centre of the whole terrain, as a column and row of `land`.
    pub centre: [f64; 2],
    /// `land` with a margin of samples, for computing normals, and the offset of `land` within that raster.
    pub around: (&'a Raster, [u32; 2]),
}

impl<'a> Ground<'a> {
    pub fn whole(land: &'a Raster, cell_m: [f64; 2]) -> Self {
        Self { land, cell_m, centre: land.size.map(|side| f64::from(side - 1) / 2.0), around: (land, [0; 2]) }
    }
}

pub struct Mesh<'a> {
    ground: Ground<'a>,
    /// Each vertex is a sample, by column and row.
    pub vertices: Vec<[u32; 2]>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
    /// The largest vertical distance between the mesh and any sample.
    pub error_m: f64,
}

/// A mesh as the file encoders read it.
pub trait Triangles: Sync {
    fn vertex_count(&self) -> usize;
    fn position(&self, vertex: usize) -> Vec3;
    fn normal(&self, vertex: usize) -> Vec3;
    /// The vertex's texture coordinates in the colour map, from its top left.
    fn texel(&self, vertex: usize) -> [f32; 2];
    /// Anticlockwise from above.
    fn triangles(&self) -> &[[u32; 3]];
}

impl Triangles for Mesh<'_> {
    fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    fn position(&self, vertex: usize) -> Vec3 {
        let [column, row] = self.vertices[vertex];
        let along =
            |axis: usize, index: u32| ((f64::from(index) - self.ground.centre[axis]) * self.ground.cell_m[axis]) as f32;
        Vec3::new(along(0, column), self.ground.land.at(column, row), along(1, row))
    }

    fn normal(&self, vertex: usize) -> Vec3 {
        let ([column, row], (around, [left, top])) = (self.vertices[vertex], self.ground.around);
        let normal = around.normal(left + column, top + row, self.ground.cell_m);
        Vec3::new(normal.x, normal.z, -normal.y)
    }

    fn texel(&self, vertex: usize) -> [f32; 2] {
        [0, 1].map(|axis| (self.vertices[vertex][axis] as f32 + 0.5) / self.ground.land.size[axis] as f32)
    }
}

/// The triangles of a square grid with `quads` quads a side, whose vertices are numbered row by row.
pub fn grid_triangles(quads: u32) -> Vec<[u32; 3]> {
    let (side, rows) = (quads + 1, 0..quads);
    let firsts = rows.flat_map(|row| (0..quads).map(move |column| row * side + column));
    firsts.flat_map(|first| [[first, first + side, first + side + 1], [first, first + side + 1, first + 1]]).collect()
}
