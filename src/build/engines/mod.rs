//! `export_unreal`, `export_unity` and `export_godot`: each engine's sizes, files and numbers. See `docs/engines.md`.

mod write;

pub(super) use write::{files, plan};

use crate::World;
use crate::formats::write::{Container, Format};

const FLOATS: Format = Format::new(Container::Exr, 32);
/// Terrain3D's usual region.
const REGION: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Unreal,
    Unity,
    Godot,
}

/// The samples that an engine gets, from the world's north-west corner.
pub struct Layout {
    pub size: [u32; 2],
    pub cell_m: [f64; 2],
}

/// The quads along a side of one of Unreal's components, each of 2 × 2 sections.
fn component_quads(samples: u32) -> u32 {
    if samples == 8129 { 254 } else { 126 }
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

    /// With `samples` along the longer side. Godot's cells must be square, so there the shorter side is padded.
    pub fn layout(self, world: &World, samples: u32) -> Layout {
        let (cell_m, quads) = (world.cell_m(samples - 1), component_quads(samples));
        let size = world.size.map(|side| match self {
            Self::Unreal => (side / cell_m / f64::from(quads)).round().max(1.0) as u32 * quads + 1,
            Self::Unity => samples,
            Self::Godot => ((side / cell_m - 1e-6).ceil() as u32 + 1).next_multiple_of(REGION),
        });
        let stretched = [0, 1].map(|axis| world.size[axis] / f64::from(size[axis] - 1));
        Layout { size, cell_m: if self == Self::Godot { [cell_m; 2] } else { stretched } }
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
    fn settings(
        self,
        world: &World,
        tiles: [u32; 2],
        Layout { size, cell_m }: &Layout,
        [low, high]: [f64; 2],
    ) -> ([f64; 2], Vec<String>) {
        let ([columns, rows], low) = (size, typed(low, 3, f64::floor));
        let (span, sea) = ((high - low).max(1e-3), |name: &str, unit: f64| {
            world.sea_level.map(|level| format!("Sea level: {name} = {}", typed(level * unit, 4, f64::round)))
        });
        let tile_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis]));
        let (range, lines, sea) = match self {
            Self::Unreal => {
                let (scale, quads) =
                    (typed(span * 100.0 * 128.0 / 65535.0, 4, f64::ceil), component_quads(*columns.max(rows)));
                let [x, y] = cell_m.map(|metres| typed(metres * 100.0, 5, f64::round));
                let lines = vec![
                    "Unreal: Landscape mode, Manage, New, Import from File".to_owned(),
                    "Heightmap File: height.png, with Flip Y Axis off".to_owned(),
                    format!("Location Z: {}", typed(100.0 * low + 256.0 * scale, 4, f64::round)),
                    format!("Scale: X = {x}, Y = {y}, Z = {scale}"),
                    format!("Section Size: {0} x {0} quads; Sections Per Component: 2 x 2", quads / 2),
                    format!("Number of Components: {} x {}", (columns - 1) / quads, (rows - 1) / quads),
                    format!("Overall Resolution: {columns} x {rows}"),
                ];
                ([low, low + scale * 65535.0 / 12_800.0], lines, sea("Z", 100.0))
            }
            Self::Unity => {
                let height = typed(span * 65536.0 / 65535.0, 3, f64::ceil);
                let lines = vec![
                    "Unity: Terrain Settings, Import Raw, height.raw".to_owned(),
                    format!("Depth: Bit 16; Resolution: {columns}; Byte Order: Windows; Flip Vertically: off"),
                    format!("Terrain Size: X = {}, Y = {height}, Z = {}", tile_m[0], tile_m[1]),
                    format!("Position: X = {}, Y = {low}, Z = {}", -world.size[0] / 2.0, -world.size[1] / 2.0),
                    format!("Control Texture Resolution: {}", columns - 1),
                ];
                ([low, low + height * 65535.0 / 65536.0], lines, sea("Y", 1.0))
            }
            Self::Godot => {
                let lines = vec![
                    "Godot: Terrain3D's importer scene".to_owned(),
                    format!("Height File Name: height.exr, of {columns} x {rows}"),
                    "Import Position: 0, 0; Import Scale: 1; Height Offset: 0".to_owned(),
                    format!("Vertex Spacing: {}", typed(cell_m[0], 7, f64::round)),
                    format!("Region Size: {REGION}"),
                ];
                ([0.0, 1.0], lines, sea("Y", 1.0))
            }
        };
        let tiling = match self {
            Self::Unreal => "choose height_x0_y0.png, and let it take the whole set".to_owned(),
            Self::Unity => "height_X_Z.raw lies X sizes east and Z sizes north of that position".to_owned(),
            Self::Godot => format!("height_xX_yY.exr has the import position {columns} * X, {rows} * Y"),
        };
        let tiling = (tiles != [1; 2]).then(|| {
            format!(
                "Tiles: {} x {}, each as above, and with its place in every file's name; {tiling}",
                tiles[0], tiles[1]
            )
        });
        (
            range,
            lines
                .into_iter()
                .chain(tiling)
                .chain([sea.unwrap_or_else(|| "Sea level: the world has none".to_owned())])
                .collect(),
        )
    }
}

/// The node's `size`, or the one on offer that is nearest to the world's resolution.
pub fn samples(world: &World, chosen: Option<f64>, offered: Vec<f64>) -> u32 {
    let gap = |size: &f64| (size / f64::from(world.resolution)).ln().abs();
    chosen.or_else(|| offered.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))).unwrap_or(2.0) as u32
}
