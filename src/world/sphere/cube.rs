//! The cube whose faces are projected onto a planet. `shaders/lib/cube.wgsl` does the same on the GPU.
//!
//! A *point* has integer coordinates on the surface of a cube that spans `-cells..=cells`, so samples are 2 apart.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3};

pub const FACES: [u8; 6] = [0, 1, 2, 3, 4, 5];

/// A face's outward normal, and the directions in which its columns and its rows increase.
pub fn axes(face: u8) -> [I64Vec3; 3] {
    let [x, y, z] = I64Vec3::AXES;
    [[x, y, -z], [y, -x, -z], [-x, -y, -z], [-y, x, -z], [z, y, x], [-z, y, -x]][usize::from(face)]
}

/// The point at a column and row of a face. Past an edge, the lattice folds over onto the next face. Past a corner
/// there is no face, so the row is clamped.
pub fn point(face: u8, at: I64Vec2, cells: i64) -> I64Vec3 {
    let ([normal, right, down], across) = (axes(face), 2 * at - cells);
    let clamped = across.clamp(I64Vec2::splat(-cells), I64Vec2::splat(cells));
    let past = (across - clamped).abs();
    normal * (cells - if past.x > 0 { past.x } else { past.y }) + right * clamped.x + down * clamped.y
}

/// Each face that a point is on, with the point's column and row there. The first face owns the sample.
pub fn faces_of(point: I64Vec3, cells: i64) -> impl Iterator<Item = (u8, I64Vec2)> {
    FACES.into_iter().filter_map(move |face| {
        let [out, right, down] = axes(face).map(|axis| axis.dot(point));
        (out == cells).then(|| (face, (I64Vec2::new(right, down) + cells) / 2))
    })
}

/// Evens out the cells' sizes on the sphere.
fn warp(plain: f64) -> f64 {
    plain * (0.75 + 0.25 * plain * plain)
}

/// The inverse of [`warp`], in closed form because the warp has the shape of the identity for sinh 3x.
fn unwarp(warped: f64) -> f64 {
    2.0 * ((2.0 * warped).asinh() / 3.0).sinh()
}

/// The direction of a position on a face, given from 0 to 1 across its width and height.
pub fn direction(face: u8, shares: DVec2) -> DVec3 {
    let [normal, right, down] = axes(face).map(|axis| axis.as_dvec3());
    (normal + right * warp(2.0 * shares.x - 1.0) + down * warp(2.0 * shares.y - 1.0)).normalize()
}

/// The first face that a direction passes through, and the position on that face, from 0 to 1 on each axis.
pub fn locate(direction: DVec3) -> (u8, DVec2) {
    let most = direction.abs().max_element();
    let face = FACES.into_iter().find(|face| axes(*face)[0].as_dvec3().dot(direction) == most).unwrap_or(0);
    let [_, right, down] = axes(face).map(|axis| 0.5 + 0.5 * unwarp(axis.as_dvec3().dot(direction) / most));
    (face, DVec2::new(right, down).clamp(DVec2::ZERO, DVec2::ONE))
}
