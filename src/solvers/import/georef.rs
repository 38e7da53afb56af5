//! Where the world lies on the Earth, according to the elevation data that it is made from.

use glam::DVec2;

use super::{Imported, Placement};
use crate::formats::geo::Georef;
use crate::graph::{Program, Resolved, Wire};
use crate::solvers::NodeContext;
use crate::{Result, World};

pub struct WorldGeoref {
    /// Of the imported raster.
    pub georef: Georef,
    size: [u32; 2],
    placement: Placement,
    /// The world's size.
    world: DVec2,
}

impl WorldGeoref {
    /// From the first of the `imports` that has a georeference.
    pub fn of<'a>(world: &World, imports: impl Iterator<Item = &'a Resolved>) -> Result<Option<Self>> {
        for node in imports.filter(|node| node.is_import()) {
            let context = NodeContext::new(world, node);
            let imported = Imported::open(context)?;
            let land = imported.land(context)?;
            if let Some(georef) = land.georef.clone() {
                let (size, placement) = (land.raster().size, land.placement(context)?);
                return Ok(Some(Self { georef, size, placement, world: world.size.into() }));
            }
        }
        Ok(None)
    }

    pub fn upstream_of(program: &Program, wire: Wire) -> Result<Option<Self>> {
        Self::of(&program.world, program.imports_upstream_of([wire.node]))
    }

    /// The georeference of the world's samples when they are `cell_m` apart.
    pub fn of_samples(&self, cell_m: f64) -> Georef {
        self.georef.resampled(self.placement.first, self.placement.spacing_m.map(|spacing| cell_m / spacing))
    }

    /// The coordinates of a position in metres from the world's centre.
    pub fn coordinates(&self, metres: DVec2) -> [f64; 2] {
        let from_corner = metres * DVec2::new(1.0, -1.0) + self.world / 2.0;
        self.georef
            .place((DVec2::from(self.placement.first) + from_corner / DVec2::from(self.placement.spacing_m)).into())
    }

    /// The reverse.
    pub fn metres(&self, coordinates: [f64; 2]) -> DVec2 {
        let samples = DVec2::from(self.georef.sample(coordinates, self.size)) - DVec2::from(self.placement.first);
        (samples * DVec2::from(self.placement.spacing_m) - self.world / 2.0) * DVec2::new(1.0, -1.0)
    }
}
