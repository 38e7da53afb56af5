//! Compiles the kernels of the coming steps on all cores, while the first steps run.
//!
//! This only saves time. A kernel that is not ready when its step needs it is compiled then, or waited for.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::plan::{Plan, Step};
use crate::Result;
use crate::gpu::{self, Gpu, Modules};
use crate::graph::Program;
use crate::solvers;

/// Each edit of a shader leaves old keys behind, so the set of keys is emptied when it has this many.
const MAX_KEYS: usize = 1 << 14;

/// The keys of the steps whose kernels have been compiled.
#[derive(Default)]
pub struct Compiled(HashSet<u64>);

pub struct LookAhead<'a> {
    program: &'a Program,
    device: wgpu::Device,
    modules: Arc<Modules>,
    steps: Vec<Step>,
    keys: HashSet<u64>,
}

fn key_of(program: &Program, step: &Step) -> u64 {
    solvers::kernels_key(step.context(program), step.part, step.grid)
}

impl<'a> LookAhead<'a> {
    pub fn new(program: &'a Program, gpu: &Gpu) -> Self {
        let (device, modules) = (gpu.device.clone(), gpu.modules.clone());
        Self { program, device, modules, steps: Vec::new(), keys: HashSet::new() }
    }

    /// Adds the steps that lead to `targets`, unless they are cached or their kernels are compiled.
    pub fn add(&mut self, targets: &[Step], in_blocks: bool, compiled: &Compiled, is_cached: &dyn Fn(&Step) -> bool) {
        let (program, mut ready) = (self.program, HashSet::new());
        let plan = Plan::new(program, targets, in_blocks);
        for index in plan.schedule(|index| is_cached(&plan.steps[index]) && ready.insert(index)) {
            let step = plan.steps[index];
            let key = key_of(program, &step);
            // A stored step has the key of its block if that is a whole state, so it gets one of its own.
            let key = if step.is_stored { !key } else { key };
            if ready.contains(&index) || compiled.0.contains(&key) || !self.keys.insert(key) {
                continue;
            }
            if step.is_stored {
                self.add(&[step.block(program)], in_blocks, compiled, is_cached);
            } else {
                self.steps.push(step);
            }
        }
    }

    /// Whether the engine has run steps like all of these before.
    pub fn is_repeat(&self) -> bool {
        self.steps.is_empty()
    }

    /// Compiles while `work` runs. When it ends, only the kernels that have been started are waited for.
    pub fn during(self, compiled: &mut Compiled, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let is_useful = !self.is_repeat() && !gpu::has_one_context(&self.device.adapter_info());
        let is_over = &AtomicBool::new(false);
        match is_useful.then(gpu::compilers).flatten() {
            None => work()?,
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn(|_| self.compile(&|| !is_over.load(Ordering::Relaxed)));
                let result = work();
                is_over.store(true, Ordering::Relaxed);
                result
            })?,
        }
        if compiled.0.len() >= MAX_KEYS {
            compiled.0.clear();
        }
        compiled.0.extend(self.keys);
        Ok(())
    }

    fn compile(&self, is_wanted: &(dyn Fn() -> bool + Sync)) {
        let list =
            |step: &Step| solvers::kernels(step.context(self.program), step.part, step.grid, self.modules.clone());
        let mut kernels: Vec<_> = self.steps.par_iter().filter(|_| is_wanted()).flat_map_iter(list).collect();
        // A second thread would only wait for the first.
        let mut seen = HashSet::new();
        kernels.retain(|kernel| seen.insert((Arc::as_ptr(&kernel.module), kernel.entry)));
        // The slowest kernel takes as long as dozens of others, so it must start first.
        kernels.sort_by(|one, other| other.cost.total_cmp(&one.cost));
        let wanted = kernels.iter().take_while(|_| is_wanted());
        wanted.par_bridge().for_each(|kernel| kernel.module.compile_early(&self.device, kernel.entry));
    }
}
