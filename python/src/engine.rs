//! The engine and its simulations. Each call takes a copy of its graph, which Python may change meanwhile.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cuesta::{BuildOptions, Cache, Control, EngineOptions, PictureRenderer, Point, Scene, Source};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::errors::Raise;
use crate::graph::Graph;
use crate::plane::Plane;
use crate::values::{bytes, from_json, json};
use crate::work::{Listener, lock, run};

type Bytes<'py> = Bound<'py, PyByteArray>;

fn copy(graph: &Bound<'_, Graph>) -> PyResult<cuesta::Graph> {
    Ok(graph.try_borrow()?.0.clone())
}

fn point_bytes<'py>(py: Python<'py>, points: &[Point]) -> Bytes<'py> {
    let row = |&Point { position: [x, y, z], normal: [nx, ny, nz], rotation, scale, .. }: &Point| {
        [x, y, z, nx, ny, nz, rotation, scale]
    };
    bytes(py, &Vec::from_iter(points.iter().map(row)))
}

#[derive(IntoPyObject)]
struct SceneFields<'py> {
    cell: f64,
    heights: Plane,
    colors: Option<[Plane; 3]>,
    water_depths: Option<Plane>,
    sea_level: Option<f64>,
    shapes: String,
    scatters: Vec<(String, &'static str, f32, f32, Bytes<'py>)>,
}

#[pyclass(frozen, module = "cuesta._native")]
pub struct Engine {
    engine: Arc<Mutex<cuesta::Engine>>,
    renderer: Mutex<Option<PictureRenderer>>,
}

impl Engine {
    /// Runs `work`, and then issues the warnings in its report.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        progress: Listener<'_, '_>,
        work: impl FnOnce(&mut cuesta::Engine, &Control) -> cuesta::Result<T> + Send,
    ) -> PyResult<T> {
        let (result, warnings) = run(py, progress, |control| {
            let engine = &mut *lock(&self.engine);
            Ok((work(engine, control)?, engine.report().warnings.clone()))
        })?;
        py.import("cuesta.errors")?.call_method1("warn", (warnings,)).map(|_| result)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        adapter: Option<String>,
        require_gpu: bool,
        memory: Option<u64>,
        cache: &str,
        folder: Option<PathBuf>,
    ) -> PyResult<Self> {
        let cache = match cache {
            "off" => Cache::Off,
            "user" => Cache::of_user(),
            _ => folder.map_or(Cache::Memory, Cache::Disk),
        };
        let options = EngineOptions::default().require_gpu(require_gpu).cache(cache);
        let options =
            memory.into_iter().fold(adapter.into_iter().fold(options, EngineOptions::adapter), EngineOptions::memory);
        let engine = run(py, None, |_| cuesta::Engine::new(options))?;
        Ok(Self { engine: Arc::new(Mutex::new(engine)), renderer: Mutex::default() })
    }

    /// The adapter's name, and whether it is software.
    fn adapter(&self, py: Python<'_>) -> (String, bool) {
        let info = py.detach(|| lock(&self.engine).adapter().clone());
        (info.name, info.device_type == cuesta::wgpu::DeviceType::Cpu)
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        json(&py.detach(|| lock(&self.engine).report().clone()))
    }

    /// The planes, and whether the output has an axis of channels.
    fn evaluate(
        &self,
        graph: &Bound<'_, Graph>,
        output: &str,
        window: Option<[u32; 4]>,
        face: usize,
        progress: Listener<'_, '_>,
    ) -> PyResult<(Vec<Plane>, bool)> {
        let (py, graph) = (graph.py(), copy(graph)?);
        let world = graph.world();
        let whole =
            world.faces(world.resolution).get(face).copied().or((face == 0).then(|| world.grid(world.resolution)));
        let whole = whole.ok_or_else(|| PyValueError::new_err("a planet has faces 0 to 5, and a flat world only 0"))?;
        let ([left, top], [width, height]) = (whole.origin(), whole.size());
        let [column, row, columns, rows] = window.unwrap_or([0, 0, width, height]);
        // A window may be wrong only because the graph is, so that is checked first.
        if window.is_some()
            && !(columns.min(rows) > 0 && column.saturating_add(columns) <= width && row.saturating_add(rows) <= height)
        {
            graph.port_type(output).raise()?;
            return Err(PyValueError::new_err(format!(
                "the window is empty, or is not within {width} columns and {height} rows"
            )));
        }
        let grid = whole.window([left + column, top + row], [columns, rows]);
        self.run(py, progress, |engine, control| {
            let fields = engine.evaluate_planes(&graph, output, grid, control)?;
            let planes = fields.iter().map(|field| Ok(Plane::new(grid.size(), engine.read(field)?)));
            let has_channels = fields.len() > 1 || graph.port_type(output)? == cuesta::PortType::Weights;
            Ok((planes.collect::<cuesta::Result<_>>()?, has_channels))
        })
    }

    fn shapes(&self, graph: &Bound<'_, Graph>, output: &str, progress: Listener<'_, '_>) -> PyResult<String> {
        let (py, graph) = (graph.py(), copy(graph)?);
        self.run(py, progress, |engine, control| engine.shapes(&graph, output, control))
    }

    fn points<'py>(&self, graph: &Bound<'py, Graph>, node: &str, progress: Listener<'_, '_>) -> PyResult<Bytes<'py>> {
        let (py, graph) = (graph.py(), copy(graph)?);
        Ok(point_bytes(py, &self.run(py, progress, |engine, control| engine.points(&graph, node, control))?))
    }

    fn scene<'py>(
        &self,
        graph: &Bound<'py, Graph>,
        output: Option<&str>,
        progress: Listener<'_, '_>,
    ) -> PyResult<SceneFields<'py>> {
        let (py, graph) = (graph.py(), copy(graph)?);
        let Scene { size, cell, heights, colors, water_depths, sea_level, shapes, scatters, .. } =
            self.run(py, progress, |engine, control| Scene::evaluate(engine, &graph, output, control))?;
        let plane = |samples| Plane::new(size, samples);
        let scatters = scatters
            .into_iter()
            .map(|one| (one.name, one.model, one.conifers, one.height, point_bytes(py, &one.points)));
        Ok(SceneFields {
            cell,
            heights: plane(heights),
            colors: colors.map(|colors| colors.map(plane)),
            water_depths: water_depths.map(plane),
            sea_level,
            shapes,
            scatters: scatters.collect(),
        })
    }

    /// The pixels, and the same as a PNG.
    fn picture<'py>(
        &self,
        graph: &Bound<'py, Graph>,
        options: &str,
        progress: Listener<'_, '_>,
    ) -> PyResult<(Bytes<'py>, Bound<'py, PyBytes>)> {
        let (py, graph, options) = (graph.py(), copy(graph)?, from_json(options)?);
        let (png, picture) = self.run(py, progress, |engine, control| {
            let kept = &mut *lock(&self.renderer);
            let renderer = kept.take().map_or_else(|| PictureRenderer::new(engine), Ok)?;
            let picture = kept.insert(renderer).draw(engine, &graph, &options, control)?;
            Ok((picture.to_png()?, picture))
        })?;
        Ok((bytes(py, &picture.pixels), PyBytes::new(py, &png)))
    }

    fn build(
        &self,
        graph: &Bound<'_, Graph>,
        out: PathBuf,
        only: Vec<String>,
        tiles: Option<[u32; 2]>,
        overwrite_inputs: bool,
        progress: Listener<'_, '_>,
    ) -> PyResult<String> {
        let (py, graph) = (graph.py(), copy(graph)?);
        let options =
            only.into_iter().fold(BuildOptions::new(out).overwrite_inputs(overwrite_inputs), BuildOptions::only);
        let options = tiles.into_iter().fold(options, |options, [columns, rows]| options.tiles(columns, rows));
        json(&self.run(py, progress, |engine, control| engine.build(&graph, &options, control))?)
    }

    fn simulate(&self, graph: &Bound<'_, Graph>, node: &str, progress: Listener<'_, '_>) -> PyResult<Simulation> {
        let (py, graph) = (graph.py(), copy(graph)?);
        let simulation = self.run(py, progress, |engine, control| engine.simulate_under(&graph, node, control))?;
        Ok(Simulation { simulation: Mutex::new(simulation), engine: self.engine.clone() })
    }
}

#[pyclass(frozen, module = "cuesta._native")]
pub struct Simulation {
    simulation: Mutex<cuesta::Simulation>,
    engine: Arc<Mutex<cuesta::Engine>>,
}

/// A place, a rate and a radius.
type SourceFields = ([f64; 2], f64, Option<f64>);

fn source((place, rate, radius): SourceFields) -> Source {
    radius.into_iter().fold(Source::new(place, rate), Source::radius)
}

impl Simulation {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        progress: Listener<'_, '_>,
        work: impl FnOnce(&mut cuesta::Simulation, &mut cuesta::Engine, &Control) -> cuesta::Result<T> + Send,
    ) -> PyResult<T> {
        run(py, progress, |control| work(&mut lock(&self.simulation), &mut lock(&self.engine), control))
    }
}

#[pymethods]
impl Simulation {
    /// The steps taken, the steps in the whole run, and the seconds in a step.
    fn clock(&self, py: Python<'_>) -> (u32, u32, Option<f64>) {
        py.detach(|| {
            let simulation = lock(&self.simulation);
            (simulation.steps(), simulation.length(), simulation.step_seconds())
        })
    }

    fn step(&self, py: Python<'_>, count: u32, progress: Listener<'_, '_>) -> PyResult<()> {
        self.with(py, progress, |simulation, engine, control| {
            simulation.catch_up(engine, simulation.steps().saturating_add(count), control)
        })
    }

    fn field(&self, py: Python<'_>, output: &str) -> PyResult<Plane> {
        self.with(py, None, |simulation, engine, _| {
            let field = simulation.field(engine, output)?;
            Ok(Plane::new(field.grid().size(), engine.read(&field)?))
        })
    }

    fn raise_ground(&self, py: Python<'_>, centre: [f64; 2], radius: f64, metres: f64) -> PyResult<()> {
        self.with(py, None, |simulation, engine, _| simulation.raise(engine, centre, radius, metres))
    }

    fn add_source(&self, py: Python<'_>, fields: SourceFields) -> PyResult<()> {
        self.with(py, None, |simulation, _, _| simulation.add_source(source(fields)))
    }

    fn remove_source(&self, py: Python<'_>, fields: SourceFields) -> PyResult<bool> {
        self.with(py, None, |simulation, _, _| Ok(simulation.remove_source(&source(fields))))
    }

    /// The ground's and the water's.
    fn ledgers(&self, py: Python<'_>) -> PyResult<String> {
        json(&self.with(py, None, |simulation, engine, _| {
            Ok((simulation.ledger(engine)?, simulation.water_ledger(engine)?))
        })?)
    }
}
