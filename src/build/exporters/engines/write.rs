//! Writes the files of a game engine's export, or of one of its tiles.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::objects::{Axes, Frame};
use super::{Conventions, GameEngine, Layout, PNG_8, rounded, samples};
use crate::build::chunks::Channels;
use crate::build::exporters::scatter::{self, Scatter};
use crate::build::output::ExportOutput;
use crate::build::tile::{self, Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths, planes};
use crate::formats::resample::Axis;
use crate::formats::write::Image;
use crate::formats::{Raster, Rows, Sidecar};
use crate::graph::{Program, Resolved};
use crate::world::RESOLUTIONS;
use crate::{Fault, Grid, Result, World};

/// Up to this resolution, the largest that an engine takes without tiles, heights are always clamped.
const ALWAYS_CLAMPED_UP_TO: u32 = 8193;

/// The files of the shapes. A tiled build has its own, which a later build without tiles does not replace.
const SHAPE_FILES: [[&str; 2]; 2] = [["splines.json", "water.glb"], ["splines_tiles.json", "water_tiles.glb"]];

fn points_file(scatter: &Resolved) -> String {
    format!("points/{}.csv", scatter.name.replace('/', "_"))
}

fn layers<'a>(program: &'a Program, node: &Resolved) -> Result<Vec<&'a str>, Fault> {
    node.wired("weights")
        .map_or(Ok(Vec::new()), |wire| planes::layers(program, wire))
        .map_err(|fault| fault.nested_in(&node.place))
}

pub fn files(
    program: &Program,
    node: &Resolved,
    engine: &dyn GameEngine,
    scatters: &[&Resolved],
) -> Result<Vec<PathBuf>, Fault> {
    let (folder, height) = (paths::destination(node)?, engine.conventions().height_file);
    let names = [height, "normals.png", "settings.txt"].into_iter().chain(node.wired("color").map(|_| "color.png"));
    let names = names.chain(SHAPE_FILES[0].into_iter().filter(|_| node.wired("shapes").is_some())).map(PathBuf::from);
    let names = names.chain(scatters.iter().map(|scatter| points_file(scatter).into()));
    let names = names.chain([Sidecar::path_for(Path::new(height))]);
    let splat_files = engine.splat_files(&layers(program, node)?).map_err(|reason| node.place.with_message(reason))?;
    Ok(names.chain(splat_files.into_iter().map(PathBuf::from)).map(|name| folder.join(name)).collect())
}

/// The range of the height file, and the lines of `settings.txt` that describe the heights.
fn import_settings(
    engine: &dyn GameEngine,
    world: &World,
    tile: Tile,
    layout: &Layout,
    [low, high]: [f64; 2],
) -> ([f64; 2], Vec<String>) {
    let Conventions { height_file, axes, units_per_metre, .. } = engine.conventions();
    let up_axis = if axes == Axes::UpwardZ { "Z" } else { "Y" };
    let low = rounded(low, 3, f64::floor);
    let file_of = |index| engine.tile_name(Tile { index, ..tile }, height_file.as_ref()).display().to_string();
    let (range, mut lines) = engine.settings(world, layout, &file_of, low, (high - low).max(1e-3));
    lines.push(match world.sea_level {
        Some(level) => format!("Sea level: {up_axis} = {}", rounded(level * units_per_metre, 4, f64::round)),
        None => "Sea level: the world has none".to_owned(),
    });
    (range, lines)
}

/// The engine's layout for `count` tiles, and the number of cells of the lattice that is resampled to it.
fn layout_and_cells(
    world: &World,
    node: &Resolved,
    engine: &dyn GameEngine,
    count: [u32; 2],
) -> Result<(Layout, u32), Fault> {
    let size = [0, 1].map(|axis| world.size[axis] / f64::from(count[axis]));
    let across = world.longer_m() / size[0].max(size[1]);
    let part = World { size, resolution: (f64::from(world.resolution - 1) / across).round() as u32 + 1, ..*world };
    let offered = node.kind.param("size").map(|index| node.kind.params[index].whole_choices()).unwrap_or_default();
    let samples = samples(&part, node.value("size").number(), offered);
    let layout = engine.layout(world, samples, count).map_err(|reason| node.place.with_message(reason))?;
    let cells = (world.longer_m() / layout.cell_m[usize::from(size[1] > size[0])]).round() as u32;
    Ok((layout, cells.clamp(1, RESOLUTIONS.end() - 1)))
}

pub fn plan<'a>(
    program: &'a Program,
    node: &'a Resolved,
    engine: &'static dyn GameEngine,
    scatters: &[&'a Resolved],
    tile: Tile,
    shared: &'a SharedByTiles,
) -> Result<Export<'a>> {
    let (world, path, names) = (&program.world, paths::destination(node)?, layers(program, node)?);
    let conventions = engine.conventions();
    let (layout, cells) = layout_and_cells(world, node, engine, tile.count)?;
    let origin = layout.origin(tile.index);
    let (bounds, whole) = (TileBounds { origin, size: layout.size, cell: layout.cell_m }, world.whole(cells));
    let steps = layout.cell_m.map(|cell_m| cell_m / world.cell_m(cells));
    // Normals need one more sample around the tile wherever the terrain continues, and the resampling filter needs a
    // margin around that.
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
    let input = node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to this node"))?;
    let fixed_range = node.kind.param("range").and_then(|_| node.value("range").pair());
    // Resampled heights are clamped to the terrain's extremes, unless a very large build would have to find the
    // extremes only for this.
    let is_clamped =
        (!conventions.height_format.is_float() && fixed_range.is_none()) || whole.resolution() <= ALWAYS_CLAMPED_UP_TO;
    let file = move |name: &str| engine.tile_name(tile, &path.join(name));
    let settings = paths::destination(node)?.join("settings.txt");
    let frame = Frame {
        axes: conventions.axes,
        units_per_metre: conventions.units_per_metre,
        centre: engine.centre(world, &layout),
    };
    let scatters = scatters.iter().map(|scatter| Scatter::new(world, scatter, tile)).collect::<Result<Vec<_>>>()?;
    let own_requests = ["height", "weights", "color"].into_iter().filter_map(|input| Some((node.wired(input)?, grid)));
    let shapes = node.wired("shapes").filter(|_| tile.is_first()).map(|wire| (wire, Grid::SHAPES));
    let requests = own_requests.chain(scatters.iter().flat_map(Scatter::requests)).chain(shapes).collect();
    let write = move |inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
        let along = |axis: usize, samples: Range<i64>| Axis {
            positions: samples.map(|sample| sample as f64 * steps[axis] - corner[axis]).collect(),
            step: steps[axis],
        };
        // Resamples an image to cover the same ground as the heights, with `fewer` samples fewer along each side.
        let picture = |field: Channels, fewer: u32| -> Vec<Raster> {
            let axis = |axis: usize| {
                let (own, size) = (along(axis, own[axis].clone()), layout.size[axis] - fewer);
                if fewer == 0 {
                    own
                } else {
                    Axis::new(own.positions[0], own.step * f64::from(size) / f64::from(size - 1), 0..size)
                }
            };
            let axes = [0, 1].map(axis);
            field.into_rasters().iter().map(|plane| planes::resampled_within(plane, &axes, [0.0, 1.0])).collect()
        };
        let mut inputs = inputs.into_iter();
        let heights = inputs.next().map(Channels::into_rasters).unwrap_or_default();
        let extremes = shared.extremes.get().copied().unwrap_or_else(|| heights[0].extremes());
        let limits = if is_clamped { extremes } else { [f32::MIN, f32::MAX] };
        let around =
            planes::resampled_within(&heights[0], &[0, 1].map(|axis| along(axis, outer[axis].clone())), limits);
        drop(heights);
        let (range, mut lines) =
            import_settings(engine, world, tile, &layout, fixed_range.unwrap_or(extremes.map(f64::from)));
        let cropped = |plane: Raster| if plane.size == layout.size { plane } else { plane.window(inset, layout.size) };
        let normals: Vec<_> =
            planes::normals(&around, layout.cell_m, conventions.green_is_north).into_iter().map(cropped).collect();
        let mut land = cropped(around);
        land.flip([false, conventions.first_row.is_some()]);
        let planes = vec![&land as &dyn Rows; conventions.height_channels];
        output.raster(
            &file(conventions.height_file),
            conventions.height_format,
            &Image { range, ..Image::plain(&planes) },
            Some(layout.cell_m),
            conventions.first_row,
        )?;
        output.picture(&file("normals.png"), PNG_8, &normals)?;

        if let Some(weights) = node.wired("weights").and_then(|_| inputs.next()) {
            let layers = planes::weights(picture(weights, conventions.fewer_splat_samples));
            let paths: Vec<_> = engine.splat_files(&names).map_err(Fault::new)?.iter().map(|name| file(name)).collect();
            lines.extend(engine.write_splat_maps(output, &paths, layers)?);
            lines.push(format!("Layers, in order: {}", names.join(", ")));
        }
        if let Some((wire, color)) = node.wired("color").and_then(|wire| Some((wire, inputs.next()?))) {
            let mut channels = planes::stored(picture(color, 0), program.port_type(wire));
            if let Some(alpha) = conventions.color_alpha {
                channels.truncate(3);
                channels.push(Raster { size: layout.size, samples: vec![alpha; channels[0].samples.len()] });
            }
            output.picture(&file("color.png"), PNG_8, &channels)?;
        }
        let lattices = shared
            .get_or_compute(|| scatters.iter().map(|one| one.lattice(output.control)).collect::<Result<Vec<_>>>())?;
        for (scatter, lattice) in scatters.iter().zip(lattices) {
            let points = scatter.points(lattice, &mut inputs).map(|point| frame.point(point));
            output
                .file(&file(&points_file(scatter.context.node)), |out| scatter::write(out, points, false).map(drop))?;
        }
        if !tile.is_first() {
            return Ok(());
        }
        if let Some(shapes) = inputs.next().map(Channels::into_shapes) {
            let [splines, water] = SHAPE_FILES[usize::from(tile.is_named)];
            output.file(&settings.with_file_name(splines), |out| frame.write_splines(out, &shapes))?;
            output.file(&settings.with_file_name(water), |out| frame.write_water(out, &shapes, world))?;
            lines.push(format!("{splines} and {water}: place them at the origin, with no rotation or scale"));
        }
        let side = layout.size[0].max(layout.size[1]);
        if let Some(size) = node.value("size").number().filter(|size| !tile.is_named && *size != f64::from(side)) {
            output
                .warnings
                .push(format!("{size} samples would be spaced past {}'s limits, so it has {side}", conventions.name));
        }
        output.notes.push(lines.join("\n  "));
        let text = lines.join("\n") + "\n";
        output.text(&settings, &text)?;
        // A later build without tiles replaces `settings.txt`, so the tiles need their own copy of the import settings.
        if tile.is_named { output.text(&settings.with_file_name("settings_tiles.txt"), &text) } else { Ok(()) }
    };
    Ok(Export {
        node,
        bounds,
        requests,
        needs_extremes_of: (tile.is_named && is_clamped).then_some((input, whole)),
        convert: None,
        write: Box::new(write),
    })
}
