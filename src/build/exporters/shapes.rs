//! The exporter of shapes, as GeoJSON, SVG, CSV or glTF lines.

use std::path::PathBuf;

use glam::Vec2;

use super::Exporter;
use crate::build::chunks::Channels;
use crate::build::output::ExportOutput;
use crate::build::tile::{Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths};
use crate::formats;
use crate::graph::{Program, Resolved, Wire};
use crate::shapes::files::{geojson, lines, rounded, svg, table};
use crate::solvers::WorldGeoref;
use crate::{Fault, Grid, Result};

const ENDINGS: [&str; 5] = ["geojson", "json", "svg", "csv", "glb"];

pub struct ShapesExporter;

/// The coordinates of a position in GeoJSON: longitude and latitude if the terrain upstream of `wire` has a known
/// place on the Earth, and otherwise metres from the world's centre.
fn coordinates(program: &Program, wire: Wire) -> Result<Box<dyn Fn(Vec2) -> [f64; 2]>> {
    let Some(land) = WorldGeoref::upstream_of(program, wire)? else {
        return Ok(Box::new(|place| place.to_array().map(rounded)));
    };
    Ok(match land.georef.system.conversion_to(&land.georef.system.geographic()) {
        Ok(convert) => {
            Box::new(move |place| convert(land.coordinates(place.as_dvec2())).map(|angle| rounded(angle * 1e6) / 1e6))
        }
        // The system is not known, so its own coordinates are all that there is.
        Err(_) => Box::new(move |place| land.coordinates(place.as_dvec2()).map(rounded)),
    })
}

impl Exporter for ShapesExporter {
    fn files(&self, _: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        let path = paths::destination(node)?;
        if !ENDINGS.contains(&&*formats::ending(&path)) {
            return Err(node.fault_in("path", "a file of shapes must be named .geojson, .svg, .csv or .glb"));
        }
        Ok(vec![path])
    }

    fn plan<'a>(&self, program: &'a Program, node: &'a Resolved, _: Tile, _: &'a SharedByTiles) -> Result<Export<'a>> {
        let (world, path) = (&program.world, paths::destination(node)?);
        let input = node.inputs[0].ok_or_else(|| node.place.with_message("nothing is wired to this node"))?;
        let write = move |mut inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
            let shapes = inputs.swap_remove(0).into_shapes();
            output.notes.push(format!("{} shapes", shapes.list.len()));
            match &*formats::ending(&path) {
                "svg" => output.file(&path, |out| svg::write(out, &shapes, world.size.map(|side| side as f32).into())),
                "csv" => output.file(&path, |out| table::write(out, &shapes)),
                "glb" => output.file(&path, |out| lines::write(out, &shapes)),
                _ => {
                    let placed = coordinates(program, input)?;
                    output.file(&path, |out| geojson::write(out, &shapes, &placed))
                }
            }
        };
        let whole = world.grid(world.resolution);
        let bounds = TileBounds { origin: whole.origin, size: whole.size, cell: [world.cell_m(whole.cells); 2] };
        let requests = vec![(input, Grid::SHAPES)];
        Ok(Export { node, bounds, requests, needs_extremes_of: None, convert: None, write: Box::new(write) })
    }

    fn is_tiled(&self, _: &Resolved) -> bool {
        false
    }
}
