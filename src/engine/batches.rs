//! Runs batches of targets in turn, and says beforehand what memory they take.

use super::Engine;
use super::caches::Caches;
use super::evaluation::{self, Evaluation};
use super::keys;
use super::plan::{Plan, Step};
use crate::gpu::{Field, Recorder};
use crate::graph::{Program, Wire};
use crate::solvers::Part;
use crate::{Control, Grid, Result};

/// Takes a batch's position, a target's position in that, and its planes.
pub(crate) type DeliverBatch<'a> = dyn FnMut(&mut Recorder<'_>, usize, usize, Vec<Field>) -> Result<()> + 'a;

/// How an evaluation works with other processes, through the disk cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Off,
    /// It only makes the coarse levels, which all need.
    Prepare,
    /// It makes no piece that another has made or is making.
    Work,
}

pub(super) fn steps_for(program: &Program, batches: &[Vec<(Wire, Grid)>]) -> Vec<Vec<Step>> {
    // An export's grid lacks at most one row of the whole, which serves every later request.
    let world = &program.world;
    let widen = |grid: Grid| if grid == world.grid(grid.resolution()) { world.whole(grid.cells) } else { grid };
    let step = |&(wire, grid): &(Wire, Grid)| Step::output(world, program.real(wire), widen(grid));
    batches.iter().map(|targets| targets.iter().map(step).collect()).collect()
}

impl Engine {
    /// Runs the batches in turn, and adds to the report. What several need is made once, and kept until the last.
    pub(crate) fn run_batches(
        &mut self,
        program: &Program,
        batches: &[Vec<(Wire, Grid)>],
        sharing: Sharing,
        control: &Control,
        deliver: &mut DeliverBatch<'_>,
    ) -> Result<()> {
        let batches = steps_for(program, batches);
        let Some(first) = batches.first() else { return Ok(()) };
        let whole = Plan::new(program, first, false);
        let used = program.upstream_of(batches.iter().flatten().map(|step| step.node));
        let keys = keys::of(program, &used, &self.report.adapter, &self.files)?;
        // The last evaluation's files are still held here, so those that have not changed are not decoded again.
        self.remark(program, &whole, &keys)?;
        self.files = keys
            .iter()
            .flatten()
            .filter(|keyed| !keyed.files.is_empty())
            .map(|keyed| (keyed.key, keyed.files.clone()))
            .collect();
        let is_tight = whole.peak_bytes(program) > self.gpu.share.bytes();
        let is_long = batches.len() > 1 || sharing != Sharing::Off || is_tight;
        let in_pieces = is_long || whole.shelved().next().is_some();
        self.gpu.repeats_itself = is_long;
        let caches = Caches::lock(&self.caches, &self.gpu.share);
        let mut evaluation = Evaluation {
            gpu: &mut self.gpu,
            memory: &caches.memory,
            disk: self.disk.as_ref(),
            shelf: &caches.shelf,
            program,
            keys: &keys,
            control,
            in_pieces,
            shares_pieces: sharing != Sharing::Off,
            done: 0.0,
            rows: Default::default(),
            warnings: Vec::new(),
        };
        let pieces = if is_long { evaluation::foresee(program, &batches) } else { Vec::new() };
        evaluation.expect(&pieces);
        let result = if sharing == Sharing::Prepare {
            let is_coarse = |step: &Step| step.part == Part::State || step.grid.cells <= program.world.whole_cells();
            pieces
                .iter()
                .map(|piece| piece.step)
                .filter(is_coarse)
                .try_for_each(|step| evaluation.make(step, keys::of_step(&keys, &step)))
        } else {
            let mut whole = Some(whole).filter(|_| !in_pieces);
            batches.iter().enumerate().try_for_each(|(batch, targets)| {
                let plan = whole.take().unwrap_or_else(|| Plan::new(program, targets, true));
                evaluation.run(&plan, 1.0 / batches.len() as f32, &mut |recorder, target, fields| {
                    deliver(recorder, batch, target, fields)
                })?;
                caches.shelf.borrow_mut().finish_batch(batch);
                Ok(())
            })
        };
        let Evaluation { rows, warnings, .. } = evaluation;
        self.report.add_rows(rows.into_values());
        self.report.remark(Vec::new(), warnings);
        caches.shelf.borrow_mut().tidy(caches.memory.borrow().capacity / 2);
        result
    }

    /// No less than the GPU memory that the batches take if they are run in turn.
    pub(crate) fn bytes_for(program: &Program, batches: &[Vec<(Wire, Grid)>]) -> u64 {
        let batches = steps_for(program, batches);
        let pieces = evaluation::foresee(program, &batches).into_iter().map(|piece| vec![piece.step]);
        pieces.chain(batches).map(|targets| Plan::new(program, &targets, true).peak_bytes(program)).max().unwrap_or(0)
    }

    /// Whether one plan for `targets` is sure to fit `bytes` and the adapter, beside any pieces that it needs.
    pub(crate) fn can_hold(&self, program: &Program, targets: &[(Wire, Grid)], bytes: u64) -> bool {
        let plan = Plan::new(program, &steps_for(program, &[targets.to_vec()])[0], true);
        let (limits, mut grids) = (&self.gpu.limits, plan.steps.node_weights().map(|step| step.grid));
        plan.peak_bytes(program) <= bytes
            && grids.all(|grid| {
                grid.size[0].max(grid.size[1]) <= limits.max_texture_dimension_2d
                    && 4 * grid.samples() <= limits.max_storage_buffer_binding_size
            })
    }
}
