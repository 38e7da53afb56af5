//! Evaluation: planning, scheduling and caching.

mod disk;
mod keys;
mod memory;
mod options;
mod plan;
mod report;
mod run;
mod simulation;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::time::Instant;

pub use options::{Cache, EngineOptions};
pub use report::{Ledger, NodeReport, Report, Status};
pub use simulation::Simulation;

use self::disk::DiskCache;
use self::keys::{Files, Keyed, ResultKey};
use self::memory::MemoryCache;
use self::plan::Plan;
use crate::gpu::{self, Field, Gpu, Readback, Recorder, guarded};
use crate::graph::{Program, Wire};
use crate::solvers::{self, Part, Site};
use crate::world::RESOLUTIONS;
use crate::{Control, Error, Fault, Graph, Grid, Result};

/// wgpu cannot say how much memory is free, so without a budget the cache stops here.
const DEFAULT_CACHE_BYTES: u64 = 2 << 30;
const DISK_CACHE_BYTES: u64 = 8 << 30;

/// Evaluates graphs on one GPU, and keeps results for the evaluations that follow.
pub struct Engine {
    pub(crate) gpu: Gpu,
    memory: RefCell<MemoryCache>,
    disk: Option<DiskCache>,
    /// The last evaluation's imported files, which are slow to decode, by node key.
    files: HashMap<blake3::Hash, Files>,
    pub(crate) report: Report,
}

impl Engine {
    /// Opens a device on the best adapter: a real GPU if there is one, else a software adapter.
    pub fn new(options: EngineOptions) -> Result<Self> {
        let (device, queue) = gpu::open(options.adapter.as_deref(), options.require_gpu)?;
        Self::with_device(device, queue, options)
    }

    /// Works on the caller's device, which needs only wgpu's default features and limits.
    /// The options that choose an adapter are ignored.
    pub fn with_device(device: wgpu::Device, queue: wgpu::Queue, options: EngineOptions) -> Result<Self> {
        let capacity = if options.cache == Cache::Off { 0 } else { options.memory.unwrap_or(DEFAULT_CACHE_BYTES) };
        Ok(Self {
            gpu: Gpu::new(device, queue, options.memory)?,
            memory: RefCell::new(MemoryCache::new(capacity)),
            disk: if let Cache::Disk(folder) = options.cache {
                Some(DiskCache { folder, capacity: DISK_CACHE_BYTES })
            } else {
                None
            },
            files: HashMap::new(),
            report: Report::default(),
        })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &wgpu::AdapterInfo {
        &self.gpu.info
    }

    /// The whole of `"node"` (its first output) or `"node.output"`, at the world's resolution.
    pub fn evaluate(&mut self, graph: &Graph, output: &str) -> Result<Field> {
        self.evaluate_on(graph, output, graph.world().grid(graph.world().resolution), &Control::default())
    }

    /// An output on any window of the world, at any resolution.
    ///
    /// The samples equal those of the whole world at that resolution, bit for bit.
    pub fn evaluate_on(&mut self, graph: &Graph, output: &str, grid: Grid, control: &Control) -> Result<Field> {
        let started = Instant::now();
        let program = graph.checked()?;
        let fault = |message| Fault { file: graph.file().map(Into::into), ..Fault::new(message) };
        let wire = program.wire(output).map_err(fault)?;
        if program.port_type(wire).is_picture() {
            return Err(fault(format!(
                "\"{output}\" is a colour or a picture, which a field cannot hold; export it as a PNG"
            ))
            .into());
        }
        if !RESOLUTIONS.contains(&grid.resolution()) {
            return Err(fault(format!(
                "the grid's resolution must be from {} to {}",
                RESOLUTIONS.start(),
                RESOLUTIONS.end()
            ))
            .into());
        }
        let whole = program.world.whole(grid.cells);
        if grid.size.contains(&0) || !whole.contains(&grid) {
            let message = format!(
                "a window of {:?} samples at {:?} is empty or outside the world's {:?}",
                grid.size, grid.origin, whole.size
            );
            return Err(fault(message).into());
        }
        let field = self.run(&program, &[(wire, grid)], control)?.swap_remove(0).swap_remove(0);
        let field = self.record(control, |recorder| recorder.crop(field, grid))?;
        self.close_report(started);
        Ok(field)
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

    /// What the last evaluation or build did.
    pub fn report(&self) -> &Report {
        &self.report
    }

    pub(crate) fn record<T>(
        &mut self,
        control: &Control,
        work: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        let device = self.gpu.device.clone();
        let evict = || self.memory.borrow_mut().evict();
        guarded(&device, || work(&mut Recorder::new(&mut self.gpu, control, &evict)))
    }

    /// Empties the cache in GPU memory, keeping compiled shaders.
    pub(crate) fn forget_results(&mut self) {
        while self.memory.get_mut().evict() {}
    }

    pub(crate) fn close_report(&mut self, started: Instant) {
        self.report.seconds = started.elapsed().as_secs_f64();
        self.report.peak_gpu_bytes = self.gpu.pool.take_peak();
    }

    /// The planes of each target, holding at least its grid. Starts a new report.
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

    /// The same, handing each target over by its position as soon as its work is recorded.
    pub(crate) fn run_each(
        &mut self,
        program: &Program,
        targets: &[(Wire, Grid)],
        control: &Control,
        deliver: &mut run::Deliver<'_>,
    ) -> Result<()> {
        self.report = Report { adapter: gpu::describe(&self.gpu.info), ..Report::default() };
        self.gpu.pool.take_peak();
        // An export's grid lacks at most one row of the whole, which serves every later request.
        let world = &program.world;
        let widen = |grid: Grid| if grid == world.grid(grid.resolution()) { world.whole(grid.cells) } else { grid };
        let targets: Vec<_> = targets.iter().map(|&(wire, grid)| (program.real(wire), widen(grid))).collect();
        let plan = Plan::new(program, &targets);
        self.check_limits(program, &plan)?;
        let used = program.upstream_of(targets.iter().map(|(wire, _)| wire.node));
        let keys = keys::of(program, &used, &self.report.adapter, &self.files)?;
        // The last evaluation's files are still held here, so those that have not changed are not decoded again.
        self.remark_on_imports(program, &plan, &keys)?;
        self.files = keys
            .iter()
            .flatten()
            .filter(|keyed| !keyed.files.is_empty())
            .map(|keyed| (keyed.key, keyed.files.clone()))
            .collect();
        self.report.warnings.extend(coarse_simulations(program, &keys));
        let sites =
            program.nodes.iter().zip(used).filter(|(_, is_used)| *is_used).map(|(node, _)| Site { world, node });
        self.report.warnings.extend(sites.filter_map(|site| solvers::stepped::of(site.node)?.warning(site)));
        let evict = || self.memory.borrow_mut().evict();
        let run =
            run::Run { program, plan: &plan, keys: &keys, memory: &self.memory, disk: self.disk.as_ref(), control };
        let device = self.gpu.device.clone();
        guarded(&device, || run.execute(&mut Recorder::new(&mut self.gpu, control, &evict), &mut self.report, deliver))
    }

    fn remark_on_imports(&mut self, program: &Program, plan: &Plan, keys: &[Option<Keyed>]) -> Result<()> {
        for (index, node) in program.nodes.iter().enumerate().filter(|(_, node)| node.is_import()) {
            let Some(keyed) = &keys[index] else { continue };
            let is_land = plan.steps.node_weights().any(|step| (step.node, step.part) == (index, Part::Output(0)));
            let [notes, warnings] = keyed.files["path"].remarks(Site { world: &program.world, node }, is_land)?;
            self.report.notes.extend(notes);
            self.report.warnings.extend(warnings);
        }
        Ok(())
    }

    /// Whether the whole of `wire` on the lattice with `cells` is in GPU memory already.
    pub(crate) fn holds(&mut self, program: &Program, wire: Wire, cells: u32) -> bool {
        let wire = program.real(wire);
        self.key_of(program, wire.node).is_some_and(|node| {
            let key = ResultKey { node, part: Part::Output(wire.output), cells };
            self.memory.get_mut().get(key, program.world.whole(cells)).is_some()
        })
    }

    /// What stands for all that a node's results depend on, unless a file that it needs cannot be read.
    pub(crate) fn key_of(&self, program: &Program, node: usize) -> Option<blake3::Hash> {
        let keys = keys::of(program, &program.upstream_of([node]), &gpu::describe(&self.gpu.info), &self.files).ok()?;
        Some(keys[node].as_ref()?.key)
    }

    fn check_limits(&self, program: &Program, plan: &Plan) -> Result<()> {
        let limit = self.gpu.limits.max_texture_dimension_2d;
        let Some(step) = plan.steps.node_weights().find(|step| step.grid.size.iter().any(|side| *side > limit)) else {
            return Ok(());
        };
        let [width, height] = step.grid.size;
        let message = format!(
            "it needs {width} x {height} samples, past this adapter's limit of {limit} a side; lower the resolution"
        );
        Err(program.nodes[step.node].place.saying(message).into())
    }
}

/// A warning for each single-scale simulation that is much coarser than a file that feeds it.
fn coarse_simulations(program: &Program, keys: &[Option<Keyed>]) -> Vec<String> {
    const MUCH: f64 = 3.0;
    let world = &program.world;
    let site = |index: usize| Site { world, node: &program.nodes[index] };
    let warning = |index: usize| {
        let solver = keys[index].as_ref().map(|_| solvers::for_node(&program.nodes[index]))?;
        let cell_m = world.cell_m(solver.own_lattice(site(index)).filter(|_| solver.is_single_scale())?);
        if cell_m < MUCH * world.cell_m(world.resolution - 1) {
            return None;
        }
        let upstream = program.upstream_of([index]);
        let imports = (0..index).filter(|&other| upstream[other] && program.nodes[other].is_import());
        let placed =
            |other: usize| keys[other].as_ref()?.files["path"].land(site(other)).ok()?.placement(site(other)).ok();
        let spacings = imports.filter_map(placed).map(|placement| placement.spacing_m);
        let finest = spacings
            .map(|[east, north]| east.max(north))
            .min_by(f64::total_cmp)
            .filter(|finest| cell_m >= MUCH * finest)?;
        let message = format!(
            "it runs on cells of {cell_m:.1} m, but its imported input has samples {finest:.1} m apart; lower `cell_size` to use them"
        );
        Some(program.nodes[index].place.saying(message).to_string())
    };
    (0..keys.len()).filter_map(warning).collect()
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("adapter", &self.gpu.info.name).finish_non_exhaustive()
    }
}
