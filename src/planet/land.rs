//! What a planet shows: which outputs, at what detail, and over what range of values.

use std::borrow::Cow;
use std::sync::Mutex;

use crate::capture::Sources;
use crate::catalog::PortType;
use crate::engine::{Evaluation, Policy};
use crate::graph::{Program, Wire};
use crate::view::{Maps, ramps};
use crate::world::sphere::{self, Ellipsoid};
use crate::{Control, Engine, Error, Fault, Result, formats};

/// The finest level has cells no wider than this, unless the limit on a face's cells is reached first.
const FINEST_CELL_M: f64 = 0.2;
/// The samples along a face's side that are evaluated to find the ranges of heights and of draped values.
const SURVEY_RESOLUTION: u32 = 33;

pub struct Land {
    pub program: Program,
    /// Computes one tile after another.
    pub evaluation: Mutex<Evaluation<'static>>,
    pub planet: Ellipsoid,
    /// The height output. With none, the ground is flat at height 0.
    pub ground: Option<Wire>,
    /// A mask, data or a colour to drape over the ground.
    pub drape: Option<Wire>,
    /// The masks of snow, sand, rock and soil that come with a colour, by their names in `tile.wgsl`.
    pub masks: Vec<(&'static str, Wire)>,
    /// The height of the sea, if it is drawn.
    pub sea: Option<f64>,
    /// The cells along a tile's side.
    pub tile_cells: u32,
    pub ramp: [[f32; 4]; ramps::COLORS],
    /// The values at the two ends of the colour ramp.
    pub drape_scale: [f32; 2],
    /// The approximate lowest and highest ground.
    pub heights_m: [f32; 2],
}

impl Land {
    pub fn new(engine: &Engine, program: Program, sources: Sources, tile_cells: u32) -> Result<Self> {
        let flat =
            || Fault::new("the graph's world is flat; to make it a planet, give it `shape: Planet(radius: 6371000)`");
        let (planet, port_type) = (program.world.planet().ok_or_else(flat)?, program.port_type(sources.shown));
        let is_land = port_type == PortType::Height;
        let ground = if is_land { Some(sources.shown) } else { sources.land };
        let (maps, names) = (sources.maps(&program), Maps::MATERIALS.map(|[_, name]| name));
        let masks: Vec<_> = maps.fields.into_iter().filter(|(name, _)| names[..4].contains(name)).collect();
        Ok(Self {
            masks: if maps.masks_are_stacked && masks.len() == 4 { masks } else { Vec::new() },
            evaluation: Evaluation::new(
                engine,
                Cow::Owned(program.clone()),
                ground.into_iter().chain([sources.shown]),
                Policy::STREAM,
            )?
            .into(),
            ramp: ramps::colors(if is_land { &ramps::HEIGHTS } else { ramps::of(port_type) }),
            sea: program.world.sea_level.filter(|_| ground.is_some()),
            drape: (!is_land).then_some(sources.shown),
            program,
            planet,
            ground,
            tile_cells,
            drape_scale: [0.0, 1.0],
            heights_m: [0.0; 2],
        })
    }

    /// Finds `heights_m` and `drape_scale` from a coarse evaluation of each face. Any `erode` in the graph runs here.
    pub fn survey(&mut self, engine: &mut Engine, control: &Control) -> Result<()> {
        let faces = self.program.world.faces(SURVEY_RESOLUTION);
        let data = self.drape.filter(|drape| matches!(self.program.port_type(*drape), PortType::Data | PortType::Any));
        let mut extremes = |wire: Wire| {
            let targets: Vec<_> = faces.iter().map(|face| (wire, *face)).collect();
            let mut found = formats::EMPTY_RANGE;
            engine.run_each(&self.program, &targets, control, &mut |recorder, face, fields| {
                found = formats::widened(found, formats::extremes(&recorder.download(&fields[0], faces[face])?));
                Ok(())
            })?;
            Ok::<_, Error>(found)
        };
        self.heights_m = self.ground.map(&mut extremes).transpose()?.unwrap_or_default();
        let shore = self.heights_m.map(|height| self.surface(height.into()) as f32);
        let [low, high] =
            data.map(extremes).transpose()?.unwrap_or(if self.drape.is_some() { [0.0, 1.0] } else { shore });
        self.drape_scale = [low, if high > low { high } else { low + low.abs().max(1.0) }];
        Ok(())
    }

    /// The outputs to evaluate: the ground, the drape, and then the masks.
    pub fn wires(&self) -> impl Iterator<Item = Wire> {
        self.ground.into_iter().chain(self.drape).chain(self.masks.iter().map(|(_, wire)| *wire))
    }

    #[cfg(feature = "editor")]
    pub fn ground_name(&self) -> Option<String> {
        self.ground.map(|ground| self.program.name_of(ground))
    }

    pub fn is_color(&self) -> bool {
        self.drape.is_some_and(|drape| self.program.port_type(drape).is_picture())
    }

    /// The height of the ground, or of the sea over it.
    pub fn surface(&self, ground: f64) -> f64 {
        ground.max(self.sea.unwrap_or(f64::MIN))
    }

    /// The cells from one mesh vertex to the next. Shading still uses every sample.
    pub fn vertex_cells(&self) -> u32 {
        if self.tile_cells > 64 { 4 } else { 2 }
    }

    /// The quads along the side of a patch, which is a quarter of a tile.
    pub fn quads(&self) -> i64 {
        (self.tile_cells / self.vertex_cells() / 2).into()
    }

    pub fn cell_m(&self, depth: u8) -> f64 {
        self.program.world.cell_m(self.tile_cells << depth)
    }

    /// The quadtree depth of the finest tiles.
    pub fn last_depth(&self) -> u8 {
        let most = (sphere::MOST_CELLS / self.tile_cells).ilog2() as u8;
        (0..most).find(|depth| self.cell_m(*depth) <= FINEST_CELL_M).unwrap_or(most)
    }

    pub fn tile_bytes(&self) -> u64 {
        16 * u64::from(self.tile_cells + 1).pow(2) + 8 * (2 * self.quads() as u64 + 1).pow(2)
    }
}
