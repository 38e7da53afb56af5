//! Runs the batches of an evaluation. Each takes one plan, and one more for each block that it reads.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::caches::Caches;
use super::disk::{self, DiskCache};
use super::keys::{Keys, ResultKey};
use super::memory::{MemoryCache, record};
use super::plan::{Plan, Step};
use super::policy::{Caching, Policy, Sharing};
use super::run::{Deliver, Run, Solve};
use crate::gpu::Gpu;
use crate::graph::Program;
use crate::{Control, FaultKind, NodeReport, Result};

pub struct Executor<'a, 's> {
    pub gpu: &'a mut Gpu,
    pub caches: &'a Caches,
    pub held: &'a RefCell<MemoryCache>,
    pub disk: Option<&'a DiskCache>,
    pub program: &'a Program,
    pub keys: &'a Keys,
    pub policy: Policy,
    pub control: &'a Control,
    pub solve: &'a mut Solve<'s>,
    /// Whether whole states go through the spill store too, as blocks always do.
    pub in_blocks: bool,
    /// The fraction of the evaluation that is done.
    pub done: f32,
    /// The report's rows, by node and cells.
    pub rows: BTreeMap<(usize, u32), NodeReport>,
    pub warnings: Vec<String>,
}

impl<'a> Executor<'a, '_> {
    fn new_run(&self, keeps_below: u32, share: f32) -> Run<'a> {
        let Self { program, keys, caches, held, disk, control, policy, done, .. } = *self;
        Run { program, keys, caches, held, disk, control, policy, keeps_below, span: [done, share] }
    }

    /// Whether a step would be read from a cache, if it were run now.
    pub fn is_cached(&self, step: &Step) -> bool {
        if step.is_stored {
            return self.caches.spill_store.borrow().contains(self.keys.of_step(&step.block(self.program)));
        }
        let run = self.new_run(0, 0.0);
        run.in_memory(step).is_some() || run.on_disk(step).is_some()
    }

    /// Computes `targets`, which are the fraction `share` of the evaluation.
    pub fn run(&mut self, targets: &[Step], share: f32, deliver: &mut Deliver<'_>) -> Result<()> {
        let mut pinned = Vec::new();
        let result = self.run_pinning(targets, share, &mut pinned, deliver);
        pinned.into_iter().for_each(|key| self.caches.spill_store.borrow_mut().pin(key, -1));
        self.done += share;
        result
    }

    /// Adds each block that it pins in the spill store to `pinned`.
    fn run_pinning(
        &mut self,
        targets: &[Step],
        share: f32,
        pinned: &mut Vec<ResultKey>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let Self { program, keys, caches, control, policy, in_blocks, .. } = *self;
        let keeps_below = match policy.caching {
            Caching::All if !in_blocks => u32::MAX,
            Caching::Coarser => targets.iter().map(|step| step.grid.cells).min().unwrap_or(0),
            _ => 0,
        };
        let run = self.new_run(keeps_below, share);
        // Computing a block may evict a cached result, so the plan is made again until no block is missing.
        let schedule = loop {
            // A report lists the nodes behind a cached result. Without a report they need not even be planned.
            let plan = Plan::pruned(program, targets, in_blocks, |step| !policy.waits && run.in_memory(step).is_some());
            self.check_limits(&plan)?;
            let schedule = run.schedule(plan);
            let blocks = schedule.steps().filter(|step| step.is_stored).map(|step| step.block(program));
            let missing: Vec<_> = blocks.filter(|block| !pinned.contains(&keys.of_step(block))).collect();
            if missing.is_empty() {
                break schedule;
            }
            drop(schedule);
            for block in missing {
                self.make_block(block)?;
                caches.spill_store.borrow_mut().pin(keys.of_step(&block), 1);
                pinned.push(keys.of_step(&block));
            }
        };
        let may_spill = (policy.waits || !pinned.is_empty()) && !caches.spill_store.borrow().is_empty();
        let room = may_spill.then(|| self.gpu.share.bytes().saturating_sub(schedule.plan.peak_bytes(program)));
        let is_strict = self.gpu.share.strict_limit().is_some();

        let (mut rows, warnings, solve) = (BTreeMap::new(), &mut self.warnings, &mut *self.solve);
        let result = record(self.gpu, &caches.memory, control, |recorder| {
            recorder.is_streaming = policy.pads_textures;
            match room.map_or(Ok(()), |room| caches.spill_store.borrow_mut().make_room(recorder, room)) {
                // A temporary file could not be written. The card may still hold more than the default budget.
                Err(error) if !is_strict && error.kind() == Some(FaultKind::Invalid) => {}
                result => result?,
            }
            run.execute(schedule, recorder, solve, &mut rows, warnings, deliver)
        });
        for (name, row) in rows {
            self.rows.entry(name).and_modify(|known| known.add(row.clone())).or_insert(row);
        }
        result
    }

    /// Computes a block into the spill store, unless it is there already.
    pub fn make_block(&mut self, block: Step) -> Result<()> {
        let key = self.keys.of_step(&block);
        if self.caches.spill_store.borrow().contains(key) {
            return Ok(());
        }
        let shared = self.disk.filter(|_| self.policy.sharing != Sharing::Off);
        let lacks_block = |disk: &&DiskCache| disk.open(key, block.grid).is_none();
        // A block is locked before the blocks that it is computed from, so no two processes wait for each other.
        let _lock = shared.filter(lacks_block).map(|disk| disk.lock(key, block.grid));
        let mut planes = Vec::new();
        self.run(&[block], 0.0, &mut |_, _, fields| {
            planes = fields;
            Ok(())
        })?;
        // A damaged entry has been removed by now.
        if let Some(disk) = shared.filter(lacks_block) {
            let stored = record(self.gpu, &self.caches.memory, self.control, |recorder| {
                let samples: Vec<_> =
                    planes.iter().map(|field| recorder.download(field, block.grid)).collect::<Result<_>>()?;
                disk.store(key, block.grid, disk.ledgers(key, block.grid).unwrap_or_default(), &samples)
            });
            disk.trim();
            self.warnings.extend(disk::warning(stored));
        }
        self.caches.spill_store.borrow_mut().put(key, planes);
        Ok(())
    }

    fn check_limits(&self, plan: &Plan) -> Result<()> {
        let limit = self.gpu.limits.max_texture_dimension_2d;
        let Some(step) = plan.steps.node_weights().find(|step| step.grid.size.iter().any(|side| *side > limit)) else {
            return Ok(());
        };
        let [width, height] = step.grid.size;
        let message = format!(
            "it needs {width} x {height} samples, past this adapter's limit of {limit} a side; lower the resolution"
        );
        Err(self.program.nodes[step.node].place.with_message(message).into())
    }
}
