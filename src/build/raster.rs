//! `export`: a field, a picture or weights, on the world's grid or on that of an import.

use std::path::{Path, PathBuf};

use super::chunks::Canvas;
use super::folder::Folder;
use super::tile::{Place, Tile};
use super::{Common, Export, paths, planes};
use crate::catalog::PortType;
use crate::formats::geo::Georef;
use crate::formats::resample::Axis;
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Edge, Raster, Sidecar};
use crate::graph::{Program, Resolved, Wire};
use crate::solvers::{Imported, Land, NodeContext, Placement};
use crate::world::RESOLUTIONS;
use crate::{Fault, Grid, Result};

/// An export on an import's grid keeps that file's range while its land passes the bottom and the top by no more than these
/// shares of it. Erosion often cuts a little below the lowest sample, and that must not change the numbers typed into an engine.
const KEPT_RANGE_SLACK: [f64; 2] = [0.01, 1e-4];

pub fn format(program: &Program, node: &Resolved, path: &Path) -> Result<Format, Fault> {
    let port_type = node.inputs[0].map_or(PortType::Any, |input| program.port_type(input));
    let (_, depths) = Format::options(path).map_err(|message| node.fault_in("path", message))?;
    let bits = if port_type == PortType::Weights {
        depths.iter().copied().min()
    } else {
        node.value("bits").number().map(|bits| bits as u32)
    };
    let format = Format::of(path, bits).map_err(|message| node.fault_in("bits", message))?;
    let is_grey = !port_type.is_picture() || (port_type == PortType::Weights && *node.value("packed") == false.into());
    if !is_grey && !format.holds_colours() {
        return Err(node.fault_in("path", "a colour can only be written as a PNG, an EXR or a TIFF"));
    }
    Ok(format)
}

/// One path, or for weights one for each layer or each four.
pub fn pictures(program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
    let path = paths::destination(node)?;
    format(program, node, &path)?;
    if node.wired("source").is_some_and(|source| source.output != 0 || !program.nodes[source.node].is_import()) {
        return Err(node
            .place
            .with_message("the input \"source\" takes the height of an import, with no node between"));
    }
    let Some(input) = node.inputs[0].filter(|input| program.port_type(*input) == PortType::Weights) else {
        return Ok(vec![path]);
    };
    let layers = planes::layers(program, input).map_err(|fault| node.place.with_message(fault.message))?;
    let named = |layer: String| paths::marked(&path, "{layer}", &layer);
    Ok(match *node.value("packed") == true.into() {
        true => (0..layers.len().div_ceil(4)).map(|number| named(number.to_string())).collect(),
        false => layers.into_iter().map(|layer| named(layer.to_owned())).collect(),
    })
}

pub fn files(program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
    Ok(pictures(program, node)?.into_iter().flat_map(|path| [path.clone(), Sidecar::path_for(&path)]).collect())
}

/// The range that spans some samples. Level ground is written as 0, with a range that can still be read back.
pub fn fitted(extremes: [f32; 2]) -> [f64; 2] {
    let [low, high] = extremes.map(f64::from);
    [low, if high > low { high } else { low + low.abs().max(1.0) }]
}

/// The range `kept` from a source file, widened if the land has outgrown it.
fn widened_to_hold(kept: [f64; 2], extremes: [f32; 2], warnings: &mut Vec<String>) -> [f64; 2] {
    let ([low, high], [min, max]) = (kept, extremes.map(f64::from));
    if low - min <= KEPT_RANGE_SLACK[0] * (high - low) && max - high <= KEPT_RANGE_SLACK[1] * (high - low) {
        return kept;
    }
    let wide = [low.min(min.floor()), high.max(max.ceil())];
    warnings.push(format!(
        "the land has outgrown its source's range of {low} to {high} m, so this file spans {} to {} m",
        wide[0], wide[1]
    ));
    wide
}

/// That of the world's `grid`, by the first import behind `input` that has one.
fn georef_behind(program: &Program, input: Wire, grid: Grid) -> Result<Option<Georef>> {
    for (node, _) in program
        .nodes
        .iter()
        .zip(program.upstream_of([input.node]))
        .filter(|(node, is_used)| *is_used && node.is_import())
    {
        let context = NodeContext::new(&program.world, node);
        let imported = Imported::open(context)?;
        let land = imported.land(context)?;
        if let Some(georef) = &land.georef {
            let Placement { first, spacing_m } = land.placement(context)?;
            return Ok(Some(
                georef.resampled(first, spacing_m.map(|spacing| program.world.cell_m(grid.cells) / spacing)),
            ));
        }
    }
    Ok(None)
}

/// `planes` at the samples of the import's file. With the import's own field, only the change from it is resampled, so what
/// is unchanged, or lies outside the world, is exactly the file's.
fn on_grid_of(
    land: &Land,
    placement: Placement,
    cell_m: f64,
    planes: Vec<Raster>,
    imported: Option<Raster>,
) -> Result<Vec<Raster>> {
    let axes = [0, 1].map(|axis| {
        let step = placement.spacing_m[axis] / cell_m;
        Axis::new(-placement.first[axis] * step, step, 0..land.raster().size[axis])
    });
    let resampled = |plane: &Raster| land.on_files_grid(planes::resampled(plane, &axes));
    let Some(imported) = imported else { return planes.iter().map(resampled).collect() };
    let is_inside =
        |axis: usize, index: usize| (-0.5..f64::from(imported.size[axis]) - 0.5).contains(&axes[axis].positions[index]);
    let [before, after] = [&imported, &planes[0]].map(|plane| {
        let mut plane = planes::resampled(plane, &axes);
        let width = plane.width();
        let outside = plane
            .samples
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| !(is_inside(0, at % width) && is_inside(1, at / width)));
        outside.for_each(|(_, sample)| *sample = 0.0);
        land.on_files_grid(plane)
    });
    let (before, mut after) = (before?, after?);
    for ((sample, before), own) in after.samples.iter_mut().zip(before.samples).zip(&land.as_in_file().raster().samples)
    {
        *sample = (f64::from(*own) - f64::from(before) + f64::from(*sample)) as f32;
    }
    Ok(vec![after])
}

/// The channels that the node's files store.
pub fn stored(node: &Resolved, planes: Vec<Raster>, port_type: PortType, container: Container) -> Vec<Raster> {
    match port_type {
        PortType::Weights if *node.value("packed") == true.into() => {
            planes::packed(planes::weights(planes)).into_iter().flatten().collect()
        }
        PortType::Weights => planes::weights(planes),
        // An EXR holds light as it is.
        _ if container == Container::Exr => planes,
        _ => planes::stored(planes, port_type),
    }
}

/// The range, unless it is to fit the data. `kept` is that of the file whose place the export takes.
pub fn settled_range(node: &Resolved, format: Format, port_type: PortType, kept: Option<[f64; 2]>) -> Option<[f64; 2]> {
    let is_unscaled = format.is_float() || port_type == PortType::Mask || port_type.is_picture();
    node.value("range").pair().filter(|_| port_type != PortType::Weights).or(kept).or(is_unscaled.then_some([0.0, 1.0]))
}

pub fn plan<'a>(program: &'a Program, node: &'a Resolved, tile: Tile, common: &'a Common) -> Result<Export<'a>> {
    let (world, paths) = (&program.world, pictures(program, node)?);
    let input = node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to it"))?;
    let (mut format, port_type) = (format(program, node, &paths[0])?, program.port_type(input));
    let source = node.wired("source").map(|wire| NodeContext::new(world, &program.nodes[wire.node]));
    let source = source.map(|context| Imported::open(context).map(|imported| (context, imported))).transpose()?;
    let land = source
        .as_ref()
        .map(|(context, imported)| imported.land(*context).and_then(|land| Ok((land, land.placement(*context)?))))
        .transpose()?;

    let is_height = port_type == PortType::Height;
    let takes_depth = is_height && formats::ending(&paths[0]) == "raw" && node.value("bits").is_auto();
    let raw_source = land.map(|(land, _)| &land.whole).filter(|whole| takes_depth && whole.byte_order.is_some());
    format.bits = raw_source.map_or(format.bits, |whole| whole.bits);
    let kept = land
        .filter(|_| is_height)
        .and_then(|(land, _)| land.whole.range.filter(|_| land.whole.bits == 32 || !format.is_float()));
    let range = settled_range(node, format, port_type, kept);
    let resolution = |(_, placement): (_, Placement)| {
        (world.longer_m() / placement.spacing_m[0].min(placement.spacing_m[1])).round() as u32
    };
    let grid =
        land.map_or(world.grid(world.resolution), |land| world.whole(resolution(land).clamp(1, RESOLUTIONS.end() - 1)));
    let (window, cell_m) =
        (tile.of(grid).map_err(|fault| node.place.with_message(fault.message))?, [world.cell_m(grid.cells); 2]);
    let survey = (range.is_none() && tile.is_named).then_some((input, grid));
    let may_widen = kept.is_some() && node.value("range").is_auto() && !format.is_float();
    let place = match land {
        Some((land, placement)) => {
            let own = land.as_in_file();
            let cell = own.cell_m.filter(|_| !std::ptr::eq(own, land)).unwrap_or(placement.spacing_m);
            Place { origin: [0; 2], size: own.raster().size, cell }
        }
        None => Place { origin: window.origin, size: window.size, cell: cell_m },
    };
    let second = node.wired("source").filter(|_| is_height).map(|wire| (wire, window));
    let container = format.container;
    let stored = move |planes| stored(node, planes, port_type, container);
    let convert = source.is_none().then(|| Box::new(stored) as _);

    let write = move |mut given: Vec<Canvas>, folder: &mut Folder<'_>| {
        let second = given.split_off(1).pop().and_then(|planes| planes.held().pop());
        let (mut canvas, mut georef, mut first_row) = (given.swap_remove(0), None, None);
        if let Some((context, imported)) = &source {
            let land = imported.land(*context)?;
            let mut planes = on_grid_of(land, land.placement(*context)?, cell_m[0], canvas.held(), second)?;
            let land = land.as_in_file();
            planes.iter_mut().for_each(|plane| plane.flip(land.whole.flip));
            (canvas, georef) = (Canvas::Held(planes), land.georef.clone());
            format.byte_order =
                land.whole.byte_order.filter(|_| format.container == Container::Raw).unwrap_or(format.byte_order);
            first_row = land.whole.flip[1].then_some(Edge::South);
        } else if format.container == Container::Tiff {
            georef = common.georef.get_or_init(|| georef_behind(program, input, grid)).clone()?;
        }
        // Mirrored rows have no place.
        let is_mirrored = source.as_ref().is_some_and(|(context, _)| context.flag("flip_x")) || first_row.is_some();
        let georef =
            georef.unwrap_or_else(|| Georef::local(if tile.is_named { grid.size } else { place.size }, place.cell));
        let georef = Some(georef.resampled(place.origin.map(f64::from), [1.0; 2])).filter(|_| !is_mirrored);
        let canvas = if let Canvas::Held(planes) = canvas { Canvas::Held(stored(planes)) } else { canvas };
        let planes = match &canvas {
            Canvas::Held(planes) => formats::rows_of(planes),
            Canvas::Spooled(planes) => formats::rows_of(planes),
        };
        planes.chunks(planes.len() / paths.len()).zip(&paths).try_for_each(|(planes, path)| {
            let extremes = || common.extremes.get().copied().unwrap_or_else(|| planes[0].extremes());
            let range = match range {
                Some(kept) if may_widen => widened_to_hold(kept, extremes(), &mut folder.warnings),
                Some(settled) => settled,
                None => fitted(extremes()),
            };
            let image = Image { planes, range, georef: georef.as_ref(), is_measured: !port_type.is_picture() };
            folder.raster(&tile.name(path), format, &image, Some(place.cell), first_row)
        })
    };
    let wants = [(input, window)].into_iter().chain(second).collect();
    Ok(Export { node, place, wants, survey, convert, write: Box::new(write) })
}
