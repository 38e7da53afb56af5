//! Carries out a plan: takes what it can from the caches, runs the rest, and frees each field
//! after its last use. Nothing is read back until every step has been submitted.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use petgraph::graph::NodeIndex;

use super::disk::{self, DiskCache, Entry};
use super::keys::{self, Keyed, ResultKey};
use super::memory::{Canvases, MemoryCache, Product};
use super::plan::Plan;
use super::shelf::Shelf;
use crate::gpu::{Buffer, Field, Recorder, guarded};
use crate::graph::Program;
use crate::solvers::journal::{self, Ledgers, RECORD_WORDS};
use crate::solvers::{self, Job, Part, Site};
use crate::{Control, Error, Grid, NodeReport, Progress, Result, Status};

/// Above this level only solvers' states go to disk; the rest is quicker to compute than to read.
const ALWAYS_STORED_CELLS: u32 = 2048;

/// Takes a target's position and its planes, which may hold more than was asked for.
pub type Deliver<'a> = dyn FnMut(&mut Recorder<'_>, usize, Vec<Field>) -> Result<()> + 'a;

pub struct Run<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan,
    pub keys: &'a [Option<Keyed>],
    pub memory: &'a RefCell<MemoryCache>,
    pub disk: Option<&'a DiskCache>,
    pub shelf: &'a RefCell<Shelf>,
    pub control: &'a Control,
    /// Windows of lattices with this many cells or more are not worth caching, as in one plan of many.
    pub keeps_below: u32,
    /// The share of the evaluation that comes before it, and its own.
    pub span: [f32; 2],
}

/// The steps that are needed, each after its own needs.
pub struct Schedule {
    pub order: Vec<NodeIndex>,
    cached: HashMap<NodeIndex, Cached>,
}

enum Cached {
    OnShelf,
    InMemory(Vec<Field>),
    OnDisk { grid: Grid, ledgers: Ledgers, fields: Vec<Vec<f32>> },
}

/// What is known of a step that ran, once the GPU has finished.
struct Outcome {
    milliseconds: f64,
    ledgers: Ledgers,
}

impl Run<'_> {
    pub fn schedule(&self) -> Schedule {
        let mut cached = HashMap::new();
        let order = self.plan.schedule(|step| self.look_up(step).map(|found| cached.insert(step, found)).is_some());
        Schedule { order, cached }
    }

    /// `rows` gets those of the report, by node and cells.
    pub fn execute(
        &self,
        Schedule { order, cached }: Schedule,
        recorder: &mut Recorder<'_>,
        rows: &mut BTreeMap<(usize, u32), NodeReport>,
        warnings: &mut Vec<String>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        self.control.check()?;
        let journal = recorder.zeroed(((order.len() - cached.len()).max(1) * RECORD_WORDS) as u64)?;
        let mut ran = Vec::new();
        let device = recorder.gpu.device.clone();
        let delivered = self.run_steps(recorder, &order, cached, &journal, &mut ran, deliver);
        // Steps that ended before a failure or a cancellation are still worth keeping.
        let read = guarded(&device, || Ok((recorder.take_times()?, recorder.read_words(&journal)?)));
        let (outcomes, checked) = match read {
            Ok((times, records)) => self.settle(&ran, &times, &records),
            Err(error) => (HashMap::new(), Err(error)),
        };
        let sound: Vec<_> = ran.iter().copied().filter(|step| outcomes.contains_key(step)).collect();
        ran[sound.len()..].iter().for_each(|&step| self.memory.borrow_mut().remove(self.key(step)));
        warnings.extend(disk::warning(guarded(&device, || self.store(recorder, &sound))));
        *rows = self.rows(&outcomes);
        delivered.and(checked)
    }

    /// Records the steps, and reads nothing back.
    pub fn submit(
        &self,
        Schedule { order, cached }: Schedule,
        recorder: &mut Recorder<'_>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let journal = recorder.buffer((order.len().next_power_of_two() * RECORD_WORDS) as u64)?;
        self.run_steps(recorder, &order, cached, &journal, &mut Vec::new(), deliver)
    }

    fn site(&self, step: NodeIndex) -> Site<'_> {
        self.plan.steps[step].site(self.program)
    }

    fn keyed(&self, step: NodeIndex) -> &Keyed {
        keys::of_node(self.keys, self.plan.steps[step].node)
    }

    fn key(&self, step: NodeIndex) -> ResultKey {
        keys::of_step(self.keys, &self.plan.steps[step])
    }

    fn on_disk(&self, step: NodeIndex) -> Option<Entry> {
        let (disk, key, grid) = (self.disk?, self.key(step), self.plan.steps[step].grid);
        let whole = Some(self.program.world.whole(key.cells)).filter(|whole| whole.contains(&grid));
        disk.open(key, grid).or_else(|| disk.open(key, whole?))
    }

    fn look_up(&self, step: NodeIndex) -> Option<Cached> {
        if self.plan.steps[step].is_shelved {
            return Some(Cached::OnShelf);
        }
        if let Some(product) = self.memory.borrow_mut().get(self.key(step), self.plan.steps[step].grid) {
            return Some(Cached::InMemory(product.fields.clone()));
        }
        self.control.check().ok()?;
        let entry = self.on_disk(step)?;
        Some(Cached::OnDisk { grid: entry.grid, ledgers: entry.ledgers, fields: entry.samples()? })
    }

    fn run_steps(
        &self,
        recorder: &mut Recorder<'_>,
        order: &[NodeIndex],
        mut cached: HashMap<NodeIndex, Cached>,
        journal: &Buffer,
        ran: &mut Vec<NodeIndex>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let to_run: Vec<_> = order.iter().copied().filter(|step| !cached.contains_key(step)).collect();
        let mut live = Live { fields: HashMap::new(), uses: vec![0; self.plan.steps.node_count()] };
        let uses =
            to_run.iter().flat_map(|&step| self.plan.steps.neighbors(step)).chain(self.plan.targets.iter().copied());
        uses.for_each(|step| live.uses[step.index()] += 1);
        let (mut done, total) = (0.0, to_run.iter().map(|&step| self.weight(step)).sum::<f32>());
        let device = recorder.gpu.device.clone();
        for &step in order {
            self.control.check()?;
            let (site, planned) = (self.site(step), &self.plan.steps[step]);
            let blame = |error: Error| error.at(&site.node.place);
            let keep = |product: Product| {
                let fields = product.fields.clone();
                let is_whole = planned.grid == site.world.solved_whole(planned.grid.cells)
                    && matches!(planned.part, Part::Output(_) | Part::State);
                if is_whole || planned.part == Part::Extremes || planned.grid.cells < self.keeps_below {
                    self.memory.borrow_mut().insert(self.key(step), product);
                }
                fields
            };
            let fields = match cached.remove(&step) {
                Some(Cached::OnShelf) => {
                    let plane = if let Part::BlockPlane(_, plane) = planned.part { Some(plane) } else { None };
                    let piece = keys::of_step(self.keys, &planned.piece(self.program));
                    guarded(&device, || self.shelf.borrow_mut().take(recorder, piece, plane, planned.grid))
                        .map_err(blame)?
                }
                Some(Cached::InMemory(fields)) => fields,
                Some(Cached::OnDisk { grid, ledgers, fields }) => {
                    let fields =
                        guarded(&device, || fields.iter().map(|samples| recorder.upload(grid, samples)).collect());
                    keep(Product { fields: fields.map_err(blame)?, ledgers })
                }
                None => {
                    let progress = |share: f32| {
                        let fraction =
                            (self.span[0] + self.span[1] * (done + share * self.weight(step)) / total).min(1.0);
                        self.control.report(&Progress {
                            node: &site.node.name,
                            resolution: planned.grid.resolution(),
                            fraction,
                        });
                    };
                    progress(0.0);
                    recorder.begin_step()?;
                    let canvases = Canvases {
                        memory: self.memory,
                        stem: self.keyed(step).stem,
                        part: planned.part,
                        grid: planned.grid,
                    };
                    let is_small = planned.part == Part::State || planned.grid.cells <= 2 * site.world.block;
                    let mut job = Job {
                        site,
                        part: planned.part,
                        grid: planned.grid,
                        gpu: recorder,
                        given: self.plan.needs(step).map(|(need, source)| (need, live.take(source))).collect(),
                        files: &self.keyed(step).files,
                        journal: (journal, (ran.len() * RECORD_WORDS) as u32),
                        memo: if is_small { &canvases } else { &() },
                        progress: &progress,
                    };
                    let fields = guarded(&device, || solvers::run(&mut job)).map_err(blame)?;
                    progress(1.0);
                    ran.push(step);
                    done += self.weight(step);
                    keep(Product { fields, ledgers: Ledgers::default() })
                }
            };
            live.fields.insert(step, fields);
            for target in (0..self.plan.targets.len()).filter(|target| self.plan.targets[*target] == step) {
                deliver(recorder, target, live.take(step))?;
            }
        }
        Ok(())
    }

    /// A rough measure of a step's time, for progress.
    fn weight(&self, step: NodeIndex) -> f32 {
        let planned = &self.plan.steps[step];
        planned.grid.samples() as f32 * if planned.part == Part::State { 50.0 } else { 1.0 }
    }

    /// The outcome of each step up to the first whose result is not finite, and that one's error.
    fn settle(&self, ran: &[NodeIndex], times: &[f64], records: &[u32]) -> (HashMap<NodeIndex, Outcome>, Result<()>) {
        let mut outcomes = HashMap::new();
        for ((&step, &milliseconds), record) in ran.iter().zip(times).zip(records.chunks(RECORD_WORDS)) {
            let grid = self.plan.steps[step].grid;
            if !journal::is_finite(record) {
                return (
                    outcomes,
                    Err(self.site(step).node.place.saying("its result is not finite: it holds NaN or infinity").into()),
                );
            }
            let ledgers = journal::ledgers(record, self.program.world.cell_m(grid.cells));
            if let Some(product) = self.memory.borrow_mut().get(self.key(step), grid) {
                product.ledgers = ledgers;
            }
            outcomes.insert(step, Outcome { milliseconds, ledgers });
        }
        (outcomes, Ok(()))
    }

    /// Writes those of the `steps` that are still in memory to disk.
    fn store(&self, recorder: &mut Recorder<'_>, steps: &[NodeIndex]) -> Result<()> {
        let Some(disk) = self.disk.filter(|_| !steps.is_empty()) else { return Ok(()) };
        let stored = steps.iter().try_for_each(|&step| {
            let (key, grid) = (self.key(step), self.plan.steps[step].grid);
            let product = self.memory.borrow_mut().get(key, grid).cloned();
            let Some(product) = product.filter(|_| key.part == Part::State || key.cells <= ALWAYS_STORED_CELLS) else {
                return Ok(());
            };
            let fields: Vec<_> =
                product.fields.iter().map(|field| recorder.download(field, grid)).collect::<Result<_>>()?;
            disk.store(key, grid, product.ledgers, &fields)
        });
        disk.trim();
        stored
    }

    fn rows(&self, outcomes: &HashMap<NodeIndex, Outcome>) -> BTreeMap<(usize, u32), NodeReport> {
        let mut rows = BTreeMap::new();
        for step in self.plan.steps.node_indices() {
            let (planned, node) = (&self.plan.steps[step], self.site(step).node);
            let row = rows.entry((planned.node, planned.grid.cells)).or_insert_with(|| NodeReport {
                name: node.name.clone(),
                kind: node.kind.name.clone(),
                resolution: planned.grid.resolution(),
                status: Status::Cached,
                gpu_ms: 0.0,
                ledger: None,
                water_ledger: None,
            });
            let outcome = outcomes.get(&step);
            if let Some(outcome) = outcome {
                row.status = Status::Ran;
                row.gpu_ms += outcome.milliseconds;
            }
            if planned.part == Part::State && !planned.is_shelved {
                let in_memory = || Some(self.memory.borrow_mut().get(self.key(step), planned.grid)?.ledgers);
                let known = outcome.map(|outcome| outcome.ledgers).or_else(in_memory);
                [row.ledger, row.water_ledger] =
                    known.or_else(|| Some(self.on_disk(step)?.ledgers)).unwrap_or_default();
            }
        }
        rows
    }
}

/// The fields that later steps still need, and how many uses of each step's are to come.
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
