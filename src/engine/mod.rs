//! Evaluation: planning, scheduling and caching.

mod caches;
mod disk;
mod evaluation;
mod executor;
pub(crate) mod forecast;
pub(crate) mod handover;
mod key_hasher;
mod keys;
mod look_ahead;
mod memory;
mod options;
mod plan;
mod policy;
mod report;
mod run;
mod simulation;
mod spill_store;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub(crate) use evaluation::Evaluation;
pub(crate) use key_hasher::KeyHasher;
pub use options::{Cache, EngineOptions};
pub(crate) use policy::{Policy, Sharing};
pub use report::{NodeReport, Report, Status};
pub use simulation::Simulation;

use self::caches::Caches;
use self::disk::DiskCache;
use self::keys::{Files, Keys, ResultKey};
use crate::catalog::PortType;
use crate::gpu::{self, Budget, Evict, Field, Gpu, Limit, Readback, Recorder, Started};
use crate::graph::{Program, Resolved, Wire};
use crate::shapes::Shapes;
use crate::shapes::files::geojson;
use crate::solvers::{self, Part};
use crate::world::RESOLUTIONS;
use crate::{Control, Error, Graph, Grid, Result};

const DISK_CACHE_BYTES: u64 = 8 << 30;

/// Evaluates graphs on one GPU, and keeps results for the evaluations that follow.
pub struct Engine {
    pub(crate) gpu: Gpu,
    caches: Arc<Mutex<Caches>>,
    disk: Option<DiskCache>,
    compiled: look_ahead::Compiled,
    /// The last evaluation's imported files, which are slow to decode, by node key.
    files: HashMap<blake3::Hash, Files>,
    pub(crate) report: Report,
    /// Why each better adapter than this one did not start.
    pub(crate) adapter_failures: Vec<String>,
}

impl Engine {
    /// Opens a device on the best adapter that starts: a real GPU if there is one, else a software adapter.
    pub fn new(options: EngineOptions) -> Result<Self> {
        let Started { candidate, value: (device, queue), failures } = options.choice.open()?;
        let budget = Budget::new(Limit::new(options.memory, || candidate.default_budget()));
        Ok(Self { adapter_failures: failures, ..Self::sharing(device, queue, options.cache, &budget, 1)? })
    }

    /// Works on the caller's device, which needs only wgpu's default features and limits.
    /// The options that choose an adapter are ignored.
    pub fn with_device(device: wgpu::Device, queue: wgpu::Queue, options: EngineOptions) -> Result<Self> {
        let budget = Budget::new(Limit::new(options.memory, || gpu::default_budget(&device)));
        Self::sharing(device, queue, options.cache, &budget, 1)
    }

    /// An engine that shares `budget` with others, in proportion to their weights.
    pub(crate) fn sharing(
        device: wgpu::Device,
        queue: wgpu::Queue,
        cache: Cache,
        budget: &Budget,
        weight: u64,
    ) -> Result<Self> {
        let mut caches = Caches { keeps_results: cache != Cache::Off, ..Caches::default() };
        let folder = if let Cache::Disk(folder) = cache { Some(folder) } else { None };
        caches.spill_store.get_mut().folder = folder.clone();
        let caches = Arc::new(Mutex::new(caches));
        Ok(Self {
            gpu: Gpu::new(device, queue, budget.join(weight, caches.clone()))?,
            caches,
            disk: folder.map(|folder| DiskCache { folder, capacity: DISK_CACHE_BYTES }),
            compiled: Default::default(),
            files: HashMap::new(),
            report: Report::default(),
            adapter_failures: Vec::new(),
        })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &wgpu::AdapterInfo {
        &self.gpu.info
    }

    /// The whole of `"node"` (its first output) or `"node.output"`, at the world's resolution. Of a planet, the first face.
    pub fn evaluate(&mut self, graph: &Graph, output: &str) -> Result<Field> {
        self.evaluate_on(graph, output, graph.world().grid(graph.world().resolution), &Control::default())
    }

    /// An output on any window of the world, at any resolution.
    ///
    /// The samples equal those of the whole world at that resolution, bit for bit.
    pub fn evaluate_on(&mut self, graph: &Graph, output: &str, grid: Grid, control: &Control) -> Result<Field> {
        let started = Instant::now();
        let (program, wire) = Self::find(graph, output)?;
        if program.port_type(wire).is_picture() {
            let message = format!(
                "\"{output}\" is a colour or a picture, which one field cannot hold; `evaluate_planes` gives its channels"
            );
            return Err(graph.plain_fault(message).into());
        }
        let field = self.planes_on(graph, (&program, wire), grid, control)?.swap_remove(0);
        self.close_report(started);
        Ok(field)
    }

    /// Like [`evaluate_on`](Self::evaluate_on), for any map. It gives a field for each channel: three in linear light
    /// for a colour, three or four for a picture, and one for each splat layer of weights.
    pub fn evaluate_planes(
        &mut self,
        graph: &Graph,
        output: &str,
        grid: Grid,
        control: &Control,
    ) -> Result<Vec<Field>> {
        let started = Instant::now();
        let (program, wire) = Self::find(graph, output)?;
        let mut planes = self.planes_on(graph, (&program, wire), grid, control)?;
        // The first three planes of weights are only a colour that shows them.
        planes.drain(..if program.port_type(wire) == PortType::Weights { 3 } else { 0 });
        if planes.is_empty() {
            return Err(graph.plain_fault(format!("\"{output}\" is bypassed, and so has no splat layers")).into());
        }
        self.close_report(started);
        Ok(planes)
    }

    /// An output of shapes, as a GeoJSON feature collection like the one that `export_shapes` writes. Its coordinates
    /// are always metres from the world's centre.
    pub fn shapes(&mut self, graph: &Graph, output: &str, control: &Control) -> Result<String> {
        let started = Instant::now();
        let (program, wire) = Self::find(graph, output)?;
        if program.port_type(wire) != PortType::Shapes {
            return Err(graph
                .plain_fault(format!("\"{output}\" is {}, not shapes", program.port_type(wire).description()))
                .into());
        }
        let shapes = self.shapes_on(&program, wire, control)?;
        self.close_report(started);
        Ok(geojson::in_metres(&shapes))
    }

    fn find(graph: &Graph, output: &str) -> Result<(Program, Wire)> {
        let program = solvers::diagnosed(graph).unless_faulty()?;
        let wire = program.wire(output).map_err(|message| graph.plain_fault(message))?;
        Ok((program, wire))
    }

    /// The planes of a map on exactly `grid`, which comes from the caller and may be anything.
    fn planes_on(
        &mut self,
        graph: &Graph,
        (program, wire): (&Program, Wire),
        grid: Grid,
        control: &Control,
    ) -> Result<Vec<Field>> {
        let fault = |message| graph.plain_fault(message);
        if program.port_type(wire) == PortType::Shapes {
            let output = program.name_of(wire);
            return Err(fault(format!("\"{output}\" is shapes, which a field cannot hold; `shapes` gives them")).into());
        }
        if !RESOLUTIONS.contains(&grid.resolution()) && !program.world.is_planet() {
            return Err(fault(format!(
                "the grid's resolution must be from {} to {}",
                RESOLUTIONS.start(),
                RESOLUTIONS.end()
            ))
            .into());
        }
        let face = program.world.faces(grid.resolution()).into_iter().find(|face| face.contains(&grid));
        let whole = face.unwrap_or(program.world.whole(grid.cells));
        if grid.size.contains(&0) || !whole.contains(&grid) {
            let message = format!(
                "a window of {:?} samples at {:?} is empty or outside the world's {:?}",
                grid.size, grid.origin, whole.size
            );
            return Err(fault(message).into());
        }
        let planes = self.run(program, &[(wire, grid)], control)?.swap_remove(0);
        self.record(control, |recorder| planes.into_iter().map(|field| recorder.crop(field, grid)).collect())
    }

    /// Copies a field's samples to the host: rows from north to south, each from west to east.
    pub fn read(&mut self, field: &Field) -> Result<Vec<f32>> {
        self.check_owns(field)?;
        self.record(&Control::default(), |recorder| recorder.download(field, field.grid()))
    }

    /// Starts to copy a field's samples to the host, and returns at once. Ask the result in a later frame.
    pub fn read_later(&mut self, field: &Field) -> Result<Readback> {
        self.check_owns(field)?;
        self.record(&Control::default(), |recorder| recorder.download_later(field))
    }

    fn check_owns(&self, field: &Field) -> Result<()> {
        if self.gpu.pool.owns(field) {
            Ok(())
        } else {
            Err(Error::Gpu("this field was made by another engine".to_owned()))
        }
    }

    /// Evaluates the inputs of a time-stepped node, and returns its simulation before the first step.
    pub fn simulate(&mut self, graph: &Graph, node: &str) -> Result<Simulation> {
        self.simulate_under(graph, node, &Control::default())
    }

    /// Like [`simulate`](Self::simulate), with a `control` that follows and stops the evaluation of the inputs.
    pub fn simulate_under(&mut self, graph: &Graph, node: &str, control: &Control) -> Result<Simulation> {
        let (program, wire) = Self::find(graph, node)?;
        self.simulate_on(&program, program.real(wire).node, program.world.grid(program.world.resolution), control)
    }

    /// The same, with outputs on `grid`.
    pub(crate) fn simulate_on(
        &mut self,
        program: &Program,
        node: usize,
        grid: Grid,
        control: &Control,
    ) -> Result<Simulation> {
        Simulation::start(self, program, node, grid, control)
    }

    /// What the last evaluation or build did.
    pub fn report(&self) -> &Report {
        &self.report
    }

    pub(crate) fn record<T>(
        &mut self,
        control: &Control,
        work: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        let caches = Caches::lock(&self.caches, &self.gpu.share);
        memory::record(&mut self.gpu, &caches.memory, control, work)
    }

    /// Empties the cache in GPU memory, keeping compiled shaders.
    #[doc(hidden)]
    pub fn forget_results(&mut self) {
        let mut caches = Caches::lock(&self.caches, &self.gpu.share);
        while caches.evict() {}
    }

    pub(crate) fn close_report(&mut self, started: Instant) {
        self.report.seconds = started.elapsed().as_secs_f64();
        self.report.peak_gpu_bytes = self.gpu.pool.take_peak();
    }

    /// The planes of each target, which cover at least its grid. Starts a new report.
    pub(crate) fn run(
        &mut self,
        program: &Program,
        targets: &[(Wire, Grid)],
        control: &Control,
    ) -> Result<Vec<Vec<Field>>> {
        let mut fields = vec![Vec::new(); targets.len()];
        self.run_each(program, targets, control, &mut |_, target, planes| {
            fields[target] = planes;
            Ok(())
        })?;
        Ok(fields)
    }

    /// The shapes on `wire`. Starts a new report.
    pub(crate) fn shapes_on(&mut self, program: &Program, wire: Wire, control: &Control) -> Result<Arc<Shapes>> {
        Ok(self.run(program, &[(wire, Grid::SHAPES)], control)?[0][0].shapes().unwrap_or_default())
    }

    /// The same as [`run`](Self::run), but each target is delivered, with its position, as soon as its work is recorded.
    pub(crate) fn run_each(
        &mut self,
        program: &Program,
        targets: &[(Wire, Grid)],
        control: &Control,
        deliver: &mut run::Deliver<'_>,
    ) -> Result<()> {
        self.start_report();
        let wires = targets.iter().map(|(wire, _)| *wire);
        let mut evaluation = Evaluation::new(self, Cow::Borrowed(program), wires, Policy::COMPLETE)?;
        evaluation.ask(&[targets.to_vec()]).resume(self, control, deliver)
    }

    pub(crate) fn start_report(&mut self) {
        self.report = Report { adapter: gpu::describe(&self.gpu.info), ..Report::default() };
        self.gpu.pool.take_peak();
    }

    pub(crate) fn cache_folder(&self) -> Option<&std::path::Path> {
        self.disk.as_ref().map(|disk| disk.folder.as_path())
    }

    /// For each export, a hash of everything that its inputs depend on. The adapter is included only if asked for.
    pub(crate) fn fingerprints(
        &self,
        program: &Program,
        exports: &[&Resolved],
        with_adapter: bool,
    ) -> Result<Vec<blake3::Hash>> {
        let wires = |node: &&Resolved| node.inputs.iter().flatten().map(|wire| program.real(*wire)).collect::<Vec<_>>();
        let adapter = if with_adapter { gpu::describe(&self.gpu.info) } else { String::new() };
        let used = program.upstream_of(exports.iter().flat_map(wires).map(|wire| wire.node));
        let keys = Keys::new(program, &used, &adapter, &self.files)?;
        let fingerprint = |wires: Vec<Wire>| {
            let mut hasher = KeyHasher::default();
            for wire in wires {
                hasher.hash(keys.of_node(wire.node).key).whole(wire.output as u64);
            }
            hasher.whole(program.world.resolution).finish()
        };
        Ok(exports.iter().map(wires).map(fingerprint).collect())
    }

    /// Whether the whole of `wire` on the lattice with `cells` is in GPU memory already.
    pub(crate) fn is_cached(&mut self, program: &Program, wire: Wire, cells: u32) -> bool {
        let wire = program.real(wire);
        self.key_of(program, wire.node).is_some_and(|node| {
            let key = ResultKey { node, part: Part::Output(wire.output), cells };
            Caches::lock(&self.caches, &self.gpu.share).memory.get_mut().get(key, program.world.whole(cells)).is_some()
        })
    }

    /// The node's cache key, unless a file that it needs cannot be read.
    pub(crate) fn key_of(&self, program: &Program, node: usize) -> Option<blake3::Hash> {
        let keys =
            Keys::new(program, &program.upstream_of([node]), &gpu::describe(&self.gpu.info), &self.files).ok()?;
        Some(keys.get(node)?.key)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("adapter", &self.gpu.info.name).finish_non_exhaustive()
    }
}
