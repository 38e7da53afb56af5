//! Carries out one plan: takes what it can from the caches, runs the rest, and frees each field
//! after its last use. Nothing is read back until every step has been submitted.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use petgraph::graph::NodeIndex;

use super::caches::Caches;
use super::disk::{self, DiskCache, Entry};
use super::keys::Keys;
use super::memory::{Canvases, MemoryCache, Product};
use super::plan::{Plan, Step};
use super::policy::{Caching, Policy};
use crate::gpu::{Buffer, Field, Recorder, guarded};
use crate::graph::Program;
use crate::solvers::journal::{self, Ledgers, RECORD_WORDS};
use crate::solvers::{Job, Part, finest_sampling};
use crate::{Control, Error, Grid, NodeReport, Progress, Result, Status};

/// For the progress bar: about how many times longer a sample of a solver's state takes than a sample of an output.
const STATE_COST: f32 = 50.0;

/// Receives a target's number and its planes, which may cover more than the window that was asked for.
pub type Deliver<'a> = dyn FnMut(&mut Recorder<'_>, usize, Vec<Field>) -> Result<()> + 'a;
/// Computes the fields of one step.
pub type Solve<'a> = dyn FnMut(&mut Job<'_, '_>) -> Result<Vec<Field>> + 'a;

pub struct Run<'a> {
    pub program: &'a Program,
    pub keys: &'a Keys,
    pub caches: &'a Caches,
    pub held: &'a RefCell<MemoryCache>,
    pub disk: Option<&'a DiskCache>,
    pub control: &'a Control,
    pub policy: Policy,
    /// A window, as opposed to a whole level, is cached only if its lattice has fewer cells than this.
    pub keeps_below: u32,
    /// The fraction of the evaluation that comes before this plan, and the fraction that this plan is.
    pub span: [f32; 2],
}

/// A plan, with the order of its steps and the results that were found in a cache.
pub struct Schedule {
    pub plan: Plan,
    order: Vec<NodeIndex>,
    cached: HashMap<NodeIndex, Cached>,
}

impl Schedule {
    /// The steps that are needed, each after the steps that it needs.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.order.iter().map(|step| &self.plan.steps[*step])
    }
}

enum Cached {
    InSpillStore,
    InMemory(Vec<Field>),
    OnDisk { grid: Grid, ledgers: Ledgers, fields: Vec<Vec<f32>> },
}

/// What is known of a step that ran, once the GPU has finished.
struct Outcome {
    milliseconds: f64,
    ledgers: Ledgers,
}

#[derive(Default)]
struct Log {
    /// The steps that were computed rather than loaded.
    ran: Vec<NodeIndex>,
    /// The conflicts among any shapes on the way.
    conflicts: Vec<String>,
}

impl Run<'_> {
    pub fn schedule(&self, plan: Plan) -> Schedule {
        let mut cached = HashMap::new();
        let order =
            plan.schedule(|step| self.look_up(&plan.steps[step]).map(|found| cached.insert(step, found)).is_some());
        Schedule { plan, order, cached }
    }

    /// If the policy waits, `rows` receives the report's rows, by node and cells.
    pub fn execute(
        &self,
        mut schedule: Schedule,
        recorder: &mut Recorder<'_>,
        solve: &mut Solve<'_>,
        rows: &mut BTreeMap<(usize, u32), NodeReport>,
        warnings: &mut Vec<String>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        self.control.check()?;
        // The count is rounded up so that the pool can reuse the buffer.
        let records = (schedule.order.len() - schedule.cached.len()).next_power_of_two();
        let (journal, mut log) = (recorder.zeroed((records * RECORD_WORDS) as u64)?, Log::default());
        let delivered = self.run_steps(recorder, &mut schedule, &journal, solve, &mut log, deliver);
        let Log { ran, conflicts } = log;
        warnings.extend(conflicts);
        // Steps that ended before a failure or a cancellation are in the cache, so they must reach the GPU.
        if !self.policy.waits {
            return recorder.submit().and(delivered);
        }
        let (plan, device) = (&schedule.plan, recorder.gpu.device.clone());
        let read = guarded(&device, || Ok((recorder.take_times()?, recorder.read_words(&journal)?)));
        let (outcomes, checked) = match read {
            Ok((times, records)) => self.read_outcomes(plan, &ran, &times, &records),
            Err(error) => (HashMap::new(), Err(error)),
        };
        let (valid, invalid) = ran.split_at(outcomes.len());
        invalid.iter().for_each(|step| self.caches.memory.borrow_mut().remove(self.keys.of_step(&plan.steps[*step])));
        let valid: Vec<_> = valid.iter().map(|step| (plan.steps[*step], &outcomes[step])).collect();
        warnings.extend(disk::warning(guarded(&device, || self.store_on_disk(recorder, &valid))));
        *rows = self.rows(plan, &outcomes);
        delivered.and(checked)
    }

    /// The step's result, if the caller supplied it or it is cached in GPU memory.
    pub fn in_memory(&self, step: &Step) -> Option<Product> {
        let from = |cache: &RefCell<MemoryCache>| cache.borrow_mut().get(self.keys.of_step(step), step.grid).cloned();
        from(self.held).or_else(|| (self.policy.caching != Caching::Bypassed).then(|| from(&self.caches.memory))?)
    }

    pub fn on_disk(&self, step: &Step) -> Option<Entry> {
        let (disk, key) = (self.disk?, self.keys.of_step(step));
        let whole = Some(self.program.world.whole(key.cells)).filter(|whole| whole.contains(&step.grid));
        disk.open(key, step.grid).or_else(|| disk.open(key, whole?))
    }

    fn look_up(&self, step: &Step) -> Option<Cached> {
        if step.is_stored {
            return Some(Cached::InSpillStore);
        }
        if let Some(product) = self.in_memory(step) {
            return Some(Cached::InMemory(product.fields));
        }
        self.control.check().ok()?;
        let entry = self.on_disk(step)?;
        Some(Cached::OnDisk { grid: entry.grid, ledgers: entry.ledgers, fields: entry.samples()? })
    }

    /// Puts a step's result into the memory cache if the policy says so, and returns its fields.
    fn keep(&self, step: &Step, product: Product) -> Vec<Field> {
        let fields = product.fields.clone();
        let is_whole = step.grid == self.program.world.state_grid(step.grid.cells)
            && matches!(step.part, Part::Output(_) | Part::State);
        let is_small = step.part == Part::Extremes || !product.has_samples();
        let is_worth_keeping = is_whole || is_small || step.grid.cells < self.keeps_below;
        if is_worth_keeping && self.policy.caching != Caching::Bypassed {
            self.caches.memory.borrow_mut().insert(self.keys.of_step(step), product);
        }
        fields
    }

    fn load(&self, recorder: &mut Recorder<'_>, step: &Step, cached: Cached) -> Result<Vec<Field>> {
        let device = recorder.gpu.device.clone();
        match cached {
            Cached::InMemory(fields) => Ok(fields),
            Cached::InSpillStore => {
                let plane = if let Part::BlockPlane(_, plane) = step.part { Some(plane) } else { None };
                let block = self.keys.of_step(&step.block(self.program));
                guarded(&device, || self.caches.spill_store.borrow_mut().take(recorder, block, plane, step.grid))
            }
            Cached::OnDisk { grid, ledgers, fields } => {
                let fields =
                    guarded(&device, || fields.iter().map(|samples| recorder.upload(grid, samples)).collect())?;
                Ok(self.keep(step, Product { fields, ledgers }))
            }
        }
    }

    /// Records the steps in order.
    fn run_steps(
        &self,
        recorder: &mut Recorder<'_>,
        Schedule { plan, order, cached }: &mut Schedule,
        journal: &Buffer,
        solve: &mut Solve<'_>,
        Log { ran, conflicts }: &mut Log,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let to_run: Vec<_> = order.iter().copied().filter(|step| !cached.contains_key(step)).collect();
        let mut live = Live { fields: HashMap::new(), uses: vec![0; plan.steps.node_count()] };
        let uses = to_run.iter().flat_map(|&step| plan.steps.neighbors(step)).chain(plan.targets.iter().copied());
        uses.for_each(|step| live.uses[step.index()] += 1);
        let cost = |step: &Step| step.grid.samples() as f32 * if step.part == Part::State { STATE_COST } else { 1.0 };
        let (mut done, total) = (0.0, to_run.iter().map(|&step| cost(&plan.steps[step])).sum::<f32>());
        let device = recorder.gpu.device.clone();
        for &index in order.iter() {
            self.control.check()?;
            let step = &plan.steps[index];
            let (context, keyed) = (step.context(self.program), self.keys.of_node(step.node));
            let on_node = |error: Error| error.at(&context.node.place);
            let fields = if let Some(cached) = cached.remove(&index) {
                self.load(recorder, step, cached).map_err(on_node)?
            } else {
                let progress = |share: f32| {
                    let fraction = (self.span[0] + self.span[1] * (done + share * cost(step)) / total).min(1.0);
                    self.control.report(&Progress {
                        node: &context.node.name,
                        resolution: step.grid.resolution(),
                        fraction,
                    });
                };
                progress(0.0);
                if self.policy.waits {
                    recorder.begin_step()?;
                }
                let canvases =
                    Canvases { memory: &self.caches.memory, stem: keyed.stem, part: step.part, grid: step.grid };
                let files_of = |node: usize| self.keys.get(node).map(|keyed| &*keyed.files);
                let is_small = step.part == Part::State || step.grid.cells <= 2 * context.world.block;
                let mut job = Job {
                    context,
                    part: step.part,
                    grid: step.grid,
                    gpu: recorder,
                    given: plan.needs(index).map(|(need, source)| (need, live.take(source))).collect(),
                    files: &keyed.files,
                    journal: (journal, (ran.len() * RECORD_WORDS) as u32),
                    memo: if is_small { &canvases } else { &() },
                    sampling: &|| finest_sampling(self.program, &files_of, step.node),
                    progress: &progress,
                };
                let fields = guarded(&device, || solve(&mut job)).map_err(on_node)?;
                progress(1.0);
                ran.push(index);
                done += cost(step);
                self.keep(step, Product { fields, ledgers: Ledgers::default() })
            };
            let shapes = fields.first().and_then(Field::shapes);
            conflicts.extend(shapes.iter().flat_map(|shapes| &shapes.conflicts).map(ToString::to_string));
            live.fields.insert(index, fields);
            for target in (0..plan.targets.len()).filter(|target| plan.targets[*target] == index) {
                deliver(recorder, target, live.take(index))?;
            }
        }
        Ok(())
    }

    /// The outcome of each step before the first one whose result is not finite, and the error for that one.
    fn read_outcomes(
        &self,
        plan: &Plan,
        ran: &[NodeIndex],
        times: &[f64],
        records: &[u32],
    ) -> (HashMap<NodeIndex, Outcome>, Result<()>) {
        let mut outcomes = HashMap::new();
        for ((&index, &milliseconds), record) in ran.iter().zip(times).zip(records.chunks(RECORD_WORDS)) {
            let step = &plan.steps[index];
            if !journal::is_finite(record) {
                let place = &self.program.nodes[step.node].place;
                return (
                    outcomes,
                    Err(place.with_message("its result is not finite: it holds NaN or infinity").into()),
                );
            }
            let ledgers = journal::ledgers(record, self.program.world.cell_m(step.grid.cells));
            if let Some(product) = self.caches.memory.borrow_mut().get(self.keys.of_step(step), step.grid) {
                product.ledgers = ledgers;
            }
            outcomes.insert(index, Outcome { milliseconds, ledgers });
        }
        (outcomes, Ok(()))
    }

    /// Writes the results of `steps` that are still in memory to the disk cache, or else only their ledgers.
    fn store_on_disk(&self, recorder: &mut Recorder<'_>, steps: &[(Step, &Outcome)]) -> Result<()> {
        let Some(disk) = self.disk else { return Ok(()) };
        let mut has_grown = false;
        let stored = steps.iter().try_for_each(|(step, Outcome { milliseconds, ledgers })| {
            let is_worth_it = |product: &Product| disk::is_worth_storing(step, product.bytes(), *milliseconds);
            let (key, is_whole) =
                (self.keys.of_step(step), step.grid == self.program.world.state_grid(step.grid.cells));
            let fields = match self.in_memory(step).filter(Product::has_samples).filter(is_worth_it) {
                Some(product) => product.fields,
                None if is_whole && ledgers.iter().any(Option::is_some) && disk.ledgers(key, step.grid).is_none() => {
                    Vec::new()
                }
                None => return Ok(()),
            };
            let fields: Vec<_> =
                fields.iter().map(|field| recorder.download(field, step.grid)).collect::<Result<_>>()?;
            has_grown = true;
            disk.store(key, step.grid, *ledgers, &fields)
        });
        if has_grown {
            disk.trim();
        }
        stored
    }

    fn rows(&self, plan: &Plan, outcomes: &HashMap<NodeIndex, Outcome>) -> BTreeMap<(usize, u32), NodeReport> {
        let mut rows = BTreeMap::new();
        for index in plan.steps.node_indices() {
            let step = &plan.steps[index];
            let node = &self.program.nodes[step.node];
            let row = rows.entry((step.node, step.grid.cells)).or_insert_with(|| NodeReport {
                name: node.name.clone(),
                kind: node.kind.name.clone(),
                resolution: step.grid.resolution(),
                status: Status::Cached,
                gpu_ms: 0.0,
                ledger: None,
                water_ledger: None,
            });
            let outcome = outcomes.get(&index);
            if let Some(outcome) = outcome {
                row.status = Status::Ran;
                row.gpu_ms += outcome.milliseconds;
            }
            if step.part == Part::State && !step.is_stored {
                let known = outcome.map(|outcome| outcome.ledgers).or_else(|| Some(self.in_memory(step)?.ledgers));
                [row.ledger, row.water_ledger] =
                    known.or_else(|| self.disk?.ledgers(self.keys.of_step(step), step.grid)).unwrap_or_default();
            }
        }
        rows
    }
}

/// The fields that later steps still need, and how many more times each step's fields will be used.
struct Live {
    fields: HashMap<NodeIndex, Vec<Field>>,
    uses: Vec<u32>,
}

impl Live {
    fn take(&mut self, step: NodeIndex) -> Vec<Field> {
        self.uses[step.index()] -= 1;
        let fields =
            if self.uses[step.index()] == 0 { self.fields.remove(&step) } else { self.fields.get(&step).cloned() };
        fields.expect("a step is scheduled before those that need it")
    }
}
