//! The surfaces of rivers, lakes and the sea as glTF meshes, with the water's flow.

use std::io::{self, Write};

use glam::{Vec2, Vec3};
use serde_json::json;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use crate::drawing::Role;
use crate::drawing::geometry::{self, Rect};
use crate::formats::mesh::Glb;
use crate::shapes::{Shape, Shapes, Vertex};

/// A river's surface is this much wider than the river, so that its edges lie in the banks.
const OVERLAP: f32 = 1.15;
/// Manning's roughness of a river bed, and the range of speeds in metres a second.
const ROUGHNESS: f32 = 0.05;
const SPEEDS: [f32; 2] = [0.2, 5.0];

#[derive(Default)]
struct Surface {
    /// East, north and up.
    positions: Vec<Vec3>,
    /// On a river, metres across and along it. Elsewhere, metres east and south.
    texels: Vec<Vec2>,
    /// In metres a second, east and north.
    flows: Vec<Vec2>,
    /// Anticlockwise from above.
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        let corner = |index: u32| self.positions[index as usize].truncate();
        let turn = (corner(b) - corner(a)).perp_dot(corner(c) - corner(a));
        self.triangles.extend((turn != 0.0).then_some(if turn > 0.0 { [a, b, c] } else { [a, c, b] }));
    }

    /// Adds a ribbon along the channel, except where both ends of a segment are covered by still water.
    fn add_channel(&mut self, channel: &Shape, is_covered: impl Fn(&Vertex) -> bool) {
        let (vertices, along) = (&channel.vertices, geometry::distances(&channel.line()));
        for (index, vertex) in vertices.iter().enumerate() {
            let (back, on) = (index.max(1) - 1, (index + 1).min(vertices.len() - 1));
            let ways = [vertex.place - vertices[back].place, vertices[on].place - vertex.place];
            let way = (ways[0].normalize_or_zero() + ways[1].normalize_or_zero()).normalize_or_zero();
            let slope = (vertices[back].height - vertices[on].height).max(0.0) / (along[on] - along[back]).max(1e-6);
            let speed = (vertex.depth.powf(2.0 / 3.0) * slope.sqrt() / ROUGHNESS).clamp(SPEEDS[0], SPEEDS[1]);
            for aside in [0.5, -0.5].map(|side| side * OVERLAP * vertex.width) {
                self.positions.push((vertex.place + aside * way.perp()).extend(vertex.height));
                self.texels.push(Vec2::new(-aside, along[index]));
                self.flows.push(way * speed * f32::from(channel.role != Role::Oxbow));
            }
            if index > 0 && !(is_covered(&vertices[back]) && is_covered(vertex)) {
                let first = self.positions.len() as u32 - 4;
                [[0, 1, 2], [1, 3, 2]].into_iter().for_each(|corners| self.add_triangle(corners.map(|at| first + at)));
            }
        }
    }

    /// Adds level water within an odd number of the `rings`.
    fn add_level(&mut self, rings: &[Vec<Vec2>], level: f32) {
        let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        for ring in rings {
            let point = |place: &Vec2| spade::mitigate_underflow(Point2::new(place.x.into(), place.y.into()));
            let corners: Vec<_> = ring.iter().filter_map(|place| mesh.insert(point(place)).ok()).collect();
            corners
                .windows(2)
                .filter(|ends| ends[0] != ends[1])
                .for_each(|ends| drop(mesh.try_add_constraint(ends[0], ends[1])));
        }
        let (first, place) = (self.positions.len(), |point: Point2<f64>| Vec2::new(point.x as f32, point.y as f32));
        for corner in mesh.vertices().map(|vertex| place(vertex.position())) {
            self.positions.push(corner.extend(level));
            self.texels.push(corner * Vec2::new(1.0, -1.0));
            self.flows.push(Vec2::ZERO);
        }
        let is_wet = |place: Vec2| rings.iter().filter(|ring| geometry::contains(ring, place)).count() % 2 == 1;
        for face in mesh.inner_faces().filter(|face| is_wet(place(face.center()))) {
            self.add_triangle(face.vertices().map(|corner| (first + corner.fix().index()) as u32));
        }
    }
}

/// Writes the meshes `rivers`, `lakes` and `sea`. `placed` turns east, north and up into the file's axes, and `turned`
/// turns a flow into the two numbers that a vertex's red and green stand for.
pub fn write(
    out: &mut dyn Write,
    shapes: &Shapes,
    sea: Option<(Rect, f32)>,
    placed: impl Fn(Vec3) -> Vec3 + Sync,
    turned: impl Fn(Vec2) -> Vec2 + Sync,
) -> io::Result<()> {
    let [mut rivers, mut lakes, mut ocean]: [Surface; 3] = Default::default();
    let shores: Vec<_> = shapes.with_role(Role::Lake).map(|lake| (lake.level(), lake.line())).collect();
    let is_covered = |vertex: &Vertex| {
        let is_in =
            |(level, shore): &(f32, Vec<Vec2>)| vertex.height == *level && geometry::contains(shore, vertex.place);
        sea.is_some_and(|(_, level)| vertex.height <= level) || shores.iter().any(is_in)
    };
    let channels = shapes.list.iter().filter(|shape| shape.role.is_channel() && shape.is_built());
    channels.for_each(|channel| rivers.add_channel(channel, is_covered));
    for lake in shapes.with_role(Role::Lake) {
        lakes.add_level(&[vec![lake.line()], lake.holes.clone()].concat(), lake.level());
    }
    if let Some((Rect { min, max }, level)) = sea {
        ocean.add_level(&[vec![min, min.with_x(max.x), max, max.with_x(min.x), min]], level);
    }
    let mut glb = Glb::default();
    let mesh = |(name, surface): (&str, Surface)| {
        let count = surface.positions.len();
        let color =
            |at: usize| (0.5 + 0.5 * turned(surface.flows[at]) / SPEEDS[1]).clamp(Vec2::ZERO, Vec2::ONE).extend(1.0);
        let attributes = json!({
            "POSITION": glb.positions(count, |at| placed(surface.positions[at])),
            "NORMAL": glb.attribute(count, |_| Vec3::Y.to_array()),
            "TEXCOORD_0": glb.attribute(count, |at| surface.texels[at].to_array()),
            "COLOR_0": glb.attribute(count, |at| color(at).to_array()),
        });
        let primitive = json!({"attributes": attributes, "indices": glb.triangles(&surface.triangles), "material": 0});
        (name.to_owned(), json!({"primitives": [primitive]}))
    };
    let all = [("rivers", rivers), ("lakes", lakes), ("sea", ocean)].into_iter();
    let meshes = all.filter(|(_, surface)| !surface.triangles.is_empty()).map(mesh).collect();
    let look = json!({"baseColorFactor": [0.1, 0.3, 0.25, 1], "metallicFactor": 0, "roughnessFactor": 0.1});
    glb.write(out, meshes, json!({"materials": [{"name": "water", "pbrMetallicRoughness": look}]}))
}
