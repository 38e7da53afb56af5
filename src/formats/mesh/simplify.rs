//! Mesh simplification by greedy insertion. The sample farthest from the mesh is added to a Delaunay triangulation,
//! again and again, until the goal is met.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use spade::handles::{FaceHandle, FixedFaceHandle, InnerTag};
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::{Ground, Mesh};
use crate::formats::Raster;
use crate::{Control, Fault, Result};

/// A triangle whose bounding box has more samples than this is searched on all cores.
const PARALLEL_ABOVE_SAMPLES: i64 = 1 << 15;

/// When to stop adding vertices: at the error or the triangle count, whichever is reached first.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub error_m: f64,
    pub triangles: usize,
    /// For a tile, the error allowed along its edges. An edge's vertices then depend only on that edge's samples, so
    /// neighbouring tiles meet.
    pub edge_error_m: Option<f64>,
}

/// The sample of a triangle that is farthest from it. `error` is the bits of a positive `f32`, which sort as the float
/// does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    error: u32,
    sample: [u32; 2],
    /// The face, and its vertices at the time of the search. If they have changed since, the candidate is stale.
    face: FixedFaceHandle<InnerTag>,
    vertices: [u32; 3],
}

type Face<'a> = FaceHandle<'a, InnerTag, Point2<f64>, (), (), ()>;

fn vertices_of(face: Face<'_>) -> [u32; 3] {
    let mut vertices = face.vertices().map(|vertex| vertex.index() as u32);
    let least = (0..3).min_by_key(|corner| vertices[*corner]).unwrap_or(0);
    vertices.rotate_left(least);
    vertices
}

/// The vertices that keep a line of samples within the error `allowed`, and the error that remains.
fn simplified_edge(land: &Raster, from: [u32; 2], to: [u32; 2], allowed: f64) -> (Vec<[u32; 2]>, f64) {
    let axis = usize::from(from[0] == to[0]);
    let sample = |along: u32| if axis == 0 { [along, from[1]] } else { [from[0], along] };
    let height = |along: u32| f64::from(land.at(sample(along)[0], sample(along)[1]));
    let (mut open, mut vertices, mut left) = (vec![(from[axis], to[axis])], Vec::new(), 0f64);
    while let Some((first, last)) = open.pop() {
        let rise = (height(last) - height(first)) / f64::from(last - first);
        let gaps = (first + 1..last)
            .map(|along| ((height(first) + rise * f64::from(along - first) - height(along)).abs(), along));
        match gaps.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gap, along)) if gap > allowed => {
                vertices.push(sample(along));
                open.extend([(first, along), (along, last)]);
            }
            found => left = left.max(found.map_or(0.0, |(gap, _)| gap)),
        }
    }
    (vertices, left)
}

/// Finds the sample farthest from `face`, ignoring samples less than `rim` from the raster's edge.
fn worst(land: &Raster, rim: i64, face: Face<'_>) -> Candidate {
    let corners = face.positions().map(|point| [point.x as i64, point.y as i64]);
    let heights = corners.map(|[x, y]| f64::from(land.at(x as u32, y as u32)));
    // The edge functions a × x + b × y + c: twice the area between a sample and the edge opposite each corner.
    let edges = [0, 1, 2].map(|corner| {
        let ([x0, y0], [x1, y1]) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
        [y0 - y1, x1 - x0, x0 * y1 - x1 * y0]
    });
    let area = edges.iter().map(|edge| edge[2]).sum::<i64>() as f64;
    let plane = [0, 1, 2].map(|term| (0..3).map(|corner| edges[corner][term] as f64 * heights[corner]).sum::<f64>());
    let span = |axis: usize| {
        corners.iter().fold((i64::MAX, 0), |(low, high), corner| (low.min(corner[axis]), high.max(corner[axis])))
    };
    let [(left, right), (top, bottom)] =
        [0, 1].map(|axis| (span(axis).0.max(rim), span(axis).1.min(i64::from(land.size[axis]) - 1 - rim)));
    let in_row = |y: i64| {
        let (first, last) = edges.iter().fold((left, right), |(first, last), &[a, b, c]| match a {
            0 => (first, last),
            1.. => (first.max(-(b * y + c).div_euclid(a)), last),
            _ => (first, last.min((b * y + c).div_euclid(-a))),
        });
        let (row, start) = (&land.samples[y as usize * land.width()..], plane[1] * y as f64 + plane[2]);
        let (mut error, mut worst) = (0.0, None);
        for x in first..=last {
            let gap = (plane[0] * x as f64 + start - area * f64::from(row[x as usize])).abs();
            if gap > error && !corners.contains(&[x, y]) {
                (error, worst) = (gap, Some([x as u32, y as u32]));
            }
        }
        Some((((error / area) as f32).to_bits(), worst?))
    };
    let is_large = (right - left) * (bottom - top) > PARALLEL_ABOVE_SAMPLES;
    let found = if is_large {
        (top..=bottom).into_par_iter().filter_map(in_row).max()
    } else {
        (top..=bottom).filter_map(in_row).max()
    };
    let (error, sample) = found.unwrap_or_default();
    Candidate { error, sample, face: face.fix(), vertices: vertices_of(face) }
}

impl<'a> Mesh<'a> {
    pub(super) fn in_one_piece(ground: Ground<'a>, goal: Goal, control: &Control) -> Result<Self> {
        let (land, rim) = (ground.land, i64::from(goal.edge_error_m.is_some()));
        let point = |[x, y]: [u32; 2]| Point2::new(f64::from(x), f64::from(y));
        let failed = |error| Fault::new(format!("the mesh could not be made: {error}"));
        let (mut mesh, [right, bottom]) = (DelaunayTriangulation::<Point2<f64>>::new(), land.size.map(|side| side - 1));
        // Aim a little under the requested error, so that rounding positions to `f32` cannot exceed it.
        const SAFETY_FACTOR: f64 = 0.995;
        let (corners, allowed, mut error_m) =
            ([[0, 0], [right, 0], [0, bottom], [right, bottom]], goal.error_m * SAFETY_FACTOR, 0f64);
        let mut fixed = corners.to_vec();
        for (from, to) in [(0, 1), (0, 2), (1, 3), (2, 3)] {
            let Some(allowed) = goal.edge_error_m else { break };
            let (vertices, left) = simplified_edge(land, corners[from], corners[to], allowed * SAFETY_FACTOR);
            fixed.extend(vertices);
            error_m = error_m.max(left);
        }
        fixed.into_iter().try_for_each(|sample| mesh.insert(point(sample)).map(drop)).map_err(failed)?;
        let mut heap: BinaryHeap<_> = mesh.inner_faces().map(|face| worst(land, rim, face)).collect();
        while let Some(Candidate { error, sample, face, vertices }) = heap.pop() {
            let face = mesh.face(face);
            if vertices_of(face) != vertices {
                continue;
            }
            let error = f64::from(f32::from_bits(error));
            if error <= allowed || mesh.num_inner_faces() + 2 > goal.triangles {
                error_m = error_m.max(error);
                break;
            }
            let near = face.vertices()[0].fix();
            let added = mesh.insert_with_hint(point(sample), near).map_err(failed)?;
            let faces = mesh.vertex(added).out_edges().filter_map(|edge| edge.face().as_inner());
            heap.extend(faces.map(|face| worst(land, rim, face)).filter(|candidate| candidate.error > 0));
            control.check()?;
        }
        Ok(Self {
            ground,
            vertices: mesh.vertices().map(|vertex| [vertex.position().x as u32, vertex.position().y as u32]).collect(),
            // Rows run south, which reverses the winding.
            triangles: mesh.inner_faces().map(vertices_of).map(|[a, b, c]| [a, c, b]).collect(),
            error_m,
        })
    }
}
