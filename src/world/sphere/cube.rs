//! The cube whose faces are pushed out onto a planet. `shaders/lib/cube.wgsl` is the same on the GPU.
//!
//! A *point* is on the surface of a cube that reaches `cells` each way from its centre, so samples are 2 apart.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3};

pub const FACES: [u8; 6] = [0, 1, 2, 3, 4, 5];

/// The way out of a face, and those in which its columns and its rows count.
pub fn axes(face: u8) -> [I64Vec3; 3] {
    let [x, y, z] = I64Vec3::AXES;
    [[x, y, -z], [y, -x, -z], [-x, -y, -z], [-y, x, -z], [z, y, x], [-z, y, -x]][usize::from(face)]
}

/// Past an edge the lattice is folded over onto the next face. Past a corner there is no face, and rows are held.
pub fn point(face: u8, at: I64Vec2, cells: i64) -> I64Vec3 {
    let ([normal, right, down], across) = (axes(face), 2 * at - cells);
    let held = across.clamp(I64Vec2::splat(-cells), I64Vec2::splat(cells));
    let past = (across - held).abs();
    normal * (cells - if past.x > 0 { past.x } else { past.y }) + right * held.x + down * held.y
}

/// Each face that a point is on, with its column and row there. The first is the one that keeps it.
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

/// The warp is the formula for sinh 3x.
fn unwarp(warped: f64) -> f64 {
    2.0 * ((2.0 * warped).asinh() / 3.0).sinh()
}

/// The direction at shares of a face's width and height.
pub fn direction(face: u8, shares: DVec2) -> DVec3 {
    let [normal, right, down] = axes(face).map(|axis| axis.as_dvec3());
    (normal + right * warp(2.0 * shares.x - 1.0) + down * warp(2.0 * shares.y - 1.0)).normalize()
}

/// The first face that a direction is on, and the shares of its width and height.
pub fn locate(direction: DVec3) -> (u8, DVec2) {
    let most = direction.abs().max_element();
    let face = FACES.into_iter().find(|face| axes(*face)[0].as_dvec3().dot(direction) == most).unwrap_or(0);
    let [_, right, down] = axes(face).map(|axis| 0.5 + 0.5 * unwarp(axis.as_dvec3().dot(direction) / most));
    (face, DVec2::new(right, down).clamp(DVec2::ZERO, DVec2::ONE))
}
