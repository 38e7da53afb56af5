//! A planet's surface for a moving camera: six quadtrees of tiles, which the engine evaluates on demand.

mod globe;
mod key;
mod land;
mod patch;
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
pub use patch::{Patch, PatchMesh};
pub(crate) use scene::Scene;
pub(crate) use viewpoint::Pose;

use self::key::Key;
use self::patch::FULL;
use self::tile::{PendingTile, Tile};
use self::tree::Tree;
use self::viewpoint::Culler;
use crate::base::error::bytes;
use crate::capture::Sources;
use crate::graph::Program;
use crate::view::{Quality, Renderer};
use crate::{Control, Engine, Error, Fault, Graph, Result, Viewpoint, gpu, solvers};

/// How many finest-level tiles are kept for collisions, in addition to the camera's tiles.
const COLLIDERS: usize = 8;
/// An update requests no more tiles while this many are still pending on the GPU.
const MAX_PENDING: usize = 4;
/// The smallest tile budget: the six roots, and room for some refinement.
const MIN_TILES: u64 = 24;

/// The budgets of a [`Planet`]. They change only the level of detail, never the terrain.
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
    /// How long an update may spend requesting tiles; 2.5 ms by default. If any tile is missing, an update requests one
    /// even when that takes longer.
    pub fn frame_time(self, frame_time: Duration) -> Self {
        Self { frame_time, ..self }
    }

    /// The most GPU memory that tiles may take; 512 MiB by default. It counts towards the engine's own budget.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The screen-space error: the most pixels that a texel or a mesh error may span; 2.5 by default. It is exceeded
    /// when the tiles would not fit in memory otherwise.
    pub fn error(self, pixels: f64) -> Self {
        Self { error: Some(pixels), ..self }
    }

    /// The cells along a tile's side: a power of two from 8 to 512. By default 256, or 32 on a software adapter.
    pub fn tile_cells(self, cells: u32) -> Self {
        Self { tile_cells: Some(cells), ..self }
    }
}

/// One output of a graph whose world is a planet, kept at the level of detail that a camera needs.
///
/// Latitudes and longitudes are in degrees, and heights in metres above the ellipsoid. Always pass the engine that made
/// the planet.
pub struct Planet {
    tree: Tree,
    pending: VecDeque<PendingTile>,
    scene: Arc<Scene>,
    frame_time: Duration,
    /// How long the last tile took to request.
    tile_time: Duration,
    view: Option<Viewpoint>,
    colliders: VecDeque<Arc<Tile>>,
    drawing: Option<(Renderer, Globe)>,
}

impl Planet {
    /// Shows `"node"` or `"node.output"`. That is a height, or a colour or mask, which is draped on the height that it
    /// comes from. This call runs any `erode` in the graph, and makes the coarsest tiles.
    pub fn new(engine: &mut Engine, graph: &Graph, output: &str, options: PlanetOptions) -> Result<Self> {
        let program = solvers::diagnosed(graph).unless_faulty()?;
        let sources = Sources::named(&program, output)
            .map_err(|message| Fault { file: graph.file().map(Into::into), ..Fault::new(message) })?;
        let sources = sources.at(Quality::suiting(engine.adapter()));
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
            (options.memory / land.tile_bytes()).checked_sub(COLLIDERS as u64).filter(|tiles| *tiles >= MIN_TILES)
        else {
            let least = bytes((MIN_TILES + COLLIDERS as u64) * land.tile_bytes());
            return Err(Fault::new(format!(
                "a planet's tiles need at least {least}, but their memory budget is {}",
                bytes(options.memory)
            ))
            .into());
        };
        land.sea.take_if(|_| !options.water);
        land.survey(engine, control)?;
        let (land, mut tree) = (Arc::new(land), Tree::new(capacity.min(1 << 20) as usize, error));
        for key in Key::roots() {
            tree.insert(PendingTile::new(engine, &land, key, None, control)?.wait(engine, &land)?);
        }
        tree.fade(0.0);
        let scene = Arc::new(Scene { patches: tree.patches(&land), lowest: tree.lowest(), land });
        let (frame_time, colliders) = (options.frame_time, VecDeque::new());
        Ok(Self {
            tree,
            pending: VecDeque::new(),
            scene,
            frame_time,
            tile_time: Duration::ZERO,
            view: None,
            colliders,
            drawing: None,
        })
    }

    /// Requests the tiles that `view` needs, within the frame time and without waiting for the GPU. `seconds` is the
    /// time since the last call, and advances the morphing between levels. Returns true once the detail is final.
    pub fn update(&mut self, engine: &mut Engine, view: &Viewpoint, seconds: f64) -> Result<bool> {
        self.advance(engine, view, seconds, self.frame_time, &Control::default())
    }

    /// Makes every tile that `view` needs, however long that takes, and skips the morphing. Use it for the first frame,
    /// or after the camera jumps.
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
        while let Some(tile) = self.pending.front().map(|first| first.poll(engine, &land)).transpose()?.flatten() {
            self.pending.pop_front();
            self.tree.insert(tile);
        }
        let missing = self.tree.plan(&land, &Culler::new(view, &land.planet, self.scene.lowest));
        let mut is_first = true;
        for key in &missing {
            let (begun, parent) = (Instant::now(), key.parent().and_then(|parent| self.tree.tile(parent)).cloned());
            if parent.is_none() || self.pending.iter().any(|pending| pending.key == *key) {
                continue;
            }
            let is_late = !std::mem::take(&mut is_first) && (begun - started).saturating_add(self.tile_time) > time;
            if is_late || self.pending.len() >= MAX_PENDING || !self.tree.make_room(self.pending.len()) {
                break;
            }
            let pending = PendingTile::new(engine, &land, *key, parent, control)?;
            // Infinite `seconds` means that no frames are being shown, so waiting for the GPU delays nothing.
            if seconds.is_finite() {
                self.pending.push_back(pending)
            } else {
                self.tree.insert(pending.wait(engine, &land)?)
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

    /// The patches that the last viewpoint may see, from near to far. Before the first update, every patch.
    pub fn patches(&self) -> Vec<Patch> {
        self.view.map_or_else(
            || self.scene.patches.clone(),
            |view| self.scene.in_sight(&view).into_iter().cloned().collect(),
        )
    }

    /// Draws the planet from the last viewpoint, with its sea and atmosphere. The textures are valid until the next
    /// call.
    pub fn draw(&mut self, engine: &Engine, sky: &Sky) -> Result<PlanetFrame> {
        self.check_made_by(engine)?;
        let view = self.view.ok_or_else(|| Fault::new("a planet has no viewpoint to draw before its first update"))?;
        let (device, queue, quality) = (&engine.gpu.device, &engine.gpu.queue, Quality::suiting(engine.adapter()));
        let (renderer, globe) = match &mut self.drawing {
            Some(drawing) => drawing,
            None => self.drawing.insert((Renderer::new(device, queue, quality)?, Globe::default())),
        };
        // A blend of frames would shift each, and its depth would then not be that of the pixels' centres.
        renderer.forget();
        let color = globe.draw(renderer, &self.scene, &view, sky)?.texture().clone();
        let depth = renderer.depth().cloned().ok_or_else(|| Fault::new("the planet was not drawn"))?;
        Ok(PlanetFrame { color, depth, near: globe::NEAR_M })
    }

    /// The height of the ground as it is drawn now. It is coarse far from the camera.
    pub fn drawn_height(&self, latitude: f64, longitude: f64) -> f64 {
        self.scene.height(self.scene.land.planet.direction(latitude, longitude)).unwrap_or(f64::NAN)
    }

    /// The height of the ground on the finest level, wherever the camera is. It matches the
    /// [`collider`](Self::collider).
    pub fn height(&mut self, engine: &mut Engine, latitude: f64, longitude: f64) -> Result<f64> {
        let (patch, direction) =
            (self.collider(engine, latitude, longitude)?, self.scene.land.planet.direction(latitude, longitude));
        Ok(patch.height(direction, Key::under(direction, patch.square.depth).1))
    }

    /// The finest-level patch at a place, wherever the camera is. A camera at that place ends up drawing the same
    /// patch.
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
                    PendingTile::new(engine, &land, key, None, &Control::default())?.wait(engine, &land)?,
                ));
                self.colliders[0].clone()
            }
        };
        Ok(Patch { land, tile, square, weights: [FULL; 4] })
    }

    /// Converts a place to metres from the planet's centre: z is north, and x goes through longitude 0.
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

    /// A camera with no roll at a latitude, longitude and height. It looks along a compass bearing, and `pitch` degrees
    /// down.
    pub fn viewpoint(
        &self,
        [latitude, longitude, height]: [f64; 3],
        bearing: f64,
        pitch: f64,
        size: [u32; 2],
    ) -> Viewpoint {
        Pose { latitude, longitude, height, bearing, pitch }.viewpoint(&self.scene.land.planet, size)
    }

    /// The GPU memory that the planet's tiles take.
    pub fn bytes(&self) -> u64 {
        (self.tree.count() + self.pending.len() + self.colliders.len()) as u64 * self.scene.land.tile_bytes()
    }
}

impl fmt::Debug for Planet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planet").field("tiles", &self.tree.count()).finish_non_exhaustive()
    }
}
