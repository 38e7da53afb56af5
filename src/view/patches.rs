//! Level of detail: covers what the camera sees with square patches, finer where they are nearer.

use glam::{Vec3, Vec4};

use super::{Camera, Subject};

/// The quads along a patch's side. A further ring hangs down as a skirt, which hides the cracks between levels.
pub const QUADS: u32 = 32;
const SIDE: u32 = QUADS + 3;

/// The column and row of a patch's first sample, and the stride between its vertices, in samples.
pub type Patch = [u32; 3];

/// The triangles of a patch, over vertices numbered row by row.
pub fn indices() -> Vec<u16> {
    let corners = (0..SIDE - 1).flat_map(|row| (0..SIDE - 1).map(move |column| row * SIDE + column));
    corners.flat_map(|first| [0, SIDE, 1, 1, SIDE, SIDE + 1].map(|offset| (first + offset) as u16)).collect()
}

/// Chooses patches, nearest first, for a picture of `size` pixels. Their quads are at most about `quad_pixels` wide.
pub fn choose(subject: &Subject, camera: &Camera, size: [u32; 2], quad_pixels: f32) -> Vec<Patch> {
    let last = subject.shown().field.grid().last();
    let (matrix, eye) = (camera.matrix(size[0] as f32 / size[1] as f32), camera.eye());
    let [x, y, _, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
    let (corner, cell) = (subject.north_west(), 1.0 / subject.cells());
    let top = subject.bounds()[1].z.max(subject.sea().unwrap_or(f32::MIN));
    let mut open = vec![[0, 0, last[0].max(last[1]).div_ceil(QUADS).next_power_of_two()]];
    let mut chosen = Vec::new();
    while let Some(patch @ [column, row, stride]) = open.pop() {
        let side = (stride * QUADS) as f32 * cell;
        let low = Vec3::new(corner.x + column as f32 * cell, corner.y - row as f32 * cell - side, subject.floor());
        let high = Vec3::new(low.x + side, low.y + side, top);
        let outside =
            |plane: &Vec4| plane.dot(Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), high, low).extend(1.0)) < 0.0;
        if column >= last[0] || row >= last[1] || [w + x, w - x, w + y, w - y].iter().any(outside) {
            continue;
        }
        let distance = eye.distance(eye.clamp(low, high));
        if stride > 1 && stride as f32 * cell * Camera::focal_length() * size[1] as f32 > quad_pixels * distance {
            let half = stride / 2 * QUADS;
            open.extend([[0, 0], [half, 0], [0, half], [half, half]].map(|[x, y]| [column + x, row + y, stride / 2]));
        } else {
            chosen.push((distance, patch));
        }
    }
    chosen.sort_by(|a, b| a.0.total_cmp(&b.0));
    chosen.into_iter().map(|(_, patch)| patch).collect()
}
