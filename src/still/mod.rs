//! Still pictures of flat worlds and planets, as the editor's view shows them.

mod portrait;

use std::fmt;

pub use portrait::{Portrait, Rows};

use crate::capture::Sources;
use crate::graph::Shot;
use crate::view::{Look, Quality, Renderer};
use crate::{Control, Engine, Fault, Graph, Result, formats};

pub const MAX_SIDE: u32 = 8192;

/// What a picture shows. Whatever is `None` comes from the graph's saved view. The fields mean what the options of
/// `cuesta render` mean.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The `"node"` or `"node.output"` to show.
    pub output: Option<String>,
    /// The width and height in pixels.
    pub size: [u32; 2],
    /// Whether to draw the 2D map, with contours.
    pub map: bool,
    /// Whether the camera stands on the ground.
    pub walk: bool,
    /// The compass bearing that the camera looks along, and how far it looks down, in degrees.
    pub camera: Option<[f64; 2]>,
    /// The point to look at, in metres from the centre.
    pub target: Option<[f64; 2]>,
    /// The camera's distance from the target.
    pub distance: Option<f64>,
    /// The sun's compass bearing and its height above the horizon, in degrees.
    pub sun: Option<[f64; 2]>,
    /// From 0 (clear air) to 1.
    pub haze: Option<f64>,
    /// On a planet: the camera's latitude in degrees.
    pub latitude: Option<f64>,
    /// On a planet: the camera's longitude in degrees.
    pub longitude: Option<f64>,
    /// On a planet: the camera's height above the ground or the sea.
    pub altitude: Option<f64>,
}

impl Default for PictureOptions {
    fn default() -> Self {
        let (output, map, walk, camera, target, distance, sun, haze, latitude, longitude, altitude) =
            Default::default();
        Self {
            output,
            size: [1600, 900],
            map,
            walk,
            camera,
            target,
            distance,
            sun,
            haze,
            latitude,
            longitude,
            altitude,
        }
    }
}

impl PictureOptions {
    /// The view that is saved in the graph, overridden by the options.
    pub(crate) fn shot(&self, own: &Shot) -> Shot {
        let own = if self.map { &Shot::default() } else { own };
        Shot {
            node: None,
            // A pitch that suits one altitude shows only sky or ground from another.
            camera: self.camera.or(own
                .camera
                .filter(|_| self.altitude.is_none())
                .map(|[bearing, pitch]| [bearing, if self.walk { 0.0 } else { pitch }])),
            target: self.target.or(own.target),
            distance: self.distance.or(own.distance),
            sun: self.sun.or(own.sun),
            haze: self.haze.or(own.haze),
            latitude: self.latitude.or(own.latitude),
            longitude: self.longitude.or(own.longitude),
            altitude: self.altitude.or(own.altitude),
        }
    }

    /// Fails if an option does not apply to the world's shape. The message writes `prefix` before an option's name.
    pub(crate) fn check_shape(&self, is_planet: bool, prefix: &str) -> Result<(), String> {
        let flat = [("map", self.map), ("target", self.target.is_some()), ("distance", self.distance.is_some())];
        let round = [("latitude", self.latitude), ("longitude", self.longitude), ("altitude", self.altitude)];
        match (is_planet, flat.iter().find(|(_, is_given)| *is_given), round.iter().find(|(_, given)| given.is_some()))
        {
            (true, Some((name, _)), _) => Err(format!(
                "{prefix}{name} is for flat worlds; a planet takes {prefix}latitude, {prefix}longitude and {prefix}altitude"
            )),
            (false, _, Some((name, _))) => Err(format!(
                "{prefix}{name} is for planets, and this world is flat; it takes {prefix}target and {prefix}distance"
            )),
            _ => Ok(()),
        }
    }
}

/// A finished picture.
#[derive(Clone)]
#[non_exhaustive]
pub struct Picture {
    /// The width and height in pixels.
    pub size: [u32; 2],
    /// Red, green and blue bytes in sRGB, from the top row down.
    pub pixels: Vec<u8>,
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let (mut png, row_bytes) = (Vec::new(), 3 * self.size[0] as usize);
        let band = |rows: std::ops::Range<u32>| {
            Ok(self.pixels[rows.start as usize * row_bytes..rows.end as usize * row_bytes].to_vec())
        };
        formats::write::png::encode(&mut png, self.size, 3, 8, band).map_err(|error| Fault::new(error.to_string()))?;
        Ok(png)
    }
}

/// Draws pictures on one engine's device. Keep it for the next picture, since its shaders are slow to compile.
pub struct PictureRenderer(Renderer);

impl PictureRenderer {
    /// A renderer of the best quality, or of low quality on a software adapter.
    pub fn new(engine: &Engine) -> Result<Self> {
        Renderer::new(&engine.gpu.device, &engine.gpu.queue, Quality::for_stills(engine.adapter())).map(Self)
    }

    /// Evaluates what the picture shows, and draws it. `engine` must be the one that the renderer was made for.
    pub fn draw(
        &mut self,
        engine: &mut Engine,
        graph: &Graph,
        options: &PictureOptions,
        control: &Control,
    ) -> Result<Picture> {
        let (program, size, shot) = (&crate::build::checked(graph)?, options.size, &options.shot(&graph.shot));
        options.check_shape(program.world.is_planet(), "").map_err(Fault::new)?;
        shot.faults(-90.0).next().map_or(Ok(()), |message| Err(Fault::new(message)))?;
        if !size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(Fault::new(format!("a picture has 1 to {MAX_SIDE} pixels a side")).into());
        }
        let sources = Sources::shown(graph, program, options.output.as_deref())?;
        let look = Look { flat: options.map, contours: options.map, ..Look::default() };
        let portrait = Portrait { program, sources, shot, look, walks: options.walk, size, most_cells: u32::MAX };
        Ok(Picture { size, pixels: portrait.draw(engine, &mut self.0, control)?.concat() })
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

impl fmt::Debug for PictureRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PictureRenderer").finish_non_exhaustive()
    }
}
