//! Meshes a large terrain in blocks, on all cores. Blocks meet as tiles do, and their shared vertices are then welded.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Goal, Ground, Mesh};
use crate::{Control, Result};

/// The most cells along a block's side. A block of this size stays in a core's cache, and its edges add few triangles.
const BLOCK_CELLS: u32 = 512;

/// The first sample of each block along a side, and how many it has. Neighbouring tiles get the same cuts along the side
/// that they share, since the cuts depend only on its length.
fn spans(samples: u32) -> impl Iterator<Item = [u32; 2]> + Clone {
    let (cells, count) = (u64::from(samples - 1), u64::from((samples - 1).div_ceil(BLOCK_CELLS)));
    let cut = move |block: u64| (cells * block / count) as u32;
    (0..count).map(move |block| [cut(block), cut(block + 1) - cut(block) + 1])
}

impl<'a> Mesh<'a> {
    /// The terrain must have at least two columns and two rows.
    pub fn new(ground: Ground<'a>, goal: Goal, control: &Control) -> Result<Self> {
        let [columns, rows] = ground.land.size.map(spans);
        let blocks: Vec<_> = rows.flat_map(|row| columns.clone().map(move |column| [column, row])).collect();
        // A budget goes to the largest errors anywhere, which takes one queue for the whole terrain.
        if blocks.len() == 1 || goal.triangles != usize::MAX {
            return Self::in_one_piece(ground, goal, control);
        }
        let goal = Goal { edge_error_m: goal.edge_error_m.or(Some(goal.error_m)), ..goal };
        let mesh_block = |&[[left, width], [top, height]]: &[[u32; 2]; 2]| {
            let land = ground.land.window([left, top], [width, height]);
            let Mesh { vertices, triangles, error_m, .. } =
                Mesh::in_one_piece(Ground::whole(&land, ground.cell_m), goal, control)?;
            Ok((vertices, triangles, error_m))
        };
        let pieces = blocks.par_iter().with_max_len(1).map(mesh_block).collect::<Result<Vec<_>>>()?;
        let mut whole = Self { ground, vertices: Vec::new(), triangles: Vec::new(), error_m: 0.0 };
        let mut on_edges = FxHashMap::default();
        for ([[left, width], [top, height]], (vertices, triangles, error_m)) in blocks.into_iter().zip(pieces) {
            let weld = |[x, y]: [u32; 2]| {
                let (sample, next) = ([left + x, top + y], whole.vertices.len() as u32);
                let is_on_edge = x % (width - 1) == 0 || y % (height - 1) == 0;
                let index = if is_on_edge { *on_edges.entry(sample).or_insert(next) } else { next };
                whole.vertices.extend((index == next).then_some(sample));
                index
            };
            let indices: Vec<_> = vertices.into_iter().map(weld).collect();
            whole.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| indices[corner as usize])));
            whole.error_m = whole.error_m.max(error_m);
        }
        Ok(whole)
    }
}

#[test]
fn blocks_join_into_one_sheet_that_keeps_the_error() {
    use glam::DVec2;

    use crate::formats::Raster;
    let (size, cell) = ([1100, 530], DVec2::ONE);
    let height = |at: u32| 30.0 * ((at % size[0]) as f32 / 47.0).sin() * ((at / size[0]) as f32 / 31.0).cos();
    let land = Raster { size, samples: (0..size[0] * size[1]).map(height).collect() };
    let goal = Goal { error_m: 0.5, triangles: usize::MAX, edge_error_m: None };
    let mesh = Mesh::new(Ground::whole(&land, cell.into()), goal, &Control::default()).unwrap();

    let sides = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let sides: std::collections::HashSet<_> = sides.collect();
    assert_eq!(sides.len(), 3 * mesh.triangles.len());
    for [from, to] in sides
        .iter()
        .filter(|[from, to]| !sides.contains(&[*to, *from]))
        .map(|side| side.map(|at| mesh.vertices[at as usize]))
    {
        assert!((0..2).any(|axis| from[axis] == to[axis] && from[axis] % (size[axis] - 1) == 0), "a crack at {from:?}");
    }
    let positions =
        mesh.vertices.iter().map(|&[x, y]| [x.into(), -f64::from(y), land.at(x, y).into()].into()).collect();
    let seen = super::Soup { positions, triangles: mesh.triangles }.heights(DVec2::ZERO, cell, size).unwrap();
    assert!(seen.samples.iter().zip(&land.samples).all(|(seen, real)| (seen - real).abs() <= 0.5));
}
