//! A landscape as plain data, for another program to draw.

use std::time::Instant;

use super::{Sources, dressing, evaluate};
use crate::build::scatter;
use crate::formats::Raster;
use crate::shapes::files::geojson;
use crate::value::{Cover, Layer, PortType};
use crate::view::{Model, Plane};
use crate::{Control, Engine, Graph, Point, Result};

/// What the editor's view shows of a flat world: the terrain, its colours and water, and what stands on it.
///
/// Each map has `size` samples, in rows from north to south. The first sample is at the world's north-west corner.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scene {
    /// Columns and rows.
    pub size: [u32; 2],
    /// The metres between samples.
    pub cell: f64,
    /// The terrain, in metres.
    pub heights: Vec<f32>,
    /// Red, green and blue in linear light, if the output is a colour.
    pub colors: Option<[Vec<f32>; 3]>,
    /// The depth of the rivers and lakes above `heights`, if the terrain has any.
    pub water_depths: Option<Vec<f32>>,
    /// The height of the sea, if there is one.
    pub sea_level: Option<f64>,
    /// The shapes that ride with the terrain, as [`Engine::shapes`] gives them.
    pub shapes: String,
    /// The points of each `scatter` node on the terrain. The report warns of any that is left out.
    pub scatters: Vec<Scatter>,
}

/// The points of one `scatter` node in a [`Scene`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scatter {
    /// The node's name.
    pub name: String,
    /// What stands at the points: `"trees"`, `"bushes"`, `"rocks"` or `"none"`.
    pub model: &'static str,
    /// The share of conifers among the trees.
    pub conifers: f32,
    /// The model's height in metres at scale 1.
    pub height: f32,
    /// The same points that a build writes.
    pub points: Vec<Point>,
}

impl Scene {
    /// Evaluates `output` with its terrain at the world's resolution. With no output, it takes the one that the graph
    /// opens with in the editor.
    pub fn evaluate(engine: &mut Engine, graph: &Graph, output: Option<&str>, control: &Control) -> Result<Self> {
        let started = Instant::now();
        let program = &crate::build::checked(graph)?;
        let sources = Sources::shown(graph, program, output)?;
        let Some(land) = sources.dressed_land(program).filter(|_| !program.world.is_planet()) else {
            return Err(graph
                .plain_fault("a scene needs a flat world, and a height or a colour that lies on one")
                .into());
        };
        let grid = program.world.grid(program.world.resolution);
        let subject = evaluate(engine, program, sources, grid.cells, control)?;
        let mut report = engine.report().clone();
        let cropped = |plane: Plane| {
            Raster { size: plane.field.grid().size, samples: plane.values }.window([0; 2], grid.size).samples
        };
        let shapes = program.layers_of(land).remove(&Layer::Shapes);
        let shapes =
            shapes.map(|layer| engine.shapes_on(program, layer.wire, control)).transpose()?.unwrap_or_default();
        let (conifers, mut scatters) = (dressing::conifer_share(program, sources), Vec::new());
        for node in program.nodes.iter().filter(|node| scatter::is_scatter(node) && node.is_written()) {
            let reason = match node.inputs[0] == Some(program.real(land)) {
                false => Some("it stands on another terrain than the one shown"),
                true => (!dressing::has_few_enough_points(program, node)).then_some("it could have millions of points"),
            };
            if let Some(reason) = reason {
                report.warnings.push(format!("node \"{}\" is left out of the scene: {reason}", node.name));
                continue;
            }
            let (model, conifers, height) = match dressing::model_of(node, conifers) {
                Some((Model::Trees(conifers), height)) => ("trees", conifers, height),
                Some((Model::Bushes, height)) => ("bushes", 0.0, height),
                Some((Model::Rocks, height)) => ("rocks", 0.0, height),
                None => ("none", 0.0, 1.0),
            };
            let points = scatter::points_at(engine, program, node, program.world.resolution, control)?;
            scatters.push(Scatter { name: node.name.clone(), model, conifers, height, points });
        }
        // Each evaluation starts a new report, and the terrain's is the one that matters.
        report.remark(engine.report.notes.clone(), engine.report.warnings.clone());
        engine.report = report;
        engine.close_report(started);
        let colors = subject.drape.filter(|drape| drape.port_type == PortType::Color);
        Ok(Self {
            size: grid.size,
            cell: program.world.cell_m(grid.cells),
            heights: subject.land.map(cropped).unwrap_or_default(),
            colors: colors.and_then(|drape| Vec::from_iter(drape.planes.into_iter().map(cropped)).try_into().ok()),
            water_depths: subject.liquid.filter(|_| !matches!(subject.cover, Some((Cover::Lava, _)))).map(cropped),
            sea_level: subject.world.sea_level,
            shapes: geojson::in_metres(&shapes),
            scatters,
        })
    }
}
