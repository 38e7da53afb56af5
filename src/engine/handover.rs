//! Hands one engine's cached results to another on the same device, so that a build continues from a preview.
//!
//! The results are copied on the GPU, because a field belongs to the pool of the engine that made it. The first engine
//! keeps its own, and can go on working as soon as they have been looked up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use super::Engine;
use super::caches::Caches;
use super::disk;
use super::keys::{Files, Keys, ResultKey};
use super::memory::Product;
use super::plan::{Plan, Step};
use crate::gpu::{self, Field, Recorder};
use crate::graph::{Program, Wire};
use crate::{Control, Error, Result};

/// Short enough to catch the pause between two evaluations of a busy engine.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

/// Lets another thread reach an engine's memory cache, and the imported files that it had decoded when this was made.
#[derive(Clone)]
pub struct Handover {
    caches: Arc<Mutex<Caches>>,
    files: HashMap<blake3::Hash, Files>,
}

impl Handover {
    /// Waits until the engine is between evaluations.
    fn lock(&self, control: &Control) -> Result<MutexGuard<'_, Caches>> {
        loop {
            control.check()?;
            match self.caches.try_lock() {
                Ok(caches) => return Ok(caches),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_INTERVAL),
            }
        }
    }
}

impl Engine {
    pub(crate) fn handover(&self) -> Handover {
        Handover { caches: self.caches.clone(), files: self.files.clone() }
    }

    /// Copies the other engine's results that `wires` depend on into this engine's caches, including its disk cache.
    ///
    /// Fails only if it is cancelled. A result that cannot be copied is computed again when it is needed, and that
    /// evaluation reports any fault.
    pub(crate) fn take_over(
        &mut self,
        other: Handover,
        program: &Program,
        wires: &[Wire],
        control: &Control,
    ) -> Result<()> {
        match self.copy_results(other, program, wires, control) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    fn copy_results(&mut self, other: Handover, program: &Program, wires: &[Wire], control: &Control) -> Result<()> {
        let used = program.upstream_of(wires.iter().map(|wire| program.real(*wire).node));
        let keys = Keys::new(program, &used, &gpu::describe(&self.gpu.info), &other.files)?;
        self.files = keys.files();
        let steps = self.reusable_steps(program, wires);
        let found: Vec<_> = {
            let mut caches = other.lock(control)?;
            let cached =
                |step: Step| Some((step, caches.memory.get_mut().get(keys.of_step(&step), step.grid)?.clone()));
            steps.into_iter().filter_map(cached).collect()
        };
        let mut copied = Vec::new();
        for (step, product) in found {
            control.check()?;
            let fields = self.record(control, |recorder| copy_fields(recorder, &product.fields))?;
            let mut caches = Caches::lock(&self.caches, &self.gpu.share);
            caches.memory.get_mut().insert(keys.of_step(&step), Product { fields, ..product });
            copied.push(step);
        }
        // Disk writes come last, so that they never keep the other engine from freeing its fields.
        let stored = copied.iter().try_for_each(|step| self.store_copy(keys.of_step(step), step, control));
        self.disk.iter().filter(|_| !copied.is_empty()).for_each(|disk| disk.trim());
        stored
    }

    /// The steps of a build of `wires` that another engine may have cached, each after the steps that it needs.
    fn reusable_steps(&self, program: &Program, wires: &[Wire]) -> Vec<Step> {
        let (world, build_cells) = (&program.world, program.world.resolution - 1);
        // A plan stops at blocks, so the finest level that is solved whole is planned too.
        let levels = [build_cells, build_cells.min(world.whole_cells())];
        let levels = levels.into_iter().filter(|cells| *cells < self.gpu.limits.max_texture_dimension_2d);
        let targets: Vec<_> = levels
            .flat_map(|cells| wires.iter().map(move |wire| Step::cacheable_output(program, *wire, world.whole(cells))))
            .collect();
        let plan = Plan::new(program, &targets, false);
        plan.schedule(|_| false).into_iter().map(|step| plan.steps[step]).filter(|step| !step.is_stored).collect()
    }

    /// An evaluation writes to disk only what it computes. Without this, other processes would not find the copies.
    fn store_copy(&mut self, key: ResultKey, step: &Step, control: &Control) -> Result<()> {
        control.check()?;
        // The time that the result took is not known here.
        if !disk::may_be_stored(step) || self.disk.as_ref().is_none_or(|disk| disk.open(key, step.grid).is_some()) {
            return Ok(());
        }
        let product = Caches::lock(&self.caches, &self.gpu.share).memory.get_mut().get(key, step.grid).cloned();
        let Some(Product { fields, ledgers }) = product.filter(Product::has_samples) else { return Ok(()) };
        let samples: Vec<_> =
            self.record(control, |recorder| fields.iter().map(|field| recorder.download(field, step.grid)).collect())?;
        self.disk.iter().try_for_each(|disk| disk.store(key, step.grid, ledgers, &samples))
    }
}

fn copy_fields(recorder: &mut Recorder<'_>, fields: &[Field]) -> Result<Vec<Field>> {
    let copy = |field: &Field| Ok(recorder.field(field.grid())?.with_shapes(field.shapes()));
    let copies = fields.iter().map(copy).collect::<Result<Vec<_>>>()?;
    for (field, copy) in fields.iter().zip(&copies) {
        recorder.paste(field, field.grid(), copy, field.grid().origin);
    }
    // The other engine may reuse a texture once its field is dropped, so the copy must be in the queue before that.
    recorder.submit()?;
    Ok(copies)
}
