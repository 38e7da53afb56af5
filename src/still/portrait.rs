//! Evaluates what a picture shows, aims the camera and draws it.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use crate::capture::{self, Sources};
use crate::graph::{Program, Shot};
use crate::planet::{Globe, Pose};
use crate::view::{EYE_HEIGHT_M, FIGURE_OFFSET_M, Look, Quality, Renderer, Scenery, read_picture};
use crate::{Control, Engine, Planet, PlanetOptions, Result, Sky};

const TILE_BYTES: u64 = 2 << 30;
/// A finer world is drawn at half this resolution, with its finer levels only around the camera.
const FINEST_WHOLE_CELLS: u32 = 4096;

/// Rows of RGB bytes.
pub type Rows = Vec<Vec<u8>>;

/// What to draw, and how. `shot` places the camera and the sun, and `look` has the other settings.
pub struct Portrait<'a> {
    pub program: &'a Program,
    pub sources: Sources,
    pub shot: &'a Shot,
    pub look: Look,
    /// Whether the camera stands at the shot's target.
    pub walks: bool,
    pub size: [u32; 2],
    /// A flat world is drawn with no more cells than this, however fine it is built.
    pub most_cells: u32,
}

impl Portrait<'_> {
    pub fn draw(&self, engine: &mut Engine, renderer: &mut Renderer, control: &Control) -> Result<Rows> {
        if self.program.world.is_planet() {
            return self.planet(engine, renderer, control);
        }
        let (mut scenery, look) = self.scenery(engine, renderer.quality(), control)?;
        self.flat(engine, renderer, &mut scenery, &look)
    }

    pub fn flat(&self, engine: &Engine, renderer: &mut Renderer, scenery: &mut Scenery, look: &Look) -> Result<Rows> {
        let picture = renderer.still(|renderer| renderer.draw_flat(scenery, None, look, self.size))?;
        read_picture(&engine.gpu, picture.texture())
    }

    fn aimed(&self, scenery: &Scenery) -> Look {
        let (mut look, shot) = (self.look, self.shot);
        look.aim(shot, scenery, self.size[0] as f32 / self.size[1] as f32);
        look.light(shot);
        if self.walks {
            let place =
                shot.target.map_or(Vec2::ZERO, |metres| DVec2::from(metres).as_vec2() / scenery.subject.span_m());
            look.camera.pitch = shot.camera.map_or(0.0, |[_, pitch]| pitch as f32);
            look.walk(place, scenery);
        }
        look
    }

    /// Evaluates all that a picture of a flat world shows, and aims the camera.
    pub fn scenery(&self, engine: &mut Engine, quality: Quality, control: &Control) -> Result<(Scenery, Look)> {
        let (program, sources, built) =
            (self.program, self.sources.at(quality), self.most_cells.min(self.program.world.resolution - 1));
        let cells = if built > FINEST_WHOLE_CELLS && !self.look.flat { FINEST_WHOLE_CELLS / 2 } else { built };
        let mut scenery = Scenery::new(Arc::new(capture::evaluate(engine, program, sources, cells, control)?));
        scenery.has_water = self.look.water;
        let windows = scenery.windows(&self.aimed(&scenery).camera, self.size[1], quality, cells);
        let detail = |grid| capture::window(engine, program, sources, grid, control).map(Arc::new);
        scenery.set_details(windows.into_iter().filter(|grid| grid.cells <= built).map(detail).collect::<Result<_>>()?);
        if !self.look.flat {
            let has_props = self.look.props;
            scenery.set_dressing(Arc::new(capture::dressing(
                engine,
                program,
                sources,
                &scenery.subject,
                &|_| has_props,
                control,
            )?));
        }
        scenery.set_lines(sources.shapes.map(|wire| engine.shapes_on(program, wire, control)).transpose()?);
        let look = self.aimed(&scenery);
        Ok((scenery, look))
    }

    fn planet(&self, engine: &mut Engine, renderer: &mut Renderer, control: &Control) -> Result<Rows> {
        let (quality, mut look) = (renderer.quality(), self.look);
        let mut options = PlanetOptions::default().error(if quality == Quality::Low { 4.0 } else { 1.25 });
        options.water = look.water;
        let options = options.memory(engine.gpu.share.strict_limit().map_or(TILE_BYTES, |budget| budget / 2));
        let mut planet = Planet::of(engine, self.program.clone(), self.sources.at(quality), options, control)?;
        let land = planet.scene().land.clone();
        let mut surface = |latitude, longitude| Ok(land.surface(planet.height(engine, latitude, longitude)?));
        let walker = Shot {
            altitude: Some(EYE_HEIGHT_M.into()),
            camera: self.shot.camera.or(Some([0.0; 2])),
            ..self.shot.clone()
        };
        let pose = Pose::of(if self.walks { &walker } else { self.shot }, &land.planet, &mut surface)?;
        look.light(self.shot);
        let mut sky = Sky::of(&look, &pose);
        if self.walks {
            let [latitude, longitude] = pose.beside(&land.planet, FIGURE_OFFSET_M.as_dvec2());
            sky.figure =
                Some(land.planet.position(land.planet.direction(latitude, longitude), surface(latitude, longitude)?));
        }
        let (view, mut globe) = (pose.viewpoint(&land.planet, self.size), Globe::default());
        planet.settle(engine, &view, control)?;
        let picture = renderer.still(|renderer| globe.draw(renderer, planet.scene(), &view, &sky))?;
        read_picture(&engine.gpu, picture.texture())
    }
}
