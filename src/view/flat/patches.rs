//! Level of detail: covers what the camera sees with square patches, finer where they are nearer.

use wgpu::BufferUsages;

use super::Scenery;
use super::square::{Sight, Square, distance};
use crate::gpu::{Bindings, Drawing};
use crate::view::renderer::{Kit, drawing};

/// The quads along a patch's side. A further ring hangs down as a skirt, which hides the cracks between levels.
pub const QUADS: u32 = 32;
const SIDE: u32 = QUADS + 3;
/// Quads that are smaller than a cell only round off its facets. They may be this many times as wide in the picture, and
/// no smaller than this fraction of the cell.
const SMOOTHING_PIXELS: f32 = 3.5;
const LEAST_QUAD: f32 = 0.06;
pub(super) const GROUND: Drawing =
    drawing("ground_vertex", "ground_fragment", &wgpu::vertex_attr_array![0 => Float32x3]);

/// The triangles of a patch, over vertices numbered row by row.
fn indices() -> Vec<u16> {
    let corners = (0..SIDE - 1).flat_map(|row| (0..SIDE - 1).map(move |column| row * SIDE + column));
    corners.flat_map(|first| [0, SIDE, 1, 1, SIDE, SIDE + 1].map(|offset| (first + offset) as u16)).collect()
}

/// The patches to draw and the level of each, nearest first. Their quads are at most about `quad_pixels` wide.
fn choose(scenery: &Scenery, sight: &Sight, quad_pixels: f32) -> Vec<(Square, usize)> {
    let (subject, span_m) = (&scenery.subject, scenery.subject.span_m());
    // Water and finer levels may stand above the highest sample.
    let top = subject.bounds()[1].z.max(subject.sea().unwrap_or(f32::MIN)) + 0.01;
    let heights_m = [subject.floor(), top].map(|height| height * span_m);
    let (mut open, mut chosen) = (vec![Square::default()], Vec::new());
    while let Some(square) = open.pop() {
        if square.corner().cmpge(subject.extent()).any() || !sight.sees(sight.box_of(scenery, square, heights_m)) {
            continue;
        }
        let (away, quad) = (distance(sight.likely_box(scenery, square)), square.side() / QUADS as f32);
        let level = scenery.level_with(square);
        let cells = quad * scenery.levels[level].subject.cells();
        // A finer level may have a part of the square.
        let is_smoothing = cells <= 1.0 && !scenery.has_finer(square, level);
        let allowed = quad_pixels * if is_smoothing { SMOOTHING_PIXELS } else { 1.0 };
        if cells > 2.0 * LEAST_QUAD && sight.pixels(quad * span_m, away) > allowed {
            open.extend(square.children());
        } else {
            chosen.push((away, square, level));
        }
    }
    chosen.sort_by(|a, b| b.2.cmp(&a.2).then(a.0.total_cmp(&b.0)));
    chosen.into_iter().map(|(_, square, level)| (square, level)).collect()
}

pub fn draw(scenery: &mut Scenery, kit: &Kit, pass: &mut wgpu::RenderPass<'_>, sight: &Sight, bindings: &Bindings) {
    let patches = choose(scenery, sight, kit.quality.settings().quad_pixels);
    if patches.is_empty() {
        return;
    }
    let instances: Vec<_> =
        patches.iter().map(|(square, _)| square.corner().extend(square.side() / QUADS as f32)).collect();
    let indices = scenery.indices.get_or_insert_with(|| kit.pipelines.buffer(&indices(), BufferUsages::INDEX));
    pass.set_vertex_buffer(0, kit.pipelines.buffer(&instances, BufferUsages::VERTEX).slice(..));
    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
    let mut first = 0;
    for of_level in patches.chunk_by(|one, other| one.1 == other.1) {
        kit.pipelines.choose(pass, &GROUND, &bindings.and(&scenery.levels[of_level[0].1].bindings));
        pass.draw_indexed(0..indices.size() as u32 / 2, 0, first..first + of_level.len() as u32);
        first += of_level.len() as u32;
    }
}
