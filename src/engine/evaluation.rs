//! The one way in which a program is run: a queue of batches, worked off under a [`Policy`].
//!
//! A build asks for all its batches at once. A planet asks for one tile after another, and a simulation for its
//! outputs after each step. After a cancellation or a failure, an evaluation resumes with what it has not delivered.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;

use super::Engine;
use super::caches::Caches;
use super::executor::Executor;
use super::forecast;
use super::keys::Keys;
use super::look_ahead::LookAhead;
use super::memory::{MemoryCache, Product};
use super::plan::{Plan, Step};
use super::policy::{Caching, Policy, Sharing};
use super::run::{Deliver, Solve};
use crate::gpu::{self, Field};
use crate::graph::{Program, Wire};
use crate::solvers::{self, Job, Part};
use crate::{Control, Grid, Result};

pub struct Evaluation<'p> {
    program: Cow<'p, Program>,
    keys: Keys,
    policy: Policy,
    /// The targets that have not been delivered, by batch. Each has its position among all the targets asked for.
    pending: VecDeque<Vec<(usize, Step)>>,
    /// How many batches were asked for, including those that are done.
    batch_count: usize,
    /// Results that the caller has supplied. They are used instead of running their steps, and never evicted.
    held: MemoryCache,
}

impl<'p> Evaluation<'p> {
    /// Prepares to evaluate `wires` and anything upstream of them. This reads and hashes the files that they depend on.
    pub fn new(
        engine: &Engine,
        program: Cow<'p, Program>,
        wires: impl IntoIterator<Item = Wire>,
        policy: Policy,
    ) -> Result<Self> {
        let used = program.upstream_of(wires.into_iter().map(|wire| program.real(wire).node));
        let keys = Keys::new(&program, &used, &gpu::describe(&engine.gpu.info), &engine.files)?;
        Ok(Self { program, keys, policy, pending: VecDeque::new(), batch_count: 0, held: MemoryCache::unlimited() })
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Replaces the queue with these batches. Their targets are numbered from 0, through all batches in order.
    pub fn ask(&mut self, batches: &[Vec<(Wire, Grid)>]) -> &mut Self {
        let step = |&(wire, grid): &(Wire, Grid)| match self.policy.caching {
            Caching::Bypassed => Step::output(&self.program.world, self.program.real(wire), grid),
            _ => Step::cacheable_output(&self.program, wire, grid),
        };
        let mut numbers = 0..;
        self.pending = batches
            .iter()
            .map(|targets| targets.iter().map(step).zip(&mut numbers).map(|(step, number)| (number, step)).collect())
            .collect();
        self.batch_count = batches.len();
        self
    }

    /// Runs the queued batches in order, and adds to the engine's report. A block that several need is computed once.
    pub fn resume(&mut self, engine: &mut Engine, control: &Control, deliver: &mut Deliver<'_>) -> Result<()> {
        self.resume_with(engine, control, &mut solvers::run, deliver)
    }

    /// Supplies the result of a step, which [`release`](Self::release) withdraws.
    pub(super) fn hold(&mut self, step: &Step, fields: Vec<Field>) {
        self.held.insert(self.keys.of_step(step), Product { fields, ledgers: Default::default() });
    }

    pub(super) fn is_held(&mut self, step: &Step) -> bool {
        self.held.get(self.keys.of_step(step), step.grid).is_some()
    }

    pub(super) fn release(&mut self, step: &Step) {
        self.held.remove(self.keys.of_step(step));
    }

    /// Runs all that `step` needs, and then calls `work` on its job instead of solving it.
    pub(super) fn with_job<T>(
        &mut self,
        engine: &mut Engine,
        control: &Control,
        step: Step,
        mut work: impl FnMut(&mut Job<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        (self.pending, self.batch_count) = ([vec![(0, step)]].into(), 1);
        let (name, mut result) = (self.program.nodes[step.node].name.clone(), None);
        let solve = &mut |job: &mut Job<'_, '_>| {
            if (job.part, &job.context.node.name) != (step.part, &name) {
                return solvers::run(job);
            }
            result = Some(work(job)?);
            Ok(Vec::new())
        };
        self.resume_with(engine, control, solve, &mut |_, _, _| Ok(()))?;
        Ok(result.expect("a target that is neither cached nor held is run"))
    }

    fn resume_with(
        &mut self,
        engine: &mut Engine,
        control: &Control,
        solve: &mut Solve<'_>,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let steps_of = |targets: &Vec<(usize, Step)>| targets.iter().map(|(_, step)| *step).collect();
        let batches: Vec<Vec<Step>> = self.pending.iter().map(steps_of).collect();
        let Some(first) = batches.first() else { return Ok(()) };
        let (program, policy) = (&*self.program, self.policy);
        let (mut is_long, mut in_blocks) = (false, false);
        if policy.waits {
            let whole = Plan::new(program, first, false);
            self.report_remarks(engine, &whole)?;
            // Only now are the last evaluation's files dropped, so those that have not changed were not decoded again.
            engine.files = self.keys.files();
            let is_tight = whole.peak_bytes(program) > engine.gpu.share.bytes();
            is_long = batches.len() > 1 || policy.sharing != Sharing::Off || is_tight;
            in_blocks = is_long || whole.stored().next().is_some();
        }
        let caches = Caches::lock(&engine.caches, &engine.gpu.share);
        let held = RefCell::new(std::mem::take(&mut self.held));
        let share = 1.0 / self.batch_count as f32;
        let mut look_ahead = LookAhead::new(program, &engine.gpu);
        let mut executor = Executor {
            gpu: &mut engine.gpu,
            caches: &caches,
            held: &held,
            disk: engine.disk.as_ref().filter(|_| policy.waits),
            program,
            keys: &self.keys,
            policy,
            control,
            solve,
            in_blocks,
            done: share * (self.batch_count - batches.len()) as f32,
            rows: Default::default(),
            warnings: Vec::new(),
        };
        let blocks = if is_long { forecast::needed_blocks(program, &batches) } else { Vec::new() };
        for block in &blocks {
            caches.spill_store.borrow_mut().expect(self.keys.of_step(&block.step), block.demand);
        }
        if policy.waits {
            look_ahead.add(first, in_blocks, &engine.compiled, &|step| executor.is_cached(step));
            executor.gpu.repeats_itself = is_long || look_ahead.is_repeat();
        }
        let result = look_ahead.during(&mut engine.compiled, || {
            if policy.sharing == Sharing::Prepare {
                let is_coarse =
                    |step: &Step| step.part == Part::State || step.grid.cells <= program.world.whole_cells();
                blocks.iter().map(|block| block.step).filter(is_coarse).try_for_each(|step| executor.make_block(step))
            } else {
                batches.iter().enumerate().try_for_each(|(batch, targets)| {
                    let pending = &mut self.pending[0];
                    let numbers: Vec<_> = pending.iter().map(|(number, _)| *number).collect();
                    executor.run(targets, share, &mut |recorder, target, fields| {
                        deliver(recorder, numbers[target], fields)?;
                        pending.retain(|(number, _)| *number != numbers[target]);
                        Ok(())
                    })?;
                    self.pending.pop_front();
                    caches.spill_store.borrow_mut().finish_batch(batch);
                    Ok(())
                })
            }
        });
        let Executor { rows, warnings, .. } = executor;
        engine.report.add_rows(rows.into_values());
        engine.report.remark(Vec::new(), warnings);
        caches.spill_store.borrow_mut().tidy(caches.memory.borrow().capacity / 2);
        self.held = held.into_inner();
        result
    }

    /// Adds what the nodes have to say about their files and settings to the report.
    fn report_remarks(&self, engine: &mut Engine, plan: &Plan) -> Result<()> {
        let is_used_as_land = |node: usize| {
            let mut steps = plan.steps.node_weights().filter(|step| step.node == node).peekable();
            // A node that only blocks read is not in the plan.
            steps.peek().is_none() || steps.any(|step| step.part == Part::Output(0))
        };
        let files_of = |node: usize| self.keys.get(node).map(|keyed| &*keyed.files);
        let [notes, warnings] = solvers::remarks(&self.program, &files_of, &is_used_as_land)?;
        engine.report.remark(notes, warnings);
        Ok(())
    }
}
