//! Exports for game engines. Each engine has a module with its sizes, files and import settings, and `write` does the
//! work that they share. See `docs/engines.md`.

pub mod godot;
mod objects;
pub mod unity;
pub mod unreal;
mod write;

use std::path::{Path, PathBuf};

use self::objects::Axes;
use super::Exporter;
use crate::build::output::ExportOutput;
use crate::build::{Export, SharedByTiles, Tile};
use crate::formats::write::{Container, Format};
use crate::formats::{Edge, Raster};
use crate::graph::{Program, Resolved, built_in_kinds};
use crate::{Fault, Result, World};

const PNG_8: Format = Format::new(Container::Png, 8);

/// The fixed facts about the files that an engine imports.
pub struct Conventions {
    /// The engine's terrain system, as messages call it.
    name: &'static str,
    height_file: &'static str,
    height_format: Format,
    /// The number of channels in the height file. Each has the same heights.
    height_channels: usize,
    /// Set if the height file does not start with the north row.
    first_row: Option<Edge>,
    /// Whether the green channel of the normal map points north.
    green_is_north: bool,
    /// A splat map covers the same ground as the heightmap, with this many fewer samples along each side.
    fewer_splat_samples: u32,
    /// A constant for the alpha channel of the colour map.
    color_alpha: Option<f32>,
    axes: Axes,
    units_per_metre: f64,
}

/// What differs between game engines.
pub trait GameEngine: Sync {
    fn conventions(&self) -> Conventions;

    /// The valid layout that is nearest to `samples` along the longer side of each tile.
    fn layout(&self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String>;

    /// The heights that 0 and full scale mean in the file, and the lines to type into the import dialog. The terrain
    /// rises `span` metres from `low`. The range is derived from the rounded numbers in the dialog, so rounding them
    /// causes no error. `file_of` names the height file of the tile in a column and row.
    fn settings(
        &self,
        world: &World,
        layout: &Layout,
        file_of: &dyn Fn([u32; 2]) -> String,
        low: f64,
        span: f64,
    ) -> ([f64; 2], Vec<String>);

    /// The metres east and south of the engine's origin at which its settings put the world's centre.
    fn centre(&self, _world: &World, _layout: &Layout) -> [f64; 2] {
        [0.0; 2]
    }

    /// The name of one tile of the file `path`.
    fn tile_name(&self, tile: Tile, path: &Path) -> PathBuf {
        tile.name(path)
    }

    /// The files that [`write_splat_maps`](Self::write_splat_maps) writes for these layers, in order.
    fn splat_files(&self, layers: &[&str]) -> Result<Vec<String>, String> {
        Ok(layers.iter().map(|layer| greyscale_splat_file(layer)).collect())
    }

    /// Writes the weights of the layers to `paths`, and returns any further lines for the import dialog.
    fn write_splat_maps(
        &self,
        output: &mut ExportOutput<'_>,
        paths: &[PathBuf],
        layers: Vec<Raster>,
    ) -> Result<Vec<String>> {
        write_greyscale_splat_maps(output, paths, layers).map(|()| Vec::new())
    }
}

fn greyscale_splat_file(layer: &str) -> String {
    format!("weights/{layer}.png")
}

fn write_greyscale_splat_maps(output: &mut ExportOutput<'_>, paths: &[PathBuf], layers: Vec<Raster>) -> Result<()> {
    paths.iter().zip(layers).try_for_each(|(path, layer)| output.picture(path, PNG_8, &[layer]))
}

/// The exporter for one game engine.
#[derive(Clone, Copy)]
pub struct Target(pub(super) &'static dyn GameEngine);

impl Target {
    /// The engine that a built-in kind exports to, according to its manifest.
    pub fn of(kind: &str) -> Option<Self> {
        super::of_kind(built_in_kinds().iter().find(|known| known.name == kind)?)?.target()
    }

    /// See [`GameEngine::layout`].
    pub fn layout(self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
        self.0.layout(world, samples, tiles)
    }
}

impl Exporter for Target {
    fn files(&self, program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        write::files(program, node, self.0, &self.companions(program, node))
    }

    fn plan<'a>(
        &self,
        program: &'a Program,
        node: &'a Resolved,
        tile: Tile,
        shared: &'a SharedByTiles,
    ) -> Result<Export<'a>> {
        write::plan(program, node, self.0, &self.companions(program, node), tile, shared)
    }

    /// The `scatter` nodes on the same terrain, whose points it writes too.
    fn companions<'a>(&self, program: &'a Program, node: &Resolved) -> Vec<&'a Resolved> {
        node.inputs[0].into_iter().flat_map(|land| super::scatter::nodes_on(program, land)).collect()
    }

    fn writes_folder(&self) -> bool {
        true
    }

    fn target(&self) -> Option<Target> {
        Some(*self)
    }
}

/// The grid of samples that an engine gets. It starts at the world's north-west corner.
pub struct Layout {
    /// The columns and rows of one tile.
    pub size: [u32; 2],
    pub cell_m: [f64; 2],
    tiles: [u32; 2],
    /// Whether a tile's last column and row are its neighbours' first.
    shares_edges: bool,
}

impl Layout {
    fn origin(&self, tile: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| tile[axis] * (self.size[axis] - u32::from(self.shares_edges)))
    }

    /// The columns and rows of all the tiles together.
    fn total(&self) -> [u32; 2] {
        let last = self.origin(self.tiles.map(|count| count - 1));
        [0, 1].map(|axis| last[axis] + self.size[axis])
    }
}

/// Rounds a number that the user will type into a dialog, with `round`, to the given number of decimals.
fn rounded(number: f64, decimals: i32, round: fn(f64) -> f64) -> f64 {
    // Remove floating-point noise first, or `floor` and `ceil` would move a number that is already round.
    let scaled = (number * 10f64.powi(decimals) * 1e6).round() / 1e6;
    round(scaled) / 10f64.powi(decimals) + 0.0
}

/// The size that the node has chosen, or else the offered size that is nearest to the world's resolution.
pub fn samples(world: &World, chosen: Option<f64>, offered: Vec<f64>) -> u32 {
    let gap = |size: &f64| (size / f64::from(world.resolution)).ln().abs();
    chosen.or_else(|| offered.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))).unwrap_or(2.0) as u32
}
