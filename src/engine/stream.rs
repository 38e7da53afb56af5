//! A long stream of small requests of one program, such as a planet's tiles, which must never hold up a frame.

use super::Engine;
use super::batches::steps_for;
use super::caches::Caches;
use super::keys::{self, Keyed};
use super::memory::record;
use super::plan::Plan;
use super::run::{Deliver, Run};
use crate::gpu;
use crate::graph::{Program, Wire};
use crate::{Control, Grid, Result};

/// The keys of the nodes that the requests depend on.
pub(crate) struct Stream(Vec<Option<Keyed>>);

impl Engine {
    pub(crate) fn open_stream(&self, program: &Program, wires: impl Iterator<Item = Wire>) -> Result<Stream> {
        let used = program.upstream_of(wires.map(|wire| program.real(wire).node));
        keys::of(program, &used, &gpu::describe(&self.gpu.info), &self.files).map(Stream)
    }

    /// Submits the work for `targets`, which are on one lattice, and does not wait for it. Only what it needs of coarser
    /// lattices is cached. Nothing is timed or reported, not even a result that is not finite.
    pub(crate) fn run_in_stream(
        &mut self,
        Stream(keys): &Stream,
        program: &Program,
        targets: &[(Wire, Grid)],
        control: &Control,
        deliver: &mut Deliver<'_>,
    ) -> Result<()> {
        let caches = Caches::lock(&self.caches, &self.gpu.share);
        let (memory, shelf, steps) =
            (&caches.memory, &caches.shelf, steps_for(program, &[targets.to_vec()]).swap_remove(0));
        let plan = &Plan::pruned(program, &steps, false, |step| {
            memory.borrow_mut().get(keys::of_step(keys, step), step.grid).is_some()
        });
        let run = Run {
            program,
            plan,
            keys,
            memory,
            disk: None,
            shelf,
            control,
            keeps_below: targets[0].1.cells,
            span: [0.0, 1.0],
        };
        record(&mut self.gpu, memory, control, |recorder| {
            recorder.is_streaming = true;
            let delivered = run.submit(run.schedule(), recorder, deliver);
            // What was cached before a failure must still be made.
            recorder.submit().and(delivered)
        })
    }
}
