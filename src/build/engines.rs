//! `export_unreal`, `export_unity` and `export_godot`: each engine's sizes, files and numbers. See `docs/engines.md`.

use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::{Export, paths, planes};
use crate::formats::resample::Axis;
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Edge, Raster, Sidecar};
use crate::graph::{Program, Resolved};
use crate::{Fault, Result, World};

const PNG_8: Format = Format::new(Container::Png, 8);
const FLOATS: Format = Format::new(Container::Exr, 32);
/// Terrain3D's usual region, and the textures that its control map can name.
const REGION: u32 = 256;
const GODOT_TEXTURES: usize = 32;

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
        Layout { size, cell_m }: &Layout,
        [low, high]: [f64; 2],
    ) -> ([f64; 2], Vec<String>) {
        let ([columns, rows], low) = (size, typed(low, 3, f64::floor));
        let (span, sea) = ((high - low).max(1e-3), |name: &str, unit: f64| {
            world.sea_level.map(|level| format!("Sea level: {name} = {}", typed(level * unit, 4, f64::round)))
        });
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
                    format!("Terrain Size: X = {}, Y = {height}, Z = {}", world.size[0], world.size[1]),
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
        (range, lines.into_iter().chain([sea.unwrap_or_else(|| "Sea level: the world has none".to_owned())]).collect())
    }
}

/// The node's `size`, or the one on offer that is nearest to the world's resolution.
pub fn samples(world: &World, chosen: Option<f64>, offered: Vec<f64>) -> u32 {
    let gap = |size: &f64| (size / f64::from(world.resolution)).ln().abs();
    chosen.or_else(|| offered.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))).unwrap_or(2.0) as u32
}

fn layers<'a>(program: &'a Program, node: &Resolved) -> Result<Vec<&'a str>, Fault> {
    node.wired("weights")
        .map_or(Ok(Vec::new()), |wire| planes::layers(program, wire))
        .map_err(|fault| node.place.saying(fault.message))
}

pub fn files(program: &Program, node: &Resolved, target: Target) -> Result<Vec<PathBuf>, Fault> {
    let (folder, layers, height) = (paths::destination(node)?, layers(program, node)?, target.height_file().0);
    if target == Target::Godot && layers.len() > GODOT_TEXTURES {
        return Err(node
            .place
            .saying(format!("Terrain3D has at most {GODOT_TEXTURES} textures, not {}", layers.len())));
    }
    let others =
        [("control.exr", target == Target::Godot && !layers.is_empty()), ("color.png", node.wired("color").is_some())];
    let names = [height, "normals.png", "settings.txt"]
        .into_iter()
        .chain(others.into_iter().filter(|(_, is)| *is).map(|(name, _)| name));
    let names = names.map(PathBuf::from).chain([Sidecar::path_for(Path::new(height))]);
    Ok(names.chain(target.weight_files(&layers).into_iter().map(PathBuf::from)).map(|name| folder.join(name)).collect())
}

/// Terrain3D's map of the two heaviest layers and the blend between them, as the bits of floats.
fn control_map(layers: &[Raster]) -> Raster {
    let word = |at: usize| {
        let heaviest = |other| {
            (0..layers.len())
                .rev()
                .filter(|layer| Some(*layer) != other)
                .max_by(|a, b| layers[*a].samples[at].total_cmp(&layers[*b].samples[at]))
        };
        let base = heaviest(None).unwrap_or(0);
        let overlay = heaviest(Some(base)).filter(|layer| layers[*layer].samples[at] > 0.0);
        let blend = overlay.map_or(0.0, |layer| {
            255.0 * layers[layer].samples[at] / (layers[layer].samples[at] + layers[base].samples[at])
        });
        f32::from_bits((base as u32) << 27 | (overlay.unwrap_or(base) as u32) << 22 | (blend.round() as u32) << 14)
    };
    Raster { size: layers[0].size, samples: (0..layers[0].samples.len()).map(word).collect() }
}

pub(super) fn plan<'a>(program: &'a Program, node: &'a Resolved, target: Target) -> Result<Export<'a>> {
    let (world, path, names) = (&program.world, paths::destination(node)?, layers(program, node)?);
    let offered = node.kind.param("size").map(|index| node.kind.params[index].whole_choices()).unwrap_or_default();
    let samples = samples(world, node.value("size").number(), offered);
    let (layout, grid) = (target.layout(world, samples), world.whole(samples - 1));
    let write = move |given: Vec<Vec<Raster>>, folder: &mut Folder<'_>| {
        // Over the same ground as the heights, on `size` samples.
        let fitted = |planes: Vec<Raster>, size: [u32; 2]| {
            let step = |axis: usize| {
                layout.cell_m[axis] * f64::from(layout.size[axis] - 1)
                    / f64::from(size[axis] - 1)
                    / world.cell_m(grid.cells)
            };
            let axes = [0, 1].map(|axis| Axis::new(0.0, step(axis), 0..size[axis]));
            planes.iter().map(|plane| planes::resampled(plane, &axes)).collect::<Vec<_>>()
        };
        let mut given = given.into_iter();
        let mut land = fitted(given.next().unwrap_or_default(), layout.size).swap_remove(0);
        let asked = node.kind.param("range").and_then(|_| node.value("range").pair());
        let (range, mut lines) =
            target.settings(world, &layout, asked.unwrap_or(formats::extremes(&land.samples).map(f64::from)));
        let normals = planes::normals(&land, layout.cell_m, target != Target::Unreal);
        land.flip([false, target == Target::Unity]);
        let ((name, format), first_row) = (target.height_file(), (target == Target::Unity).then_some(Edge::South));
        let planes = vec![&land; if target == Target::Godot { 3 } else { 1 }];
        let image = Image { range, ..Image::plain(&planes) };
        folder.raster(&path.join(name), format, &image, Some(layout.cell_m), first_row)?;
        folder.picture(&path.join("normals.png"), PNG_8, &normals)?;

        if let Some(weights) = node.wired("weights").and_then(|_| given.next()) {
            let layers =
                planes::weights(fitted(weights, layout.size.map(|side| side - u32::from(target == Target::Unity))));
            if target == Target::Godot {
                let control = control_map(&layers);
                folder.file(&path.join("control.exr"), |out| Image::plain(&[&control; 3]).write(out, FLOATS))?;
                lines.push("Control File Name: control.exr".to_owned());
            }
            let groups = if target == Target::Unity {
                planes::packed(layers)
            } else {
                layers.into_iter().map(|layer| vec![layer]).collect()
            };
            groups
                .iter()
                .zip(target.weight_files(&names))
                .try_for_each(|(planes, name)| folder.picture(&path.join(name), PNG_8, planes))?;
            lines.push(format!("Layers, in order: {}", names.join(", ")));
        }
        if let Some((wire, color)) = node.wired("color").zip(given.next()) {
            folder.picture(
                &path.join("color.png"),
                PNG_8,
                &planes::stored(fitted(color, layout.size), program.port_type(wire)),
            )?;
        }
        folder.notes.push(lines.join("\n  "));
        folder.text(&path.join("settings.txt"), &(lines.join("\n") + "\n"))
    };
    Ok(Export { node, wants: node.inputs.iter().flatten().map(|wire| (*wire, grid)).collect(), write: Box::new(write) })
}
