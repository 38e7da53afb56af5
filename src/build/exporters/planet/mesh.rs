//! Meshes of a whole planet, and of a region with its curvature.

use glam::{DVec2, DVec3, I64Vec2, Vec3};
use rayon::prelude::*;

use super::atlas::Atlas;
use super::region::Region;
use crate::Result;
use crate::build::exporters::mesh;
use crate::build::output::ExportOutput;
use crate::formats::mesh::{Ground, Triangles};
use crate::formats::{self, Raster};
use crate::world::sphere::{Ellipsoid, cube};

/// The default number of quads along each face of a globe.
const DEFAULT_QUADS: i64 = 256;

#[derive(Default)]
pub struct Curved {
    /// The position, normal and texture coordinates of each vertex.
    vertices: Vec<(Vec3, Vec3, [f32; 2])>,
    triangles: Vec<[u32; 3]>,
}

impl Triangles for Curved {
    fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    fn position(&self, vertex: usize) -> Vec3 {
        self.vertices[vertex].0
    }

    fn normal(&self, vertex: usize) -> Vec3 {
        self.vertices[vertex].1
    }

    fn texel(&self, vertex: usize) -> [f32; 2] {
        self.vertices[vertex].2
    }

    fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}

/// The position and the normal at a column and row.
fn vertex(at: I64Vec2, step: i64, position: impl Fn(I64Vec2) -> DVec3) -> (Vec3, Vec3) {
    let [across, down] = [I64Vec2::X, I64Vec2::Y].map(|way| position(at + way * step) - position(at - way * step));
    (position(at).as_vec3(), down.cross(across).normalize_or(DVec3::Y).as_vec3())
}

/// The colour texture: the six faces in three columns and two rows.
pub fn colors(atlas: &Atlas) -> Vec<Raster> {
    let side = atlas.windows[0].0.cells + 1;
    let texel = |plane, x: u32, y: u32| {
        atlas.at(plane, (x / side + y / side * 3) as u8, I64Vec2::new((x % side).into(), (y % side).into()))
    };
    let samples = |plane| (0..2 * side).flat_map(|y| (0..3 * side).map(move |x| texel(plane, x, y))).collect();
    (0..3).map(|plane| Raster { size: [3 * side, 2 * side], samples: samples(plane) }).collect()
}

/// A regular mesh around the planet's centre. The y axis points north, and the z axis goes through longitude 0.
pub fn globe(
    output: &mut ExportOutput<'_>,
    planet: Ellipsoid,
    heights: &Atlas,
    [error_m, budget]: [Option<f64>; 2],
) -> Result<Curved> {
    let cells = i64::from(heights.windows[0].0.cells);
    // A sample on an edge is read from the face that owns it, so that the faces meet exactly.
    let position = |face: u8, at: I64Vec2| {
        let (face, at) = cube::faces_of(cube::point(face, at, cells), cells).next().unwrap_or((face, at));
        let place =
            planet.position(cube::direction(face, at.as_dvec2() / cells as f64), heights.at(0, face, at).into());
        DVec3::new(place.y, place.z, place.x)
    };
    let missed = |step: i64| {
        let at_sample = |face: u8, at: I64Vec2| {
            let first = (at / step).min(I64Vec2::splat(cells / step - 1)) * step;
            let corner = if at.x - first.x > at.y - first.y { I64Vec2::X } else { I64Vec2::Y };
            let [a, b, c] = [first, first + corner * step, first + step].map(|corner| position(face, corner));
            let (sample, normal) = (position(face, at), (b - a).cross(c - a));
            ((a - sample).dot(normal) / sample.normalize().dot(normal)).abs()
        };
        let row = |row: i64| {
            (0..=cells)
                .map(|column| at_sample((row / (cells + 1)) as u8, I64Vec2::new(column, row % (cells + 1))))
                .fold(0.0, f64::max)
        };
        (0..6 * (cells + 1)).into_par_iter().map(row).reduce(|| 0.0, f64::max)
    };
    let most =
        budget.map_or(if error_m.is_some() { cells } else { DEFAULT_QUADS }, |count| (count / 12.0).sqrt() as i64);
    let mut step = cells >> most.clamp(1, cells).ilog2();
    while step < cells && error_m.is_some_and(|error_m| missed(2 * step) <= error_m) {
        output.control.check()?;
        step *= 2;
    }
    let (quads, mut curved) = (cells / step, Curved::default());
    for face in cube::FACES {
        let first = curved.vertices.len() as u32;
        curved.triangles.extend(
            crate::formats::mesh::grid_triangles(quads as u32)
                .into_iter()
                .map(|corners| corners.map(|corner| first + corner)),
        );
        for at in (0..=quads).flat_map(|row| (0..=quads).map(move |column| I64Vec2::new(column, row) * step)) {
            let (place, normal) = vertex(at, step.min(cells / 2), |at| position(face, at));
            let in_picture =
                (at.as_dvec2() + 0.5) / (cells + 1) as f64 + DVec2::new((face % 3).into(), (face / 3).into());
            curved.vertices.push((place, normal, (in_picture / DVec2::new(3.0, 2.0)).as_vec2().into()));
        }
    }
    mesh::report_error_reached(output, curved.triangles.len(), missed(step), error_m);
    Ok(curved)
}

/// A mesh of a region. The origin is the region's centre at height 0, with x east, y up and z south.
pub fn of_region(
    output: &mut ExportOutput<'_>,
    region: &Region,
    heights: &Raster,
    requested_quality: [Option<f64>; 2],
) -> Result<Curved> {
    let (planet, last) = (region.planet, I64Vec2::from(heights.size.map(|side| i64::from(side - 1))));
    let (axes, centre) = (
        Ellipsoid::axes_at(region.latitude, region.longitude),
        planet.position(planet.direction(region.latitude, region.longitude), 0.0),
    );
    let position = |at: I64Vec2| {
        let at = at.clamp(I64Vec2::ZERO, last);
        let local = axes.transpose()
            * (planet.position(region.direction(at.as_dvec2()), heights.at(at.x as u32, at.y as u32).into()) - centre);
        DVec3::new(local.x, local.z, -local.y)
    };
    // The triangles must follow the curvature too.
    let row = |row: i64| (0..=last.x).map(move |column| position(I64Vec2::new(column, row)).y as f32);
    let dropped = Raster { size: heights.size, samples: (0..=last.y).into_par_iter().flat_map_iter(row).collect() };
    let flat = mesh::simplify(
        output,
        Ground::whole(&dropped, [region.cell_m(); 2]),
        requested_quality,
        formats::extremes(&heights.samples),
    )?;
    let placed = |(index, sample): (usize, &[u32; 2])| {
        let (place, normal) = vertex(sample.map(i64::from).into(), 1, position);
        (place, normal, flat.texel(index))
    };
    Ok(Curved { vertices: flat.vertices.iter().enumerate().map(placed).collect(), triangles: flat.triangles })
}
