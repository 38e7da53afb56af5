//! The sizes, files and import settings of a Unity Terrain.

use std::path::{Path, PathBuf};

use super::{Axes, Conventions, GameEngine, Layout, PNG_8, rounded};
use crate::build::output::ExportOutput;
use crate::build::{Tile, planes};
use crate::formats::write::{Container, Format};
use crate::formats::{Edge, Raster};
use crate::{Result, World};

pub struct Unity;

impl GameEngine for Unity {
    fn conventions(&self) -> Conventions {
        Conventions {
            name: "Unity",
            height_file: "height.raw",
            height_format: Format::new(Container::Raw, 16),
            height_channels: 1,
            first_row: Some(Edge::South),
            green_is_north: true,
            fewer_splat_samples: 1,
            color_alpha: None,
            axes: Axes::ZNorth,
            units_per_metre: 1.0,
        }
    }

    fn layout(&self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
        let cell_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis] * (samples - 1)));
        Ok(Layout { size: [samples; 2], cell_m, tiles, shares_edges: true })
    }

    fn settings(
        &self,
        world: &World,
        layout: &Layout,
        file_of: &dyn Fn([u32; 2]) -> String,
        low: f64,
        span: f64,
    ) -> ([f64; 2], Vec<String>) {
        let (height, samples, [across, down]) =
            (rounded(span * 65536.0 / 65535.0, 3, f64::ceil), layout.size[0], layout.tiles);
        let [east_m, north_m] = [world.size[0] / f64::from(across), world.size[1] / f64::from(down)];
        let mut lines = vec![
            format!("Unity: Terrain Settings, Import Raw, {}", file_of([0, down - 1])),
            format!("Depth: Bit 16; Resolution: {samples}; Byte Order: Windows; Flip Vertically: off"),
            format!("Terrain Size: X = {east_m}, Y = {height}, Z = {north_m}"),
            format!("Position: X = {}, Y = {low}, Z = {}", -world.size[0] / 2.0, -world.size[1] / 2.0),
            format!("Control Texture Resolution: {}", samples - 1),
        ];
        if layout.tiles != [1; 2] {
            lines.push(format!(
                "Tiles: {across} x {down}, each as above; height_X_Z.raw lies X sizes east and Z sizes north of that \
                 position"
            ));
        }
        ([low, low + height * 65535.0 / 65536.0], lines)
    }

    /// Unity counts rows from the south. It sorts names as text, so the numbers are padded with zeros.
    fn tile_name(&self, tile: Tile, path: &Path) -> PathBuf {
        let digits = (tile.count[0].max(tile.count[1]) - 1).to_string().len();
        tile.labelled(path, &format!("{:0digits$}_{:0digits$}", tile.index[0], tile.count[1] - 1 - tile.index[1]))
    }

    fn splat_files(&self, layers: &[&str]) -> Result<Vec<String>, String> {
        Ok((0..layers.len().div_ceil(4)).map(|number| format!("splat_{number}.png")).collect())
    }

    fn write_splat_maps(
        &self,
        output: &mut ExportOutput<'_>,
        paths: &[PathBuf],
        layers: Vec<Raster>,
    ) -> Result<Vec<String>> {
        paths.iter().zip(planes::packed(layers)).try_for_each(|(path, rgba)| output.picture(path, PNG_8, &rgba))?;
        Ok(Vec::new())
    }
}
