//! A planet's surface for a moving camera: six quadtrees of tiles, which the engine evaluates as they are wanted.

mod globe;
mod key;
mod land;
mod patch;
mod portrait;
mod scene;
mod tile;
mod tree;
mod viewpoint;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use globe::Globe;
pub use globe::{PlanetFrame, Sky};
pub(crate) use land::Land;
pub(crate) use patch::FULL;
pub use patch::{Patch, PatchMesh};
pub(crate) use portrait::portrait;
pub(crate) use scene::Scene;
pub(crate) use viewpoint::Pose;
pub use viewpoint::Viewpoint;

use self::key::Key;
use self::tile::{Ordered, Tile};
use self::tree::Tree;
use self::viewpoint::Sight;
use crate::base::error::bytes;
use crate::capture::Sources;
use crate::graph::Program;
use crate::{Control, Engine, Error, Fault, Graph, Result, gpu};

/// The finest tiles that are kept for collisions, beside those for the camera.
const COLLIDERS: usize = 8;
/// Within a frame's time, no more tiles are ordered while the GPU has this many to make.
const MOST_ORDERED: usize = 4;
/// The six roots, and room for some refinement.
const LEAST_TILES: u64 = 24;

/// The budgets of a [`Planet`]. None changes the land, only how finely it is shown.
#[derive(Debug, Clone)]
pub struct PlanetOptions {
    frame_time: Duration,
    memory: u64,
    error: Option<f64>,
    tile_cells: Option<u32>,
    pub(crate) water: bool,
}

impl Default for PlanetOptions {
    fn default() -> Self {
        Self { frame_time: Duration::from_micros(2500), memory: 512 << 20, error: None, tile_cells: None, water: true }
    }
}

impl PlanetOptions {
    /// How long an update may spend on ordering tiles; 2.5 ms by default. It orders one in any case, if one is missing.
    pub fn frame_time(self, frame_time: Duration) -> Self {
        Self { frame_time, ..self }
    }

    /// The most GPU memory that tiles may take; 512 MiB by default. It counts towards the engine's own budget.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The most pixels that a texel or an error of the mesh may span while memory lasts; 2.5 by default.
    pub fn error(self, pixels: f64) -> Self {
        Self { error: Some(pixels), ..self }
    }

    /// The cells along a tile's side: a power of two from 8 to 512. By default 256, or 32 on a software adapter.
    pub fn tile_cells(self, cells: u32) -> Self {
        Self { tile_cells: Some(cells), ..self }
    }
}

/// One output of a graph whose world is a planet, kept as fine as a camera needs it.
///
/// Latitudes and longitudes are degrees, and heights are metres above the ellipsoid. Every call takes the engine that made it.
pub struct Planet {
    tree: Tree,
    ordered: VecDeque<Ordered>,
    scene: Arc<Scene>,
    frame_time: Duration,
    /// What the last tile took.
    tile_time: Duration,
    view: Option<Viewpoint>,
    colliders: VecDeque<Arc<Tile>>,
    globe: Option<Globe>,
}

impl Planet {
    /// Shows `"node"` or `"node.output"`: a height, or a colour or a mask on the height that it is made from.
    /// This runs any `erode`, and makes the coarsest tiles.
    pub fn new(engine: &mut Engine, graph: &Graph, output: &str, options: PlanetOptions) -> Result<Self> {
        let program = crate::solvers::diagnosed(graph).unless_faulty()?;
        let sources = Sources::named(&program, output)
            .map_err(|message| Fault { file: graph.file().map(Into::into), ..Fault::new(message) })?;
        Self::of(engine, program, sources, options, &Control::default())
    }

    pub(crate) fn of(
        engine: &mut Engine,
        program: Program,
        sources: Sources,
        options: PlanetOptions,
        control: &Control,
    ) -> Result<Self> {
        let tile_cells = options.tile_cells.unwrap_or(if gpu::is_software(engine.adapter()) { 32 } else { 256 });
        let error = options.error.unwrap_or(2.5);
        if !tile_cells.is_power_of_two() || !(8..=512).contains(&tile_cells) {
            return Err(
                Fault::new(format!("a tile's cells must be a power of two from 8 to 512, not {tile_cells}")).into()
            );
        }
        if !(0.1..=1e6).contains(&error) {
            return Err(Fault::new(format!("the error must be from 0.1 to 1000000 pixels, not {error}")).into());
        }
        let mut land = Land::new(engine, program, sources, tile_cells)?;
        let Some(capacity) =
            (options.memory / land.tile_bytes()).checked_sub(COLLIDERS as u64).filter(|tiles| *tiles >= LEAST_TILES)
        else {
            let least = bytes((LEAST_TILES + COLLIDERS as u64) * land.tile_bytes());
            return Err(Fault::new(format!(
                "a planet's tiles need at least {least}, and have {}",
                bytes(options.memory)
            ))
            .into());
        };
        land.sea.take_if(|_| !options.water);
        land.survey(engine, control)?;
        let (land, mut tree) = (Arc::new(land), Tree::new(capacity.min(1 << 20) as usize, error));
        for key in Key::roots() {
            tree.hold(Ordered::new(engine, &land, key, None, control)?.wait(engine, &land)?);
        }
        tree.fade(0.0);
        let scene = Arc::new(Scene { patches: tree.patches(&land), lowest: tree.lowest(), land });
        let (frame_time, colliders) = (options.frame_time, VecDeque::new());
        Ok(Self {
            tree,
            ordered: VecDeque::new(),
            scene,
            frame_time,
            tile_time: Duration::ZERO,
            view: None,
            colliders,
            globe: None,
        })
    }

    /// Orders what `view` lacks within the frame's time, without waiting for the GPU, and lets levels morph for the `seconds` since the last call.
    /// Says whether all is now as fine as it will get.
    pub fn update(&mut self, engine: &mut Engine, view: &Viewpoint, seconds: f64) -> Result<bool> {
        self.advance(engine, view, seconds, self.frame_time, &Control::default())
    }

    /// Makes all that `view` lacks, however long that takes, and morphs nothing. For the first frame, or after a leap.
    pub fn settle(&mut self, engine: &mut Engine, view: &Viewpoint, control: &Control) -> Result<()> {
        while !self.advance(engine, view, f64::INFINITY, Duration::MAX, control)? {}
        Ok(())
    }

    pub(crate) fn advance(
        &mut self,
        engine: &mut Engine,
        view: &Viewpoint,
        seconds: f64,
        time: Duration,
        control: &Control,
    ) -> Result<bool> {
        let (started, land) = (Instant::now(), self.scene.land.clone());
        view.check()?;
        self.check_made_by(engine)?;
        self.view = Some(*view);
        while let Some(tile) = self.ordered.front().map(|first| first.poll(engine, &land)).transpose()?.flatten() {
            self.ordered.pop_front();
            self.tree.hold(tile);
        }
        let missing = self.tree.plan(&land, &Sight::new(view, &land.planet, self.scene.lowest));
        let mut is_first = true;
        for key in &missing {
            let (begun, parent) = (Instant::now(), key.parent().and_then(|parent| self.tree.tile(parent)).cloned());
            if parent.is_none() || self.ordered.iter().any(|ordered| ordered.key == *key) {
                continue;
            }
            let is_late = !std::mem::take(&mut is_first) && (begun - started).saturating_add(self.tile_time) > time;
            if is_late || self.ordered.len() >= MOST_ORDERED || !self.tree.make_room(self.ordered.len()) {
                break;
            }
            let ordered = Ordered::new(engine, &land, *key, parent, control)?;
            // With no time to morph there are no frames to hold up.
            if seconds.is_finite() {
                self.ordered.push_back(ordered)
            } else {
                self.tree.hold(ordered.wait(engine, &land)?)
            }
            self.tile_time = begun.elapsed();
        }
        let has_changed = self.tree.fade(seconds.max(0.0));
        if has_changed {
            self.scene = Arc::new(Scene { patches: self.tree.patches(&land), lowest: self.tree.lowest(), land });
        }
        Ok(missing.is_empty() && !has_changed)
    }

    fn check_made_by(&self, engine: &Engine) -> Result<()> {
        let is_own = self.scene.patches.first().is_some_and(|patch| engine.gpu.pool.owns(&patch.tile.vertex_heights));
        if is_own { Ok(()) } else { Err(Error::Gpu("this planet was made by another engine".to_owned())) }
    }

    pub(crate) fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// What the last viewpoint may see, from near to far. Before the first, all of the planet.
    pub fn patches(&self) -> Vec<Patch> {
        self.view.map_or_else(
            || self.scene.patches.clone(),
            |view| self.scene.in_sight(&view).into_iter().cloned().collect(),
        )
    }

    /// Draws the last viewpoint, with the sea and the air. The textures are valid until the next call.
    pub fn draw(&mut self, engine: &Engine, sky: &Sky) -> Result<PlanetFrame> {
        self.check_made_by(engine)?;
        let view = self.view.ok_or_else(|| Fault::new("a planet has no viewpoint to draw before its first update"))?;
        let globe = self.globe.take().map_or_else(|| Globe::new(&engine.gpu.device, &engine.gpu.queue), Ok)?;
        self.globe.insert(globe).draw(&self.scene, &view, sky)
    }

    /// The height of the ground as it is drawn now, which is rough where the camera is not.
    pub fn drawn_height(&self, latitude: f64, longitude: f64) -> f64 {
        self.scene.height(self.scene.land.planet.direction(latitude, longitude)).unwrap_or(f64::NAN)
    }

    /// The height of the ground on the finest level, wherever the camera is. It is that of the [`collider`](Self::collider).
    pub fn height(&mut self, engine: &mut Engine, latitude: f64, longitude: f64) -> Result<f64> {
        let (patch, direction) =
            (self.collider(engine, latitude, longitude)?, self.scene.land.planet.direction(latitude, longitude));
        Ok(patch.height(direction, Key::under(direction, patch.square.depth).1))
    }

    /// The patch of the finest level at a place, wherever the camera is. A camera that stands there comes to see the same.
    pub fn collider(&mut self, engine: &mut Engine, latitude: f64, longitude: f64) -> Result<Patch> {
        self.check_made_by(engine)?;
        if !(-90.0..=90.0).contains(&latitude) || !longitude.is_finite() {
            return Err(
                Fault::new(format!("there is no place at latitude {latitude} and longitude {longitude}")).into()
            );
        }
        let land = self.scene.land.clone();
        let [key, square] =
            [0, 1].map(|below| Key::under(land.planet.direction(latitude, longitude), land.last_depth() + below).0);
        let known = self.tree.tile(key).or(self.colliders.iter().find(|tile| tile.key == key)).cloned();
        let tile = match known {
            Some(tile) => tile,
            None => {
                self.colliders.truncate(COLLIDERS - 1);
                self.colliders.push_front(Arc::new(
                    Ordered::new(engine, &land, key, None, &Control::default())?.wait(engine, &land)?,
                ));
                self.colliders[0].clone()
            }
        };
        Ok(Patch { land, tile, square, weights: [FULL; 4] })
    }

    /// Metres from the planet's centre: z is north, and x goes through longitude 0.
    pub fn position(&self, latitude: f64, longitude: f64, height: f64) -> [f64; 3] {
        let planet = &self.scene.land.planet;
        planet.position(planet.direction(latitude, longitude), height).into()
    }

    /// The latitude, longitude and height of a position.
    pub fn locate(&self, position: [f64; 3]) -> [f64; 3] {
        let planet = &self.scene.land.planet;
        let (direction, height) = planet.below(position.into());
        let [latitude, longitude] = planet.degrees(direction);
        [latitude, longitude, height]
    }

    /// A level camera at a latitude, longitude and height, which looks along a compass bearing and `pitch` degrees down.
    pub fn viewpoint(
        &self,
        [latitude, longitude, height]: [f64; 3],
        bearing: f64,
        pitch: f64,
        size: [u32; 2],
    ) -> Viewpoint {
        Pose { latitude, longitude, height, bearing, pitch }.viewpoint(&self.scene.land.planet, size)
    }

    /// The GPU memory that its tiles take.
    pub fn bytes(&self) -> u64 {
        (self.tree.count() + self.ordered.len() + self.colliders.len()) as u64 * self.scene.land.tile_bytes()
    }
}

impl fmt::Debug for Planet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planet").field("tiles", &self.tree.count()).finish_non_exhaustive()
    }
}
