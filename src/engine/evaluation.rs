//! One evaluation, which may take many plans: one for each batch of targets, and one for each piece that they need.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use super::disk::{self, DiskCache};
use super::keys::{self, Keyed, ResultKey};
use super::memory::{MemoryCache, record};
use super::plan::{Plan, Step};
use super::run::{Deliver, Run};
use super::shelf::{Future, Shelf};
use crate::gpu::Gpu;
use crate::graph::Program;
use crate::solvers::Part;
use crate::solvers::journal::Ledgers;
use crate::{Control, Error, NodeReport, Result};

pub struct Evaluation<'a> {
    pub gpu: &'a mut Gpu,
    pub memory: &'a RefCell<MemoryCache>,
    pub disk: Option<&'a DiskCache>,
    pub shelf: &'a RefCell<Shelf>,
    pub program: &'a Program,
    pub keys: &'a [Option<Keyed>],
    pub control: &'a Control,
    pub in_pieces: bool,
    /// Whether other processes need the same pieces. Each is then made by one, and kept in the disk cache.
    pub shares_pieces: bool,
    /// The share of the whole that is done.
    pub done: f32,
    /// By node and cells.
    pub rows: BTreeMap<(usize, u32), NodeReport>,
    pub warnings: Vec<String>,
}

/// A piece that some batches need.
pub struct Foreseen {
    pub step: Step,
    pub future: Future,
}

/// Every piece that the batches need, each after those that it is made from. A piece is made for the first
/// batch that needs it, so that is when its own pieces are needed.
pub fn foresee(program: &Program, batches: &[Vec<Step>]) -> Vec<Foreseen> {
    type Known = HashMap<(usize, Part, u32), usize>;
    fn visit(program: &Program, plan: &Plan, batch: usize, known: &mut Known, pieces: &mut Vec<Foreseen>) {
        for taken in plan.shelved() {
            let step = taken.piece(program);
            let name = (step.node, step.part, step.grid.cells);
            if !known.contains_key(&name) {
                let plan = Plan::new(program, &[step], true);
                visit(program, &plan, batch, known, pieces);
                known.insert(name, pieces.len());
                pieces.push(Foreseen { step, future: Future::default() });
            }
            let future = &mut pieces[known[&name]].future;
            future.last_batch = batch;
            future.planes |= if let Part::BlockPlane(_, plane) = taken.part { 1 << plane } else { u32::MAX };
        }
    }
    let (mut known, mut pieces) = (Known::new(), Vec::new());
    for (batch, targets) in batches.iter().enumerate() {
        visit(program, &Plan::new(program, targets, true), batch, &mut known, &mut pieces);
    }
    pieces
}

impl Evaluation<'_> {
    /// Tells the shelf what is to come. Two nodes that are alike share their pieces.
    pub fn expect(&mut self, pieces: &[Foreseen]) {
        for piece in pieces {
            let mut shelf = self.shelf.borrow_mut();
            let future = shelf.futures.entry(keys::of_step(self.keys, &piece.step)).or_default();
            future.last_batch = future.last_batch.max(piece.future.last_batch);
            future.planes |= piece.future.planes;
        }
    }

    /// Runs the plan for `targets`, which is `share` of the whole evaluation, after making the pieces that it lacks.
    pub fn run(&mut self, plan: &Plan, share: f32, deliver: &mut Deliver<'_>) -> Result<()> {
        self.check_limits(plan)?;
        let mut pinned = Vec::new();
        let Self { program, keys, memory, disk, shelf, control, in_pieces, done, .. } = *self;
        let keeps_below = if in_pieces { 0 } else { u32::MAX };
        let run = Run { program, plan, keys, memory, disk, shelf, control, keeps_below, span: [done, share] };
        // Making a piece may evict a result that was cached, and the plan then needs more.
        let schedule = loop {
            let schedule = run.schedule();
            let taken = schedule.order.iter().map(|step| &plan.steps[*step]).filter(|step| step.is_shelved);
            let missing: Vec<_> = taken
                .map(|step| step.piece(program))
                .filter(|piece| !pinned.contains(&keys::of_step(keys, piece)))
                .collect();
            if missing.is_empty() {
                break schedule;
            }
            drop(schedule);
            for piece in missing {
                let key = keys::of_step(keys, &piece);
                self.make(piece, key)?;
                shelf.borrow_mut().pin(key, 1);
                pinned.push(key);
            }
        };
        let room = self.gpu.share.bytes().saturating_sub(plan.peak_bytes(program));
        let is_strict = self.gpu.share.strict_limit().is_some();

        let (mut rows, warnings) = (BTreeMap::new(), &mut self.warnings);
        let result = record(self.gpu, memory, control, |recorder| {
            match shelf.borrow_mut().make_room(recorder, room) {
                // A temporary file could not be written. The card may still hold more than the default budget.
                Err(Error::Faults(_)) if !is_strict => {}
                result => result?,
            }
            run.execute(schedule, recorder, &mut rows, warnings, deliver)
        });
        pinned.into_iter().for_each(|key| shelf.borrow_mut().pin(key, -1));
        for (name, row) in rows {
            self.rows.entry(name).and_modify(|known| known.add(row.clone())).or_insert(row);
        }
        self.done += share;
        result
    }

    /// Puts a piece on the shelf, unless it is there.
    pub fn make(&mut self, piece: Step, key: ResultKey) -> Result<()> {
        if self.shelf.borrow().holds(key) {
            return Ok(());
        }
        let shared = self.disk.filter(|_| self.shares_pieces);
        // A piece is locked before those that it is made from, so no two processes wait for each other.
        let _lock = shared.filter(|disk| disk.open(key, piece.grid).is_none()).map(|disk| disk.lock(key, piece.grid));
        let mut made = Vec::new();
        self.run(&Plan::new(self.program, &[piece], true), 0.0, &mut |_, _, fields| {
            made = fields;
            Ok(())
        })?;
        // A damaged entry has been removed by now.
        if let Some(disk) = shared.filter(|disk| disk.open(key, piece.grid).is_none()) {
            let stored = record(self.gpu, self.memory, self.control, |recorder| {
                let planes: Vec<_> =
                    made.iter().map(|field| recorder.download(field, piece.grid)).collect::<Result<_>>()?;
                disk.store(key, piece.grid, Ledgers::default(), &planes)
            });
            disk.trim();
            self.warnings.extend(disk::warning(stored));
        }
        self.shelf.borrow_mut().put(key, made);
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
        Err(self.program.nodes[step.node].place.saying(message).into())
    }
}
