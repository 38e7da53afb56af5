//! A rectangle of a planet, in the azimuthal equidistant projection around its centre.

use std::path::Path;

use glam::{DVec2, DVec3, I64Vec2};

use crate::graph::{Program, Resolved};
use crate::world::sphere::{self, Ellipsoid, cube};
use crate::{Fault, Graph, Grid, Node, World};

/// The windows that cover a region are found by probing a grid with this many cells along each side.
const PROBES: u32 = 32;

#[derive(Clone, Copy)]
pub struct Region {
    pub planet: Ellipsoid,
    pub latitude: f64,
    pub longitude: f64,
    /// The flat world that the region becomes.
    pub world: World,
}

impl Region {
    pub fn of(program: &Program, planet: Ellipsoid, node: &Resolved) -> Result<Self, Fault> {
        let [latitude, longitude, resolution] =
            ["latitude", "longitude", "resolution"].map(|name| node.value(name).number().unwrap_or_default());
        let size = node.value("size").pair().unwrap_or_default();
        if size.iter().any(|side| *side > planet.face_m()) {
            let message = format!(
                "a region of this planet can be at most {:.0} m wide, a quarter of the way round",
                planet.face_m()
            );
            return Err(node.fault_in("size", message));
        }
        let World { seed, sea_level, .. } = program.world;
        Ok(Self {
            planet,
            latitude,
            longitude,
            world: World { seed, sea_level, ..World::new(size, resolution as u32) },
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.world.grid(self.world.resolution).size
    }

    pub fn cell_m(&self) -> f64 {
        self.world.cell_m(self.world.resolution - 1)
    }

    pub fn direction(&self, sample: DVec2) -> DVec3 {
        let centre = DVec2::from(self.size().map(|side| f64::from(side - 1))) / 2.0;
        self.planet.beside(self.latitude, self.longitude, (sample - centre) * DVec2::new(1.0, -1.0) * self.cell_m())
    }

    /// The windows of the cube's faces that cover the region, on the coarsest level that is at least as fine as the
    /// region.
    pub fn windows(&self) -> Vec<Grid> {
        let cells = ((self.planet.face_m() / self.cell_m()).ceil() as u32)
            .clamp(sphere::LEAST_CELLS, sphere::MOST_CELLS)
            .next_power_of_two();
        let step = DVec2::from(self.size().map(|side| f64::from(side - 1))) / f64::from(PROBES);
        // The greatest distance from any point to a probe, in cells, where the cells are narrowest.
        let reach = (2.0 * step.max_element() * self.cell_m() * f64::from(cells)
            / self.planet.face_m()
            / (1.0 - self.planet.flattening))
            .ceil() as i64
            + 1;
        let mut windows: Vec<Grid> = Vec::new();
        for probe in (0..=PROBES).flat_map(|row| (0..=PROBES).map(move |column| DVec2::new(column.into(), row.into())))
        {
            let (face, shares) = cube::locate(self.direction(probe * step));
            let at: I64Vec2 = (shares * f64::from(cells)).as_i64vec2();
            Grid::on_face(cells, face, at - reach, at + reach)
                .pieces()
                .into_iter()
                .for_each(|piece| piece.add_to(&mut windows));
        }
        windows
    }

    /// The text of a starter graph that imports the region's heights from the file `name`, and erodes them.
    pub fn graph(&self, name: &Path) -> String {
        let (name, cell_m) = (name.file_name().unwrap_or_default().to_string_lossy().replace('$', "$$"), self.cell_m());
        let mut graph = Graph::new(World { size: self.size().map(|side| f64::from(side - 1) * cell_m), ..self.world });
        graph.add("region", Node::new("import").param("path", name.clone()));
        graph.add("valleys", Node::new("erode").input("height", "region").param("preset", "detail_only"));
        graph.add("export", Node::new("export").input("field", "valleys").param("path", format!("{name}.eroded.png")));
        graph.to_brief_text()
    }
}
