//! A square of a planet's surface, as it is drawn. `shaders/view/globe.wgsl` places the same vertices.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};

use super::key::Key;
use super::land::Land;
use super::tile::{Bounds, Tile};
use crate::formats::mesh::grid_triangles;

/// The morph weight at which a corner has its own level's shape. Weights are integers, so that neighbouring patches
/// interpolate them to exactly the same value.
pub const FULL: u32 = 1024;

/// A square of a planet's surface. Its textures stay alive until it is dropped.
#[derive(Clone)]
pub struct Patch {
    pub(crate) land: Arc<Land>,
    pub(crate) tile: Arc<Tile>,
    pub(crate) square: Key,
    pub(crate) weights: [u32; 4],
}

/// The triangles of a [`Patch`]. They follow the ground, even under the sea.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PatchMesh {
    /// Metres from the planet's centre.
    pub origin: [f64; 3],
    /// Metres from the origin.
    pub positions: Vec<[f32; 3]>,
    /// Each vertex's texture coordinates, from 0 to 1.
    pub texels: Vec<[f32; 2]>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    /// A cache key for the patch's mesh and textures: they do not change while the id stays the same.
    pub fn id(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (self.tile.id, self.square, self.weights))
    }

    /// The approximate distance between vertices, in metres.
    pub fn spacing(&self) -> f64 {
        self.land.cell_m(self.tile.key.depth) * f64::from(self.land.vertex_cells())
    }

    /// The colours of the output that the planet shows, as `rgba8unorm-srgb`. A height or a mask is tinted.
    pub fn colors(&self) -> &wgpu::Texture {
        self.tile.colors.texture()
    }

    /// As `rgba16float`: the ground's normal in the planet's axes, and its metres above the sea.
    pub fn normals(&self) -> &wgpu::Texture {
        self.tile.shapes.texture()
    }

    /// The mesh in its current state of morphing. It meets the other patches of the same update without cracks.
    pub fn mesh(&self) -> PatchMesh {
        let (quads, origin) = (self.land.quads(), self.bounds().centre);
        let vertices =
            || (0..=quads).flat_map(|row| (0..=quads).map(move |column| self.stitched(I64Vec2::new(column, row))));
        let texel = |vertex: I64Vec2| {
            let sample = (self.square.quarter().0 * quads + vertex) * i64::from(self.land.vertex_cells());
            ((sample.as_vec2() + 0.5) / (self.land.tile_cells + 1) as f32).to_array()
        };
        PatchMesh {
            origin: origin.into(),
            positions: vertices().map(|vertex| (self.position(vertex) - origin).as_vec3().into()).collect(),
            texels: vertices().map(texel).collect(),
            triangles: grid_triangles(quads as u32),
        }
    }

    pub(crate) fn bounds(&self) -> &Bounds {
        &self.tile.quarters[self.square.quarter().1]
    }

    fn weight(&self, vertex: I64Vec2) -> f64 {
        let (quads, [a, b, c, d]) = (self.land.quads(), self.weights.map(i64::from));
        let row = |left, right| left * (quads - vertex.x) + right * vertex.x;
        (row(a, b) * (quads - vertex.y) + row(c, d) * vertex.y) as f64 / (quads * quads * i64::from(FULL)) as f64
    }

    /// Stitches the patch to a coarser neighbour: on an edge with weight 0, each vertex that the parent lacks collapses
    /// onto the previous vertex.
    fn stitched(&self, vertex: I64Vec2) -> I64Vec2 {
        let is_on_side = vertex.min_element() == 0 || vertex.max_element() == self.land.quads();
        if is_on_side && self.weight(vertex) == 0.0 { vertex - vertex % 2 } else { vertex }
    }

    fn position(&self, vertex: I64Vec2) -> DVec3 {
        let quads = self.land.quads();
        let in_tile = self.square.quarter().0 * quads + vertex;
        let (own, first) = (self.tile.height(in_tile), self.tile.key.quarter().0 * quads);
        let inherited = self.tile.parent.as_ref().map_or(own, |parent| {
            (parent.height(first + in_tile / 2) + parent.height(first + (in_tile + 1) / 2)) / 2.0
        });
        let direction = |vertex: I64Vec2| self.square.direction(vertex.as_dvec2() / quads as f64);
        // The parent's edges are straight chords, which sag below the sphere.
        let sag = self.land.planet.radius
            * direction(vertex + vertex % 2).distance_squared(direction(vertex - vertex % 2))
            / 8.0;
        self.land.planet.position(direction(vertex), own + (1.0 - self.weight(vertex)) * (inherited - sag - own))
    }

    /// The height of the mesh in `direction`. `shares` is the same place within the patch, from 0 to 1 on each axis.
    pub(crate) fn height(&self, direction: DVec3, shares: DVec2) -> f64 {
        let (quads, planet) = (self.land.quads(), &self.land.planet);
        let first = (shares * quads as f64).as_i64vec2().min(I64Vec2::splat(quads - 1));
        let within = shares * quads as f64 - first.as_dvec2();
        let corner = if within.x > within.y { I64Vec2::X } else { I64Vec2::Y };
        let [a, b, c] = [first, first + corner, first + 1].map(|vertex| self.position(vertex));
        let normal = (b - a).cross(c - a);
        (a - planet.position(direction, 0.0)).dot(normal) / planet.up(direction).dot(normal)
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patch").field("square", &self.square).finish_non_exhaustive()
    }
}
