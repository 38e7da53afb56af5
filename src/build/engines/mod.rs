//! `export_unreal`, `export_unity` and `export_godot`: each engine's sizes, files and numbers. See `docs/engines.md`.

mod godot;
mod unreal;
mod write;

use std::path::{Path, PathBuf};

pub(super) use write::{files, plan};

use super::tile::Tile;
use crate::World;
use crate::formats::write::{Container, Format};

const FLOATS: Format = Format::new(Container::Exr, 32);

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Unreal,
    Unity,
    Godot,
}

/// The samples that an engine gets, from the world's north-west corner.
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

/// A number as it is typed, rounded by `round` to so many decimals.
fn typed(number: f64, decimals: i32, round: fn(f64) -> f64) -> f64 {
    // What is a round number but for a float's last bit must stay one.
    let scaled = (number * 10f64.powi(decimals) * 1e6).round() / 1e6;
    round(scaled) / 10f64.powi(decimals) + 0.0
}

impl Target {
    pub fn of(kind: &str) -> Option<Self> {
        [("export_unreal", Self::Unreal), ("export_unity", Self::Unity), ("export_godot", Self::Godot)]
            .into_iter()
            .find(|(name, _)| *name == kind)
            .map(|(_, target)| target)
    }

    /// The nearest that the engine takes to `samples` along the longer side of each of the `tiles`.
    pub fn layout(self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
        match self {
            Self::Unreal => unreal::layout(world, samples, tiles)
                .ok_or_else(|| "no Landscape has a size that so many tiles add up to".to_owned()),
            Self::Unity => {
                let cell_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis] * (samples - 1)));
                Ok(Layout { size: [samples; 2], cell_m, tiles, shares_edges: true })
            }
            Self::Godot => godot::layout(world, samples, tiles),
        }
    }

    /// The name of a tile's file, where the whole would be `path`.
    fn tile_name(self, tile: Tile, path: &Path) -> PathBuf {
        if self != Self::Unity {
            return tile.name(path);
        }
        // Unity counts from the south, and sorts names as text.
        let digits = (tile.count[0].max(tile.count[1]) - 1).to_string().len();
        tile.labelled(path, &format!("{:0digits$}_{:0digits$}", tile.index[0], tile.count[1] - 1 - tile.index[1]))
    }

    fn height_file(self) -> (&'static str, Format) {
        match self {
            Self::Unreal => ("height.png", Format::new(Container::Png, 16)),
            Self::Unity => ("height.raw", Format::new(Container::Raw, 16)),
            Self::Godot => ("height.exr", FLOATS),
        }
    }

    fn weight_files(self, layers: &[&str]) -> Vec<String> {
        match self {
            Self::Unity => (0..layers.len().div_ceil(4)).map(|number| format!("splat_{number}.png")).collect(),
            _ => layers.iter().map(|layer| format!("weights/{layer}.png")).collect(),
        }
    }

    /// What 0 and full scale are to mean, and the lines for the dialog. The range follows from the numbers as they are
    /// typed, so that rounding them loses nothing.
    fn settings(self, world: &World, tile: Tile, layout: &Layout, [low, high]: [f64; 2]) -> ([f64; 2], Vec<String>) {
        let low = typed(low, 3, f64::floor);
        let span = (high - low).max(1e-3);
        let name = |index| self.tile_name(Tile { index, ..tile }, self.height_file().0.as_ref()).display().to_string();
        let (range, mut lines) = match self {
            Self::Unreal => unreal::settings(layout, &name([0; 2]), low, span),
            Self::Unity => unity_settings(world, layout, &name([0, tile.count[1] - 1]), low, span),
            Self::Godot => ([0.0, 1.0], godot::settings(world, layout, name)),
        };
        let (up, units_per_metre) = if self == Self::Unreal { ("Z", 100.0) } else { ("Y", 1.0) };
        lines.push(match world.sea_level {
            Some(level) => format!("Sea level: {up} = {}", typed(level * units_per_metre, 4, f64::round)),
            None => "Sea level: the world has none".to_owned(),
        });
        (range, lines)
    }
}

fn unity_settings(world: &World, layout: &Layout, first_file: &str, low: f64, span: f64) -> ([f64; 2], Vec<String>) {
    let (height, samples, [across, down]) =
        (typed(span * 65536.0 / 65535.0, 3, f64::ceil), layout.size[0], layout.tiles);
    let [east_m, north_m] = [world.size[0] / f64::from(across), world.size[1] / f64::from(down)];
    let mut lines = vec![
        format!("Unity: Terrain Settings, Import Raw, {first_file}"),
        format!("Depth: Bit 16; Resolution: {samples}; Byte Order: Windows; Flip Vertically: off"),
        format!("Terrain Size: X = {east_m}, Y = {height}, Z = {north_m}"),
        format!("Position: X = {}, Y = {low}, Z = {}", -world.size[0] / 2.0, -world.size[1] / 2.0),
        format!("Control Texture Resolution: {}", samples - 1),
    ];
    if layout.tiles != [1; 2] {
        lines.push(format!(
            "Tiles: {across} x {down}, each as above; height_X_Z.raw lies X sizes east and Z sizes north of that position"
        ));
    }
    ([low, low + height * 65535.0 / 65536.0], lines)
}

/// The node's `size`, or the one on offer that is nearest to the world's resolution.
pub fn samples(world: &World, chosen: Option<f64>, offered: Vec<f64>) -> u32 {
    let gap = |size: &f64| (size / f64::from(world.resolution)).ln().abs();
    chosen.or_else(|| offered.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))).unwrap_or(2.0) as u32
}
