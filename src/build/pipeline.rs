//! Feeds exports: the GPU makes their chunks in turn, and threads encode each export as soon as it has them all.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError, mpsc};

use rayon::prelude::*;

use super::Export;
use super::chunks::{self, Batches, Canvas};
use crate::base::error::bytes;
use crate::engine::{Evaluation, Policy, Sharing, forecast};
use crate::formats::{self, OutputFolder, Raster};
use crate::graph::{Program, Wire};
use crate::{Control, Engine, Error, FaultKind, Grid, Result, World};

/// A plane of more samples than so many blocks have goes through a temporary file, where its export allows.
const HELD_BLOCKS: u64 = 20;
/// And where it does not, this is the limit.
const MOST_HELD_SAMPLES: u64 = 300_000_000;
/// Tiles are small, and the time that each spends waiting for the disk is hidden behind the others.
const TILE_ENCODERS: usize = 4;

/// Takes an export's position and the export, with the planes of each field that it wants.
pub type Encode<'a, 'e, T> = dyn Fn(usize, Export<'e>, Vec<Canvas>) -> Result<T> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub program: &'a Program,
    pub sharing: Sharing,
    pub control: &'a Control,
    /// Also takes the temporary files of what is too large to hold.
    pub out: &'a OutputFolder,
}

/// An export that lacks `missing` samples.
struct Waiting<'e> {
    export: Export<'e>,
    given: Vec<Canvas>,
    missing: u64,
}

impl Export<'_> {
    /// Whether it goes through temporary files. Refuses one that cannot, and is too large to hold.
    pub fn is_spooled(&self, world: &World) -> Result<bool> {
        let largest = self.wants.iter().map(|(_, grid)| grid.samples()).max().unwrap_or(0);
        let is_spooled = self.convert.is_some() && largest > HELD_BLOCKS * u64::from(world.block).pow(2);
        if !is_spooled && largest > MOST_HELD_SAMPLES {
            let message = format!(
                "it would hold {largest} samples at once, past the limit of {MOST_HELD_SAMPLES}; build it in more --tiles"
            );
            return Err(self.node.place.with_message(message).into());
        }
        Ok(is_spooled)
    }
}

impl Pipeline<'_> {
    /// In the widest chunks that fit, or the narrowest of all. The wants of each group are made together.
    fn batches(&self, engine: &Engine, groups: &[Vec<(Wire, Grid)>], are_least: bool) -> Batches {
        let (mut batches, mut first) = (Batches::new(), 0);
        for wants in groups {
            let side = if are_least { chunks::least_side(wants) } else { engine.chunk_side(self.program, wants) };
            batches.extend(chunks::batches(wants, first, side));
            first += wants.len();
        }
        batches
    }

    /// Hands each chunk to `take`, with the position of its want among those of all the groups.
    fn run(
        &self,
        engine: &mut Engine,
        groups: &[Vec<(Wire, Grid)>],
        mut take: impl FnMut(usize, Grid, Vec<Raster>) -> Result<()>,
    ) -> Result<()> {
        let batches = self.batches(engine, groups, false);
        let (targets, policy) = (batches.concat(), Policy { sharing: self.sharing, ..Policy::COMPLETE });
        let wires = targets.iter().map(|(_, wire, _)| *wire);
        let mut evaluation = Evaluation::new(engine, Cow::Borrowed(self.program), wires, policy)?;
        let ran =
            evaluation.ask(&chunks::targets(&batches)).resume(engine, self.control, &mut |recorder, target, fields| {
                let (want, _, grid) = targets[target];
                let plane = |field| Ok(Raster { size: grid.size, samples: recorder.download(field, grid)? });
                take(want, grid, fields.iter().map(plane).collect::<Result<_>>()?)
            });
        match (ran, engine.gpu.share.strict_limit()) {
            (Err(error), Some(budget)) if matches!(error.kind(), Some(FaultKind::OverBudget { .. })) => {
                let needed = forecast::peak_bytes(self.program, &chunks::targets(&self.batches(engine, groups, true)));
                let needed = needed + engine.gpu.share.others_bytes();
                let needed_bytes = if needed > budget { needed } else { 2 * budget };
                let message = format!(
                    "a budget of {} is too small for one block; this build needs {}",
                    bytes(budget),
                    bytes(needed_bytes)
                );
                Err(error.into_faults()[0]
                    .with_message(message)
                    .with_kind(FaultKind::OverBudget { needed_bytes })
                    .into())
            }
            (ran, _) => ran,
        }
    }

    /// The least and greatest sample of each field.
    pub fn extremes(&self, engine: &mut Engine, wants: Vec<(Wire, Grid)>) -> Result<Vec<[f32; 2]>> {
        let mut extremes = vec![formats::NO_EXTREMES; wants.len()];
        self.run(engine, &[wants], |want, _, planes| {
            extremes[want] = formats::widened(extremes[want], formats::extremes(&planes[0].samples));
            Ok(())
        })?;
        Ok(extremes)
    }

    fn waiting<'e>(&self, export: Export<'e>) -> Result<Waiting<'e>> {
        let is_spooled = export.is_spooled(&self.program.world)?;
        let canvas = |_| if is_spooled { Canvas::Spooled(Vec::new()) } else { Canvas::Held(Vec::new()) };
        let (given, missing) =
            (export.wants.iter().map(canvas).collect(), export.wants.iter().map(|(_, grid)| grid.samples()).sum());
        Ok(Waiting { export, given, missing })
    }

    /// Gives what `encode` made of each export, in their order. Each group is the exports of one tile.
    pub fn write<'e, T: Send>(
        &self,
        engine: &mut Engine,
        groups: Vec<Vec<Export<'e>>>,
        encode: &Encode<'_, 'e, T>,
    ) -> Result<Vec<T>> {
        let wants: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().flat_map(|export| export.wants.clone()).collect()).collect();
        let exports = groups.into_iter().flatten().map(|export| self.waiting(export).map(Some));
        let mut waiting: Vec<_> = exports.collect::<Result<_>>()?;
        let counts = waiting.iter().flatten().map(|one| one.given.len()).zip(0..);
        let slots: Vec<(usize, _)> =
            counts.flat_map(|(count, index)| (0..count).map(move |slot| (index, slot))).collect();
        // One export may wait for the encoders, which bounds the memory on the host.
        let (sender, ready) = mpsc::sync_channel::<(usize, Waiting<'e>)>(1);
        let ready = Mutex::new(Some(ready));
        let queue = || ready.lock().unwrap_or_else(PoisonError::into_inner);
        let encoder = || {
            let next = std::iter::from_fn(|| queue().as_ref()?.recv().ok());
            let written = next.map(|(index, Waiting { export, given, .. })| Ok((index, encode(index, export, given)?)));
            // Closing the queue stops the evaluation.
            written.collect::<Result<Vec<_>>>().inspect_err(|_| drop(queue().take()))
        };
        std::thread::scope(|scope| {
            let encoders: Vec<_> =
                (0..if wants.len() > 1 { TILE_ENCODERS } else { 1 }).map(|_| scope.spawn(encoder)).collect();
            let ran = self.run(engine, &wants, |want, chunk, mut planes| {
                let (index, slot) = slots[want];
                // What is not finite is reported, by its node, when the evaluation ends.
                let is_finite = planes.iter().all(|plane| plane.samples.par_iter().all(|sample| sample.is_finite()));
                let Some(one) = waiting[index].as_mut().filter(|_| is_finite) else { return Ok(()) };
                if let (Canvas::Spooled(_), Some(convert)) = (&one.given[slot], &one.export.convert) {
                    planes = convert(planes);
                }
                one.given[slot].paste(one.export.wants[slot].1, chunk, planes, self.out.path())?;
                one.missing -= chunk.samples();
                match waiting[index].take_if(|one| one.missing == 0) {
                    Some(whole) => sender.send((index, whole)).map_err(|_| Error::Cancelled),
                    None => Ok(()),
                }
            });
            drop(sender);
            // An encoder's failure is the cause if there is one, since it stops the evaluation.
            let joined: Vec<_> = encoders
                .into_iter()
                .map(|encoder| encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect();
            let mut written: Vec<_> = joined.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            ran?;
            if let Some(one) = waiting.iter().flatten().next().filter(|_| self.sharing != Sharing::Prepare) {
                return Err(one
                    .export
                    .node
                    .place
                    .with_message("its input is not finite: it holds NaN or infinity")
                    .into());
            }
            written.sort_by_key(|(index, _)| *index);
            Ok(written.into_iter().map(|(_, made)| made).collect())
        })
    }
}
