//! Land as triangles: x east, y up and z south, in metres from its centre.

mod glb;
mod obj;
mod simplify;

use glam::Vec3;

pub use glb::encode as encode_glb;
pub use obj::{encode as encode_obj, material};
pub use simplify::Goal;

use super::Raster;

pub struct Mesh<'a> {
    land: &'a Raster,
    cell_m: [f64; 2],
    /// Each vertex is a sample, by column and row.
    pub vertices: Vec<[u32; 2]>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
    /// The most by which it lies above or below any sample.
    pub error_m: f64,
}

impl Mesh<'_> {
    fn position(&self, [column, row]: [u32; 2]) -> Vec3 {
        let along = |axis: usize, index: u32| {
            ((f64::from(index) - f64::from(self.land.size[axis] - 1) / 2.0) * self.cell_m[axis]) as f32
        };
        Vec3::new(along(0, column), self.land.at(column, row), along(1, row))
    }

    fn normal(&self, [column, row]: [u32; 2]) -> Vec3 {
        let normal = self.land.normal(column, row, self.cell_m);
        Vec3::new(normal.x, normal.z, -normal.y)
    }

    /// The middle of the sample's pixel in a picture of the land's size, from its top left.
    fn texel(&self, sample: [u32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (sample[axis] as f32 + 0.5) / self.land.size[axis] as f32)
    }
}
