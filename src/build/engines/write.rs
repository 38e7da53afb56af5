//! The files of an engine's export, or of one of its tiles.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FLOATS, Layout, Target, samples};
use crate::build::chunks::Canvas;
use crate::build::folder::Folder;
use crate::build::tile::{self, Place, Tile};
use crate::build::{Common, Export, paths, planes};
use crate::formats::resample::Axis;
use crate::formats::write::{Container, Format, Image};
use crate::formats::{Edge, Raster, Rows, Sidecar};
use crate::graph::{Program, Resolved};
use crate::world::RESOLUTIONS;
use crate::{Fault, Grid, Result, World};

const PNG_8: Format = Format::new(Container::Png, 8);
/// The textures that Terrain3D's control map can name.
const GODOT_TEXTURES: usize = 32;
/// Terrain3D reads a colour's alpha as a change of roughness, and this as none.
const NEUTRAL_ROUGHNESS: f32 = 128.0 / 255.0;
/// The largest size that is not tiled.
const BOUNDED_UP_TO: u32 = 8193;

fn layers<'a>(program: &'a Program, node: &Resolved) -> Result<Vec<&'a str>, Fault> {
    node.wired("weights")
        .map_or(Ok(Vec::new()), |wire| planes::layers(program, wire))
        .map_err(|fault| node.place.with_message(fault.message))
}

pub fn files(program: &Program, node: &Resolved, target: Target) -> Result<Vec<PathBuf>, Fault> {
    let (folder, layers, height) = (paths::destination(node)?, layers(program, node)?, target.height_file().0);
    if target == Target::Godot && layers.len() > GODOT_TEXTURES {
        return Err(node
            .place
            .with_message(format!("Terrain3D has at most {GODOT_TEXTURES} textures, not {}", layers.len())));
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

/// The layout of so many tiles, and the cells of the lattice to make them from.
fn tiled(world: &World, node: &Resolved, target: Target, count: [u32; 2]) -> Result<(Layout, u32), Fault> {
    let size = [0, 1].map(|axis| world.size[axis] / f64::from(count[axis]));
    let across = world.longer_m() / size[0].max(size[1]);
    let part = World { size, resolution: (f64::from(world.resolution - 1) / across).round() as u32 + 1, ..*world };
    let offered = node.kind.param("size").map(|index| node.kind.params[index].whole_choices()).unwrap_or_default();
    let samples = samples(&part, node.value("size").number(), offered);
    let layout = target.layout(world, samples, count).map_err(|reason| node.place.with_message(reason))?;
    let cells = (world.longer_m() / layout.cell_m[usize::from(size[1] > size[0])]).round() as u32;
    Ok((layout, cells.clamp(1, RESOLUTIONS.end() - 1)))
}

pub(in crate::build) fn plan<'a>(
    program: &'a Program,
    node: &'a Resolved,
    target: Target,
    tile: Tile,
    common: &'a Common,
) -> Result<Export<'a>> {
    let (world, path, names) = (&program.world, paths::destination(node)?, layers(program, node)?);
    let (layout, cells) = tiled(world, node, target, tile.count)?;
    let origin = layout.origin(tile.index);
    let (place, whole) = (Place { origin, size: layout.size, cell: layout.cell_m }, world.whole(cells));
    let steps = layout.cell_m.map(|cell_m| cell_m / world.cell_m(cells));
    // A sample around the tile for its normals, wherever there is land, and the filter's reach around that.
    let wraps = world.period(cells).map(|period| period > 0);
    let inset = [0, 1].map(|axis| u32::from(wraps[axis] || tile.index[axis] > 0));
    let own = [0, 1].map(|axis| i64::from(origin[axis])..i64::from(origin[axis] + layout.size[axis]));
    let outer = [0, 1].map(|axis| {
        own[axis].start - i64::from(inset[axis])
            ..own[axis].end + i64::from(wraps[axis] || tile.index[axis] + 1 < tile.count[axis])
    });
    let under = |sample: fn(&Range<i64>) -> i64| {
        [0, 1].map(|axis| ((sample(&own[axis]) as f64 * steps[axis]) as u32).min(whole.last()[axis]))
    };
    let under = Grid::between(cells, under(|own| own.start), under(|own| own.end));
    let (grid, margin) = tile::widened(world, under, (5.0 * steps[0].max(steps[1]).max(1.0)) as u32 + 2, whole);
    let corner = [0, 1].map(|axis| f64::from(under.origin[axis]) - f64::from(margin[axis]));
    let input = node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to it"))?;
    let asked = node.kind.param("range").and_then(|_| node.value("range").pair());
    // Resampled heights are held within the land's extremes, unless a very large build would find those only for this.
    let is_bounded = (target != Target::Godot && asked.is_none()) || whole.resolution() <= BOUNDED_UP_TO;
    let file = move |name: &str| target.tile_name(tile, &path.join(name));
    let settings = paths::destination(node)?.join("settings.txt");
    let write = move |given: Vec<Canvas>, folder: &mut Folder<'_>| {
        let along = |axis: usize, samples: Range<i64>| Axis {
            positions: samples.map(|sample| sample as f64 * steps[axis] - corner[axis]).collect(),
            step: steps[axis],
        };
        // Over the same ground as the heights, on so many samples fewer.
        let picture = |canvas: Canvas, fewer: u32| -> Vec<Raster> {
            let axis = |axis: usize| {
                let (own, size) = (along(axis, own[axis].clone()), layout.size[axis] - fewer);
                if fewer == 0 {
                    own
                } else {
                    Axis::new(own.positions[0], own.step * f64::from(size) / f64::from(size - 1), 0..size)
                }
            };
            let axes = [0, 1].map(axis);
            canvas.held().iter().map(|plane| planes::resampled_within(plane, &axes, [0.0, 1.0])).collect()
        };
        let mut given = given.into_iter();
        let heights = given.next().map(Canvas::held).unwrap_or_default();
        let extremes = common.extremes.get().copied().unwrap_or_else(|| heights[0].extremes());
        let bounds = if is_bounded { extremes } else { [f32::MIN, f32::MAX] };
        let around =
            planes::resampled_within(&heights[0], &[0, 1].map(|axis| along(axis, outer[axis].clone())), bounds);
        drop(heights);
        let (range, mut lines) = target.settings(world, tile, &layout, asked.unwrap_or(extremes.map(f64::from)));
        let cropped = |plane: Raster| if plane.size == layout.size { plane } else { plane.window(inset, layout.size) };
        let normals: Vec<_> =
            planes::normals(&around, layout.cell_m, target != Target::Unreal).into_iter().map(cropped).collect();
        let mut land = cropped(around);
        land.flip([false, target == Target::Unity]);
        let ((name, format), first_row) = (target.height_file(), (target == Target::Unity).then_some(Edge::South));
        let planes = vec![&land as &dyn Rows; if target == Target::Godot { 3 } else { 1 }];
        folder.raster(
            &file(name),
            format,
            &Image { range, ..Image::plain(&planes) },
            Some(layout.cell_m),
            first_row,
        )?;
        folder.picture(&file("normals.png"), PNG_8, &normals)?;

        if let Some(weights) = node.wired("weights").and_then(|_| given.next()) {
            let layers = planes::weights(picture(weights, u32::from(target == Target::Unity)));
            if target == Target::Godot {
                let control = control_map(&layers);
                folder
                    .file(&file("control.exr"), |out| Image::plain(&[&control as &dyn Rows; 3]).write(out, FLOATS))?;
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
                .try_for_each(|(planes, name)| folder.picture(&file(&name), PNG_8, planes))?;
            lines.push(format!("Layers, in order: {}", names.join(", ")));
        }
        if let Some((wire, color)) = node.wired("color").zip(given.next()) {
            let mut channels = planes::stored(picture(color, 0), program.port_type(wire));
            if target == Target::Godot {
                channels.truncate(3);
                channels
                    .push(Raster { size: layout.size, samples: vec![NEUTRAL_ROUGHNESS; channels[0].samples.len()] });
            }
            folder.picture(&file("color.png"), PNG_8, &channels)?;
        }
        if !tile.is_first() {
            return Ok(());
        }
        let side = layout.size[0].max(layout.size[1]);
        if let Some(size) = node.value("size").number().filter(|size| !tile.is_named && *size != f64::from(side)) {
            folder.warnings.push(format!("{size} samples would be spaced past Terrain3D's limits, so it has {side}"));
        }
        folder.notes.push(lines.join("\n  "));
        let text = lines.join("\n") + "\n";
        folder.text(&settings, &text)?;
        // A later build without tiles replaces `settings.txt`, and the set would be of no use without its numbers.
        if tile.is_named { folder.text(&settings.with_file_name("settings_tiles.txt"), &text) } else { Ok(()) }
    };
    let wants = node.inputs.iter().flatten().map(|wire| (*wire, grid)).collect();
    Ok(Export {
        node,
        place,
        wants,
        survey: (tile.is_named && is_bounded).then_some((input, whole)),
        convert: None,
        write: Box::new(write),
    })
}
