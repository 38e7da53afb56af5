//! What stands on a terrain, in a game engine's own units and axes: splines, water, and scattered points.

use std::io::{self, Write};

use glam::{DVec3, Vec2, Vec3};
use serde_json::json;

use crate::World;
use crate::build::exporters::scatter::Point;
use crate::drawing::geometry::Rect;
use crate::shapes::files::{rounded, water};
use crate::shapes::{Shape, Shapes, Vertex};

/// The directions of an engine's axes. X is always east.
#[derive(Clone, Copy, PartialEq)]
pub enum Axes {
    /// Y is south.
    UpwardZ,
    /// Y is up in these two.
    ZNorth,
    ZSouth,
}

/// Where an engine has the world.
#[derive(Clone, Copy)]
pub struct Frame {
    pub axes: Axes,
    pub units_per_metre: f64,
    /// The metres east and south of the engine's origin at which the world's centre lies.
    pub centre: [f64; 2],
}

impl Frame {
    /// The engine's form of a direction that is given as east, north and up.
    fn turned(&self, DVec3 { x: east, y: north, z: up }: DVec3) -> DVec3 {
        match self.axes {
            Axes::UpwardZ => DVec3::new(east, -north, up),
            Axes::ZNorth => DVec3::new(east, up, north),
            Axes::ZSouth => DVec3::new(east, up, -north),
        }
    }

    fn moved(&self, position: DVec3) -> DVec3 {
        position + DVec3::new(self.centre[0], -self.centre[1], 0.0)
    }

    fn placed(&self, position: DVec3) -> DVec3 {
        self.turned(self.moved(position)) * self.units_per_metre
    }

    pub fn point(&self, point: Point) -> Point {
        Point {
            position: self.placed(point.position.into()).into(),
            normal: self.turned(point.normal.into()).into(),
            ..point
        }
    }

    pub fn write_splines(&self, out: &mut dyn Write, shapes: &Shapes) -> io::Result<()> {
        let point = |vertex: &Vertex| {
            let [x, y, z] = self.placed(vertex.place.extend(vertex.height).as_dvec3()).to_array().map(rounded);
            json!({"x": x, "y": y, "z": z, "width": rounded(f64::from(vertex.width) * self.units_per_metre)})
        };
        let spline = |shape: &Shape| {
            let points = shape.vertices[..shape.vertices.len() - usize::from(shape.is_outline())].iter().map(point);
            let points: Vec<_> = points.collect();
            json!({"role": shape.role.name(), "name": shape.name, "closed": shape.is_outline(), "points": points})
                .to_string()
        };
        writeln!(out, "{{\"splines\":[\n{}\n]}}", shapes.list.iter().map(spline).collect::<Vec<_>>().join(",\n"))
    }

    /// glTF is in metres with Y up, and each engine converts it as it imports. Unity mirrors X, so its file is turned
    /// half round beforehand.
    pub fn write_water(&self, out: &mut dyn Write, shapes: &Shapes, world: &World) -> io::Result<()> {
        let half = Vec2::from(world.size.map(|side| side as f32 / 2.0));
        let sea = world.sea_level.map(|level| (Rect { min: -half, max: half }, level as f32));
        let turn = if self.axes == Axes::ZNorth { -1.0 } else { 1.0 };
        let placed = |position: Vec3| {
            let Vec3 { x: east, y: north, z: up } = self.moved(position.as_dvec3()).as_vec3();
            Vec3::new(turn * east, up, -turn * north)
        };
        water::write(out, shapes, sea, placed, |flow| flow * Vec2::new(1.0, -turn))
    }
}
