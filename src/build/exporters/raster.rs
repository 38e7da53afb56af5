//! The raster exporter: a field, an image or splat weights, on the world's grid or on that of an imported file.

use std::path::{Path, PathBuf};

use super::Exporter;
use super::planet::PlanetExporter;
use crate::build::chunks::Channels;
use crate::build::output::ExportOutput;
use crate::build::tile::{Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths, planes};
use crate::catalog::PortType;
use crate::formats::geo::Georef;
use crate::formats::resample::Axis;
use crate::formats::write::{Container, Format, Image};
use crate::formats::{self, Edge, Raster, Sidecar};
use crate::graph::{Program, Resolved};
use crate::solvers::{Imported, Land, NodeContext, Placement, WorldGeoref};
use crate::world::RESOLUTIONS;
use crate::{Fault, Result};

/// An export on an import's grid keeps that file's range as long as the terrain exceeds its bottom and top by no more
/// than these fractions of it. Erosion often cuts a little below the lowest sample, and that must not change the
/// numbers typed into an engine.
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
    if !is_grey && !format.supports_colours() {
        return Err(node.fault_in("path", "a colour can only be written as a PNG, an EXR or a TIFF"));
    }
    Ok(format)
}

/// The image files of the node: one, or for splat weights one for each layer or each group of four.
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
    let layers = planes::layers(program, input).map_err(|fault| fault.nested_in(&node.place))?;
    let named = |layer: String| paths::with_placeholder_filled(&path, "{layer}", &layer);
    Ok(match *node.value("packed") == true.into() {
        true => (0..layers.len().div_ceil(4)).map(|number| named(number.to_string())).collect(),
        false => layers.into_iter().map(|layer| named(layer.to_owned())).collect(),
    })
}

/// A range that fits the data. Flat ground is written as 0, with a range that is not empty so that it can be read back.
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

/// Resamples `planes` to the grid of the imported file. If the `imported` field is given, only the difference from it
/// is resampled, so samples that are unchanged or outside the world keep the file's exact values.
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
        // An EXR stores linear colour, so it needs no sRGB encoding.
        _ if container == Container::Exr => planes,
        _ => planes::stored(planes, port_type),
    }
}

/// The range of the file, or `None` if it must be fitted to the data. `kept` is the range of the imported file that the
/// export replaces.
pub fn fixed_range(node: &Resolved, format: Format, port_type: PortType, kept: Option<[f64; 2]>) -> Option<[f64; 2]> {
    let is_unscaled = format.is_float() || port_type == PortType::Mask || port_type.is_picture();
    node.value("range").pair().filter(|_| port_type != PortType::Weights).or(kept).or(is_unscaled.then_some([0.0, 1.0]))
}

pub struct RasterExporter;

impl Exporter for RasterExporter {
    fn files(&self, program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        Ok(pictures(program, node)?.into_iter().flat_map(|path| [path.clone(), Sidecar::path_for(&path)]).collect())
    }

    fn plan<'a>(
        &self,
        program: &'a Program,
        node: &'a Resolved,
        tile: Tile,
        shared: &'a SharedByTiles,
    ) -> Result<Export<'a>> {
        let (world, paths) = (&program.world, pictures(program, node)?);
        let input = node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to this node"))?;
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
        let range = fixed_range(node, format, port_type, kept);
        let resolution = |(_, placement): (_, Placement)| {
            (world.longer_m() / placement.spacing_m[0].min(placement.spacing_m[1])).round() as u32
        };
        let grid = land
            .map_or(world.grid(world.resolution), |land| world.whole(resolution(land).clamp(1, RESOLUTIONS.end() - 1)));
        let (window, cell_m) =
            (tile.of(grid).map_err(|fault| fault.nested_in(&node.place))?, [world.cell_m(grid.cells); 2]);
        let needs_extremes_of = (range.is_none() && tile.is_named).then_some((input, grid));
        let may_widen = kept.is_some() && node.value("range").is_auto() && !format.is_float();
        let bounds = match land {
            Some((land, placement)) => {
                let own = land.as_in_file();
                let cell = own.cell_m.filter(|_| !std::ptr::eq(own, land)).unwrap_or(placement.spacing_m);
                TileBounds { origin: [0; 2], size: own.raster().size, cell }
            }
            None => TileBounds { origin: window.origin, size: window.size, cell: cell_m },
        };
        let imported_field = node.wired("source").filter(|_| is_height).map(|wire| (wire, window));
        let container = format.container;
        let stored = move |planes| stored(node, planes, port_type, container);
        let convert = source.is_none().then(|| Box::new(stored) as _);

        let write = move |mut inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
            let imported_field = inputs.split_off(1).pop().and_then(|planes| planes.into_rasters().pop());
            let (mut channels, mut georef, mut first_row) = (inputs.swap_remove(0), None, None);
            if let Some((context, imported)) = &source {
                let land = imported.land(*context)?;
                let mut planes =
                    on_grid_of(land, land.placement(*context)?, cell_m[0], channels.into_rasters(), imported_field)?;
                let land = land.as_in_file();
                planes.iter_mut().for_each(|plane| plane.flip(land.whole.flip));
                (channels, georef) = (Channels::InMemory(planes), land.georef.clone());
                format.byte_order =
                    land.whole.byte_order.filter(|_| format.container == Container::Raw).unwrap_or(format.byte_order);
                first_row = land.whole.flip[1].then_some(Edge::South);
            } else if format.container == Container::Tiff {
                let upstream = shared.get_or_compute(|| WorldGeoref::upstream_of(program, input))?;
                georef = upstream.as_ref().map(|land| land.of_samples(program.world.cell_m(grid.cells)));
            }
            // A mirrored raster gets no georeference.
            let is_mirrored = source.as_ref().is_some_and(|(context, _)| context.flag("flip_x")) || first_row.is_some();
            let georef = georef
                .unwrap_or_else(|| Georef::local(if tile.is_named { grid.size } else { bounds.size }, bounds.cell));
            let georef = Some(georef.resampled(bounds.origin.map(f64::from), [1.0; 2])).filter(|_| !is_mirrored);
            let channels =
                if let Channels::InMemory(planes) = channels { Channels::InMemory(stored(planes)) } else { channels };
            let planes = match &channels {
                Channels::InMemory(planes) => formats::rows_of(planes),
                Channels::OnDisk(planes) => formats::rows_of(planes),
                Channels::Shapes(_) => unreachable!("the resolver wires no shapes to this export"),
            };
            planes.chunks(planes.len() / paths.len()).zip(&paths).try_for_each(|(planes, path)| {
                let extremes = || shared.extremes.get().copied().unwrap_or_else(|| planes[0].extremes());
                let range = match range {
                    Some(kept) if may_widen => widened_to_hold(kept, extremes(), &mut output.warnings),
                    Some(fixed) => fixed,
                    None => fitted(extremes()),
                };
                let image = Image { planes, range, georef: georef.as_ref(), is_measured: !port_type.is_picture() };
                output.raster(&tile.name(path), format, &image, Some(bounds.cell), first_row)
            })
        };
        let requests = [(input, window)].into_iter().chain(imported_field).collect();
        Ok(Export { node, bounds, requests, needs_extremes_of, convert, write: Box::new(write) })
    }

    fn for_planets(&'static self) -> Option<&'static dyn Exporter> {
        Some(&PlanetExporter::Map)
    }

    /// An export on the grid of an imported file replaces that file, so it is never split.
    fn is_tiled(&self, node: &Resolved) -> bool {
        node.wired("source").is_none()
    }
}
